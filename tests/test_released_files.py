"""What users stored with an earlier release still opens."""

import json
import shutil

import pytest

import throttlecheck
from support import EXAMPLES, RELEASED
from throttlecheck.editor.pins import pinned_release
from throttlecheck.sweep.results import read_rows
from throttlecheck.sweep.tables import tables

PONG = EXAMPLES / "pong.sb3"
each_release = pytest.mark.parametrize(
    "stored", sorted(RELEASED.iterdir()), ids=lambda folder: folder.name
)


@each_release
def test_an_input_script_gives_its_trace_again(stored, cli):
    given = "--input", stored / "input.json", "--against", stored / "trace.jsonl"
    (row,) = cli("diff", PONG, *given, "--frames=40", "--json").rows
    assert (row["verdict"], row["frames"]) == ("match", 40)


@each_release
@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("run", "free-running-frames"),
        ("check", "divergence"),
        ("diff", "agreement"),
        ("lint", "faults"),
    ],
)
def test_a_sweep_gives_its_rows_and_its_tables(stored, command, table):
    folder = stored / f"sweep-{command}"
    rows = throttlecheck.load_results(folder)
    assert list(rows.project) == ["pong.sb3", "cat-and-apple.sb3"]
    assert set(rows.tool) == {stored.name}
    assert table in {each.name for each in tables(read_rows(folder))}


@each_release
def test_a_table_counts_nothing_that_the_sweep_did_not_store(stored):
    found = {each.name: each.rows for each in tables(read_rows(stored / "sweep-lint"))}
    assert found["faults"]["count"][0] == 2
    assert "a loop that is still untried" not in set(found["faults"].projects_with)


@each_release
def test_a_sweep_goes_on_in_its_old_folder(stored, cli, tmp_path):
    shutil.copytree(stored / "sweep-check", tmp_path / "out")
    (row,) = cli("sweep", PONG, "--out=out", "--frames=40", "--knob=muted", "--json").rows
    assert row["knobs"]["muted"]["verdict"] == "rate-sensitive"


@each_release
def test_a_pin_names_the_same_packages(stored):
    saved = json.loads((stored / "pin.json").read_bytes())["packages"]
    packages = pinned_release(stored / "pin.json").packages
    assert [each.integrity for each in packages] == [each["integrity"] for each in saved]


def test_a_recording_replays():
    assert throttlecheck.diff(RELEASED / "0.4.0/pong.recording").verdict == "match"


def test_the_scripts_of_a_search_reach_every_block(cli):
    (row,) = cli("run", EXAMPLES / "runner.sb3", "--input", RELEASED / "0.4.0/plays", "--json").rows
    assert row["coverage"] == 1
