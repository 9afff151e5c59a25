"""Measures `lint --confirm` and `--fix`."""

import json
import subprocess
import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

import loop_shapes
import throttlecheck
from cause_shapes import SPINNER
from measuring import HERE, command, find_projects, kept, save
from planting import plant
from throttlecheck import Settings
from throttlecheck.authoring.projects import disc, sprite
from throttlecheck.linting.confirm import confirm
from throttlecheck.linting.findings import STATUSES
from throttlecheck.linting.lint import all_loops
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.players import script_for
from throttlecheck.runners.trial import Trial

PLANTED_EACH = 100
GROUPS = {
    ("borrowing", "tuned"): loop_shapes.BORROWING,
    ("borrowing", "held out"): loop_shapes.HELD_OUT_BORROWING,
    ("harmless", "tuned"): loop_shapes.HARMLESS,
    ("harmless", "held out"): loop_shapes.HELD_OUT_HARMLESS,
}
LIMIT_SECONDS = 120
SEARCH_EVERY = 10


def with_loop(game, shape, number):
    """The game with the shape in it, the ids of the new blocks, and the one at fault, if any."""
    own = {loop_shapes.N: 0} if shape.own else {}
    actor = sprite(
        "Planted", *shape.scripts, costumes=[disc(8)], own=own, visible=shape.host != "hidden"
    )
    is_walled = "Planted wall" in repr(shape)
    wall = [sprite("Planted wall", costumes=[disc(8)], x=200, y=150)] * is_walled
    pacer = [SPINNER] * (shape in loop_shapes.NEED_A_PACER)
    return plant(game, [actor, *wall, *pacer], number if shape.host == "any" else None)


def judged(content, new):
    """The planted loops, with their statuses."""
    loaded, settings = throttlecheck.load(content), Settings()
    loops = [each for each in all_loops(loaded.project) if each.block in new]
    return confirm(loops, Trial(loaded, settings, script_for(loaded, settings), ENGINE)).loops


def planted_rows(games, shapes, offset):
    pairs = zip(islice(cycle(games), offset, None), cycle(shapes.items()), strict=False)
    for number, (game, (name, shape)) in enumerate(islice(pairs, PLANTED_EACH)):
        content, new, marked = with_loop(game, shape, number)
        found = [each.block for each in judged(content, new) if each.confirmed]
        confirmed = found == marked if marked else bool(found)
        yield {"game": game.stem, "shape": name, "confirmed": confirmed}


def planted(folders, work):
    games, table, wrong = find_projects([folders["games"]]), [], []
    for place, ((loops, shapes), group) in enumerate(GROUPS.items()):
        measure = partial(planted_rows, games, group, place * PLANTED_EACH)
        rows = pd.DataFrame(kept(work / f"planted {loops} {shapes}.jsonl", measure))
        counts = {"kinds": len(group), "planted": len(rows), "confirmed": rows.confirmed.sum()}
        table.append({"loops": loops, "shapes": shapes, **counts})
        mistakes = rows[rows.confirmed == (loops == "harmless")]
        wrong += [
            {"loops": loops, "shape": each.shape, "game": each.game}
            for each in mistakes.itertuples()
        ]
    save("planted", table)
    save("planted-wrong", pd.DataFrame(wrong, columns=["loops", "shape", "game"]))


def guarded_rows(games):
    pairs = zip(cycle(games), cycle(loop_shapes.GUARDED.items()))
    for number, (game, (name, shape)) in enumerate(islice(pairs, PLANTED_EACH)):
        content, new, marked = with_loop(game, shape, number)
        (found,) = (each for each in judged(content, new) if [each.block] == marked)
        yield {"game": game.stem, "shape": name, "status": found.status}


def guarded(folders, work):
    games = find_projects([folders["study"]])[::4]
    rows = pd.DataFrame(kept(work / "guarded.jsonl", partial(guarded_rows, games)))
    counts = {status: (rows.status == status).sum() for status in STATUSES}
    save("guarded", [{"kinds": len(loop_shapes.GUARDED), "planted": len(rows), **counts}])


def fixed_rows(corpus, folders, work):
    """A row for each game, kept on its own, since the large ones are slow."""
    for game in find_projects([folders[corpus]]):
        copy = work / "repaired" / game.name
        copy.parent.mkdir(exist_ok=True)
        call = "lint", game, "--fix", "-o", copy, f"--time-limit={LIMIT_SECONDS}"
        yield from kept(copy.with_suffix(".jsonl"), partial(command, *call))


def repairs(folders, work):
    table = []
    for corpus in ("games", "more"):
        rows = list(fixed_rows(corpus, folders, work))
        found = pd.DataFrame(each for row in rows for each in row.get("findings", ()))
        excluded = sum("error" in row for row in rows)
        for effect, group in found[found.confirmed].groupby("effect"):
            counts = {"confirmed": len(group), "repaired": (group.repair != "none").sum()}
            table.append({"corpus": corpus, "effect": effect, **counts, "games_excluded": excluded})
    save("repairs", table)


def real_faults(folders, work):
    """Joins the confirmed findings with their labels. A finding with none is an error.

    Those of `study` are the ones that `report` gave in the step `claims`.
    """
    kept_claims = sorted((work / "claims").glob("*.json"))
    reports = (json.loads(path.read_text())["rows"]["report"] for path in kept_claims)

    def linted(name, *options):
        call = "lint", folders[name], "--confirm", *options
        return kept(work / f"{name}.jsonl", partial(command, *call))

    sources = {
        "study": reports,
        "further": linted("further"),
        "searched": linted("searched", "--player=search"),
        "early": linted("early"),
        "games": fixed_rows("games", folders, work),
    }
    found = pd.DataFrame(
        {"corpus": corpus, "game": Path(row["project"]).stem, "loop": each["loop"]}
        for corpus, rows in sources.items()
        for row in rows
        for each in row.get("findings", ())
        if each["confirmed"]
    )
    labels = pd.read_csv(HERE / "finding-labels.csv", keep_default_na=False, dtype=str)
    joined = found.merge(labels, "left", ["game", "loop"])
    if joined.real.isna().any():
        raise SystemExit(f"Label these first:\n{joined[joined.real.isna()]}")
    table = [
        {"corpus": corpus, "games": group.game.nunique(), "findings": len(group)}
        | {"real": (group.real == "yes").sum()}
        for corpus, group in joined.groupby("corpus", sort=False)
    ]
    save("real-faults", table)


def claims(folders, work):
    script = HERE.parent / "tests/claims.py"
    call = (
        sys.executable,
        script,
        work / "claims",
        folders["study"],
        f"--search-every={SEARCH_EVERY}",
    )
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"These values did not come out:\n{done.stderr}")
    save("claims", map(json.loads, done.stdout.splitlines()))
