"""Runs projects in Python alone and with machine code forced on, and compares the traces.

python tests/machine_code.py COUNT [FOLDER...]

COUNT is how many generated projects to run, beside those in the folders.
"""

import io
import json
import os
import sys
import zipfile
from collections import Counter
from pathlib import Path
from unittest import mock

import throttlecheck
from throttlecheck import Limits, Settings
from throttlecheck.authoring.generated import generated
from throttlecheck.authoring.projects import pack
from throttlecheck.compiler.opcodes import HATS
from throttlecheck.errors import OverrunError, ThrottleCheckError
from throttlecheck.jit.heat import JIT_SETTING
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.players import script_for
from throttlecheck.system.watchdog import within
from throttlecheck.trace import encoded_line


def outcome(mode, content, settings, script=None):
    """Every frame and the blocks that ran, or the error; and how many blocks were compiled."""
    loaded, seen = throttlecheck.load(content), []
    script = script_for(loaded, settings) if script is None else script
    with (
        mock.patch.dict(os.environ, {JIT_SETTING: mode}),
        ENGINE.start(loaded, settings, script, media=True, counts=True) as run,
    ):
        try:
            seen += (hash(encoded_line(frame, last=True)) for frame in run.frames(settings.frames))
            seen.append(run.blocks_run())
        except ThrottleCheckError as error:
            seen.append(str(error))
        kept = run.runtime.program.units.values()
    return seen, sum(bool(unit) for units in kept for unit in units.compiled.values())


def in_custom_blocks(content):
    """Only custom blocks become machine code, so this moves every script into one."""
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


def moved(seed):
    case = generated(f"machine {seed}")
    return case._replace(content=in_custom_blocks(case.content))


def compare(*case):
    forced, compiled = outcome("always", *case)
    return not compiled or forced == outcome("never", *case)[0], compiled


def long_run(count, folders):
    paths = [path for folder in folders for path in sorted(folder.rglob("*.sb3"))]
    tally = Counter(projects=0, with_machine_code=0, custom_blocks=0, differ=0, too_long=0)
    for at, each in enumerate((*range(count), *paths)):
        case = moved(each) if each in range(count) else (each, Settings(frames=100))
        try:
            with within(Limits(seconds=3 if at < count else 15)):
                is_same, compiled = compare(*case)
        except OverrunError:
            tally["too_long"] += 1
            continue
        except ThrottleCheckError:
            continue
        tally.update(projects=1, with_machine_code=bool(compiled), custom_blocks=compiled)
        if not is_same:
            tally["differ"] += 1
            print(each, "differs", file=sys.stderr)
    return tally


if __name__ == "__main__":
    found = long_run(int(sys.argv[1]), list(map(Path, sys.argv[2:])))
    print(json.dumps(found))
    sys.exit(bool(found["differ"]))
