"""What differs between systems: paths, encodings, shells, browsers, maths and machine code."""

import ctypes
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest import mock

import pytest

import throttlecheck
from machine_code import NEEDS_MACHINE_CODE, compare, running
from support import EXAMPLES, in_engine
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import drawing, project, sprite
from throttlecheck.batch import outputs
from throttlecheck.diffing import lockstep
from throttlecheck.editor import chromium
from throttlecheck.engine import angles
from throttlecheck.errors import SetupError
from throttlecheck.report.words import terminal
from throttlecheck.runners import self_test
from throttlecheck.runners.engine import ENGINE
from throttlecheck.sensing.svg import typefaces
from throttlecheck.system import cures, fonts, npm

CAT = EXAMPLES / "cat-and-apple.sb3"
_, WHERE_THERE_IS_MACHINE_CODE = NEEDS_MACHINE_CODE


@pytest.fixture
def moved_fonts(tmp_path, monkeypatch):
    folder = tmp_path / "José 游戏"
    for part in ("scratch", "machine/liberation"):
        shutil.copytree(fonts.FOLDER / part, folder / part)
    monkeypatch.setattr(typefaces, "FOLDER", folder)
    monkeypatch.setattr(typefaces, "_typeface", typefaces._typeface.__wrapped__)
    return folder


def text_is_touched():
    text = drawing(90, 40, '<text y="35" font-size="40" font-family="Marker">MMM</text>')
    asker = sprite("A", flag(put("hit", touching("B"))))
    return in_engine(asker, sprite("B", costumes=[text]), frames=1)("hit")


def test_text_is_drawn_wherever_the_fonts_lie(moved_fonts):
    assert text_is_touched() is True


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_fault_of_our_own_font_is_not_the_projects(moved_fonts, spoil):
    spoil(moved_fonts / fonts.SCRATCH_FONTS["Marker"])
    with pytest.raises(SetupError, match="install ThrottleCheck again"):
        text_is_touched()


@pytest.mark.parametrize("projects", [1, 2])
def test_a_library_that_cannot_load_is_not_the_projects_fault(cli, tmp_path, monkeypatch, projects):
    (tmp_path / "first").mkdir()
    (tmp_path / "first/PIL.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "first"))
    done = cli("run", *[CAT] * projects, "--frames=1", "--screenshot=out", "--json", "--jobs=1")
    assert (done.returncode, done.rows) == (2, [])
    assert f"(DLL load failed); {cures.cure_for('library')}" in done.stderr


@pytest.mark.parametrize("missing", ["skia", "library"])
def test_windows_is_told_of_the_redistributable(monkeypatch, missing):
    monkeypatch.setattr(cures, "_systems", lambda: ["win32"])
    assert "Visual C++ Redistributable" in cures.cure_for(missing)


def test_redirected_output_is_utf_8(cli, tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    (tmp_path / "a.sb3").write_bytes(project(sprite("A", flag(change("游戏")))))
    assert "游戏 = 1" in cli("run", "a.sb3").stdout
    (tmp_path / "rules.py").write_text("def test_talks(game): print('规则')", "utf-8")
    done = cli("grade", "rules.py", "a.sb3", CAT, "--jobs=1")
    assert (done.returncode, "规则" in done.stderr) == (0, True)


def test_wildcards_are_expanded(cli, tmp_path):
    for name in ("cat [2].sb3", "cat [10].sb3", "dog [1].sb3"):
        shutil.copy(CAT, tmp_path / name)
    done = cli("run", "cat [*].sb3", "bird?.sb3", "--frames=1", "--json", "--jobs=1")
    assert [(row["project"], "error" in row) for row in done.rows] == [
        ("cat [2].sb3", False),
        ("cat [10].sb3", False),
        ("bird?.sb3", True),
    ]


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"class\Zoë.sb3", r"class\Zoë.sb3"),
        ("--mute=it's a & b", '"--mute=it\'s a & b"'),
        ("a,b", '"a,b"'),
        ('say "$(x)"', '"say ""`$(x)"""'),
        ("a \u201db\\", '"a `\u201db\\\\"'),
        ("\x1b[1m", '"$([char]27)[1m"'),
    ],
)
def test_a_command_for_windows_has_its_quotes(monkeypatch, word, typed):
    monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform="win32"))
    assert terminal.typeable(shlex.join(["run", word])) == f"run {typed}"


def test_no_output_is_named_as_a_device_of_windows(monkeypatch):
    monkeypatch.setattr(outputs, "sys", SimpleNamespace(platform="win32"))
    names = map(outputs.writable, ("Con", "aux.old", "Ann ", "Connie"))
    assert [each.partition("-")[0] for each in names] == ["_Con", "_aux.old", "Ann_", "Connie"]


def test_npm_gets_a_version_range_whole(tmp_path, monkeypatch):
    (folder := tmp_path / "Program Files (x86)").mkdir()
    echo = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    (folder / "npm.cmd").write_text(f"@{echo} %*\n", "oem" if os.name == "nt" else "utf-8")
    if os.name != "nt":
        (folder / "npm").write_text(f'#!/bin/sh\n{echo} "$@"\n', "utf-8")
        (folder / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    ranges = ["a@^1.2.3", "b@>=1||<0.5", "c@1 - 2"]
    assert json.loads(npm.npm(*ranges))[1:] == ranges


@pytest.fixture
def no_browser(tmp_path, monkeypatch):
    """Stands for Playwright, on a machine where none has been installed."""
    for name in ("PATH", "HOME", "LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
        monkeypatch.setenv(name, str(tmp_path / name))
    places = [each for each in chromium._usual_places() if each.is_relative_to(tmp_path)]
    monkeypatch.setattr(chromium, "_usual_places", lambda: places)
    monkeypatch.setattr(subprocess, "run", mock.Mock())
    return SimpleNamespace(chromium=SimpleNamespace(executable_path=tmp_path / "download"))


@pytest.mark.parametrize(
    "place",
    [
        "PROGRAMFILES/Google/Chrome/Application/chrome.exe",
        "LOCALAPPDATA/Google/Chrome/Application/chrome.exe",
        "PROGRAMFILES(X86)/Microsoft/Edge/Application/msedge.exe",
        "HOME/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
)
def test_a_browser_is_found_in_its_usual_folder(no_browser, tmp_path, place):
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).touch()
    assert chromium._find(no_browser, headed=False) == str(tmp_path / place)
    subprocess.run.assert_not_called()


def test_a_download_is_announced(no_browser, caplog):
    with pytest.raises(SetupError, match="none could be downloaded"):
        chromium._find(no_browser, headed=False)
    assert "downloading a Chromium" in caplog.text


def exact_sine_and_cosine(angle):
    term, sums = Fraction(1), [0, 0, 0, 0]
    for n in range(70):
        sums[n % 4] += term
        term = Fraction(round(term * angle / (n + 1) * 2**200), 2**200)
    return sums[1] - sums[3], sums[0] - sums[2]


def test_a_heading_is_correctly_rounded():
    chance = Random(1)
    near_an_axis = (90 * n + 10.0**-power for n in range(-1, 4) for power in range(14))
    for degrees in (
        *range(-90, 271),
        *near_an_axis,
        *(chance.uniform(-90, 270) for _ in range(300)),
    ):
        radians = degrees * math.pi / 180
        exact = exact_sine_and_cosine(Fraction(radians))
        assert (angles.sin(radians), angles.cos(radians)) == tuple(map(float, exact))


def test_an_arctangent_is_correctly_rounded():
    chance = Random(1)
    for _ in range(400):
        y, x = chance.uniform(-1, 1) * 10 ** chance.uniform(-3, 3), chance.uniform(-9, 9)
        near, up, across = map(Fraction, (math.atan2(y, x), y, x))
        sine, cosine = exact_sine_and_cosine(near)
        exact = near + (up * cosine - across * sine) / (across * cosine + up * sine)
        assert angles.atan2(y, x) == float(exact)
    odd = 0.0, -0.0, 1.0, -1.0, 5e-324, 1e308, math.inf, -math.inf, math.nan
    assert [repr(angles.atan2(y, x)) for y in odd for x in odd] == [
        repr(math.atan2(y, x)) for y in odd for x in odd
    ]


def test_our_own_angles_are_put_on_the_tape(ways, monkeypatch):
    monkeypatch.setattr("throttlecheck.engine.maths.HAS_OWN_ANGLES", True)
    monkeypatch.setattr(lockstep, "differing_maths", lockstep.differing_maths.__wrapped__)
    steps = go_to(0, 0), turn(random(0.5, 360)), move(99), log(block("motion_xposition"))
    result = ways.diff(flag(call("p")), define("p", repeat(1000, *steps), warp=True), frames=1)
    assert result.verdict in ("match", "numeric")
    assert sum(each["asked"] for each in result.answers if each["kind"] == "math") == 2000


@WHERE_THERE_IS_MACHINE_CODE
@pytest.mark.machine_code
def test_machine_code_has_the_same_angles(monkeypatch):
    monkeypatch.setattr("throttlecheck.engine.maths.HAS_OWN_ANGLES", True)
    slope = block("operator_mathop", OPERATOR="atan", NUM=random(-9.5, 9.5))
    steps = (
        go_to(0, 0),
        turn(random(0.5, 360)),
        move(99),
        log(block("motion_xposition")),
        log(slope),
    )
    far = block("motion_pointindirection", DIRECTION=random(1e18, 1e30)), move(1)
    content = project(
        sprite("A", flag(call("p")), define("p", repeat(500, *steps, *far), warp=True))
    )
    assert compare(content, Settings(frames=1))[0] == []


@WHERE_THERE_IS_MACHINE_CODE
def test_a_frame_may_be_larger_than_a_page():
    from throttlecheck.jit.machine import MachineCode, object_code

    text = """define i64 @echo(i64 %given) {
      %frame = alloca i64, i64 9000
      store volatile i64 %given, ptr %frame
      %found = load volatile i64, ptr %frame
      ret i64 %found
    }"""
    code = MachineCode(object_code(text, optimises=False)[0], {})
    assert ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(code.address_of("echo"))(7) == 7


@WHERE_THERE_IS_MACHINE_CODE
class TestSelfTest:
    @pytest.fixture(autouse=True)
    def first_use(self, tmp_path, monkeypatch):
        monkeypatch.setenv("THROTTLECHECK_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(self_test, "has_passed", self_test.has_passed.__wrapped__)

    def test_a_pass_is_kept(self):
        assert self_test.has_passed()
        with mock.patch("subprocess.run", side_effect=AssertionError):
            assert self_test.has_passed()

    def ran_in_python(self):
        loaded = throttlecheck.load(project(sprite("A", flag(repeat(5, change("n"))))))
        with running("plain"), ENGINE.start(loaded, Settings()) as run:
            assert run.run_to(1).targets[0].variables["n"] == 5
        return not any(run.runtime.accelerator.segment_counts())

    @pytest.mark.parametrize(
        ("fault", "reason"),
        [
            ("machine.MachineCode.address_of = lambda *_: os._exit(139)", "status 139"),
            ("primitives.PRIMITIVES[values.floor] = primitives.PRIMITIVES[abs]", "other values"),
        ],
        ids=["a crash", "wrong code"],
    )
    def test_a_failure_keeps_the_run_in_python(self, tmp_path, monkeypatch, caplog, fault, reason):
        (tmp_path / "sitecustomize.py").write_text(
            "import os\nfrom throttlecheck import values\nfrom throttlecheck.jit import machine\n"
            f"from throttlecheck.jit.subset import primitives\n{fault}"
        )
        monkeypatch.syspath_prepend(tmp_path)
        assert self.ran_in_python()
        assert reason in caplog.text
        assert not (tmp_path / "cache").exists()

    def test_so_does_a_ban_on_executable_memory(self, caplog):
        with mock.patch("llvmlite.binding.check_jit_execution", side_effect=OSError):
            assert self.ran_in_python()
        assert "no executable memory" in caplog.text
