"""Lets machine code call a Python function with loose scalars, and take the same back."""

import inspect
import itertools
from collections.abc import Callable, Sequence
from functools import partial
from types import CodeType, FunctionType
from typing import Any, TypeAliasType, get_args, get_origin, get_type_hints

from throttlecheck.jit.subset.objects import like
from throttlecheck.jit.subset.operands import (
    NOTHING,
    OBJECT,
    POINTER,
    SCALARS,
    STATIC,
    TUPLE,
    VALUE,
    Operand,
    leaves,
    tuple_of,
)
from throttlecheck.structs import is_array


def _typed(hint: Any) -> Operand:
    if isinstance(hint, TypeAliasType):
        return _typed(hint.__value__)
    if hint is None:
        return NOTHING
    if get_origin(hint) is tuple:
        return tuple_of(map(_typed, get_args(hint)))
    if isinstance(hint, type) and issubclass(hint, tuple):
        return tuple_of(map(_typed, get_type_hints(hint).values()), hint)
    pointed = [each for each in (hint, *get_args(hint)) if each is object or is_array(each)]
    return like(pointed[0]) if pointed else Operand(SCALARS.get(hint, VALUE))


def _result_of(function: Callable[..., Any]) -> Operand:
    """A function with no annotations is one of the maths functions."""
    function = inspect.unwrap(function)
    hint = getattr(function, "__annotations__", {}).get("return", float)
    return _typed(eval(hint, function.__globals__) if isinstance(hint, str) else hint)


def lends(result: Operand) -> bool:
    """Whether it has pointers. The wrapper then takes the heap first, to keep them alive."""
    return any(each.kind in (POINTER, OBJECT) for each in leaves([result]))


def _made(code: CodeType, names: dict[str, Any], runtime: object) -> FunctionType:
    return FunctionType(code, names | {"new": tuple.__new__})


def wrapper_for(
    function: Callable[..., Any], given: Sequence[Operand]
) -> tuple[Callable[[Any], FunctionType], Operand]:
    """What makes a run's wrapper, and what the result is like. The wrapper takes the operands that
    exist at run time, puts the constants and the tuples back, and returns one flat tuple."""
    names: dict[str, Any] = {}
    result, numbers = _result_of(function), itertools.count()
    parameters = ["heap"] * lends(result)

    def named(value: object) -> str:
        names[name := f"known{next(numbers)}"] = value
        return name

    def source(operand: Operand) -> str:
        if operand.kind is STATIC:
            return named(operand.about)
        if operand.kind is not TUPLE:
            parameters.append(f"given{len(parameters)}")
            return parameters[-1]
        items = "".join(f"{source(each)}, " for each in operand.items)
        return f"[{items}]" if operand.about is list else f"new({named(operand.about)}, ({items}))"

    def flat(operand: Operand, text: str) -> str:
        if operand.kind is TUPLE:
            return "".join(flat(each, f"{text}[{at}]") for at, each in enumerate(operand.items))
        if operand.kind in (POINTER, OBJECT):
            return f"heap.lend({text}, {operand.kind is POINTER}), "
        return f"{text}, "

    call = f"{named(function)}({', '.join(map(source, given))})"
    body = f"found = {call}; return {flat(result, 'found')}"
    exec(f"def wrapper({', '.join(parameters)}): {body}", defined := dict[str, Any]())
    code = defined["wrapper"].__code__.replace(co_qualname=function.__qualname__)
    return partial(_made, code, names), result
