"""Real-clock runs, and what the budgeted engine predicts for them."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from throttlecheck.checking.experiment import Experiment
from throttlecheck.checking.writers import writer
from throttlecheck.editor.browser import Editor
from throttlecheck.experiments.changes import Change, changes
from throttlecheck.experiments.knobs import Knob, chosen_sprites
from throttlecheck.inputs import InputScript, parse_inputs
from throttlecheck.native.run import NativeRun, run_natively
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import HAND
from throttlecheck.runners.summary import Summary
from throttlecheck.settings import Settings
from throttlecheck.trace import EXITS, Frame, end_line
from throttlecheck.values import comparable

REFERENCE = "real clock"
SLOWEST_TRUE_RATE = 28.5
"""Frames a second. Below it, the machine did not hold 30."""


def _is_outside_spread(differences: Sequence[Change]) -> bool:
    """A few runs understate the spread, so a number must clear it by the spread's own width."""
    *seen, value = (
        float(each) if type(each) is int else comparable(each)
        for each in (*(change.reference for change in differences), differences[0].turned)
    )
    if not all(map(math.isfinite, (*seen, value))):
        return len({str(change.reference) for change in differences}) == 1
    width = max(seen) - min(seen)
    return not min(seen) - width <= value <= max(seen) + width


def moved_values(
    references: Sequence[Frame], turned: Sequence[Frame], left_out: Collection[str]
) -> list[Change]:
    """The values that lie outside the references' spread in every one of the `turned` states.

    Clones come and go with the timing, so only their number counts.
    """

    def outside(state: Frame) -> dict[Any, Change]:
        against = [
            {
                (each.part, each.field): each
                for each in changes(reference, state, left_out)
                if not each.clone
            }
            for reference in references
        ]
        return {
            key: change
            for key, change in against[0].items()
            if all(key in other for other in against)
            and _is_outside_spread([other[key] for other in against])
        }

    found = list(map(outside, turned))
    return [change for key, change in found[-1].items() if all(key in other for other in found)]


def _spread(numbers: Sequence[float]) -> dict[str, float]:
    return {
        "least": round(min(numbers), 1),
        "median": round(median(numbers), 1),
        "most": round(max(numbers), 1),
    }


def _measured(run: NativeRun) -> dict[str, Any]:
    enders = Counter(
        source for frame in run.frames if frame.exit == "redraw" for source in frame.requests
    )
    return {
        "frames": len(run.frames),
        "frame_rate": round(run.frame_rate, 1),
        "held_30": run.frame_rate >= SLOWEST_TRUE_RATE,
        "rounds": _spread([frame.rounds for frame in run.frames]),
        "work_ms": _spread(run.work_milliseconds),
        "exits": dict.fromkeys(EXITS, 0) | Counter(frame.exit for frame in run.frames),
        "ended_by": [
            {"sprite": name, "kind": kind, "frames": count}
            for (name, kind), count in enders.most_common()
        ],
    }


def _prediction(
    loaded: LoadedProject, settings: Settings, script: InputScript, run: NativeRun
) -> tuple[dict[str, Any], Summary]:
    with ENGINE.start(loaded, settings, script) as engine:
        exits = [frame.exit for frame in engine.frames(len(run.frames), every_state=False)]
        summary = Summary.of(loaded.project, engine.blocks_run(), Counter(exits), engine.notes())
    pairs = list(zip(exits, (frame.exit for frame in run.frames), strict=True))
    return {
        "rounds": settings.rounds,
        "exits": dict.fromkeys(EXITS, 0) | Counter(exits),
        "same_exit": round(sum(ours == real for ours, real in pairs) / len(pairs), 4),
        "throttled_in_both": pairs.count(("redraw", "redraw")),
    }, summary


def native(
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    editor: Editor,
    *,
    seconds: float,
    knobs: Mapping[str, Knob],
    repeats: int,
    cpu_slowdown: float,
    record: bool,
    every_state: bool = False,
) -> tuple[dict[str, Any], dict[str, NativeRun]]:
    """The report, with the first reference run and each knob's. Only knobs need repeats."""

    def measure(chosen: Settings, record: bool = False) -> NativeRun:
        given = editor, loaded.project, chosen, script, seconds, cpu_slowdown
        return run_natively(*given, record=record, every_state=every_state)

    first = measure(settings, record)
    references = [first, *(measure(settings) for _ in range(repeats - 1 if knobs else 0))]
    if settings.player == HAND:
        script = parse_inputs(first.inputs)
    settings = replace(settings, frames=len(first.frames))
    variants = {name: knob(loaded.project, settings) for name, knob in knobs.items()}
    runs = {name: measure(turned) for name, turned in variants.items()}
    # The engine runs last, so that it takes no time from a measurement.
    experiment = Experiment(loaded, settings, script, ENGINE)
    predicted = experiment.run(variants.values()) if knobs else {}
    states = [state for run in references for state in reversed(run.end_states)]
    results = {}
    for name, turned in variants.items():
        moved = moved_values(states, runs[name].end_states, chosen_sprites(settings, turned))
        expected = predicted[turned]
        results[name] = {
            "verdict": "rate-sensitive" if moved else "unmoved",
            "moved": [change.to_json() for change in moved],
            **_measured(runs[name]),
            "predicted": {
                "verdict": expected.verdict,
                "writer": writer(experiment, expected),
                "moved": [change.to_json() for change in expected.end if not change.clone],
            },
        }
    prediction, summary = _prediction(loaded, settings, script, first)
    report = {
        "end": end_line(first.frames[-1]),
        "references": list(map(_measured, references)),
        "predicted": prediction,
        "knobs": results,
        **summary.caveats(),
    }
    return report, {REFERENCE: first, **runs}
