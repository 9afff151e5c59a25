"""The file that holds a run on the real clock. `docs/formats.md` describes it."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from throttlecheck import limits
from throttlecheck.errors import LimitError, ProjectError

HEADER, PROJECT, FRAMES, PICTURE = "recording.json", "project.sb3", "frames.jsonl", "stage.png"
_FORMAT = 2
"""The tape of format 1 has no lengths of sounds."""
_FIRST_NAME = slice(30, 30 + len(HEADER))
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_NONSENSE = (ValueError, LookupError, TypeError, AttributeError, OverflowError)


def is_recording(content: bytes) -> bool:
    """By its first bytes, so that one that is cut short is still known."""
    return content.startswith(b"PK") and content[_FIRST_NAME] == HEADER.encode()


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, *_NONSENSE) as error:
        raise ProjectError(
            f"the recording is cut short or damaged ({error}); record it again"
        ) from error


def pack(header: dict[str, Any], project: bytes, lines: Iterable[str], picture: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(HEADER, json.dumps({"format": _FORMAT, **header}))
        archive.writestr(PROJECT, project)
        archive.writestr(PICTURE, picture)
        with archive.open(FRAMES, "w", force_zip64=True) as frames:
            frames.writelines(f"{line}\n".encode() for line in lines)
    return file.getvalue()


def read_part(content: bytes, name: str) -> bytes:
    with reading(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if archive.getinfo(name).file_size > limits.UNPACKED_BYTES:
            raise LimitError(f"the recording unpacks to over {limits.UNPACKED_BYTES >> 20} MiB")
        return archive.read(name)


def read_header(content: bytes) -> dict[str, Any]:
    with reading():
        header: dict[str, Any] = {"inputs": None, **json.loads(read_part(content, HEADER))}
        if header["format"] not in (1, _FORMAT):
            raise ProjectError(
                f"the recording is of format {header['format']}; upgrade ThrottleCheck"
            )
        return header | {"frames": int(header["frames"])}
