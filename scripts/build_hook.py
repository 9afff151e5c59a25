"""Puts the fonts and the pages' libraries, with their licences, into the package."""

import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FetchHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(self.root, "harness")))
        from throttlecheck.errors import SetupError

        wanted = tomllib.loads(Path(self.root, "scripts/fetched.toml").read_text())
        try:
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(self._fetch, wanted, wanted.values()))
        except SetupError as error:
            raise SystemExit(f"throttlecheck: {error}") from None

    def _fetch(self, place: str, wanted: dict[str, Any]) -> None:
        from throttlecheck.system.npm import fetch_package, read_member

        package = wanted["name"], wanted["version"], wanted["integrity"]
        folder = Path(self.root, "harness/throttlecheck", place)
        stamp, pin = folder / "SOURCE.txt", " ".join(package) + "\n"
        if stamp.exists() and stamp.read_text() == pin:
            return
        folder.mkdir(parents=True, exist_ok=True)
        with fetch_package(*package) as archive:
            for name in (each.removeprefix("package/") for each in archive.getnames()):
                if any(fnmatch(name, pattern) for pattern in wanted["files"]):
                    (folder / PurePosixPath(name).name).write_bytes(read_member(archive, name))
        stamp.write_text(pin)
