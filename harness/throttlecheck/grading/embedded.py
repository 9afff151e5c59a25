"""Runs the Whisker driver on QuickJS, which can reach nothing but the engine's controls."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import quickjs

from throttlecheck.errors import SettingsError
from throttlecheck.grading.controls import Controls

_PARTS = ("assertions", "sprites", "inputs", "runs", "driver", "suite")

# Only ASCII JSON crosses, since the binding cannot carry half of a surrogate pair.
_BRIDGE = r"""
const ascii = (value) => JSON.stringify(value)
  .replace(/[^ -~]/g, (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"));
function start(text) {
  const call = (name) => (...given) => {
    const answer = control(name, ascii(given));
    if (!answer) throw new Error("the engine stopped");
    return JSON.parse(answer);
  };
  const host = Object.fromEntries(controls.map((name) => [name, call(name)]));
  host.on_events = (listener) => { globalThis.hear = (event) => listener(...JSON.parse(event)); };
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
    controls = [name for name in vars(Controls) if not name.startswith("_")]
    context.eval(f"const controls = {json.dumps(controls)}, whisker = {driver_source()};{_BRIDGE}")
    return context


def names_in_suite(source: str) -> list[str]:
    names = _context().eval("(text) => ascii(whisker.testNames(JSON.parse(text)))")
    try:
        return list(json.loads(names(json.dumps(source))))
    except quickjs.JSException as error:
        raise SettingsError(str(error).splitlines()[0]) from error


def run_test(controls: Controls, source: str, options: dict[str, Any]) -> dict[str, Any]:
    context = _context()
    failures: list[BaseException] = []

    def control(name: str, given: str) -> str:
        # The binding loses a Python exception, so it is kept here and raised afterwards.
        try:
            return "" if failures else json.dumps(getattr(controls, name)(*json.loads(given)))
        except BaseException as error:
            failures.append(error)
            return ""

    context.add_callable("control", control)
    controls.on_events(lambda *event: context.get("hear")(json.dumps(event)))
    context.get("start")(json.dumps([source, options]))
    while not failures and context.execute_pending_job():
        pass
    if failures:
        raise failures[0]
    unfinished = {"outcome": "error", "message": "the test waits for something that never happens"}
    return dict(json.loads(verdict)) if (verdict := context.get("verdict")) else unfinished
