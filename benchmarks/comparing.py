"""Whether `compare` tells mutants from their originals, and harmless edits from faults."""

import random
import time
from functools import partial
from itertools import islice

import pandas as pd

import throttlecheck
from harmless import EDITS, edited
from measuring import find_projects, kept, save
from throttlecheck.comparing.mutants import mutants, sample
from throttlecheck.errors import ThrottleCheckError
from throttlecheck.inputs import parse_inputs
from throttlecheck.runners.choice import EditorChoice

MUTANTS, HARMLESS_EDITS, IN_EDITOR = 1000, 300, 100
MUTANT_EFFORT = 0.4
"""Of the first try, which finds most. The rest get the default effort."""
HARMLESS = {"effort": 0.02, "settings": throttlecheck.Settings(frames=150)}


def compared(path, make_new, loaded=None, **options):
    new, start = make_new(), time.process_time()
    try:
        row = throttlecheck.compare(loaded or path, new, **options).to_json()
    except ThrottleCheckError as error:
        row = {"verdict": "error", "error": str(error)}
    return [row | {"project": path.name, "seconds": time.process_time() - start}]


def mutant_rows(folder, work):
    """Drawn from all that the games have, and in a random order."""
    (work := work / "mutants").mkdir(exist_ok=True)
    games = {path: throttlecheck.load(path) for path in find_projects([folder])}
    paths = {loaded.project: path for path, loaded in games.items()}
    chosen = list(enumerate(sample([e for project in paths for e in mutants(project)], MUTANTS)))
    random.Random(0).shuffle(chosen)
    for at, mutant in chosen:
        files = (path := paths[mutant.project]), mutant.content, games[path]
        (row,) = kept(work / f"{at}.jsonl", partial(compared, *files, effort=MUTANT_EFFORT))
        if row["verdict"] == "same":
            (again,) = kept(work / f"{at} again.jsonl", partial(compared, *files))
            row = again | {"seconds": row["seconds"] + again["seconds"], "is_second_try": True}
        yield {"is_second_try": False} | row | {"number": at, "kind": mutant.kind, "files": files}


def compare_mutants(folders, work):
    rows = pd.DataFrame(mutant_rows(folders["neatest"], work))
    table = [
        {
            "kind": kind,
            "mutants": len(group),
            "differs": (group.verdict == "differs").sum(),
            "at_second_try": ((group.verdict == "differs") & group.is_second_try).sum(),
            "by_chance_alone": (group.cause == "chance").sum(),
            "edit_blamed": (group.blame.str.len() > 0).sum(),
            "mean_seconds": f"{group.seconds.mean():.1f}",
            "mean_seconds_if_same": f"{group.seconds[group.verdict == 'same'].mean():.1f}",
        }
        for kind, group in (*rows.groupby("kind"), ("all", rows))
    ]
    save("compare-mutants", table)


def harmless_rows(folder, work, most=HARMLESS_EDITS):
    """Each game gets one kind of edit."""
    (work := work / "harmless").mkdir(exist_ok=True)
    chance = random.Random(1)
    for at, path in enumerate(
        sorted(find_projects([folder]), key=lambda _: chance.random())[:most]
    ):
        edit = EDITS[at % len(EDITS)]

        def make_new(path=path, edit=edit):
            return edited(throttlecheck.load(path).project.archive, edit, random.Random(path.name))

        measure = partial(compared, path, make_new, **HARMLESS)
        yield kept(work / f"{at}.jsonl", measure)[0] | {"edit": edit.__name__.replace("_", " ")}


def compare_harmless(folders, work):
    rows = pd.DataFrame(harmless_rows(folders["study"], work))
    table = [
        {
            "edit": edit,
            "games": len(group),
            **{name: (group.verdict == name).sum() for name in ("same", "differs", "error")},
            "median_coverage": f"{group.old.str['coverage'].median():.2f}",
        }
        for edit, group in (*rows.groupby("edit", sort=False), ("all", rows))
    ]
    save("compare-harmless", table)


def in_editor(row):
    settings = throttlecheck.Settings(seed=row["input"]["seed"], frames=row["input"]["frames"])
    inputs, editor = parse_inputs(row["input"]["inputs"]), EditorChoice.of().shared()
    return compared(*row["files"], settings=settings, inputs=inputs, editor=editor)


def compare_in_editor(folders, work):
    differing = (each for each in mutant_rows(folders["neatest"], work) if each.get("difference"))
    repeats = []
    for row in islice(differing, IN_EDITOR):
        (again,) = kept(work / f"mutants/{row['number']} in editor.jsonl", partial(in_editor, row))
        repeats.append(again.get("in_editor") == row["difference"])
    save("compare-in-editor", [{"sample": len(repeats), "same_frame_and_values": sum(repeats)}])
