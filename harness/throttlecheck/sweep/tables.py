"""The paper's tables, from whatever a sweep holds. Every share comes with its denominator."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from statistics import NormalDist, fmean, median
from typing import Any, NamedTuple

import pandas as pd

from throttlecheck.compiler.opcodes import WRITES
from throttlecheck.experiments.knobs import SENSITIVE
from throttlecheck.sweep.results import coverage_of, is_listed

_SETTING = ["runner", "profile", "sensing", "player", "rounds", "frames", "seed", "clock"]
_WHAT_LOOPS_DO = {
    "accumulates": "count",
    "finishes": "count to an end",
    "polls": "poll",
    "sets": "compute",
}
_OTHER_VIEWS = {"muted": "full_state", "no-gate": "without_drawing_sprites"}
_TRAITS = {
    "senses_color": "a colour predicate",
    "backdrop_loop": "a loop that switches the backdrop",
    "random_free_loop": "random numbers in a free-running loop",
}
_KINDS = [kind for kind in WRITES if kind != "backdrop"]
_Z = NormalDist().inv_cdf(0.975)

Row = Mapping[str, Any]


class Table(NamedTuple):
    name: str
    caption: str
    rows: pd.DataFrame


def share(count: int, total: int) -> dict[str, Any]:
    """With Wilson's 95% interval."""
    if not total:
        return {"count": 0, "of": 0}
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    ends = {"share": count / total, "low": max(0, middle - half), "high": middle + half}
    return {"count": count, "of": total, **{name: round(value, 3) for name, value in ends.items()}}


def _runs(results: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    free = sum(result["exits"]["budget"] > 0 for result in results)
    yield "free-running-frames", share(free, len(results))


def _paper_analyses(results: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    if results:
        yield "rounds", {"knob": "as saved", **_means([each["mean_rounds"] for each in results])}
    for name in dict.fromkeys(name for result in results for name in result["knobs"]):
        tried = [result for result in results if name in result["knobs"]]
        knobs = [result["knobs"][name] for result in tried]
        yield "rounds", {"knob": name, **_means([knob["mean_rounds"] for knob in knobs])}
        if view := _OTHER_VIEWS.get(name):
            moved = sum(knob["views"][view] for knob in knobs)
            yield (
                "views",
                {"knob": name, "state": view.replace("_", " "), **share(moved, len(knobs))},
            )
        for trait, has in product(tried[0]["traits"], (True, False)):
            group = [each["knobs"][name] for each in tried if each["traits"][trait] == has]
            moved = sum(knob["verdict"] in SENSITIVE for knob in group)
            subgroup = f"{'with' if has else 'without'} {_TRAITS[trait]}"
            yield "subgroups", {"knob": name, "projects": subgroup, **share(moved, len(group))}


def _means(means: Sequence[float]) -> dict[str, Any]:
    return {
        "projects": len(means),
        "mean": round(fmean(means), 2),
        "median": round(median(means), 2),
    }


def _checks(results: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    yield from _runs(results)
    for name in dict.fromkeys(name for result in results for name in result["knobs"]):
        knobs = [result["knobs"][name] for result in results if name in result["knobs"]]
        moved = [knob for knob in knobs if knob["verdict"] in SENSITIVE]
        yield "divergence", {"knob": name, **share(len(moved), len(knobs))}
        kinds = {kind: sum(kind in knob["kinds"] for knob in moved) for kind in _KINDS}
        visible = sum(knob["visible"] for knob in moved)
        yield "kinds", {"knob": name, "moved": len(moved), **kinds, "on_show": visible}
    # Sweeps from before 0.4.0 lack what the rest need.
    yield from _paper_analyses([result for result in results if "traits" in result])


def _is_in_long_list(loop: Row) -> bool:
    return loop["free_runs"] or is_listed(loop)


def _lints(results: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    projects = [result["loops"] for result in results]
    loops = [loop for each in projects for loop in each]
    free = [loop for loop in loops if loop["free_runs"]]
    with_free = sum(any(loop["free_runs"] for loop in each) for each in projects)
    yield "loops", {"what": "projects with a free-running loop", **share(with_free, len(projects))}
    yield "loops", {"what": "loops that free-run", **share(len(free), len(loops))}
    for habit, verb in _WHAT_LOOPS_DO.items():
        count = sum(loop["habit"] == habit for loop in free)
        yield "loops", {"what": f"free-running loops that {verb}", **share(count, len(free))}
    if not loops or any(loop["confirmed"] is None for loop in loops):
        return
    for listing, is_flagged in (("default", is_listed), ("--all", _is_in_long_list)):
        for unit, groups in (("loop", [[loop] for loop in loops]), ("project", projects)):
            flagged = [any(map(is_flagged, group)) for group in groups]
            true = [any(loop["confirmed"] for loop in group) for group in groups]
            hits = sum(map(min, flagged, true, strict=True))
            for measure, total in (("precision", sum(flagged)), ("recall", sum(true))):
                yield (
                    "lint",
                    {"list": listing, "per": unit, "measure": measure, **share(hits, total)},
                )


def _diffs(results: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    verdicts = [result["verdict"] for result in results]
    counts = {
        name: verdicts.count(name) for name in ("match", "sensing", "numeric", "gate", "semantics")
    }
    coverage = pd.Series(list(map(coverage_of, results)), dtype=float)
    spread = {
        "median_coverage": round(coverage.median(), 2),
        "lowest_coverage": round(coverage.min(), 2),
    }
    named = {
        "sensing_differs" if name == "sensing" else name: count for name, count in counts.items()
    }
    yield "agreement", {"compared": len(results), **named, **spread}
    answers = pd.DataFrame(
        [each for result in results for each in result["answers"]],
        columns=["kind", "answer", "asked", "agreed"],
    )
    answers["answer"] = answers["answer"].map({True: "true", False: "false"}).fillna("")
    for row in answers.groupby(["kind", "answer"], as_index=False).sum().to_dict("records"):
        yield "answers", {str(name): value for name, value in row.items()}


def _natives(results: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    for name in dict.fromkeys(name for result in results for name in result["knobs"]):
        verdicts = [each["knobs"][name]["verdict"] for each in results if name in each["knobs"]]
        undecided = verdicts.count("inconclusive")
        moved = share(verdicts.count("rate-sensitive"), len(verdicts) - undecided)
        yield "real-divergence", {"knob": name, **moved, "inconclusive": undecided}


_MAKERS = {"run": _runs, "check": _checks, "lint": _lints, "diff": _diffs, "native": _natives}
_CAPTIONS = {
    "loops": "Loops outside warp mode with nothing in them that can end a frame or wait",
    "free-running-frames": "Projects with a frame that ran to the budget",
    "divergence": "Projects whose end state differs under each knob",
    "real-divergence": "Projects whose end state differs under each knob, on the real clock",
    "kinds": "Of the projects that a knob moved, how many differ in each kind of state",
    "lint": "The plain lint against the findings that running confirmed",
    "views": "Projects whose end differs, when another part of the state is compared",
    "rounds": "Rounds per frame, from each project's mean",
    "subgroups": "Projects whose end state differs under each knob, by subgroup",
    "agreement": "Engine against editor, by verdict",
    "answers": "The editor's questions to its renderer, put to the engine's own sensing",
    "exclusions": "Rows left out of the other tables, by reason",
}


def tables(rows: Iterable[Row]) -> list[Table]:
    """One line for each setting. `low` and `high` bound a share with 95% confidence."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        # End states can be large, and no table reads them.
        result = {name: value for name, value in row["result"].items() if name != "targets"}
        # Rows with no clock are from before there was a choice.
        key = row["command"], *(({"clock": "ideal"} | dict(row))[name] for name in _SETTING)
        groups.setdefault(key, []).append({"error": row["error"], "result": result})
    lines: dict[str, list[Row]] = {name: [] for name in _CAPTIONS}
    for (command, *values), group in groups.items():
        setting = dict(zip(_SETTING, values, strict=True))
        errors = [row["error"] for row in group if row["error"]]
        for name, line in _MAKERS[command]([row["result"] for row in group if not row["error"]]):
            lines[name].append({**setting, **line, "excluded": len(errors)})
        for reason in dict.fromkeys(errors):
            lines["exclusions"].append(
                {"command": command, **setting, "reason": reason, "rows": errors.count(reason)}
            )
    return [
        Table(name, _CAPTIONS[name], pd.DataFrame(found)) for name, found in lines.items() if found
    ]


def without_constants(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """For reading: the settings that never vary leave the table, and are named in a phrase."""
    fixed = [name for name in _SETTING if name in rows and rows[name].nunique() == 1]
    return rows.drop(columns=fixed), ", ".join(f"{name} {rows[name].iloc[0]}" for name in fixed)
