"""Runs the Whisker driver on QuickJS, which can reach nothing but the engine's controls."""

import json
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import quickjs

from throttlecheck.errors import SettingsError
from throttlecheck.grading.controls import Controls

_CONTROLS = [name for name in vars(Controls) if not name.startswith("_")]
_PARTS = ("assertions", "sprites", "inputs", "runs", "driver", "suite")

# Numbers cross as they are. All else crosses as ASCII JSON, since the binding cannot carry half
# of a surrogate pair.
_BRIDGE = r"""
const ascii = (value) => JSON.stringify(value)
  .replace(/[^ -~]/g, (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"));
const texts = new Map();
function sent(value) {
  if (typeof value !== "string") return typeof value === "number" ? value : ascii(value ?? null);
  return texts.get(value) ?? texts.set(value, ascii(value)).get(value);
}
function received(value) {
  if (value === "") throw new Error("the engine stopped");
  return typeof value === "string" ? JSON.parse(value) : value;
}
function start(text) {
  const call = (control) => (...given) => received(control(...given.map(sent)));
  const host = Object.fromEntries(controls.map((name) => [name, call(globalThis["_" + name])]));
  host.number = _number;
  host.on_events = (listener) => {
    globalThis.hear = (...event) => listener(...event.map(received));
  };
  whisker.runTest(host, ...JSON.parse(text))
    .catch((error) => ({ outcome: "error", message: String(error) }))
    .then((verdict) => { globalThis.verdict = ascii(verdict); });
}
"""


@cache
def driver_source() -> str:
    """An expression whose value holds `testNames` and `runTest`."""
    folder = Path(__file__).with_name("whisker")
    parts = "".join((folder / f"{name}.js").read_text("utf-8") for name in _PARTS)
    return f"(() => {{{parts}return {{ testNames, runTest }};}})()"


def _context() -> Any:
    context = quickjs.Context()
    context.eval(f"const controls = {json.dumps(_CONTROLS)}, whisker = {driver_source()};{_BRIDGE}")
    return context


def names_in_suite(source: str) -> list[str]:
    names = _context().eval("(text) => ascii(whisker.testNames(JSON.parse(text)))")
    try:
        return list(json.loads(names(json.dumps(source))))
    except quickjs.JSException as error:
        raise SettingsError(str(error).splitlines()[0]) from error


_read = lru_cache(maxsize=1024)(json.loads)


def _sent(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float) else json.dumps(value)


def run_test(controls: Controls, source: str, options: dict[str, Any]) -> dict[str, Any]:
    context = _context()
    failures: list[BaseException] = []

    def guarded(control: Callable[..., Any]) -> Callable[..., Any]:
        def call(*given: Any) -> Any:
            # The binding loses a Python exception, so it is kept here and raised afterwards.
            try:
                if given:
                    given = tuple([_read(each) if type(each) is str else each for each in given])
                return "" if failures else _sent(control(*given))
            except BaseException as error:
                failures.append(error)
                return ""

        return call

    for name in _CONTROLS:
        control = getattr(controls, name)
        # A test reads numbers many times a step, and reading one cannot fail.
        context.add_callable(f"_{name}", control if name == "number" else guarded(control))
    controls.on_events(lambda *event: context.get("hear")(*map(_sent, event)))
    context.get("start")(json.dumps([source, options]))
    while not failures and context.execute_pending_job():
        pass
    # The binding keeps its callables out of the collector's sight, so no cycle may remain.
    controls.on_events(lambda *event: None)
    if failures:
        raise failures[0]
    unfinished = {"outcome": "error", "message": "the test waits for something that never happens"}
    return dict(json.loads(verdict)) if (verdict := context.get("verdict")) else unfinished
