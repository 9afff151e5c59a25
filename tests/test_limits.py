"""Past a limit, the refusal is one line, and comes within a small cap on time and memory."""

import io
import os
import signal
import subprocess
import sys
import time
import zipfile
from unittest import mock

import psutil
import pytest
from PIL import Image

from support import EXAMPLES, POSIX_ONLY, SLOWDOWN
from throttlecheck import Editor, limits
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import Picture, assemble, drawing, pack, project, sprite
from throttlecheck.errors import LimitError, OverrunError
from throttlecheck.system.watchdog import within

CAPS = f"--time-limit={20 * SLOWDOWN}", "--memory-limit=1000"
DOUBLE = put("t", operate("join", variable("t"), variable("t")))
SENSE = flag(bounce())


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("project.json", "{}")
        archive.filelist[0].file_size = 2**30 + 1
    return file.getvalue()


def linked(count, link):
    document, assets = assemble(sprite("A"))
    blocks = {f"b{at}": link(f"b{at + 1}") | {"topLevel": at == 0} for at in range(count)}
    document["targets"][1]["blocks"] = blocks
    return pack(document, assets)


def huge_bitmap():
    file = io.BytesIO()
    Image.new("1", (9000, 9000)).save(file, "PNG")
    return project(sprite("A", SENSE, costumes=[Picture(file.getvalue(), (0, 0), "png")]))


def in_warp(*body):
    return project(sprite("A", flag(call("go")), define("go", *body, warp=True)))


PAST_A_LIMIT = {
    "unpacks to over": bomb,
    "over 500,000 blocks": lambda: linked(500_001, lambda below: {"opcode": "x", "next": below}),
    "nested over 2,000": lambda: linked(
        3000, lambda inner: {"opcode": "x", "inputs": {"A": [2, inner]}}
    ),
    "costume has over": huge_bitmap,
    "costume needs over": lambda: project(sprite("A", SENSE, costumes=[drawing(1e38, 80, "")])),
    "recurse over": lambda: in_warp(call("go")),
    "text grows past": lambda: in_warp(put("t", "ab"), forever(DOUBLE)),
    "grows past 67": lambda: in_warp(
        put("t", "ab"),
        repeat(20, DOUBLE),
        repeat(9999, log(variable("t"))),
        say(block("data_listcontents", LIST="log")),
    ),
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_a_project_past_a_limit_is_refused(cli, tmp_path, cause):
    (tmp_path / "big.sb3").write_bytes(PAST_A_LIMIT[cause]())
    done = cli("run", "big.sb3", *CAPS)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (2, 1, True)


def test_a_huge_file_is_refused_unread(cli, tmp_path):
    with (tmp_path / "big.sb3").open("wb") as file:
        file.truncate(2**29 + 1)
    assert "over 512 MiB" in cli("run", "big.sb3", "--memory-limit=200").stderr


def test_memory_that_grows_in_a_list_is_limited(cli, tmp_path):
    hoard = forever(log(operate("join", variable("t"), "x")))
    (tmp_path / "big.sb3").write_bytes(in_warp(put("t", "ab"), repeat(15, DOUBLE), hoard))
    done = cli("run", "big.sb3", EXAMPLES / "pong.sb3", "--memory-limit=300", "--jobs=1", "--json")
    assert "memory limit of 300 MiB" in done.rows[0]["error"]
    assert done.rows[1]["frame"] == 300


@pytest.fixture
def endless(tmp_path):
    (tmp_path / "slow.sb3").write_bytes(in_warp(forever(change("n"))))
    return tmp_path / "slow.sb3", "--warp-budget=99999999999", "--frames=3"


@pytest.mark.parametrize(("command", "seconds"), [("run", 2), ("diff", 12)])
@pytest.mark.slow
def test_time_is_limited_and_the_next_project_still_runs(cli, tmp_path, endless, command, seconds):
    seconds *= SLOWDOWN
    limit, output = f"--time-limit={seconds}", "--trace" if command == "run" else "--out"
    done = cli(
        command,
        *endless[:1],
        EXAMPLES / "pong.sb3",
        *endless[1:],
        limit,
        "--jobs=1",
        "--json",
        output,
        "out",
    )
    assert f"time limit of {seconds} s" in done.rows[0]["error"]
    assert done.rows[1]["blocks_run"] > 0
    assert not [
        file
        for file in (tmp_path / "out").rglob("*")
        if "slow" in str(file.relative_to(tmp_path)) and file.is_file()
    ]


@POSIX_ONLY
@pytest.mark.browser
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow(but_every=2)
def test_ctrl_c_leaves_no_browser(endless, jobs):
    command = [
        sys.executable,
        "-m",
        "throttlecheck",
        "diff",
        endless[0],
        *endless,
        f"--jobs={jobs}",
    ]
    process = psutil.Popen(
        command,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while (
        sum("--type=renderer" in " ".join(each.cmdline()) for each in process.children(True)) < jobs
    ):
        time.sleep(0.5)
    time.sleep(3)
    started = process.children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    _, left = psutil.wait_procs(started, timeout=40)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
    assert (process.returncode, b"Traceback" in errors) == (130, False)


def test_a_conversion_that_spins_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "CONVERSION_SECONDS", 4)
    with Editor() as editor, pytest.raises(LimitError, match="still opening it after 4 s"):
        editor._start()[0].files["project.js"] = b"export function loadProject() { for (;;); }"
        editor.convert((EXAMPLES / "pong.sb3").read_bytes())


@pytest.mark.parametrize("question", ["children", "cmdline", "memory_info"])
def test_a_limit_holds_when_the_system_will_not_describe_a_process(question):
    """psutil passes on the errors of Windows that it does not know."""
    refusal = mock.patch.object(psutil.Process, question, side_effect=OSError(87, "Invalid"))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        with refusal, pytest.raises(OverrunError), within(limits.Limits(seconds=0.8)):
            for _ in range(1000):
                time.sleep(0.01)
        child.communicate(b"\n")
