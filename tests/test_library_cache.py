"""The compiled runtime functions are kept between processes. A bad entry is never run."""

import os
import pickle
from unittest import mock

import pytest

from machine_code import NEEDS_MACHINE_CODE, running
from support import POSIX_ONLY, in_engine
from throttlecheck.authoring.blocks import *
from throttlecheck.runners.self_test import has_passed

pytestmark = NEEDS_MACHINE_CODE


@pytest.fixture
def as_a_new_process(tmp_path, monkeypatch):
    """Runs a project, and gives whether an entry was read and how many modules were compiled."""
    from throttlecheck.jit import code, library_cache, machine

    assert has_passed()
    monkeypatch.setattr(library_cache, "cache_folder", lambda: tmp_path)

    def run(steps=3):
        monkeypatch.setattr(code, "_LIBRARIES", library_cache.LibraryCache())
        with (
            running("plain"),
            mock.patch.object(pickle, "loads", wraps=pickle.loads) as loads,
            mock.patch.object(machine, "object_code", wraps=machine.object_code) as compiles,
        ):
            seen = in_engine(flag(forever(move(steps))), frames=4, sensing="boxes")
        assert seen.target()["x"] == 4 * steps
        return loads.called, compiles.call_count

    return run


def entry_in(folder):
    (entry,) = (folder / "machine-code").iterdir()
    return entry


def test_a_later_project_compiles_only_its_script(as_a_new_process):
    assert as_a_new_process() == (False, 2)
    assert as_a_new_process(steps=7) == (True, 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-999] + bytes([content[-999] ^ 1]) + content[-998:],
    ],
    ids=["empty", "cut", "one bit"],
)
def test_a_damaged_entry_is_made_again(as_a_new_process, tmp_path, damage):
    as_a_new_process()
    entry_in(tmp_path).write_bytes(damage(entry_in(tmp_path).read_bytes()))
    assert [as_a_new_process(), as_a_new_process()] == [(False, 2), (True, 1)]


@pytest.mark.parametrize(
    "other",
    [
        ("throttlecheck.__version__", "0.0.1"),
        ("throttlecheck.jit.machine.identity", lambda: ("another processor",)),
        ("throttlecheck.jit.library_cache._source_files", lambda folder: ()),
    ],
    ids=["version", "processor", "source"],
)
def test_a_foreign_entry_is_not_read(as_a_new_process, tmp_path, monkeypatch, other):
    from throttlecheck.jit import library_cache

    monkeypatch.setattr(library_cache, "_made_for", library_cache._made_for.__wrapped__)
    monkeypatch.setattr(library_cache, "_file_for", lambda _: tmp_path / "the same name")
    with mock.patch(*other):
        as_a_new_process()
    assert [as_a_new_process(), as_a_new_process()] == [(False, 2), (True, 1)]


@pytest.mark.elsewhere
def test_an_edit_in_any_folder_makes_an_entry_foreign(tmp_path, monkeypatch):
    from throttlecheck.jit import library_cache

    monkeypatch.setattr(library_cache, "_PACKAGE", tmp_path)
    (folder := tmp_path / "engine/blocks").mkdir(parents=True)
    keys = []
    for name, text in ("pen.py", "a"), ("pen.py", "ab"), ("notes.txt", "abc"):
        (folder / name).write_text(text, "utf-8")
        keys.append(library_cache._made_for.__wrapped__())
    assert keys[0] != keys[1] == keys[2]


@POSIX_ONLY
def test_another_users_entry_is_not_read(as_a_new_process, monkeypatch):
    as_a_new_process()
    monkeypatch.setattr(os, "geteuid", lambda own=os.geteuid(): own + 1)  # noqa: B008
    assert as_a_new_process() == (False, 2)


def test_a_cache_that_cannot_be_written_stops_nothing(as_a_new_process, tmp_path):
    (tmp_path / "machine-code").touch()
    assert [as_a_new_process(), as_a_new_process()] == [(False, 2)] * 2
