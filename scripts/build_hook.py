"""Puts Scratch's fonts, with their licences, into the package when a wheel is built."""

import sys
from pathlib import Path, PurePosixPath
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FONTS = (
    "scratch-render-fonts",
    "1.0.252",
    "sha512-leYCgtHMIqy36KqjraAiwaPYc9Bjy2L8J+vZ/CEnUE2PVP3z0dDoA4akz42/hk44kpVDzD574Th3SANt+PlLVA==",
)


class FontsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root, "harness")
        folder = source / "throttlecheck/sensing/svg/fonts"
        stamp, pin = folder / "SOURCE.txt", " ".join(FONTS) + "\n"
        if stamp.exists() and stamp.read_text() == pin:
            return
        sys.path.insert(0, str(source))
        from throttlecheck.npm import fetch_package, read_member

        folder.mkdir(exist_ok=True)
        with fetch_package(*FONTS) as package:
            for path in map(PurePosixPath, package.getnames()):
                if path.suffix in (".ttf", ".otf", ".txt"):
                    content = read_member(package, str(path.relative_to("package")))
                    (folder / path.name).write_bytes(content)
        stamp.write_text(pin)
