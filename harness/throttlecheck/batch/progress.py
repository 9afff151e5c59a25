"""Progress bars, for terminals only."""

import sys
from collections.abc import Iterable
from typing import TextIO


def progress_bar[T](items: Iterable[T], total: int | None, unit: str) -> Iterable[T]:
    if not sys.stderr.isatty() or total == 1:
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, leave=False)


def write_line(line: str, file: TextIO) -> None:
    """Above the bar, if there is one."""
    if "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(line, file)
    else:
        print(line, file=file)
    file.flush()
