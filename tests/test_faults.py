"""A fault costs one project, and never becomes a verdict."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import throttlecheck
from support import EVERY_COMMAND, EXAMPLES, POSIX_ONLY, RULES, link, loaded, skip_if_for_a_browser
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.editor import chromium
from throttlecheck.errors import BrowserError, SetupError
from throttlecheck.system import cures, npm

CAT = EXAMPLES / "cat-and-apple.sb3"
COMMAND = sys.executable, "-m", "throttlecheck"
every_command = pytest.mark.parametrize("command", EVERY_COMMAND, ids=lambda call: call[0])

# Python runs this in each process. It makes trouble once a project called Bad is loaded.
SABOTAGE = """
import pathlib, sys, time
if any("throttlecheck" in each for each in sys.orig_argv):
    from throttlecheck.runners import loading
    parse = loading.parse_project
    def parse_project(*given):
        found = parse(*given)
        if found.sprites[-1].name == "Bad":
            with open("met", "a") as file:
                file.write(".")
            met = len(pathlib.Path("met").read_text())
            TROUBLE
        return found
    loading.parse_project = parse_project
"""
DIE = "import psutil; psutil.Process().kill()"
HANG = "while True: time.sleep(0.01)"


@pytest.fixture
def trouble(tmp_path, monkeypatch):
    (tmp_path / "class").mkdir()
    for name in ("Bad", "Good"):
        content = project(sprite(name, flag(forever(change("n")))))
        (tmp_path / f"class/{name}.sb3").write_bytes(content)

    def arrange(action):
        (tmp_path / "sitecustomize.py").write_text(SABOTAGE.replace("TROUBLE", action))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return arrange


def errors(done):
    return [row.get("error") for row in done.rows if not row.get("probe")]


@every_command
@pytest.mark.slow
def test_a_dead_worker_costs_one_project(cli, trouble, command):
    trouble(DIE)
    done = cli(*command, "class", "--json", "--jobs=1")
    assert (done.returncode, errors(done)) == (2, ["its worker died, twice", None])


def test_a_worker_that_dies_once_costs_nothing(cli, trouble):
    trouble(f"if met == 1: {DIE}")
    done = cli("run", "class", "--json")
    assert (done.returncode, errors(done)) == (0, [None, None])


@every_command
@pytest.mark.slow(but_every=4)
def test_every_command_has_the_limits(cli, trouble, command):
    trouble("hoard = b'x' * 2**30\n            " + HANG)
    done = cli(*command, "class/Bad.sb3", "--json", "--memory-limit=900", "--time-limit=100")
    assert (done.returncode, errors(done)) == (2, ["it passed the memory limit of 900 MiB"])


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def stopped_by(number, call, folder, is_ready):
    process = psutil.Popen(
        [*COMMAND, *call],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_for(lambda: is_ready(process) or process.poll() is not None)
    if process.poll() is not None:
        skip_if_for_a_browser(said := process.communicate()[1].decode())
        pytest.fail(f"it ended before the signal: {said}")
    family = process.children(recursive=True)
    process.send_signal(number)
    assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 128 + number)
    # Work that went on would never end. `benchmarks/speed.py` times the ending.
    wait_for(lambda: not any(map(is_running, family)))


@POSIX_ONLY
@every_command
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow(but_every=5)
def test_a_signal_ends_every_worker(trouble, tmp_path, command, number):
    trouble(HANG)
    call = *command, "class/Bad.sb3", "class/Bad.sb3", "--jobs=1"
    stopped_by(number, call, tmp_path, lambda _: (tmp_path / "met").exists())
    assert (tmp_path / "met").read_text() == "."


@POSIX_ONLY
@pytest.mark.browser
@pytest.mark.parametrize("projects", [1, 2])
@pytest.mark.slow
def test_sigterm_ends_a_browser_that_spins(tmp_path, projects):
    spin = define("go", forever(change("n")), warp=True)
    (tmp_path / "slow.sb3").write_bytes(project(sprite("A", flag(call("go")), spin)))

    def spins(process):
        with suppress(psutil.Error):
            pages = [
                each for each in process.children(True) if "--type=renderer" in str(each.cmdline())
            ]
            return any(each.cpu_times().user > 2 for each in pages)
        return False

    arguments = "run", "--editor", "--warp-budget=99999999999", *["slow.sb3"] * projects
    stopped_by(signal.SIGTERM, arguments, tmp_path, spins)


KILL_BROWSER = """
import pathlib, psutil
def kill_browser(which="chrom"):
    for each in psutil.Process().children(True):
        if which in str(each.cmdline()) and "node" not in each.name():
            each.kill()
"""


@pytest.mark.parametrize(("crashes", "status"), [(1, 0), (9, 2)])
@pytest.mark.slow
def test_a_browser_crash_under_a_knob_is_no_verdict(cli, tmp_path, crashes, status):
    rule = f"""
def test_counts(game):
    game.step()
    log = pathlib.Path("crashes")
    if game.number("n") > 1 and len(log.read_text()) < {crashes}:
        log.write_text(log.read_text() + ".")
        kill_browser()
    game.step()
"""
    (tmp_path / "crashes").touch()
    (tmp_path / "rules.py").write_text(KILL_BROWSER + rule)
    done = cli("grade", "rules.py", CAT, "--editor", "--json")
    (row,) = done.rows
    assert (done.returncode, "rate-sensitive" in done.stdout) == (status, False)
    assert "the browser" in row["error"] if status else row["rules"][0]["outcome"] == "pass"


@pytest.mark.browser
@pytest.mark.parametrize("part", ["--type=renderer", "--type=gpu-process", "run-driver"])
@pytest.mark.slow(but_every=3)
def test_any_dead_part_of_the_browser_is_the_browsers_fault(tmp_path, part):
    program = f"""
import sys, psutil, throttlecheck as t
with t.Editor() as editor:
    try:
        with t.play(sys.argv[1], editor=editor) as game:
            for each in psutil.Process().children(True):
                if {part!r} in " ".join(each.cmdline()):
                    each.kill()
            for _ in range(3000):
                game.step()
    except t.ThrottleCheckError as error:
        print(type(error).__name__)
    print(t.run(sys.argv[1], editor=editor).last.number)
"""
    done = subprocess.run([sys.executable, "-c", program, CAT], capture_output=True, timeout=100)
    assert done.stdout.decode().split() == [BrowserError.__name__, "300"]


def test_a_limit_under_a_knob_is_an_error_and_no_flip():
    double = put("t", operate("join", variable("t"), variable("t")))
    game = loaded(sprite("A", flag(forever(double))), sprite("B", flag(forever(turn(1)))))
    (result,) = throttlecheck.grade([lambda game: game.step(2)], game)
    assert (result.outcome, result.as_saved.message[:25]) == ("error", "under muted, a text grows")


def test_a_resumed_sweep_retries_only_the_machines_faults(cli, trouble, tmp_path):
    trouble(f"if met <= 2: {DIE}")
    (tmp_path / "class/worse.sb3").write_text("no project")
    for expected in ("its worker died, twice", None, None):
        bad, good, worse = errors(cli("sweep", "class", "--out=out", "--frames=1", "--json"))
        assert (bad, good, "a text file" in worse) == (expected, None, True)
    assert (tmp_path / "met").read_text() == "..."


@pytest.mark.parametrize("name", ["mine.py:knob", "mine:knob"])
def test_a_sweep_notices_an_edit_to_what_a_knob_imports(cli, tmp_path, name):
    (tmp_path / "mine.py").write_text(
        "import dataclasses, functools, helper\n"
        "def turn(on, project, settings): return dataclasses.replace(settings, turbo=on)\n"
        "knob = functools.partial(turn, helper.ON)\n"
    )
    for value, verdict in ((False, "unmoved"), (True, "rate-sensitive")):
        (tmp_path / "helper.py").write_text(f"ON = {value}")
        (row,) = cli("sweep", CAT, "--out=out", f"--knob={name}", "--json").rows
        assert row["knobs"][name]["verdict"] == verdict


def is_one_line(done, words):
    return (done.returncode, done.stderr.count("\n"), words in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("damage", ["header", "pages", "row"])
def test_a_damaged_store_is_one_line(cli, tmp_path, damage):
    sweep, store = ("sweep", CAT, "--out=out"), tmp_path / "out/sweep.sqlite"
    cli(*sweep)
    content = store.read_bytes()
    if damage == "row":
        with sqlite3.connect(store) as database:
            database.execute("UPDATE results SET result = '{cut'")
        database.close()
    else:
        kept = 4096 if damage == "pages" else 0
        store.write_bytes(content[:kept].ljust(len(content), b"\xff"))
    assert is_one_line(cli(*sweep), "is damaged")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_disk_is_one_line(cli, tmp_path):
    import resource

    done = subprocess.run(
        [*COMMAND, "sweep", EXAMPLES / "boat-race/class", "--out=out", "--seeds=1,2,3,4,5"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert is_one_line(done, "make room")
    assert is_one_line(cli("run", CAT, "--trace=/dev/full"), "the disk is full")


def test_a_damaged_cache_entry_is_made_again(tmp_path, monkeypatch):
    old = b'{"objName": "Stage", "variables": [{"name": "n", "value": 7}], "children": []}'
    editor = throttlecheck.Editor("5.0.300")
    monkeypatch.setenv("THROTTLECHECK_CACHE", str(tmp_path))
    monkeypatch.setattr(editor, "convert", lambda _: project(sprite("Stage", own={"n": 7})))
    for _ in range(2):
        assert throttlecheck.load(old, editor).project.stage.variables[0].value == 7
        (entry,) = tmp_path.rglob("*.zip")
        entry.write_bytes(entry.read_bytes()[:-9])


@pytest.mark.parametrize(
    "arguments",
    [
        "sweep --out=out --save-input=keys",
        "sweep --out=out --seed=2 --seeds=1,2",
        "sweep --out=out --command=run --knob=muted",
        "sweep --out=out --confirm",
        "sweep --out=out --command=lint --frames=9",
        "sweep --out=out --command=lint --confirm --editor",
        "lint --frames=9",
        "lint --save-input=keys.json",
        "run --editor --sensing=boxes",
        "check --input=keys.json --player=keys",
        "native --repeats=2",
        "shrink --knob=muted --gui",
        "releases compare --sensing=boxes 5.0.300 5.0.300",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, arguments):
    assert is_one_line(cli(*arguments.split(), CAT), "leave")


@pytest.mark.parametrize(
    "command",
    [each for each in EVERY_COMMAND if each[0] not in ("lint", "grade", "report")],
    ids=lambda call: call[0],
)
@pytest.mark.slow(but_every=3)
def test_a_misspelt_sprite_is_an_error(cli, command):
    done = cli(*command, CAT, "--hide=apple", "--json")
    assert (done.returncode, errors(done)) == (
        2,
        ["there is no sprite apple; there are: Cat, Apple"],
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "run --input=keys.json --save-input=keys.json",
        "run --player=mine.py:player --trace=mine.py",
        "run --screenshot=link",
        "diff --input=game/inputs.json --out=.",
        "diff --release=pin.json --html=pin.json",
        "check --knob=mine.py:knob --html=mine.py",
        "shrink --knob=mine.py:knob -o mine.py",
        "sweep --out=out --knob=mine.py:knob --html=mine.py",
        "sweep --out=. --input=results.jsonl",
        "native --log=game.sb3",
        "grade rules.py --csv=rules.py",
        "grade rules.py --junit=mine.py",
        "releases validate --junit=pin.json pin.json",
    ],
)
def test_no_output_replaces_an_input(cli, tmp_path, arguments):
    shutil.copy(CAT, tmp_path / "game.sb3")
    shutil.copy(EXAMPLES.parent / "editor_bundles/5.0.300.json", tmp_path / "pin.json")
    if not link(tmp_path / "link", "game.sb3"):
        (tmp_path / "link").hardlink_to(tmp_path / "game.sb3")
    (tmp_path / "game").mkdir()
    for name in ("keys.json", "game/inputs.json", "results.jsonl"):
        (tmp_path / name).write_text("[]")
    (tmp_path / "mine.py").write_text("def player(*_): return []\ndef knob(_, same): return same")
    (tmp_path / "rules.py").write_text("import mine\n" + RULES.read_text())
    assert is_one_line(cli(*arguments.split(), "game.sb3"), "is one of the inputs")


def test_two_outputs_cannot_share_a_file(cli):
    assert is_one_line(cli("run", CAT, "--trace=x", "--screenshot=x"), "both name x")


@POSIX_ONLY
def test_a_progress_bar_goes_to_a_terminal():
    ours, theirs = os.openpty()
    call = *COMMAND, "run", EXAMPLES / "boat-race/class"
    subprocess.run(
        call,
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        env=os.environ | {"TQDM_NCOLS": "80", "TQDM_NROWS": "20"},
    )
    os.set_blocking(ours, False)
    assert b"0/3" in os.read(ours, 9999)


@pytest.mark.browser
@pytest.mark.skipif(sys.platform != "linux", reason="it looks for Chromium on PATH")
def test_chromium_is_asked_for_its_sandbox_first(tmp_path, monkeypatch):
    real = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    spy = tmp_path / "spy"
    spy.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\nexec {real} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("THROTTLECHECK_CHROMIUM", str(spy))
    monkeypatch.setattr(chromium, "_is_root", lambda: False)
    with throttlecheck.Editor() as editor:
        assert editor.browser_version
    assert "--no-sandbox" not in (tmp_path / "calls").read_text().splitlines()[0]


@pytest.mark.parametrize(
    ("systems", "cure"),
    [(["ubuntu", "debian"], "apt-get"), (["fedora"], "dnf"), (["darwin"], "brew"), (["x"], "Node")],
)
def test_a_missing_npm_gets_this_systems_cure(monkeypatch, systems, cure):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(cures, "_systems", lambda: systems)
    with pytest.raises(SetupError, match=cure):
        npm.npm("--version")


@pytest.mark.parametrize("command", ["run --screenshot=out", "report"])
def test_missing_libraries_of_skia_are_one_line(cli, tmp_path, command):
    (tmp_path / "first").mkdir()
    (tmp_path / "first/skia.py").write_text("raise ImportError('libEGL.so.1: cannot open')")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path / "first"))
        assert is_one_line(
            cli(*command.split(), EXAMPLES / "boat-race/class"), cures.cure_for("skia")
        )
