"""Runs projects in Python alone and with machine code forced on, and compares the traces.

python tests/machine_code.py FIRST LAST [FOLDER...]

The generated projects from FIRST up to LAST are run, and then those in the folders.
"""

import io
import itertools
import json
import math
import os
import sys
import zipfile
import zlib
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import pytest

import throttlecheck
from throttlecheck import Limits, Settings
from throttlecheck.authoring.generated import generated
from throttlecheck.authoring.projects import pack
from throttlecheck.compiler.opcodes import HATS
from throttlecheck.errors import OverrunError, ThrottleCheckError
from throttlecheck.jit.heat import JIT_SETTING, why_not_here
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import script_for
from throttlecheck.system.watchdog import within
from throttlecheck.trace import encoded_line

NEEDS_MACHINE_CODE = [
    pytest.mark.machine_code,
    pytest.mark.skipif(bool(why_not_here()), reason=str(why_not_here())),
]


def _half(worth, name, optimises):
    return math.inf if optimises or zlib.crc32(name.encode()) % 3 == 2 else -1.0


def _optimise(code, runtime, names, optimises):
    code._compiling(runtime, lambda: code._compile(runtime, names, optimises=True))


_OFTEN = {f"heap.{name}": 64 for name in ("_LEAST_ALLOWANCE", "_BYTES_FOR_AN_OWNER")} | {
    "heap._FIRST_HANDLES": 270
}
WAYS = {
    "never": ("never", {}),
    "default": ("hot", {}),
    "plain": ("always", {}),
    # Handles and texts soon run out, and nothing is compiled a second time.
    "crowded": ("always", {"worth.Worth.cost": lambda *_, **__: math.inf, **_OFTEN}),
    "optimised": (
        "always",
        {
            "code.ProgramCode.compile": _optimise,
            "worth._SHORT_FUNCTION": math.inf,
        },
    ),
    # Some functions stay in Python, the rest are taken over midway, and texts are often collected.
    "mixed": (
        "hot",
        {
            "heat._SEGMENTS_BETWEEN_LOOKS": 5,
            "heat._LEAST_SEGMENTS": 1,
            "link._SLICE": 5,
            "worth._STEP": 1e6,
            "worth._STEP_AHEAD": 1e6,
            "worth.Worth.cost": _half,
            "worth.Worth.to_prepare": lambda *_: 0,
            "worth.Worth.pay": lambda *_: None,
            **_OFTEN,
        },
    ),
}
# A second run of the project that `plain` has run, whose machine code is there from the start.
WAYS["again"] = WAYS["plain"]


@contextmanager
def running(way):
    mode, patches = WAYS[way]
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, {JIT_SETTING: mode}))
        for name, value in patches.items():
            stack.enter_context(mock.patch(f"throttlecheck.jit.{name}", value))
        yield


def outcome(way, content, settings, script=None, media=False):
    """Every frame and the blocks that ran, or the error; and the segments run as machine code."""
    loaded, seen = (
        content if isinstance(content, LoadedProject) else throttlecheck.load(content),
        [],
    )
    script = script_for(loaded, settings) if script is None else script
    with running(way), ENGINE.start(loaded, settings, script, media=media, counts=True) as run:
        try:
            seen += (hash(encoded_line(frame, last=True)) for frame in run.frames(settings.frames))
            seen += run.blocks_run(), sorted(run.notes())
        except ThrottleCheckError as error:
            seen.append(str(error))
    return seen, sum(run.runtime.accelerator.segment_counts())


def in_custom_blocks(content):
    """Moves every script into a custom block. Half of them run in warp mode."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assets = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(assets.pop("project.json"))
    for blocks in (target["blocks"] for target in document["targets"]):
        hats = [each for each in blocks.values() if each["opcode"] in HATS and each["next"]]
        for at, hat in enumerate(hats):
            about = {"proccode": f"moved {at}", "warp": json.dumps(at % 2 == 0)}
            about |= dict.fromkeys(("argumentids", "argumentnames", "argumentdefaults"), "[]")
            plain = {"inputs": {}, "fields": {}, "next": None, "mutation": about}
            blocks[f"call{at}"] = plain | {"opcode": "procedures_call"}
            blocks[f"name{at}"] = plain | {"opcode": "procedures_prototype", "shadow": True}
            blocks[f"define{at}"] = plain | {
                "opcode": "procedures_definition",
                "inputs": {"custom_block": [1, f"name{at}"]},
                "next": hat["next"],
                "topLevel": True,
            }
            hat["next"] = f"call{at}"
    return pack(document, assets)


def generated_case(seed):
    """One that machine code can run, which a project with a waiting reporter is not."""
    cases = (generated(f"machine {seed}" + "+" * again) for again in itertools.count())
    case = next(each for each in cases if throttlecheck.load(each.content).program().is_plain)
    return case._replace(content=in_custom_blocks(case.content)) if seed % 2 else case


def compare(content, *rest, ways=("plain",), media=False):
    """The ways that differ from Python, and the fewest segments that a forced one ran there."""
    loaded = throttlecheck.load(content)
    expected, _ = outcome("never", content, *rest, media=media)
    found = {
        way: outcome(way, loaded if way in ("plain", "again") else content, *rest, media=media)
        for way in ways
    }
    forced = [segments for way, (_, segments) in found.items() if WAYS[way][0] == "always"]
    return [way for way in ways if found[way][0] != expected], min(forced)


def long_run(seeds, folders):
    paths = [path for folder in folders for path in sorted(folder.rglob("*.sb3"))]
    tally = Counter(
        projects=0, in_machine_code=0, also_mixed=0, also_optimised=0, differ=0, too_long=0
    )
    for at, each in enumerate((*seeds, *paths)):
        is_generated = isinstance(each, int)
        case = generated_case(each) if is_generated else (each, Settings(frames=100))
        ways = ["plain", "again"] + ["mixed"] * (at % 4 == 0) + ["optimised"] * (at % 21 == 0)
        try:
            with within(Limits(seconds=20 if is_generated else 120)):
                differing, segments = compare(*case, ways=ways, media=at % 3 == 0)
        except OverrunError:
            tally["too_long"] += 1
            continue
        except ThrottleCheckError:
            continue
        tally.update(projects=1, also_optimised="optimised" in ways, differ=bool(differing))
        tally.update(in_machine_code=bool(segments), also_mixed="mixed" in ways)
        if differing:
            print(each, "differs:", *differing, file=sys.stderr)
    return tally


if __name__ == "__main__":
    found = long_run(range(*map(int, sys.argv[1:3])), list(map(Path, sys.argv[3:])))
    print(json.dumps(found))
    sys.exit(bool(found["differ"]))
