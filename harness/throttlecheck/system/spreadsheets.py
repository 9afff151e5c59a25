"""CSV in which text stays text."""

import csv
from collections.abc import Iterable, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from throttlecheck.system.files import write_whole

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def write_csv(path: Path, columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    text = StringIO()
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writerow({name: _inert(name) for name in writer.fieldnames})
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    # Without a byte order mark, Excel reads UTF-8 as the machine's own code page.
    encoding = "utf-8" if text.getvalue().isascii() else "utf-8-sig"
    write_whole(path, text.getvalue().encode(encoding, "backslashreplace"))
