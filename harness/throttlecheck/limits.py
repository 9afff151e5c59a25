"""The most that a project may ask of us. `docs/limits.md` states the same figures."""

from typing import NamedTuple

ARCHIVE_BYTES = 512 * 2**20
UNPACKED_BYTES = 1024 * 2**20
BLOCKS = 500_000
NESTING = 2_000
CALL_DEPTH = 1_000_000
TEXT_LENGTH = 2**26
IMAGE_PIXELS = 2**26
CONVERSION_SECONDS, SECONDS_PER_MIB = 20, 10
ZIPS_INSIDE_ZIPS = 3
CLASS_ZIP_BYTES = 8 * 2**30


class Limits(NamedTuple):
    """The time and memory that one piece of work may take."""

    seconds: float = 120
    mebibytes: int = 4096
    """For the process and its browser together."""
