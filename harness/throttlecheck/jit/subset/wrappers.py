"""Lets machine code call a Python function with loose scalars, and take the same back."""

import inspect
import itertools
from collections.abc import Callable, Sequence
from typing import Any, get_args, get_origin, get_type_hints

from throttlecheck.jit.subset.operands import GROUP, NOTHING, SCALARS, STATIC, VALUE, Operand, group


def _typed(hint: Any) -> Operand:
    if hint is None:
        return NOTHING
    if get_origin(hint) is tuple:
        return group(map(_typed, get_args(hint)))
    if isinstance(hint, type) and issubclass(hint, tuple):
        return group(map(_typed, get_type_hints(hint).values()), hint)
    return Operand(SCALARS.get(hint, VALUE))


def _result_of(function: Callable[..., Any]) -> Operand:
    """A function with no annotations is a method of a built-in, or one of the maths functions."""
    function = inspect.unwrap(function)
    hint = getattr(function, "__annotations__", {"return": None}).get("return", float)
    return _typed(eval(hint, function.__globals__) if isinstance(hint, str) else hint)


def wrapper_for(
    function: Callable[..., Any], given: Sequence[Operand], method: str | None
) -> tuple[Callable[..., Any], Operand]:
    """And what its result is like. A tuple comes back flat."""
    names: dict[str, Any] = {"new": tuple.__new__}
    numbers, parameters = itertools.count(), list[str]()

    def named(value: object) -> str:
        names[name := f"known{next(numbers)}"] = value
        return name

    def source(operand: Operand) -> str:
        if operand.kind is STATIC:
            return named(operand.about)
        if operand.kind is not GROUP:
            parameters.append(f"given{len(parameters)}")
            return parameters[-1]
        items = "".join(f"{source(each)}, " for each in operand.items)
        return f"[{items}]" if operand.about is list else f"new({named(operand.about)}, ({items}))"

    def flat(operand: Operand, whole: str) -> list[str]:
        parts = (flat(each, f"{whole}[{at}]") for at, each in enumerate(operand.items))
        return [*itertools.chain(*parts)] if operand.kind is GROUP else [whole]

    result, arguments = _result_of(function), list(map(source, given))
    callee = f"{arguments.pop(0)}.{method}" if method else named(function)
    body = f"found = {callee}({', '.join(arguments)}); return {', '.join(flat(result, 'found'))},"
    exec(f"def wrapper({', '.join(parameters)}): {body}", names)
    return names["wrapper"], result
