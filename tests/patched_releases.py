"""Scratch with one thing changed, as a future release might have it. Also run as a script."""

import sys
from pathlib import Path

from throttlecheck.editor.bundles import bundle_files, script_name
from throttlecheck.editor.pins import pinned_release, write_pin

HIDE = b"util.target.setVisible(false);"
PATCHES = {
    "hide-redraws": (0, HIDE, HIDE + b" this.runtime.requestRedraw();"),
    "wider-fence": (1, b"FENCE_WIDTH = 15", b"FENCE_WIDTH = 20"),
    "round-floors": (
        0,
        b"Math.round(Cast.toNumber(args.NUM))",
        b"Math.floor(Cast.toNumber(args.NUM))",
    ),
    "fewer-clones": (0, b"MAX_CLONES() {\n    return 300", b"MAX_CLONES() {\n    return 100"),
    "less-work": (
        0,
        b"0.75 * this.runtime.currentStepTime",
        b"0.05 * this.runtime.currentStepTime",
    ),
    "less-warp": (0, b"WARP_TIME() {\n    return 500", b"WARP_TIME() {\n    return 400"),
    "sixty-frames": (0, b"return 1000 / 30;", b"return 1000 / 60;"),
    "crashes": (0, b"Math.round(Cast.toNumber(args.NUM))", b"args.no.such"),
    "broken": (0, HIDE, b"oops oops"),
    "renamed-method": (0, b"setRotationStyle", b"chooseRotationStyle"),
}


def write_patched(name, folder):
    index, old, new = PATCHES[name]
    release = pinned_release("5.0.300")
    packages = list(release.packages)
    script = bundle_files(packages[index])[script_name(packages[index])]
    assert old in script
    (folder / f"{name}.js").write_bytes(script.replace(old, new))
    packages[index] = packages[index]._replace(file=f"{name}.js")
    return write_pin(release._replace(name=name, packages=tuple(packages)), folder)


if __name__ == "__main__":
    for patch in PATCHES:
        write_patched(patch, Path(sys.argv[1]))
