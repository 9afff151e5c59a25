"""The editor's bundles: pinned here, fetched on first use, and kept in the user's cache."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from throttlecheck.files import cache_folder, shipped_folder, write_whole
from throttlecheck.npm import fetch_package, read_member

DEFAULT_RELEASE = "5.0.300"


class Package(NamedTuple):
    name: str
    version: str
    integrity: str
    script: str


class Release(NamedTuple):
    name: str
    packages: tuple[Package, ...]


def pinned_release(name: str = DEFAULT_RELEASE) -> Release:
    pin = json.loads((shipped_folder("editor_bundles") / f"{name}.json").read_bytes())
    return Release(pin["release"], tuple(Package(**package) for package in pin["packages"]))


def read_bundle(package: Package) -> bytes:
    """The package's script. A cached copy is named after its own hash, so damage is noticed."""
    pin = hashlib.sha256(f"{package.integrity} {package.script}".encode()).hexdigest()
    folder = cache_folder("bundles", pin[:24])
    for cached in folder.glob("*.js"):
        content = cached.read_bytes()
        if cached == _path_for(folder, content):
            return content
    with fetch_package(package.name, package.version, package.integrity) as archive:
        content = read_member(archive, package.script)
    write_whole(_path_for(folder, content), content)
    return content


def _path_for(folder: Path, content: bytes) -> Path:
    return folder / f"{hashlib.sha256(content).hexdigest()}.js"
