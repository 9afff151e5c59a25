"""Finds the files that we ship, and writes files whole or not at all."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast


def shipped_folder(name: str) -> Path:
    """A folder that a wheel holds inside the package, and a checkout holds at its top."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parents[1] / name


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    import shutil
    import tempfile

    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/stdout must not be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not named after `path`, whose name may be as long as the system allows.
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
    try:
        # The draft has no name, so a process that is killed in mid-run leaves nothing.
        with tempfile.TemporaryFile(dir=path.parent) as draft:
            yield cast(BinaryIO, draft)
            draft.seek(0)
            with partial.open("wb") as stream:
                shutil.copyfileobj(draft, stream)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with written_whole(path) as stream:
        stream.write(content)


def sha256(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()
