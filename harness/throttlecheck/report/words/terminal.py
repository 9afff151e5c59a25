"""Makes a project's text safe to print, and lays out lines."""

import re
import shlex
import sys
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


def _for_bash(word: str) -> str:
    if printable(word) == word:
        return shlex.quote(word)
    encoded = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", word).encode(errors="surrogateescape")
    return "$'" + "".join(f"\\x{byte:02x}" for byte in encoded) + "'"


def _for_windows(word: str) -> str:
    """For PowerShell. It is the same to cmd, unless a letter needs an escape that cmd lacks."""

    def escaped(letter: str) -> str:
        if not _is_harmless(letter):
            units = memoryview(letter.encode("utf-16-le", "surrogatepass")).cast("H")
            return "".join(f"$([char]{unit})" for unit in units)
        # PowerShell ends a text at a curly quote too.
        return '""' if letter == '"' else "`" * (letter in "$`\u201c\u201d\u201e") + letter

    if re.fullmatch(r"[\w=:./\\-]+", word):
        return word
    # A program's own parser takes a backslash before a quote for an escape.
    doubled = re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word)
    return f'"{"".join(map(escaped, doubled))}"'


def typeable(command: str) -> str:
    """Turns POSIX's quotes into those of this system's shell. The command still means the same
    once `printable` has been over it."""
    quoted = _for_windows if sys.platform == "win32" else _for_bash
    return " ".join(map(quoted, shlex.split(command)))


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def under_project(row: Row, lines: Iterable[str]) -> Iterator[str]:
    """The first line follows the project's name, and the rest hang below it."""
    headline, *details = lines
    yield f"{row['project']}: {headline}"
    yield from indented(details)
