"""Makes any one call from machine code fail: into a Python function, or into CPython's C API."""

import ctypes
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest import mock

from throttlecheck.jit import machine
from throttlecheck.jit.kernels import foreign
from throttlecheck.jit.library_cache import LibraryCache
from throttlecheck.jit.subset.operands import OBJECT
from throttlecheck.jit.table import Table

FALLIBLE = {
    name: function
    for name, function in vars(foreign).items()
    if getattr(function, "fails_with", foreign.NEVER) is not foreign.NEVER
}
_C_TYPES = {"float": "double", "int": "i64", "CInt": "i32"}
# A callback of ctypes cannot return with an exception set, so the shims are machine code too.
_SHIM = """
define {result} @shim_{name}({parameters}) {{
  %before = load i64, ptr inttoptr (i64 {count} to ptr)
  %now = add i64 %before, 1
  store i64 %now, ptr inttoptr (i64 {count} to ptr)
  %fatal = load i64, ptr inttoptr (i64 {fatal} to ptr)
  %fails = icmp eq i64 %now, %fatal
  br i1 %fails, label %fail, label %pass
fail:
  call ptr inttoptr (i64 {no_memory} to ptr)()
  ret {result} {failure}
pass:
  %found = call {result} inttoptr (i64 {real} to ptr)({parameters})
  ret {result} %found
}}
"""


class InjectedError(Exception):
    pass


class Uncached(LibraryCache):
    is_on = False


class Faults:
    """A kind of call is the name of a C function, of a Python function, or a block's template."""

    def __init__(self):
        self._counts = {name: ctypes.c_int64() for name in FALLIBLE}
        self._fatal = {name: ctypes.c_int64() for name in FALLIBLE}
        self._real, self._place = machine.foreign_address, Table.place
        self._shims = machine.MachineCode(
            machine.object_code("".join(map(self._shim, FALLIBLE)), False)[0], {}
        )
        self.libraries = Uncached()
        self.arm()

    def _shim(self, name):
        function = FALLIBLE[name]
        *given, result = (_C_TYPES.get(each, "ptr") for each in function.__annotations__.values())
        return _SHIM.format(
            name=name,
            result=result,
            parameters=", ".join(f"{each} %given{at}" for at, each in enumerate(given)),
            count=ctypes.addressof(self._counts[name]),
            fatal=ctypes.addressof(self._fatal[name]),
            failure=function.fails_with or "null",
            no_memory=self._real("PyErr_NoMemory"),
            real=self._real(name),
        )

    def arm(self, kind=None, time=0):
        """Starts counting afresh. That kind of call will fail when it is made for that time."""
        self._python_counts, self._armed = Counter(), (kind, time)
        for name in FALLIBLE:
            self._counts[name].value, self._fatal[name].value = 0, time * (name == kind)

    @property
    def counts(self):
        return self._python_counts + Counter({k: each.value for k, each in self._counts.items()})

    def _counting(self, kind, function):
        def call(*given):
            self._python_counts[kind] += 1
            if self._armed == (kind, self._python_counts[kind]):
                raise InjectedError(kind)
            return function(*given)

        return call

    @contextmanager
    def installed(self):
        """Code that is compiled meanwhile can be made to fail. It has libraries of its own."""

        def address(name):
            return self._shims.address_of(f"shim_{name}") if name in FALLIBLE else self._real(name)

        def place(table, key, make, kind):
            def counting(runtime):
                made = make(runtime)
                if kind is not OBJECT or key[0] == "part" or isinstance(made, type):
                    return made
                name = getattr(made, "__qualname__", repr(made)).rstrip("0123456789")
                name = key[0] if name == "operation" else name
                return self._counting(name, made) if callable(made) else made

            return self._place(table, key, counting, kind)

        with ExitStack() as stack:
            stack.enter_context(mock.patch.object(machine, "foreign_address", address))
            stack.enter_context(mock.patch.object(Table, "place", place))
            stack.enter_context(mock.patch("throttlecheck.jit.code._LIBRARIES", self.libraries))
            yield self
