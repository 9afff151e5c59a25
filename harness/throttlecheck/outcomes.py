"""One project's failure is a result like any other, so that it never ends a batch."""

from collections.abc import Callable
from typing import Any, TypeVar

from throttlecheck.errors import SetupError, ThrottleCheckError
from throttlecheck.memory import collecting_rarely

T = TypeVar("T")


@collecting_rarely()
def result_or_error(work: Callable[[T], dict[str, Any]], job: T) -> dict[str, Any]:
    """Raises only what no other project would escape either."""
    try:
        return work(job)
    except SetupError:
        raise
    except (ThrottleCheckError, OSError) as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "it needs more memory than this machine has"}
    except Exception as error:
        return {"error": f"a fault in ThrottleCheck, please report it: {error!r}"}
