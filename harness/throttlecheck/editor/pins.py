"""Pins: which packages, at which versions and hashes, make up a Scratch release."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from throttlecheck.behaviours import NEWEST, OLDEST, is_version
from throttlecheck.errors import SettingsError, SetupError
from throttlecheck.system.files import shipped_folder, write_whole
from throttlecheck.system.npm import npm

PINS_SETTING = "THROTTLECHECK_PINS"
_FORMAT = 1
_PARTS = ("scratch-vm", "scratch-render", "scratch-storage", "scratch-svg-renderer")
_VERSION = re.compile(r"latest|[0-9][\w.+-]*")


class Package(NamedTuple):
    name: str
    version: str
    integrity: str
    script: str
    file: str | None = None
    """A local build of the script, used in place of the package's."""


class Release(NamedTuple):
    name: str
    packages: tuple[Package, ...]
    """The VM, the renderer, the storage and the SVG renderer."""
    audio: Package
    gui: Package | None

    @property
    def version(self) -> str:
        """For the engine to follow. A local build counts as the release that fills its pin."""
        version = self.packages[0].version
        return version if is_version(version) else OLDEST


def own_pins_folder() -> Path:
    return Path(os.environ.get(PINS_SETTING, "scratch-pins"))


def known_pins() -> dict[str, Path]:
    """Oldest first. The user's own take the place of ours."""
    folders = shipped_folder("editor_bundles"), own_pins_folder()
    pins = {path.stem: path for folder in folders for path in folder.glob("*.json")}
    return dict(sorted(pins.items(), key=lambda pin: _order(pin[0])))


def pinned_release(name: str | Path | None = None, gui: bool = False) -> Release:
    """By version or by the path of a pin. The default for the GUI is the newest that has one."""
    pins = known_pins()
    if name is None and gui:
        return next(each for each in map(_read_pin, reversed(pins.values())) if each.gui)
    path = pins.get(str(name or NEWEST), Path(name or ""))
    if not path.is_file():
        cure = f"use {', '.join(pins)} or a pin's path, or run `throttlecheck releases pin {name}`"
        raise SettingsError(f"the release {name} is not pinned; {cure}")
    release = _read_pin(path)
    if gui and not release.gui:
        raise SettingsError(f"the release {release.name} has no GUI; leave --release out")
    return release


def shipped_release(version: str) -> Release:
    """The newest of our own pins that is no newer than `version`."""
    paths = sorted(
        shipped_folder("editor_bundles").glob("*.json"), key=lambda each: _order(each.stem)
    )
    older = [path for path in paths if _order(path.stem) <= _order(version)]
    return _read_pin((older or paths[:1])[-1])


def _order(name: str) -> list[int]:
    return list(map(int, re.findall("[0-9]+", name)))


def _read_pin(path: Path) -> Release:
    """What a pin leaves out is the oldest release's."""

    def package(saved: dict[str, str]) -> Package:
        file = str(path.resolve().parent / saved["file"]) if "file" in saved else None
        if file and "integrity" not in saved:
            return Package(saved["name"], "local", "", f"{_short(saved['name'])}.js", file)
        return Package(**saved)._replace(file=file)

    try:
        pin = json.loads(path.read_bytes())
        if pin.get("format", _FORMAT) != _FORMAT:
            raise SettingsError(f"{path} is a pin of format {pin['format']}; upgrade ThrottleCheck")
        listed = list(map(package, [pin] if "file" in pin else pin["packages"]))
        gui = package(pin["gui"]) if pin.get("gui") else None
        if len(listed) >= len(_PARTS) and "audio" in pin:
            return Release(path.stem, tuple(listed), package(pin["audio"]), gui)
        given = {_short(each.name): each for each in listed}
        if strange := given.keys() - _PARTS:
            raise SettingsError(f"{path} names {min(strange)}; use {', '.join(_PARTS)}")
        usual = _read_pin(shipped_folder("editor_bundles") / f"{OLDEST}.json")
        packages = tuple(given.get(_short(each.name), each) for each in usual.packages)
        audio = package(pin["audio"]) if "audio" in pin else usual.audio
        return Release(path.stem, packages, audio, gui)
    except SettingsError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SettingsError(f"{path} is not a release pin ({error!r})") from error


def _short(name: str) -> str:
    return name.removeprefix("@scratch/")


def write_pin(release: Release, folder: Path) -> Path:
    def saved(package: Package | None) -> dict[str, str] | None:
        return package and {name: value for name, value in package._asdict().items() if value}

    pin = {
        "format": _FORMAT,
        "packages": list(map(saved, release.packages)),
        "audio": saved(release.audio),
        "gui": saved(release.gui),
    }
    path = folder / f"{release.name}.json"
    write_whole(path, json.dumps(pin, indent=2).encode() + b"\n")
    return path


def _published(name: str, wanted: str) -> dict[str, Any] | None:
    """The newest version in the range `wanted`, as the registry describes it."""
    fields = "name", "version", "dist.integrity", "dependencies"
    try:
        found = json.loads(npm("view", "--json", "--", f"{name}@{wanted}", *fields) or "null")
    except SetupError as error:
        if "E404" in str(error):
            return None
        raise
    newest: dict[str, Any] | None = found[-1] if isinstance(found, list) else found
    return newest


def _package(published: dict[str, Any], script: str = "dist/web/{}.js") -> Package:
    name = published["name"]
    script = script.format(_short(name))
    return Package(name, published["version"], published["dist.integrity"], script)


def resolve_release(version: str) -> Release:
    """Asks the registry for a VM, under its new name or its old, and for what it was built with."""
    names = ("@scratch/scratch-vm", "scratch-vm") if _VERSION.fullmatch(version) else ()
    vm = next(filter(None, (_published(name, version) for name in names)), None)
    if vm is None:
        raise SettingsError(f"there is no scratch-vm {version}; give a version, or `latest`")

    def dependency(name: str) -> dict[str, Any]:
        for full_name in (f"@scratch/{name}", name):
            wanted = vm["dependencies"].get(full_name)
            if wanted and (found := _published(full_name, wanted)):
                return found
        raise SettingsError(f"scratch-vm {vm['version']} names no {name} that can be fetched")

    parts = vm, *map(dependency, _PARTS[1:])
    gui = _published("@scratch/scratch-gui-standalone", vm["version"])
    audio = _package(dependency("scratch-audio"), "dist.js")
    return Release(
        vm["version"],
        tuple(map(_package, parts)),
        audio,
        _package(gui, "dist/{}.js") if gui else None,
    )
