"""Marks the engine's code that machine code is also made from, so each rule is stated once.

`docs/machine-code.md` lists the Python that a marked function may use.
"""

IN_MACHINE_CODE = False
"""True in the translation, where working a thing out is often quicker than looking it up."""

type Fixed[T] = T
"""Declares an attribute of the runtime, or of a fixed part of it, that is not assigned once the
first frame has begun. Machine code is specialised to its class, or to its value if that is a flag,
a text, a function or None."""


def compilable[F](function: F) -> F:
    """Machine code has its own translation of this function. It calls any other in Python."""
    vars(function)["is_compilable"] = True
    return function


def remembered[F](function: F) -> F:
    """Within a run, calling it again with the same arguments gives the same result and changes
    nothing. So machine code keeps its recent results."""
    vars(function)["is_remembered"] = True
    return function
