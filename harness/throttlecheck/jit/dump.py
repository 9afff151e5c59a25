"""Shows what was compiled, and why the rest stayed in Python."""

import itertools
import os
from functools import cache
from pathlib import Path

from throttlecheck.errors import SettingsError

DUMP_SETTING = "THROTTLECHECK_JIT_DUMP"
_numbers = itertools.count(1)


def is_on() -> bool:
    return bool(os.environ.get(DUMP_SETTING))


def _append(folder: str, name: str, text: str) -> None:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        with Path(folder, name).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
    except OSError as error:
        raise SettingsError(f"{DUMP_SETTING}: cannot write to {folder}: {error.strerror}") from None


@cache
def _note_once(folder: str, line: str) -> None:
    _append(folder, "log.txt", f"{line}\n")


def note(line: str) -> None:
    if is_on():
        _note_once(os.environ[DUMP_SETTING], line)


def module(text: str) -> str:
    """Writes LLVM's text. Returns the file's name."""
    name = f"{os.getpid()}-{next(_numbers)}.ll"
    if is_on():
        _append(os.environ[DUMP_SETTING], name, text)
    return name
