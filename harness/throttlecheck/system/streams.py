"""Makes the standard streams take any text."""

import io
import os
import sys


def accept_any_text() -> None:
    """Files and pipes get UTF-8. Windows would give them its code page, which lacks most names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")
