"""The self-test's process. It runs a project in Python and as machine code, and compares them.

The project aims at what differs between systems: calls of the C library and of CPython, their NaNs,
numbers that are no ints, fused arithmetic, large and deep frames, and unwinding after an error.
"""

import os
import sys

from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.errors import LimitError
from throttlecheck.jit.heat import JIT_SETTING
from throttlecheck.jit.library_cache import LibraryCache
from throttlecheck.runners import self_test
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import load
from throttlecheck.settings import Settings
from throttlecheck.trace import encoded_line

_MATHS = ("sqrt", "sin", "tan", "asin", "atan", "ln", "e ^", "10 ^", "floor")
_NUMBERS = (0.3, -2.5, 1e19, "Infinity", "é")
_DEPTH = 3000


def _project() -> bytes:
    x, depth, text = b.argument("x"), b.argument("depth"), b.variable("text")
    reporters = (
        *(b.block("operator_mathop", OPERATOR=each, NUM=x) for each in _MATHS),
        b.operate("mod", x, 0.7),
        b.operate("mod", x, 0),
        b.operate("subtract", b.operate("multiply", x, 10), 3),
        b.block("data_itemoflist", INDEX=x, LIST="log"),
    )
    deeper = b.call("descend", depth=b.operate("add", depth, 1))
    return project(
        sprite(
            "A",
            b.define("work", *map(b.log, reporters), b.move(7), parameters=["x"], warp=True),
            b.define(
                "descend",
                b.when(b.operate("lt", depth, _DEPTH), deeper, b.change("sum", depth)),
                parameters=["depth"],
                warp=True,
            ),
            b.define(
                "overflow", b.forever(b.put("text", b.operate("join", text, text))), warp=True
            ),
            b.flag(
                *(b.call("work", x=each) for each in _NUMBERS),
                b.call("descend", depth=0),
                b.wait(0),
                b.call("overflow"),
            ),
        )
    )


def _outcome(mode: str) -> tuple[bytes, bool]:
    """The first frame, and whether machine code ran. The second must pass the limit on texts."""
    os.environ[JIT_SETTING] = mode
    with ENGINE.start(load(_project()), Settings(sensing="boxes")) as run:
        first = encoded_line(run.run_to(1), last=True)
        try:
            run.run_to(2)
        except LimitError:
            return first, any(run.runtime.accelerator.segment_counts())
    sys.exit("an error was lost")


if __name__ == "__main__":
    self_test.is_under_way, LibraryCache.is_on = True, False
    if _outcome("always") != (_outcome("never")[0], True):
        sys.exit("it gives other values than Python")
    print(self_test.PASSED)
