"""One piece of work, and its failure as a value, so that it never ends a batch."""

import errno
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from throttlecheck.errors import BrowserError, OverrunError, SetupError, ThrottleCheckError
from throttlecheck.limits import Limits
from throttlecheck.system.cures import unloadable
from throttlecheck.system.garbage import collecting_rarely
from throttlecheck.system.processes import close_browsers

type Row = dict[str, Any]


class Task(NamedTuple):
    work: Callable[[], Row]
    """It is pickled with all that it reads, so a worker needs no shared disk."""
    limits: Limits


class Failure(NamedTuple):
    message: str
    cause: Literal["project", "limits", "machine"] = "project"
    """Other limits, or another try on the machine, may give another outcome."""


type Outcome = Row | Failure


@collecting_rarely()
def attempt(work: Callable[[], Row]) -> Outcome:
    """Raises only what no other project would escape either."""
    try:
        return work()
    except SetupError:
        raise
    except ImportError as error:
        raise unloadable(error) from error
    except BrowserError as error:
        close_browsers()
        return Failure(str(error), "machine")
    except OverrunError as error:
        return Failure(str(error), "limits")
    except ThrottleCheckError as error:
        return Failure(str(error))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise SetupError(f"the disk is full ({error}); make room, and run it again") from error
        return Failure(str(error), "machine")
    except MemoryError:
        return Failure("it needs more memory than this machine has", "machine")
    except Exception as error:
        return Failure(f"a fault in ThrottleCheck, please report it: {error!r}")


def retried(once: Callable[[], Outcome]) -> Outcome:
    """A second try tells bad luck from a project that kills its worker or its browser."""
    outcome = once()
    return once() if isinstance(outcome, Failure) and outcome.cause == "machine" else outcome
