"""Makes a project's text safe to print, and lays out lines."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

Row = Mapping[str, Any]
_JOINERS = "\u200c\u200d"


def printable(line: str) -> str:
    """A project's text must not be able to steer the terminal, or start a line of its own."""
    return "".join(each if _is_harmless(each) else ascii(each)[1:-1] for each in line)


def _is_harmless(letter: str) -> bool:
    """Names in many scripts hold wide spaces and joiners, which Python calls unprintable."""
    return letter.isprintable() or letter in _JOINERS or unicodedata.category(letter) == "Zs"


def typeable(command: str) -> str:
    """A command that still means the same once `printable` has been over it."""

    def quoted(word: str) -> str:
        if printable(word) == word:
            return shlex.quote(word)
        encoded = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", word).encode(errors="surrogateescape")
        return "$'" + "".join(f"\\x{byte:02x}" for byte in encoded) + "'"

    return " ".join(map(quoted, shlex.split(command)))


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def under_project(row: Row, lines: Iterable[str]) -> Iterator[str]:
    """The first line follows the project's name, and the rest hang below it."""
    headline, *details = lines
    yield f"{row['project']}: {headline}"
    yield from indented(details)
