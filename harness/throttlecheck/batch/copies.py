"""Writes copies of projects, and never over a file that holds someone's work.

A copy ends in a seal, a hash of the rest, so it can be told from an edited one wherever it lies.
The seal is white space, which is harmless both after JSON and as a zip file's comment.
"""

from itertools import count
from pathlib import Path

from throttlecheck.batch.manifest import is_listed
from throttlecheck.errors import SettingsError
from throttlecheck.system.files import sha256, write_whole

_SEAL_BYTES = 64
_AS_WHITE_SPACE = str.maketrans("01", " \t")


def _seal(body: bytes) -> bytes:
    bits = f"{int(sha256(body), 16):0256b}"[:_SEAL_BYTES]
    return bits.translate(_AS_WHITE_SPACE).encode()


def _sealed(content: bytes) -> bytes:
    if content.startswith(b"PK"):
        if not content[-22:].startswith(b"PK\x05\x06"):
            # It has a comment already.
            return content
        content = content[:-2] + _SEAL_BYTES.to_bytes(2, "little")
    return content + _seal(content)


def is_replaceable(path: Path) -> bool:
    """Whether it is missing, empty, or as we left it."""
    if not path.is_file() or not (content := path.read_bytes()):
        return True
    return content[-_SEAL_BYTES:] == _seal(content[:-_SEAL_BYTES]) or is_listed(path, content)


def refuse_to_replace(path: Path) -> None:
    if not is_replaceable(path):
        raise SettingsError(
            f"{path} has been edited, or was not written by ThrottleCheck; "
            "move it, or write somewhere else"
        )


def free_place(path: Path) -> Path:
    """`path`, or a numbered one beside it if that holds someone's work."""
    numbered = (path if n == 1 else path.with_stem(f"{path.stem} {n}") for n in count(1))
    return next(filter(is_replaceable, numbered))


def write_copy(path: Path, content: bytes) -> None:
    refuse_to_replace(path)
    write_whole(path, _sealed(content))
