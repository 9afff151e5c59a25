"""Scratch with one thing changed, as a future release might have it. Also run as a script."""

import sys
from pathlib import Path

from throttlecheck.editor.bundles import bundle_files, script_name
from throttlecheck.editor.pins import pinned_release, write_pin

HIDE = b"util.target.setVisible(false);"
PATCHES = {
    "hide-redraws": (0, HIDE, HIDE + b" this.runtime.requestRedraw();"),
    "wider-fence": (1, b"FENCE_WIDTH = 15", b"FENCE_WIDTH = 20"),
    "renamed-method": (0, b"setRotationStyle", b"chooseRotationStyle"),
}


def write_patched(name, folder):
    index, old, new = PATCHES[name]
    release = pinned_release()
    packages = list(release.packages)
    script = bundle_files(packages[index])[script_name(packages[index])]
    assert old in script
    (folder / f"{name}.js").write_bytes(script.replace(old, new))
    packages[index] = packages[index]._replace(file=f"{name}.js")
    return write_pin(release._replace(name=name, packages=tuple(packages)), folder)


if __name__ == "__main__":
    for patch in PATCHES:
        write_patched(patch, Path(sys.argv[1]))
