"""Names each project's outputs after its path, and keeps all outputs off the inputs."""

import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePath

from throttlecheck.errors import SettingsError
from throttlecheck.system.files import sha256

_LONGEST_NAME_BYTES = 200
"""File systems allow 255, and a suffix and a hash may follow."""
_NO_PART_OF_A_NAME = re.compile(r'[\x00-\x1f<>:"\\|?*]|^\.+$')
_NOT_ON_WINDOWS = re.compile(r"(?i)^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))| $")
"""The start of a device's name, and a last space."""


def _with_hash(name: str, of: object) -> str:
    return f"{name}-{sha256(os.fsencode(str(of)))[:8]}"


def writable(name: str) -> str:
    """A name from a zip file can be anything."""
    plain = _NO_PART_OF_A_NAME.sub("_", name) or "_"
    if sys.platform == "win32":
        plain = _NOT_ON_WINDOWS.sub("_", plain)
    if len(os.fsencode(plain)) > _LONGEST_NAME_BYTES:
        plain = os.fsencode(plain)[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    return name if plain == name else _with_hash(plain, name)


def output_names(named: Sequence[Path], found: Sequence[Path]) -> list[PurePath]:
    """Each project's path below the folder that holds all that the call named, less `.sb3`.

    Names that a file system could take for one another all get a hash of their own path, so no
    name ever depends on the order of the projects.
    """
    whole = {path: Path(os.path.abspath(path)) for path in named}  # noqa: PTH100
    projects = set(found)
    folders = [each.parent if path in projects else each for path, each in whole.items()]
    levels = zip(*(folder.parts for folder in folders), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    paths = []
    for path in found:
        start = next(each for each in (path, *path.parents) if each in whole)
        paths.append(PurePath(*whole[start].parts[shared:], path.relative_to(start)))

    def name_of(path: PurePath) -> str:
        last = path.stem if path.suffix.lower() == ".sb3" else path.name
        return "/".join(map(writable, (*path.parent.parts, last)))

    def folded(path: PurePath) -> str:
        return unicodedata.normalize("NFC", name_of(path)).casefold()

    alike = Counter(map(folded, set(paths)))
    return [
        PurePath(
            name_of(path)
            if alike[folded(path)] == 1
            else _with_hash(name_of(path), path.as_posix())
        )
        for path in paths
    ]


def _identity(path: Path) -> object:
    """The same for all links to one file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


class Outputs:
    def __init__(self, inputs: Iterable[Path | None]) -> None:
        self._inputs: set[object] = set()
        self._owners: dict[object, str] = {}
        self.protect(inputs)

    def protect(self, inputs: Iterable[Path | None]) -> None:
        self._inputs.update(_identity(path) for path in inputs if path)

    def claim(self, path: Path | None, option: str) -> None:
        """Refuses an output that would replace an input, or another option's output."""
        if path is None or path.is_char_device() or path.is_fifo():
            return
        if _identity(path) in self._inputs:
            raise SettingsError(f"{path} is one of the inputs; write somewhere else")
        if (other := self._owners.setdefault(_identity(path), option)) != option:
            raise SettingsError(f"{other} and {option} both name {path}; give each its own file")
