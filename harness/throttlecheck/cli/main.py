"""Parses the command line and turns failures into one line and an exit status."""

import argparse
import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from throttlecheck import __version__
from throttlecheck.cli.status import HOOKS_DO_NOT_FIT, UNUSABLE
from throttlecheck.errors import HookError, ThrottleCheckError
from throttlecheck.report.words.terminal import printable
from throttlecheck.system.cures import unloadable
from throttlecheck.system.garbage import collect_rarely
from throttlecheck.system.processes import family, kill, kill_browsers
from throttlecheck.system.streams import accept_any_text, is_closed_pipe

_COMMANDS = (
    "run",
    "diff",
    "check",
    "lint",
    "search",
    "compare",
    "grade",
    "report",
    "native",
    "sweep",
    "tables",
    "releases",
    "shrink",
)
_KILLED_BY_SIGNAL = 128
_PIPE_CLOSED = 141
_SECONDS_TO_UNWIND = 1.5


def _parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="throttlecheck",
        description="Run Scratch projects as the editor does, and check that against the editor.",
        epilog="Exit status: 0 nothing found, 1 something found, 2 an unusable file or call.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        module = import_module(f"throttlecheck.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_options(command)
        command.set_defaults(main=module.main, command_name=name)
    return parser


class _Signalled(KeyboardInterrupt):
    """Unwinds as Ctrl-C does."""


def _stop(number: int, _: object) -> None:
    """Unwinding ends the workers and removes what is half written. Nothing may hold it up."""
    status = _KILLED_BY_SIGNAL + number

    def give_up() -> None:
        kill(family(os.getpid())[1:])
        os._exit(status)

    deadline = threading.Timer(_SECONDS_TO_UNWIND, give_up)
    deadline.daemon = True
    deadline.start()
    kill_browsers(threading.get_ident())
    raise _Signalled(status)


def _call(arguments: Sequence[str]) -> int:
    try:
        # Most runs are short, so only the command that is called is imported.
        names = [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS
        options = _parser(names).parse_args(arguments)
        return int(options.main(options))
    except ImportError as error:
        raise unloadable(error) from error


def main(arguments: Sequence[str] | None = None) -> int:
    # NumPy's arrays here are small, and starting its threads costs more than they give.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is None:
        collect_rarely()
    accept_any_text()
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        return _call(sys.argv[1:] if arguments is None else arguments)
    except (ThrottleCheckError, OSError) as error:
        if is_closed_pipe(error):
            # The reader, such as `head`, has all it wants. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _PIPE_CLOSED
        print(printable(f"throttlecheck: {error}"), file=sys.stderr)
        return HOOKS_DO_NOT_FIT if isinstance(error, HookError) else UNUSABLE
    except _Signalled as stopped:
        return int(stopped.args[0])
    finally:
        # Spares the interpreter a last collection of all that the imports made.
        gc.freeze()
