"""Tries to crash machine code, or to get a wrong value from it.

python tests/crashes.py interrupts COUNT [PROJECT...]   at random moments, also in generated ones
python tests/crashes.py exits COUNT PROJECT             processes that step it and exit
python tests/crashes.py threads COUNT [PROJECT...]      four threads on one loaded project
"""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import throttlecheck
from machine_code import generated_case, running
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, disc, project, sprite
from throttlecheck.errors import GameOverError, LimitError
from throttlecheck.runners.engine import ENGINE
from throttlecheck.trace import encoded_line

_LONGEST_WAIT, _TRIES_FOR_A_LOAD = 0.4, 10
STEP_AND_EXIT = """import sys, throttlecheck
with throttlecheck.play(sys.argv[1]) as game:
    game.step(30, watch=False)
sys.exit(0 if "llvmlite" in sys.modules else "nothing was compiled")"""
HEAPS = {
    "debug": {"PYTHONMALLOC": "debug"},
    # Python's own pattern for freed memory happens to be harmless as the flags of a function.
    "perturbed": {
        "PYTHONMALLOC": "malloc",
        "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=171",
    },
}


def _forget_libraries():
    from throttlecheck.jit import code

    code._LIBRARIES.clear()


def last_frame(loaded, settings, script=()):
    """And how many segments ran as machine code."""
    with ENGINE.start(loaded, settings, script) as run:
        try:
            found = encoded_line(run.run_to(settings.frames), last=True)
        except LimitError as error:
            found = str(error)
    return found, sum(run.runtime.accelerator.segment_counts())


@contextmanager
def ctrl_c_after(seconds):
    if sys.platform == "win32":
        timer = threading.Timer(seconds, signal.raise_signal, [signal.SIGINT])
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
        return
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)


def _interrupt(loaded, settings, script, seconds):
    """Makes runs until Ctrl-C comes. Returns the files on the stack, or None if Python lost it."""
    runs, deadline = deque(maxlen=1), time.monotonic() + seconds + 2
    try:
        with ctrl_c_after(seconds):
            while time.monotonic() < deadline:
                with ENGINE.start(loaded, settings, script) as run, suppress(LimitError):
                    runs.append(run)
                    run.run_to(settings.frames)
    except KeyboardInterrupt as error:
        # What is left must still be safe to read, and to refuse another step.
        for run in runs:
            for target in run.runtime.targets:
                target.variables.values_by_name(), target.variables.lists_by_name()
            with suppress(GameOverError, LimitError):
                run.runtime.step()
        return {Path(each.filename).name for each in traceback.extract_tb(error.__traceback__)}
    return None


def interrupts(count, paths, seed=0):
    """A project is loaded afresh now and then, so that some fall while it is being compiled. After
    each series, a whole run of that loaded project must still be right."""
    dice, tally, expected = Random(seed), Counter(interrupts=0, lost=0, differ=0), {}
    while tally["interrupts"] < count:
        source = dice.choice(paths) if paths and dice.random() < 0.5 else dice.randrange(10**6)
        is_generated = isinstance(source, int)
        content, settings, script = (
            generated_case(source) if is_generated else (source, Settings(frames=20), ())
        )
        if source not in expected:
            with running("never"):
                expected[source] = last_frame(throttlecheck.load(content), settings, script)[0]
        if dice.random() < 0.2:
            _forget_libraries()
        loaded = throttlecheck.load(content)
        # Python ignores a Ctrl-C that falls in a finaliser, such as those of earlier projects.
        gc.collect()
        with running(dice.choice(["plain", "mixed" if is_generated else "default"])):
            for _ in range(min(_TRIES_FOR_A_LOAD, count - tally["interrupts"])):
                seconds = 1e-4 + _LONGEST_WAIT * dice.random() ** 3
                files = _interrupt(loaded, settings, script, seconds) or ()
                tally["interrupts" if files else "lost"] += 1
                tally["compiling"] += "code.py" in files
                tally["in_machine_code"] += "link.py" in files and "code.py" not in files
            tally["differ"] += last_frame(loaded, settings, script)[0] != expected[source]
    return tally


def exits(count, path, heap="debug"):
    command, environment = [sys.executable, "-c", STEP_AND_EXIT, path], os.environ | HEAPS[heap]
    statuses = (subprocess.run(command, env=environment).returncode for _ in range(count))
    return Counter(processes=count, not_zero=sum(map(bool, statuses)))


def many_functions(count=12):
    """Each becomes hot in a frame of its own, and has texts that no other has."""

    def body(at):
        return repeat(
            700,
            put("text", operate("join", f"word {at} ", random(1, 50))),
            when(operate("equals", variable("text"), f"word {at} 7"), log(variable("text"))),
            change("n", block("operator_length", STRING=variable("text"))),
        )

    feel = go_to(random(-30, 30), 0), block("looks_setsizeto", SIZE=random(30, 300)), turn(17)
    return project(
        sprite(
            "A",
            flag(*(repeat(3, call(f"p{at}")) for at in range(count))),
            *(define(f"p{at}", body(at), warp=True) for at in range(count)),
            flag(forever(*feel, log(touching("B")), log(touching_color("#dd2222")))),
            costumes=[box(9, 30)],
        ),
        sprite("B", flag(forever(*feel)), costumes=[disc(12)]),
    )


def threads(count, paths):
    """Each try loads the project afresh, and every fifth starts with no runtime functions."""
    sources, tally = [many_functions(), *paths], Counter(tries=0, differ=0, with_machine_code=0)
    runs = [Settings(frames=14, rounds=3, seed=seed) for seed in range(4)]
    with running("never"):
        expected = [[last_frame(throttlecheck.load(x), each)[0] for each in runs] for x in sources]
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for at in range(count):
            turn, which = divmod(at, len(sources))
            if at % 5 == 4:
                _forget_libraries()
            loaded = throttlecheck.load(sources[which])
            with running(("plain", "mixed", "default")[turn % 3]), ThreadPoolExecutor(4) as pool:
                found, segments = zip(*pool.map(last_frame, [loaded] * 4, runs), strict=True)
            differs = list(found) != expected[which]
            tally.update(tries=1, differ=differs, with_machine_code=any(segments))
    finally:
        sys.setswitchinterval(usual)
    return tally


if __name__ == "__main__":
    trial, count, *paths = sys.argv[1:]
    given = paths[0] if trial == "exits" else list(map(Path, paths))
    found = {"interrupts": interrupts, "exits": exits, "threads": threads}[trial](int(count), given)
    print(json.dumps(found))
    sys.exit(bool(found["differ"] or found["not_zero"]))
