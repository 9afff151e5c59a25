"""Where we keep things, and how we write them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def cache_folder(*parts: str) -> Path:
    from platformdirs import user_cache_path

    root = os.environ.get("THROTTLECHECK_CACHE") or user_cache_path("throttlecheck")
    return Path(root, *parts)


def shipped_folder(name: str) -> Path:
    """A folder that a wheel holds inside the package, and a checkout holds at its top."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/stdout must not be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with written_whole(path) as stream:
        stream.write(content)
