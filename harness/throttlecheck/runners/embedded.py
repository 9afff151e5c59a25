"""Runs JavaScript on QuickJS, which can reach nothing but the engine's controls."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import quickjs

from throttlecheck.errors import SettingsError
from throttlecheck.runners.controls import Controls

_CONTROLS = [name for name in vars(Controls) if not name.startswith("_")]

# Numbers cross as they are. All else crosses as ASCII JSON, since the binding cannot carry half
# of a surrogate pair. That JSON is Python's, which has NaN and Infinity.
_BRIDGE = r"""
const written = (value) => {
  if (typeof value === "number") return String(value);
  return Array.isArray(value) ? `[${Array.from(value, written)}]` : JSON.stringify(value ?? null);
};
const ascii = (value) => written(value)
  .replace(/[^ -~]/g, (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"));
const texts = new Map();
function sent(value) {
  // A small whole number must arrive as an int, since it may be an index.
  if (typeof value === "number") return Object.is(value | 0, value) ? value | 0 : value;
  if (typeof value !== "string") return ascii(value);
  return texts.get(value) ?? texts.set(value, ascii(value)).get(value);
}
function received(value) {
  if (typeof value !== "string") return value;
  if (value === "") throw new Error("the engine stopped");
  try {
    return JSON.parse(value);
  } catch {
    return (0, eval)(`(${value})`);
  }
}
const idlers = [];
function wakeIdler() {
  const wake = idlers.shift();
  wake?.();
  return Boolean(wake);
}
function start(text) {
  const call = (control) => (...given) => received(control(...given.map(sent)));
  const host = Object.fromEntries(controls.map((name) => [name, call(globalThis["_" + name])]));
  host.number = (serial, name) => _number(serial | 0, name);
  host.idle = () => new Promise((wake) => idlers.push(wake));
  host.on_events = (listener) => {
    globalThis.hear = (...event) => listener(...event.map(received));
  };
  main(host, ...JSON.parse(text)).then((result) => { globalThis.result = ascii(result); });
}
"""


def _context(main: str) -> Any:
    context = quickjs.Context()
    context.eval(f"const controls = {json.dumps(_CONTROLS)}, main = {main};{_BRIDGE}")
    return context


def call(function: str, *arguments: Any) -> Any:
    """Calls the source of a function, with no controls."""
    called = _context(function).eval("(text) => ascii(main(...JSON.parse(text)))")
    try:
        return json.loads(called(json.dumps(arguments)))
    except quickjs.JSException as error:
        raise SettingsError(str(error).splitlines()[0]) from error


_read = lru_cache(maxsize=1024)(json.loads)
_written = lru_cache(maxsize=1024)(json.dumps)


def _sent(value: Any) -> Any:
    if type(value) is str:
        return _written(value)
    return value if value is None or isinstance(value, int | float) else json.dumps(value)


def drive(controls: Controls, driver: str, arguments: Sequence[Any]) -> Any:
    """What the driver returns, or None if it waits for something that never happens."""
    context = _context(driver)
    failures: list[BaseException] = []

    def guarded(control: Callable[..., Any]) -> Callable[..., Any]:
        def guarded_call(*given: Any) -> Any:
            # The binding loses a Python exception, so it is kept here and raised afterwards.
            try:
                if given:
                    given = tuple([_read(each) if type(each) is str else each for each in given])
                return "" if failures else _sent(control(*given))
            except BaseException as error:
                failures.append(error)
                return ""

        return guarded_call

    for name in _CONTROLS:
        control = getattr(controls, name)
        # A test reads numbers many times a step, and reading one cannot fail.
        context.add_callable(f"_{name}", control if name == "number" else guarded(control))
    controls.on_events(lambda *event: context.get("hear")(*map(_sent, event)))
    context.get("start")(json.dumps(arguments))
    while not failures and (context.execute_pending_job() or context.get("wakeIdler")()):
        pass
    # The binding keeps its callables out of the collector's sight, so no cycle may remain.
    controls.on_events(lambda *event: None)
    if failures:
        raise failures[0]
    return json.loads(context.get("result") or "null")
