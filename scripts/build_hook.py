"""Puts Scratch's fonts and the pages' libraries, with their licences, into the package."""

import sys
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The folder in the package; the npm package's name, version and hash; the files to take.
FETCHED = {
    "sensing/svg/fonts": (
        (
            "scratch-render-fonts",
            "1.0.252",
            "sha512-leYCgtHMIqy36KqjraAiwaPYc9Bjy2L8J+vZ/CEnUE2PVP3z0dDoA4akz42/hk44kpVDzD574Th3SANt+PlLVA==",
        ),
        ("src/*.?tf", "*.txt"),
    ),
    "report/libraries/scratchblocks": (
        (
            "scratchblocks",
            "3.7.1",
            "sha512-e78d7V1QhW+u/dmjsPYKeWebsEBQOQonVeZiIPQYBqg/GhbBD5AQts0M6B6VaGzb5j636mW/gXyLUVWWIWVTlg==",
        ),
        ("build/scratchblocks.min.js", "LICENSE"),
    ),
    "report/libraries/parse-sb3-blocks": (
        (
            "parse-sb3-blocks",
            "0.5.2",
            "sha512-4Ke0R+6EhF5xG5/FoaBwYG1dG4pVMMa1z3EAfyo/WcnOaLtP74xtsWqv4iqjPbeOrlYEKH9cATfIzlnhHWjeUw==",
        ),
        ("dist/parse-sb3-blocks.browser.js", "LICENSE"),
    ),
    "report/libraries/tablesort": (
        (
            "tablesort",
            "5.6.0",
            "sha512-cZZXK3G089PbpxH8N7vN7Z21SEKqXAaCiSVOmZdR/v7z8TFCsF/OFr0rzjhQuFlQQHy9uQtW9P2oQFJzJFGVrg==",
        ),
        ("dist/tablesort.min.js", "dist/sorts/tablesort.number.min.js", "LICENCE"),
    ),
}


class FetchHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root, "harness")
        sys.path.insert(0, str(source))
        from throttlecheck.errors import SetupError

        try:
            self._fetch(source)
        except SetupError as error:
            raise SystemExit(f"throttlecheck: {error}") from None

    def _fetch(self, source: Path) -> None:
        from throttlecheck.system.npm import fetch_package, read_member

        for place, (package, patterns) in FETCHED.items():
            folder = source / "throttlecheck" / place
            stamp, pin = folder / "SOURCE.txt", " ".join(package) + "\n"
            if stamp.exists() and stamp.read_text() == pin:
                continue
            folder.mkdir(parents=True, exist_ok=True)
            with fetch_package(*package) as archive:
                for name in (each.removeprefix("package/") for each in archive.getnames()):
                    if any(fnmatch(name, pattern) for pattern in patterns):
                        (folder / PurePosixPath(name).name).write_bytes(read_member(archive, name))
            stamp.write_text(pin)
