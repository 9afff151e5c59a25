"""One project's failure is a result like any other, so that it never ends a batch."""

import gc
from collections.abc import Callable
from typing import Any, TypeVar

from throttlecheck.errors import SetupError, ThrottleCheckError

T = TypeVar("T")


def result_or_error(work: Callable[[T], dict[str, Any]], job: T) -> dict[str, Any]:
    """Raises only what no other project would escape either."""
    # Tapes and rasters make many objects and few cycles, so collecting often only costs time.
    gc.set_threshold(100_000)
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
