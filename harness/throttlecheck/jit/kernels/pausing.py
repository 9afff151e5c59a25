"""Brings machine code to a stop at the next place where it could give way."""

from throttlecheck.jit.memory import run, seldom


@seldom
def pause() -> None:
    run.reserve += run.fuel
    run.fuel = 0


@seldom
def fail() -> None:
    """Python has raised."""
    run.failed = 1
    pause()


def spend(effort: int) -> None:
    run.allowance -= effort
    if run.allowance < 0:
        pause()
