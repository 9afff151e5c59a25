"""Makes the standard streams behave alike on every system."""

import errno
import io
import os
import sys


def accept_any_text() -> None:
    """Files and pipes get UTF-8. Windows would give them its code page, which lacks most names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def is_closed_pipe(error: Exception) -> bool:
    """Windows reports a write to one as an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")
