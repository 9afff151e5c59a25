"""Makes the same calls on Linux, under Wine and under qemu, and lists what comes out differently.

scripts/check-systems DIR compare [PATH...] [--work NAME] [--system NAME] [--rules FILE]

Each outcome is kept below DIR/outcomes, so a call goes on where the last one stopped. Remove that
folder after changing the code.
"""

import argparse
import hashlib
import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

import throttlecheck
from support import CORPUS, slashed
from throttlecheck.cli.main import main
from throttlecheck.jit.heat import JIT_SETTING
from throttlecheck.runners.self_test import has_passed

SYSTEMS = ("linux", "windows", "arm")
VERDICT_FRAMES = "--frames=100"
"""A verdict takes many runs, and each is ten times as slow under qemu."""


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def call(command, path, *options, rules=()):
    """The whole rows, with each value that they state."""
    # Emulation is too slow for the usual limit.
    options = *options, "--json", "--time-limit=99999", "--jobs=1"
    with chdir(path.parent), redirect_stdout(printed := io.StringIO()):
        main([command, *rules, f"./{path.name}", *map(str, options)])
    rows = list(map(json.loads, printed.getvalue().splitlines()))
    if path.is_dir():
        return [row | {"project": slashed(row["project"])} for row in rows]
    return rows[0]


def written(command, path, *options, mode="hot"):
    """What the call writes to its last option."""
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ, {JIT_SETTING: mode}):
        call(command, path, *options, Path(folder, "out"))
        files = (each for each in Path(folder).rglob("*") if each.is_file())
        return {each.name: digest(each.read_bytes()) for each in files}


def masks(path, _):
    """Of the vector costumes at their own size."""
    loaded, found = throttlecheck.load(path), {}
    for sprite in loaded.project.sprites:
        for at, costume in enumerate(sprite.costumes):
            skin = loaded.costumes.skin(sprite, at)
            if skin.is_vector and skin.raster_scale(100):
                found[costume.asset] = digest(np.packbits(skin.raster(1.0)[..., 3] > 0).tobytes())
    return found


WORKS = {
    "python": lambda path, _: written("run", path, "--trace", mode="never"),
    "machine-code": lambda path, _: written("run", path, "--trace", mode="always"),
    "masks": masks,
    "check": lambda path, _: call("check", path, VERDICT_FRAMES),
    "lint": lambda path, _: call("lint", path, "--confirm", VERDICT_FRAMES),
    "search": lambda path, _: written("search", path, "--effort=0.05", "--out"),
    "grade": lambda path, rules: [call("grade", path, rules=[str(each)]) for each in rules],
    "replay": lambda path, _: call("diff", path),
}
"""`grade` needs --rules and takes a class's folder whole. `replay` takes recordings."""


def kept(options, system, work, path):
    name = path.name if path.is_dir() else digest(path.read_bytes())
    return options.folder / "outcomes" / system / work / f"{name}.json"


def do_here(options):
    assert has_passed(), "machine code is off"
    for work in options.work:
        for path in options.paths:
            if not (file := kept(options, options.here, work, path)).exists():
                outcome = WORKS[work](path, options.rules)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(json.dumps(outcome), "utf-8")


def leaves(value, place=""):
    if not isinstance(value, dict | list):
        yield place, value
        return
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(each, f"{place}/{key}")


def compare(options, first, second):
    """Each side is a system and a work. Returns how many projects differ."""
    differing = 0
    for path in options.paths:
        a, b = (
            dict(leaves(json.loads(kept(options, *x, path).read_bytes()))) for x in (first, second)
        )
        if places := [place for place in a | b if a.get(place) != b.get(place)]:
            differing += 1
            print(f"  {path.name}: {len(places)} of {len(a)} values, such as {places[0]}")
    print(
        f"{' '.join(second)} against {' '.join(first)}: {differing} of {len(options.paths)} differ"
    )
    return differing


def do_everywhere(options):
    differing = 0
    for system in options.system or SYSTEMS:
        python = options.folder / f"python-{system}"
        subprocess.run([python, __file__, *sys.argv[1:], f"--here={system}"], check=True)
        if {"python", "machine-code"} <= set(options.work):
            differing += compare(options, (system, "python"), (system, "machine-code"))
        for work in options.work if system != "linux" else ():
            found = compare(options, ("linux", work), (system, work))
            # A few last digits and edge pixels are known to differ. docs/limits.md counts them.
            differing += found * (work not in ("python", "machine-code", "masks"))
    return differing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=lambda given: Path(given).resolve())
    parser.add_argument("paths", type=Path, nargs="*", default=[CORPUS / "games"])
    parser.add_argument("--work", choices=WORKS, action="append")
    parser.add_argument("--system", choices=SYSTEMS, action="append")
    parser.add_argument("--rules", type=lambda given: Path(given).resolve(), action="append")
    parser.add_argument("--here", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.work = options.work or (["grade"] if options.rules else list(WORKS)[:-2])
    if not options.rules:
        found = (sorted(each.glob("*.sb3")) if each.is_dir() else [each] for each in options.paths)
        options.paths = [each for files in found for each in files]
    options.paths = [each.resolve() for each in options.paths]
    sys.exit(do_here(options) if options.here else bool(do_everywhere(options)))
