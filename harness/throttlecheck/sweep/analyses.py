"""What each command's results show: the lines of each table, for one setting and one group."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from operator import itemgetter
from statistics import fmean, median
from typing import Any

import pandas as pd

from throttlecheck.checking.causes import CAUSES
from throttlecheck.compiler.opcodes import WRITES
from throttlecheck.experiments.knobs import SENSITIVE
from throttlecheck.sweep.results import coverage_of, is_listed
from throttlecheck.sweep.shares import share

type Row = Mapping[str, Any]
type Lines = Iterator[tuple[str, Row]]
"""Each line comes with the name of its table."""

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
_FAULTS = {
    "a confirmed loop": ("confirmed", True),
    "a loop that only others' redraws hold back": ("effect", "borrowed"),
    "a loop whose result depends on the computer": ("effect", "machine"),
    "a loop that is still untried": ("status", "might depend"),
}
"""The field of a loop that shows each, and its value."""


def _by_knob(results: Sequence[Row]) -> dict[str, list[Row]]:
    """Each knob's result in each project, with the project's hash, cluster and traits."""
    found: dict[str, list[Row]] = {}
    for result in results:
        inherited = {name: result.get(name) for name in ("sha256", "cluster", "traits")}
        for name, knob in result["knobs"].items():
            found.setdefault(name, []).append(knob | inherited)
    return found


def _is_sensitive(knob: Row) -> bool:
    return knob["verdict"] in SENSITIVE


def _runs(results: Sequence[Row]) -> Lines:
    yield "free-running-frames", share(results, lambda result: result["exits"]["budget"])


def _means(means: Sequence[float]) -> Row:
    return {
        "projects": len(means),
        "mean": round(fmean(means), 2),
        "median": round(median(means), 2),
    }


def _paper_analyses(results: Sequence[Row]) -> Lines:
    if results:
        yield "rounds", {"knob": "as saved", **_means([each["mean_rounds"] for each in results])}
    for name, knobs in _by_knob(results).items():
        yield "rounds", {"knob": name, **_means([knob["mean_rounds"] for knob in knobs])}
        if view := _OTHER_VIEWS.get(name):
            moved = share(knobs, lambda knob: knob["views"][view])
            yield "views", {"knob": name, "state": view.replace("_", " "), **moved}
        for trait, has in product(knobs[0]["traits"], (True, False)):
            moved = share((knob for knob in knobs if knob["traits"][trait] == has), _is_sensitive)
            subgroup = f"{'with' if has else 'without'} {_TRAITS[trait]}"
            yield "subgroups", {"knob": name, "projects": subgroup, **moved}


def _causes(name: str, knobs: Sequence[Row]) -> Lines:
    """Only a sweep with `--explain` has them. The end's is that of its most telling value."""
    for moment, field in (("first difference", "cause"), ("end", "end_cause")):
        causes = {knob.get(field) for knob in filter(_is_sensitive, knobs)}
        for cause in filter(causes.__contains__, CAUSES):
            found = share(knobs, lambda knob: _is_sensitive(knob) and knob[field] == cause)
            yield "causes", {"knob": name, "at": moment, "cause": cause, **found}


def _checks(results: Sequence[Row]) -> Lines:
    yield from _runs(results)
    for name, knobs in _by_knob(results).items():
        yield "divergence", {"knob": name, **share(knobs, _is_sensitive)}
        moved = list(filter(_is_sensitive, knobs))
        kinds = {kind: sum(kind in knob["kinds"] for knob in moved) for kind in _KINDS}
        visible = sum(knob["visible"] for knob in moved)
        yield "kinds", {"knob": name, "moved": len(moved), **kinds, "on_show": visible}
        yield from _causes(name, knobs)
        if name == "order":
            concurrent = (knob for knob in knobs if not knob["idle"])
            subgroup = "with two or more sprites that run a script"
            yield (
                "subgroups",
                {"knob": name, "projects": subgroup, **share(concurrent, _is_sensitive)},
            )
    # Sweeps from before 0.4.0 lack what the rest need.
    yield from _paper_analyses([result for result in results if "traits" in result])


def paired(results: Sequence[Row], baseline: Sequence[Row]) -> Lines:
    """Two settings of `check`, on the projects that both ran. A setting that is slow loses the
    heaviest projects to the time limit, so its plain share cannot be set beside the other's."""
    before = _by_knob(baseline)
    for name, knobs in _by_knob(results).items():
        was_sensitive = {knob["sha256"]: _is_sensitive(knob) for knob in before.get(name, ())}
        if shared := [knob for knob in knobs if knob["sha256"] in was_sensitive]:
            pairs = [(was_sensitive[knob["sha256"]], _is_sensitive(knob)) for knob in shared]
            counts = {
                "in_baseline": sum(was for was, _ in pairs),
                "only_in_baseline": pairs.count((True, False)),
                "only_here": pairs.count((False, True)),
            }
            yield "paired", {"knob": name, **share(shared, _is_sensitive), **counts}


def _is_in_long_list(loop: Row) -> bool:
    return loop["free_runs"] or is_listed(loop)


def _projects_with(results: Sequence[Row], test: Callable[[Row], object]) -> Row:
    return share(results, lambda result: any(map(test, result["loops"])))


def _lints(results: Sequence[Row]) -> Lines:
    loops = [loop | {"cluster": each["cluster"]} for each in results for loop in each["loops"]]
    free = [loop for loop in loops if loop["free_runs"]]
    with_free = _projects_with(results, lambda loop: loop["free_runs"])
    yield "loops", {"what": "projects with a free-running loop", **with_free}
    yield "loops", {"what": "loops that free-run", **share(loops, lambda loop: loop["free_runs"])}
    for habit, verb in _WHAT_LOOPS_DO.items():
        found = share(free, lambda loop: loop["habit"] == habit)
        yield "loops", {"what": f"free-running loops that {verb}", **found}
    if not loops or any(loop["confirmed"] is None for loop in loops):
        return
    for what, (field, value) in _FAULTS.items():
        # Older sweeps lack some fields, and a count of 0 would be a false claim.
        if all(field in loop for loop in loops):
            faulty = _projects_with(results, lambda loop: loop[field] == value)
            yield "faults", {"projects_with": what, **faulty}
    units = {"loop": [loop | {"loops": [loop]} for loop in loops], "project": results}
    listings = {"default": is_listed, "--all": _is_in_long_list}
    for (listing, is_flagged), (unit, cases) in product(listings.items(), units.items()):
        is_true = itemgetter("confirmed")
        for measure, given, test in (
            ("precision", is_flagged, is_true),
            ("recall", is_true, is_flagged),
        ):
            hits = _projects_with([each for each in cases if any(map(given, each["loops"]))], test)
            yield "lint", {"list": listing, "per": unit, "measure": measure, **hits}


def _diffs(results: Sequence[Row]) -> Lines:
    verdicts = [result["verdict"] for result in results]
    counts = {
        "sensing_differs" if name == "sensing" else name: verdicts.count(name)
        for name in ("match", "sensing", "numeric", "gate", "semantics")
    }
    coverage = pd.Series(list(map(coverage_of, results)), dtype=float)
    spread = {
        "median_coverage": round(coverage.median(), 2),
        "lowest_coverage": round(coverage.min(), 2),
    }
    yield "agreement", {"compared": len(results), **counts, **spread}
    answers = pd.DataFrame(
        [each for result in results for each in result["answers"]],
        columns=["kind", "answer", "asked", "agreed"],
    )
    answers["answer"] = answers["answer"].map({True: "true", False: "false"}).fillna("")
    for row in answers.groupby(["kind", "answer"], as_index=False).sum().to_dict("records"):
        yield "answers", {str(name): value for name, value in row.items()}


def _natives(results: Sequence[Row]) -> Lines:
    for name, knobs in _by_knob(results).items():
        decided = [knob for knob in knobs if knob["verdict"] != "inconclusive"]
        undecided = {"inconclusive": len(knobs) - len(decided)}
        yield "real-divergence", {"knob": name, **share(decided, _is_sensitive), **undecided}
        pairs = [(_is_sensitive(knob), _is_sensitive(knob["predicted"])) for knob in decided]
        counts = {
            "both": pairs.count((True, True)),
            "only_real": pairs.count((True, False)),
            "only_predicted": pairs.count((False, True)),
        }
        alike = share(decided, lambda knob: _is_sensitive(knob) == _is_sensitive(knob["predicted"]))
        yield "predictions", {"knob": name, **alike, **counts}
    alike = share(results, lambda result: result["predicted"]["same_exit"] >= 0.95)
    held = sum(result["references"][0]["held_30"] for result in results)
    yield "predicted-exits", {**alike, "held_30_frames_a_second": held}


def _grades(results: Sequence[Row]) -> Lines:
    by_rule: dict[tuple[str, str], list[Row]] = {}
    for result in results:
        for rule in result["rules"]:
            for name, knob in rule["knobs"].items():
                own = {"cluster": result["cluster"], "by_check": result["flagged"][name]}
                by_rule.setdefault((rule["name"], name), []).append(knob | own)
    for (rule_name, name), verdicts in by_rule.items():
        flags = {}
        for way in ("by_check", "in_own_run"):
            flagged = [each for each in verdicts if each[way]]
            flags[f"flagged_{way}"] = len(flagged)
            flags[f"flips_flagged_{way}"] = sum(each["flips"] for each in flagged)
        flips = share(verdicts, lambda each: each["flips"])
        yield "flips", {"rule": rule_name, "knob": name, **flips, **flags}


ANALYSES: dict[str, Callable[[Sequence[Row]], Lines]] = {
    "run": _runs,
    "check": _checks,
    "lint": _lints,
    "diff": _diffs,
    "native": _natives,
    "grade": _grades,
}
CAPTIONS = {
    "loops": "Loops outside warp mode with nothing in them that can end a frame or wait",
    "free-running-frames": "Projects with a frame that ran to the budget",
    "divergence": "Projects whose end state differs under each knob",
    "paired": "The same, against the first setting as a baseline, on the projects that both ran",
    "causes": "Projects whose end state differs under each knob, by cause",
    "real-divergence": "Projects whose end state differs under each knob, on the real clock",
    "predictions": "Projects whose verdict on the real clock is the one that the engine predicted",
    "predicted-exits": "Projects in which at least 95% of the real frames ended as predicted",
    "kinds": "Of the projects that a knob moved, how many differ in each kind of state",
    "faults": "Projects by what running their loops showed",
    "lint": "The plain lint against the findings that running confirmed",
    "flips": "Verdicts that flip under each knob, beside those whose state it changes",
    "views": "Projects whose end differs, when another part of the state is compared",
    "rounds": "Rounds per frame, from each project's mean",
    "subgroups": "Projects whose end state differs under each knob, by subgroup",
    "agreement": "Engine against editor, by verdict",
    "answers": "The editor's questions to its renderer, put to the engine's own sensing",
    "exclusions": "Rows left out of the other tables, by reason",
}
