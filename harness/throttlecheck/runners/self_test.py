"""Decides whether machine code may run on this installation.

Wrong code, or a system that forbids code made at run time, can kill a process. So
`self_test_run.py` tries it in another, and the cache keeps a pass.
"""

import os
import sys
from contextlib import suppress
from functools import cache

from throttlecheck import __version__
from throttlecheck.jit import dump
from throttlecheck.system.cures import cure_for
from throttlecheck.system.files import sha256, write_whole

PASSED = "passed"
_SECONDS = 120
is_under_way = False
"""True in the process that makes the test."""


def _failure_in_child() -> str | None:
    import subprocess

    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "throttlecheck.runners.self_test_run"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), dump.DUMP_SETTING: ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"its self-test could not run ({error})"
    if not done.returncode and done.stdout.split()[-1:] == [PASSED]:
        return None
    reason = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
    return f"its self-test failed ({reason})"


def _failure() -> str | None:
    from throttlecheck.system.cache import cache_folder

    try:
        import llvmlite
        from llvmlite import binding
    except ImportError, OSError:
        return f"llvmlite cannot load; {cure_for('library')}"
    try:
        # A policy can forbid this to one process and not to the next, so no pass stands for it.
        binding.check_jit_execution()
    except OSError:
        return "this system allows no executable memory"
    parts = __version__, __file__, sys.version, llvmlite.__version__, binding.get_host_cpu_name()
    record = cache_folder() / "self-tests" / sha256(ascii(parts).encode())[:24]
    with suppress(OSError):
        if record.read_bytes() == PASSED.encode():
            return None
    if not (failure := _failure_in_child()):
        # With no cache to write to, each process makes the test.
        with suppress(OSError):
            write_whole(record, PASSED.encode())
    return failure


@cache
def has_passed() -> bool:
    if is_under_way or not (failure := _failure()):
        return True
    import logging

    dump.note(f"all stays in Python: {failure}")
    warning = "machine code is off, so heavy projects are slow: %s"
    logging.getLogger("throttlecheck").warning(warning, failure)
    return False
