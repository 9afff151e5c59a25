"""Writes one function: its conversions, its joins, and each way of making a call."""

from __future__ import annotations

import ctypes
import inspect
import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from throttlecheck.jit import kernels, memory
from throttlecheck.jit.kernels import calling, memos
from throttlecheck.jit.kernels.replacements import REPLACEMENTS
from throttlecheck.jit.subset import objects, wrappers
from throttlecheck.jit.subset.builder import (
    Block,
    Builder,
    Fragment,
    address_text,
    handle_text,
    input_name,
    number_text,
)
from throttlecheck.jit.subset.operands import (
    FLAG,
    GROUP,
    LLVM_TYPES,
    NOTHING,
    NUMBER,
    OBJECT,
    POINTER,
    STATIC,
    VALUE,
    WHOLE,
    Kind,
    Operand,
    Sample,
    UnsupportedError,
    group,
    kind_of,
    leaves,
    shape_of,
    static,
    with_leaves,
)
from throttlecheck.jit.subset.primitives import PRIMITIVES
from throttlecheck.jit.subset.statements import Statements

if TYPE_CHECKING:
    from throttlecheck.jit.library import Library

RUN = Operand(POINTER, "%run", memory.Run)
_FIXED_HANDLES: dict[object, int] = {
    (type(value), value): at for at, value in enumerate(memory.FIXED_VALUES)
}
_TRUE, _FALSE = handle_text(memory.TRUE), handle_text(memory.FALSE)
_CONVERSIONS = {
    (WHOLE, NUMBER): "sitofp i64 {} to double",
    (WHOLE, VALUE): "sitofp i64 {} to double",
    (FLAG, WHOLE): "zext i1 {} to i64",
    (FLAG, NUMBER): "uitofp i1 {} to double",
    (FLAG, VALUE): f"select i1 {{}}, double {_TRUE}, double {_FALSE}",
}
_SAME_BITS = ((NUMBER, VALUE), (OBJECT, POINTER), (POINTER, OBJECT))


def fixed_value(value: object) -> str | None:
    """Its text, if it is a number or has the same handle in every run."""
    if type(value) in (float, int):
        return number_text(float(value))  # type: ignore[arg-type]
    handle = _FIXED_HANDLES.get((type(value), value))
    return None if handle is None else handle_text(handle)


def _hints(function: Any) -> list[str]:
    """Of the parameters that take one argument each."""
    hints = list(function.__annotations__.values())[: function.__code__.co_argcount]
    return [getattr(each, "__name__", each) for each in hints]


def _module_of(function: object) -> str:
    return getattr(function, "__module__", None) or ""


def is_kernel(function: object) -> bool:
    return _module_of(function).startswith(kernels.__name__)


_SHORT, _LONG = 12, 45
"""In lines. An optimised script has its own copy of a short rule, and no rule has of a long one."""
_Body: TypeAlias = Callable[["Writer", Sequence[Operand]], Operand]


class Context(NamedTuple):
    """Where code is being written."""

    function: object = None
    """None in a script. That calls the library's functions, so that it has little to compile."""
    optimises: bool = False
    is_seldom: bool = False


class Writer:
    def __init__(self, library: Library, context: Context, is_fragment: bool = False) -> None:
        self.out, self.library, self.run = Builder(is_fragment), library, RUN
        self.context = context

    def field(self, name: str) -> Operand:
        return objects.attribute(self, RUN, name)

    def set_field(self, name: str, value: Operand) -> None:
        objects.set_attribute(self, RUN, name, value)

    def text(self, operand: Operand, kind: Kind) -> str:
        if operand.kind is kind or (operand.kind, kind) in _SAME_BITS:
            return operand.text
        if operand.kind is STATIC:
            return self._static_text(operand.about, kind)
        if conversion := _CONVERSIONS.get((operand.kind, kind)):
            return self.out.get(conversion.format(operand.text))
        raise UnsupportedError(f"{operand.kind} as {kind}")

    def _static_text(self, value: Any, kind: Kind) -> str:
        if kind in (POINTER, OBJECT):
            return address_text(self.library.address_of(value))
        if kind is VALUE and (value is None or isinstance(value, float | int | str)):
            if text := fixed_value(value):
                return text
            place = self.library.table.constant(value)
            return objects.item(self, self.field("rule_values"), static(place)).text
        if kind is NUMBER and isinstance(value, float | int):
            return number_text(float(value))
        if kind in (WHOLE, FLAG) and isinstance(value, int):
            return str(int(value))
        raise UnsupportedError(f"{value!r} as {kind}")

    def dynamic(self, operand: Operand) -> Operand:
        if operand.kind is GROUP:
            return group(map(self.dynamic, operand.items), operand.about)
        if operand.kind is not STATIC:
            return operand
        kind = kind_of(operand)
        return Operand(
            kind, self.text(operand, kind), Sample(operand.about) if kind is OBJECT else None
        )

    def common(self, arms: Sequence[tuple[Block, Operand]], join: Block) -> Operand:
        """One operand for several, each from a block that is about to jump to `join`."""
        first = arms[0][1]
        if all(
            each is first or (each.kind is STATIC is first.kind and each.about is first.about)
            for _, each in arms
        ):
            return first
        if all(each.kind is GROUP and len(each.items) == len(first.items) for _, each in arms):
            places = range(len(first.items))
            columns = ([(block, each.items[at]) for block, each in arms] for at in places)
            return group([self.common(column, join) for column in columns], first.about)
        like = _widest([each for _, each in arms])
        incoming = []
        for self.out.block, each in arms:
            incoming.append(f"[{self.text(each, like.kind)}, %{self.out.block[0]}]")
        self.out.block = join
        return like._replace(
            text=self.out.get(f"phi {LLVM_TYPES[like.kind]} {', '.join(incoming)}")
        )

    def call(self, function: Any, *given: Operand) -> Operand:
        if function in PRIMITIVES:
            return PRIMITIVES[function](self, *given)
        if isinstance(function, type) and issubclass(function, tuple):
            return group(given, function)
        # Beside a kernel, the function that it stands in for means the Python.
        kernel = REPLACEMENTS.get(function)
        if kernel and _module_of(kernel) != _module_of(self.context.function):
            function = kernel
        marks = getattr(function, "__dict__", {})
        if "is_foreign" in marks:
            return self._call_foreign(function, given)
        if "is_remembered" not in marks and not self.is_compiled(function):
            return self.call_python(function, given)
        if is_kernel(function) and "is_apart" in marks:
            # Fewer kinds of operand make fewer copies.
            kinds = [*map(objects.SCALAR_NAMES.get, _hints(function)), *[None] * len(given)]
            given = tuple(
                Operand(kind, self.text(each, kind)) if kind else each
                for each, kind in zip(given, kinds, strict=False)
            )
        fragment, result = self._translation(function, given)
        if self.context.function is None:
            is_apart = not (
                self.context.optimises and ("is_small" in marks or fragment.size < _SHORT)
            )
        else:
            is_apart = "is_apart" in marks or ("is_small" not in marks and fragment.size > _LONG)
        return (
            self._call_apart(function, given) if is_apart else self._splice(fragment, result, given)
        )

    @staticmethod
    def is_compiled(function: Any) -> bool:
        if is_kernel(function):
            return not hasattr(function, "is_in_python")
        return hasattr(function, "is_compilable")

    def _translation(self, function: Any, given: Sequence[Operand]) -> tuple[Fragment, Operand]:
        def write_body(write: Writer, inputs: Sequence[Operand]) -> Operand:
            if hasattr(function, "is_remembered"):
                return write._recall(function, inputs)
            return Statements.of_call(write, inspect.unwrap(function), inputs)

        return self._fragment(function, Context(function), write_body, given)

    def _fragment(
        self, name: Hashable, context: Context, write_body: _Body, given: Sequence[Operand]
    ) -> tuple[Fragment, Operand]:
        """Translating is slow, so what `write_body` writes is kept for like operands."""
        key, kept = (name, *map(shape_of, given)), self.library.fragments
        if key not in kept:
            write, names = Writer(self.library, context, True), map(input_name, itertools.count())
            try:
                result = write_body(write, [with_leaves(each, names) for each in given])
            except UnsupportedError:
                kept[key] = None
                raise
            kept[key] = write.out.fragment(), result
        if (found := kept[key]) is None:
            raise UnsupportedError(name)
        return found

    def _splice(self, fragment: Fragment, result: Operand, given: Sequence[Operand]) -> Operand:
        renamed = self.out.splice(fragment, [each.text for each in leaves(given)])
        return with_leaves(result, (renamed(each.text) for each in leaves([result])))

    def expand(self, function: Any, given: Sequence[Operand]) -> Operand:
        """Writes the function's body here."""
        return self._splice(*self._translation(function, given), given)

    def reuse(self, name: Hashable, write_body: _Body, given: Sequence[Operand]) -> Operand:
        """Writes here what `write_body` writes, which is only called once for a name."""
        return self._splice(
            *self._fragment((name, self.context), self.context, write_body, given), given
        )

    def _call_apart(self, function: Any, given: Sequence[Operand]) -> Operand:
        """A tuple comes back through the stack."""
        out, (name, result) = self.out, self.library.function(function, given)
        passed = "".join(f", {each.typed}" for each in leaves(given))
        seldom = " cold" * (self.context.is_seldom or hasattr(function, "is_seldom"))
        if result.kind in LLVM_TYPES:
            call = f"call {LLVM_TYPES[result.kind]} @{name}(ptr %run{passed}){seldom}"
            return result._replace(text=out.get(call))
        parts = list(leaves([result]))
        room = out.on_entry(f"alloca i64, i64 {len(parts)}") if parts else ""
        out.do(f"call void @{name}(ptr %run{passed}{room and ', ptr '}{room}){seldom}")
        loads = (
            f"load {LLVM_TYPES[each.kind]}, ptr {out.word(room, at)}"
            for at, each in enumerate(parts)
        )
        return with_leaves(result, map(out.get, loads))

    def _call_foreign(self, function: Any, given: Sequence[Operand]) -> Operand:
        *wanted, result = map(objects.typed_as, function.__annotations__.values())
        passed = ", ".join(
            like._replace(text=self.text(each, like.kind)).typed
            for like, each in zip(wanted, given, strict=True)
        )
        entry = ctypes.cast(getattr(ctypes.pythonapi, function.__name__), ctypes.c_void_p).value
        call = f"{address_text(entry or 0)}({passed})"
        if result.kind is STATIC:
            self.out.do(f"call void {call}")
            return result
        return result._replace(text=self.out.get(f"call {LLVM_TYPES[result.kind]} {call}"))

    def call_python(
        self, function: Callable[..., Any], given: Sequence[Operand], method: str | None = None
    ) -> Operand:
        """A `method` is looked up on the first operand. `function` then only tells its type."""
        if self.context.function is None:
            raise UnsupportedError(function)
        wrapper, result = wrappers.wrapper_for(function, given, method)
        entry = Operand(POINTER, self.text(static(wrapper), POINTER), memory.Object)
        self.call(calling.tell if result is NOTHING else calling.ask, entry, *leaves(given))
        if result is NOTHING:
            return result
        results = self.field("results")
        found = [objects.item(self, results, static(at)) for at, _ in enumerate(leaves([result]))]
        return with_leaves(result, map(self.narrowed, found, leaves([result])))

    def narrowed(self, value: Operand, like: Operand) -> str:
        """Takes a value that is known to be of that kind."""
        if like.kind is FLAG:
            bits = self.call(memory.bits, value).text
            return self.out.get(f"icmp eq i64 {bits}, {memory.QUIET_NAN + memory.TRUE}")
        return (
            self.call(int, value._replace(kind=NUMBER)).text if like.kind is WHOLE else value.text
        )

    def _recall(self, function: Any, given: Sequence[Operand]) -> Operand:
        keys = [
            each for each in leaves(given) if each.kind is not OBJECT or each.about.path is None
        ]
        words = [self.call(memos.word, each) for each in keys]
        entry = self.call(memos.entry, Operand(WHOLE, str(self.library.new_memo())), *words)
        missed, found, join = self.out.new_block(), self.out.new_block(), self.out.new_block()
        self.out.branch(self.call(memos.matches, entry, *words).text, found, missed)
        self.out.block = missed
        if self.is_compiled(function):
            result = self.dynamic(Statements.of_call(self, inspect.unwrap(function), given))
        else:
            result = self.call_python(function, given)
        self.call(memos.keep, entry, group(words), group(keys), group(leaves([result])))
        self.out.jump(join)
        self.out.block = found
        self.out.jump(join)
        self.out.block = join
        kept = (
            self.call(memos.result, entry, static(len(keys) + at), each).text
            for at, each in enumerate(leaves([result]))
        )
        return with_leaves(result, kept)


def _widest(operands: Sequence[Operand]) -> Operand:
    for each in operands:
        if each.kind in (POINTER, OBJECT):
            return each._replace(about=Sample(each.about.value)) if each.kind is OBJECT else each
    kinds = set(map(kind_of, operands))
    if kinds & {GROUP, OBJECT}:
        raise UnsupportedError("a join of unlike things")
    if len(kinds) == 1:
        return Operand(kinds.pop())
    return Operand(NUMBER if kinds == {WHOLE, NUMBER} else VALUE)
