"""Writes one function: its conversions, its joins, and each way of making a call."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Container, Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from throttlecheck.jit import intrinsics, kernels, memory
from throttlecheck.jit.kernels import calling, foreign, memos, python
from throttlecheck.jit.kernels.replacements import REPLACEMENTS
from throttlecheck.jit.subset import objects, wrappers
from throttlecheck.jit.subset.builder import (
    Block,
    Builder,
    Fragment,
    handle_text,
    input_name,
    number_text,
)
from throttlecheck.jit.subset.operands import (
    BOOL,
    FLOAT,
    INT,
    LLVM_TYPES,
    NOTHING,
    OBJECT,
    POINTER,
    STATIC,
    TUPLE,
    VALUE,
    Kind,
    Operand,
    UnsupportedError,
    kind_of,
    leaves,
    shape_of,
    static,
    tuple_of,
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
    (INT, FLOAT): "sitofp i64 {} to double",
    (INT, VALUE): "sitofp i64 {} to double",
    (BOOL, INT): "zext i1 {} to i64",
    (BOOL, FLOAT): "uitofp i1 {} to double",
    (BOOL, VALUE): f"select i1 {{}}, double {_TRUE}, double {_FALSE}",
}
_HINTED = {"float": FLOAT, "int": INT, "bool": BOOL, "Value": VALUE}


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
"""In lines. An optimised script copies a short function, and a kernel any but a long one."""
type _Body = Callable[["Writer", Sequence[Operand]], Operand]


class Context(NamedTuple):
    """Where code is being written."""

    function: object = None
    """None in a script. That calls the library's functions, so that it has little to compile."""
    optimises: bool = False
    is_cold: bool = False


class Writer:
    def __init__(self, library: Library, context: Context, is_fragment: bool = False) -> None:
        self.out, self.library, self.run = Builder(is_fragment), library, RUN
        self.context, self.is_in_kernel = context, is_kernel(context.function)

    def field(self, name: str) -> Operand:
        return objects.attribute(self, RUN, name)

    def set_field(self, name: str, value: Operand) -> None:
        objects.set_attribute(self, RUN, name, value)

    def text(self, operand: Operand, kind: Kind) -> str:
        """Converts it, where that loses nothing."""
        if operand.kind is kind or (operand.kind is FLOAT and kind is VALUE):
            return operand.text
        if operand.kind is STATIC:
            return self._static_text(operand.about, kind)
        if conversion := _CONVERSIONS.get((operand.kind, kind)):
            return self.out.get(conversion.format(operand.text))
        raise UnsupportedError(f"it uses a {operand.kind.name} as a {kind.name}")

    def _static_text(self, value: Any, kind: Kind) -> str:
        if kind in (POINTER, OBJECT):
            return "null" if value is None else self.call(intrinsics.as_object, static(value)).text
        if kind is VALUE and (value is None or isinstance(value, float | int | str)):
            if text := fixed_value(value):
                return text
            return objects.from_table(self, self.library.table.constant(value), "Value").text
        if kind is FLOAT and isinstance(value, float | int):
            return number_text(float(value))
        if kind in (INT, BOOL) and isinstance(value, int):
            return str(int(value))
        raise UnsupportedError(f"it uses {value!r} as a {kind.name}")

    def dynamic(self, operand: Operand) -> Operand:
        """The same, but no longer known while translating."""
        if operand.kind is TUPLE:
            return tuple_of(map(self.dynamic, operand.items), operand.about)
        if operand.kind is not STATIC:
            return operand
        kind = kind_of(operand)
        return Operand(kind, self.text(operand, kind), object if kind is OBJECT else None)

    def common(self, arms: Sequence[tuple[Block, Operand]], join: Block) -> Operand:
        """One operand for several, each from a block that is about to jump to `join`."""
        first = arms[0][1]
        if all(
            each is first or (each.kind is STATIC is first.kind and each.about is first.about)
            for _, each in arms
        ):
            return first
        if all(each.kind is TUPLE and len(each.items) == len(first.items) for _, each in arms):
            places = range(len(first.items))
            columns = ([(block, each.items[at]) for block, each in arms] for at in places)
            return tuple_of([self.common(column, join) for column in columns], first.about)
        like = _widest([each for _, each in arms])
        incoming = []
        for self.out.block, each in arms:
            incoming.append(f"[{self.text(each, like.kind)}, %{self.out.block[0]}]")
        self.out.block = join
        phi = self.out.get(f"phi {LLVM_TYPES[like.kind]} {', '.join(incoming)}")
        return like._replace(text=phi)

    def call(self, function: Any, *given: Operand) -> Operand:
        """As instructions, as a copy of its body, as a call of a runtime function, or in Python."""
        if function in PRIMITIVES:
            return cast(Operand, PRIMITIVES[function](self, *given))
        if isinstance(function, type) and issubclass(function, tuple):
            return tuple_of(given, function)
        # Beside a kernel, the function that it replaces means the Python.
        kernel = REPLACEMENTS.get(function)
        if kernel and _module_of(kernel) != _module_of(self.context.function):
            function = kernel
        marks = getattr(function, "__dict__", {})
        if "fails_with" in marks:
            return self._call_foreign(function, given)
        if "is_remembered" not in marks and not self.is_compiled(function):
            return self.call_python(function, given)
        if is_kernel(function) and "is_noinline" in marks:
            # Fewer kinds of operand make fewer copies.
            kinds = [*map(_HINTED.get, _hints(function)), *[None] * len(given)]
            given = tuple(
                Operand(kind, self.text(each, kind)) if kind else each
                for each, kind in zip(given, kinds, strict=False)
            )
        fragment, result = self._translation(function, given)
        if self._copies(marks, fragment.size):
            return self._splice(fragment, result, given)
        return self._call_outlined(function, given)

    def _copies(self, marks: Container[str], size: int) -> bool:
        """Whether a callee's body is written here: quicker to run, and slower to compile."""
        caller, optimises, _ = self.context
        if caller is None:
            return optimises and ("is_inline" in marks or size < _SHORT)
        is_wanted = "is_inline" in marks or hasattr(caller, "is_inline") or size <= _LONG
        return is_wanted and "is_noinline" not in marks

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
                kept[key] = write.out.fragment(), result
            except UnsupportedError as error:
                kept[key] = str(error)
        if isinstance(found := kept[key], str):
            raise UnsupportedError(found)
        return found

    def _splice(self, fragment: Fragment, result: Operand, given: Sequence[Operand]) -> Operand:
        renamed = self.out.splice(fragment, [each.text for each in leaves(given)])
        return with_leaves(result, (renamed(each.text) for each in leaves([result])))

    def expand(self, function: Any, given: Sequence[Operand]) -> Operand:
        """Writes the function's body here."""
        return self._splice(*self._translation(function, given), given)

    def reuse(self, name: Hashable, write_body: _Body, given: Sequence[Operand]) -> Operand:
        """Writes here what `write_body` writes, which is only called once for a name."""
        fragment, result = self._fragment((name, self.context), self.context, write_body, given)
        return self._splice(fragment, result, given)

    def _call_outlined(self, function: Any, given: Sequence[Operand]) -> Operand:
        """A tuple comes back through the stack."""
        out, (name, result) = self.out, self.library.function(function, given)
        passed = "".join(f", {each.typed}" for each in leaves(given))
        cold = " cold" * (self.context.is_cold or hasattr(function, "is_cold"))
        if result.kind in LLVM_TYPES:
            call = f"call {LLVM_TYPES[result.kind]} @{name}(ptr %run{passed}){cold}"
            return result._replace(text=out.get(call))
        parts = list(leaves([result]))
        room = out.on_entry(f"alloca i64, i64 {len(parts)}") if parts else ""
        out.do(f"call void @{name}(ptr %run{passed}{room and ', ptr '}{room}){cold}")
        loads = (
            f"load {LLVM_TYPES[each.kind]}, ptr {out.word(room, at)}"
            for at, each in enumerate(parts)
        )
        return with_leaves(result, map(out.get, loads))

    def _call_foreign(self, function: Any, given: Sequence[Operand]) -> Operand:
        """Every error starts at one of these calls, so this is the one place that tests for it."""
        out, (*wanted, result) = self.out, function.signature
        passed = [objects.to_stored(self, *each) for each in zip(wanted, given, strict=True)]
        returned = "void" if result == "None" else objects.stored_type(result)
        name = self.library.declare(function.__name__, returned, map(objects.stored_type, wanted))
        call = f"call {returned} @{name}({', '.join(passed)})"
        if result == "None":
            out.do(call)
            return NOTHING
        found = objects.from_stored(self, result, out.get(call))
        if function.fails_with is not foreign.NEVER:
            differs = "fcmp une" if found.kind is FLOAT else "icmp ne"
            failure = self.text(static(function.fails_with), found.kind)
            out.unless(out.get(f"{differs} {found.typed}, {failure}"), failing := out.new_block())
            after, out.block = out.block, failing
            self.call(python.unwind if function.fails_with is None else python.unwind_if_raised)
            out.jump(after)
            out.block = after
        return found

    def call_python(self, function: Callable[..., Any], given: Sequence[Operand]) -> Operand:
        # A script then leaves its whole operation to Python, which makes one call and not several.
        if self.context.function is None:
            raise UnsupportedError(f"{function.__qualname__} is not marked as compilable")
        make, result = wrappers.wrapper_for(function, given)
        place = self.library.table.place(
            ("wrapper", shape_of(tuple_of(given)), function), make, OBJECT
        )
        parts, heap = list(leaves([result])), [self.field("heap")] * wrappers.lends(result)
        assert len(parts) <= calling.MOST_RESULTS
        passed = (self._for_python(each) for each in (*heap, *leaves(given)))
        self.call(calling.ask, objects.from_table(self, place, object), static(len(parts)), *passed)
        results = self.field("results")
        found = [objects.item(self, results, static(at)) for at in range(len(parts))]
        return with_leaves(result, map(self.narrowed, found, parts, strict=False))

    def _for_python(self, operand: Operand) -> Operand:
        """All objects are alike to a call, so more calls share one runtime function."""
        is_pointer = operand.kind in (POINTER, OBJECT)
        return self.call(intrinsics.as_object, operand) if is_pointer else operand

    def narrowed(self, value: Operand, like: Operand) -> str:
        """Takes a value that is known to be of that kind. A pointer comes as a number."""
        if like.kind in (FLOAT, VALUE):
            return value.text
        if like.kind is BOOL:
            bits = self.call(intrinsics.bits, value).text
            return self.out.get(f"icmp eq i64 {bits}, {memory.QUIET_NAN + memory.TRUE}")
        return self._from_word(self.call(int, value._replace(kind=FLOAT)), like)

    def _from_word(self, word: Operand, like: Operand) -> str:
        """The reverse of `memos.word`."""
        if like.kind in (POINTER, OBJECT):
            return self.call(intrinsics.at, static(like.about), word).text
        return self.call({INT: int, BOOL: bool}.get(like.kind, intrinsics.from_bits), word).text

    def _recall(self, function: Any, given: Sequence[Operand]) -> Operand:
        """Looks in the function's memo, and fills the entry if it misses. Either way, the result is
        then read from the entry. A fixed part is the same in every call, and so is no key."""
        keys = [each for each in leaves(given) if each.path is None]
        words = [self.call(memos.word, each) for each in keys]
        entry = self.call(memos.entry, Operand(INT, str(self.library.new_memo())), *words)
        is_hit = self.call(memos.matches, entry, *words)
        self.out.unless(is_hit.text, missed := self.out.new_block())
        filled, self.out.block = self.out.block, missed
        if self.is_compiled(function):
            result = self.dynamic(Statements.of_call(self, inspect.unwrap(function), given))
        else:
            result = self.call_python(function, given)
        parts = list(leaves([result]))
        self.call(memos.keep, entry, tuple_of(words), tuple_of(keys), tuple_of(parts))
        self.out.jump(filled)
        self.out.block = filled
        kept = [objects.item(self, entry, static(1 + len(keys) + at)) for at in range(len(parts))]
        return with_leaves(result, map(self._from_word, kept, parts, strict=False))


def _widest(operands: Sequence[Operand]) -> Operand:
    """One of a kind that can hold each of them."""
    for each in operands:
        if each.kind in (POINTER, OBJECT):
            return each._replace(path=None)
    kinds = set(map(kind_of, operands))
    if kinds & {TUPLE, OBJECT}:
        raise UnsupportedError("two arms give unlike things")
    if len(kinds) == 1:
        return Operand(kinds.pop())
    return Operand(FLOAT if kinds == {INT, FLOAT} else VALUE)
