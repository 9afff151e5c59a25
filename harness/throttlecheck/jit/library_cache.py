"""Keeps each library in the user's cache, so that a process compiles only a project's own scripts.

An entry is a checksum and a pickled `Library`. The checksum also covers all that the code was made
for: our source, Python, LLVM, the processor and the specialisation. So a damaged or foreign entry
fails it before anything in it is read, and is made again.
"""

from __future__ import annotations

import io
import marshal
import os
import pickle
import sys
from collections.abc import Hashable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import throttlecheck
from throttlecheck.jit import dump, machine
from throttlecheck.jit.library import Library
from throttlecheck.jit.table import Table
from throttlecheck.system.cache import cache_folder
from throttlecheck.system.files import sha256, write_whole
from throttlecheck.system.garbage import collecting_rarely

_PACKAGE = Path(throttlecheck.__file__).parent
_PLAIN_DATA = Enum, tuple, slice, Library, Table
_CHECKSUM_LENGTH = 64


class _Pickler(pickle.Pickler):
    def reducer_override(self, held: Any) -> Any:
        if isinstance(held, CodeType):
            return marshal.loads, (marshal.dumps(held),)
        if isinstance(held, ModuleType):
            return import_module, (held.__name__,)
        # Code may compare any other object by identity, which a copy would not keep.
        if not (callable(held) or isinstance(held, _PLAIN_DATA)):
            raise pickle.PicklingError(f"{held!r} has no name")
        return NotImplemented


def _pickled(held: object) -> bytes:
    _Pickler(stream := io.BytesIO()).dump(held)
    return stream.getvalue()


def _source_files(folder: str) -> Iterator[os.stat_result]:
    """On Windows a folder's listing holds these, and asking for each would be slow."""
    for entry in list(os.scandir(folder)):
        if entry.name.endswith(".py"):
            yield entry.stat(follow_symlinks=False)
        elif entry.name != "__pycache__" and entry.is_dir(follow_symlinks=False):
            yield from _source_files(entry.path)


@cache
def _made_for() -> bytes:
    """A checkout's source changes while its version stays the same."""
    source = sorted((each.st_size, each.st_mtime_ns) for each in _source_files(str(_PACKAGE)))
    return ascii((throttlecheck.__version__, source, sys.version, machine.identity())).encode()


def _checksum(file: Path, content: bytes) -> bytes:
    return sha256(_made_for() + file.name.encode() + content).encode()


def _file_for(specialisation: Any) -> Path:
    """Each installation and processor has its own, since several may share the cache."""
    names = [
        (each.__module__, each.__qualname__) if callable(each) else each for each in specialisation
    ]
    key = ascii((_PACKAGE, machine.identity(), names)).encode()
    return cache_folder() / "machine-code" / sha256(key)[:24]


def _read(file: Path) -> Library | None:
    with suppress(OSError), file.open("rb") as stream:
        # In a shared cache, another user could give any code the right checksum.
        is_ours = sys.platform == "win32" or os.fstat(stream.fileno()).st_uid == os.geteuid()
        checksum, content = stream.read(_CHECKSUM_LENGTH), stream.read()
        if is_ours and checksum == _checksum(file, content):
            with collecting_rarely():
                library: Library = pickle.loads(content)
            return library
    return None


class LibraryCache(dict[Hashable, Library]):
    """A process's libraries, by specialisation. Use it only while holding `COMPILING`."""

    is_on = True
    """The self-test turns it off: it must try the compiler, and keep no code that may be wrong."""

    def __init__(self) -> None:
        self._saved: dict[Library, tuple[Path, int]] = {}
        """Where each is kept, and its size there."""

    def __missing__(self, specialisation: Hashable) -> Library:
        # A dump must show every function.
        if dump.is_on() or not self.is_on:
            return self.setdefault(specialisation, Library())
        library = _read(file := _file_for(specialisation)) or Library()
        self[specialisation], self._saved[library] = library, (file, library.size)
        return library

    def save(self, library: Library) -> None:
        """If it has grown. Of two processes the later wins, and the other's part is made again."""
        file, size = self._saved.get(library, (None, 0))
        if file and size < library.size:
            self._saved[library] = file, library.size
            # A run needs no cache. The tests see to it that a library can be pickled.
            with suppress(OSError, pickle.PicklingError, AttributeError):
                content = _pickled(library)
                write_whole(file, _checksum(file, content) + content)
