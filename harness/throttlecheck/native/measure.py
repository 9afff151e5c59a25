"""Real-clock runs, and what the budgeted engine predicts for them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from throttlecheck.checking.experiment import Experiment
from throttlecheck.checking.writers import writer
from throttlecheck.editor.browser import Editor
from throttlecheck.experiments.knobs import Knob
from throttlecheck.inputs import InputScript, parse_inputs
from throttlecheck.native.pairs import agreed, paired
from throttlecheck.native.run import NativeRun, run_natively
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import HAND
from throttlecheck.runners.summary import Summary
from throttlecheck.settings import Settings
from throttlecheck.trace import EXITS, end_line

REFERENCE = "real clock"
SLOWEST_TRUE_RATE = 28.5
"""Frames a second. Below it, the machine did not hold 30."""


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
        frames = list(engine.frames(len(run.frames), every_state=False))
        exits = [frame.exit for frame in frames]
        summary = Summary.of(loaded.project, engine.blocks_run(), Counter(exits), engine.notes())
    pairs = list(zip(exits, (frame.exit for frame in run.frames), strict=True))
    return {
        "rounds": None if settings.computer else settings.rounds,
        "budget": settings.budget_words,
        "median_rounds": median(frame.rounds for frame in frames),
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
    repeats: int = 1,
    cpu_slowdown: float = 1,
    record: bool = False,
    every_state: bool = False,
) -> tuple[dict[str, Any], dict[str, NativeRun]]:
    """The report, with the reference run and each knob's first."""

    def measure(chosen: Settings, record: bool = False, journal: bool = False) -> NativeRun:
        given = editor, loaded.project, chosen, script, seconds, cpu_slowdown
        return run_natively(*given, record=record, journal=journal, every_state=every_state)

    first = measure(settings, record)
    if settings.player == HAND:
        script = parse_inputs(first.inputs)
    settings = replace(settings, frames=len(first.frames))
    variants = {name: knob(loaded.project, settings) for name, knob in knobs.items()}
    repeated = {
        name: [measure(turned, journal=True) for _ in range(repeats)]
        for name, turned in variants.items()
    }
    # The engine runs last, so that it takes no time from a measurement.
    experiment = Experiment(loaded, settings, script, ENGINE)
    predicted = experiment.run(variants.values()) if knobs else {}
    runs, results = {name: each[0] for name, each in repeated.items()}, {}
    for name, turned in variants.items():
        pair = agreed([paired(loaded, settings, turned, run) for run in repeated[name]])
        runs[name].without_knob, expected = pair.without_knob, predicted[turned]
        results[name] = {
            "verdict": pair.verdict,
            "reason": pair.reason,
            "frame": pair.frame,
            "kinds": sorted({change.part.kind for change in pair.moved}),
            "moved": [change.to_json() for change in pair.moved],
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
        "references": [_measured(first)],
        "predicted": prediction,
        "knobs": results,
        **summary.caveats(),
    }
    return report, {REFERENCE: first, **runs}
