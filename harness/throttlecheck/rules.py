"""Marks the engine's functions that machine code is also made from, so each rule is stated once.

A marked function must keep to the Python that `jit/subset/` translates. Its whole numbers have 64
bits there, and its arithmetic never raises. Any function that is not marked is called in Python.
"""

from typing import TypeVar

_Function = TypeVar("_Function")

IN_MACHINE_CODE = False
"""True in the translation, where working a thing out is often quicker than looking it up."""


def compilable(function: _Function) -> _Function:
    vars(function)["is_compilable"] = True
    return function


def remembered(function: _Function) -> _Function:
    """Within a run, calling it again with the same arguments gives the same result and changes
    nothing. So machine code keeps its recent results."""
    vars(function)["is_remembered"] = True
    return function
