"""Brings machine code to a stop at the next place where it could yield.

Loops test their fuel anyway, so taking it away costs them nothing more. Work that takes long
without using fuel, such as searching a list, calls `spend`, so Ctrl-C soon gets its turn.
"""

from throttlecheck.jit.intrinsics import cold
from throttlecheck.jit.memory import run


@cold
def pause() -> None:
    run.reserve += run.fuel
    run.fuel = 0


def spend(effort: int) -> None:
    run.allowance -= effort
    if run.allowance < 0:
        pause()
