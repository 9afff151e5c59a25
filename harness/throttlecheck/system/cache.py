"""The user's cache. An entry is named after its own hash, so damage is noticed and mended."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from throttlecheck.errors import SetupError
from throttlecheck.system.files import sha256, write_whole

CACHE_SETTING = "THROTTLECHECK_CACHE"


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_SETTING) or user_cache_path("throttlecheck")).absolute()


def cached(kind: str, key: bytes, make: Callable[[], bytes]) -> bytes:
    root = cache_folder()
    folder = Path(root, kind, sha256(key)[:24])
    for entry in folder.glob("*.zip"):
        with suppress(OSError):
            if entry.stem == sha256(content := entry.read_bytes()):
                return content
    content = make()
    try:
        write_whole(folder / f"{sha256(content)}.zip", content)
    except OSError as error:
        raise SetupError(
            f"cannot write to the cache {root} ({error.strerror}); set {CACHE_SETTING}"
        ) from error
    return content
