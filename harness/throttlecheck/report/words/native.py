"""The words of `native`."""

from collections.abc import Iterator

from throttlecheck.phrases import counted, listed
from throttlecheck.report.words.check import change_words
from throttlecheck.report.words.run import caveat_words, end_values
from throttlecheck.report.words.terminal import Row, indented

MOST_MOVED = 5
"""Of the values that a knob moved, so many are quoted."""
_PAIRED = "against the engine without it, on the same frame times and inputs"


def _run_words(run: Row) -> Iterator[str]:
    rounds = run["rounds"]
    yield f"{counted(run['frames'], 'frame')} at {run['frame_rate']} a second"
    yield "rounds per frame: " + ", ".join(f"{name} {rounds[name]:,.0f}" for name in rounds)
    yield "frames ended by " + ", ".join(
        f"{name} {frames}" for name, frames in run["exits"].items()
    )
    if enders := [
        f"{each['sprite']} ({each['kind']}, {each['frames']})" for each in run["ended_by"]
    ]:
        yield f"redraws asked by {listed(enders)}"


def _names(moved: list[Row]) -> str:
    return listed([f"{each['sprite']}'s {each['field']}" for each in moved]) or "nothing"


def native_knob_words(knob: Row) -> Iterator[str]:
    yield from _run_words(knob)
    yield from map(change_words, knob["moved"][:MOST_MOVED])
    yield f"the engine predicts a move in {_names(knob['predicted']['moved'])}"


def native_words(row: Row, explained: bool = False) -> Iterator[str]:
    first, predicted = row["references"][0], row["predicted"]
    yield from _run_words(first)
    yield from end_values(row["end"])
    throttled = (
        f"{predicted['exits']['redraw']} throttled frames against {first['exits']['redraw']}"
    )
    agreement = f"same exit in {predicted['same_exit']:.0%}"
    if predicted["rounds"]:
        yield f"the engine at {predicted['rounds']} rounds: {throttled}; {agreement}"
    else:
        rounds = f"a median of {predicted['median_rounds']:,.0f} rounds"
        yield f"the engine on {predicted['budget']}: {rounds}; {throttled}; {agreement}"
    for name, knob in row["knobs"].items():
        why = f"since {knob['reason']}" if knob["reason"] else _PAIRED
        yield f"{name}: {knob['verdict']}, {why}"
        yield from indented(native_knob_words(knob) if explained else ())
    yield from caveat_words(row)
    runs = *row["references"], *row["knobs"].values()
    if slow := [run["frame_rate"] for run in runs if not run["held_30"]]:
        yield f"warning: this machine could not hold 30 frames a second (as few as {min(slow)})"
