"""How well `check --knob order` tells races from look-alikes, and whether the editor agrees."""

from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import pandas as pd

import throttlecheck
from measuring import find_projects, for_each, kept, save
from planting import never_stopping, plant
from race_shapes import HOSTED, LOOK_ALIKES, RACES
from throttlecheck import Settings
from throttlecheck.errors import ThrottleCheckError
from throttlecheck.experiments.comparisons import with_same_picks
from throttlecheck.runners.choice import EditorChoice

SETTINGS = Settings(frames=90)
PLANTED, HOSTS = 100, 50
VERDICTS = ("unmoved", "reconverged", "order-sensitive")


def order_of(project, **options):
    return throttlecheck.check(project, SETTINGS, knobs=["order"], **options).knobs["order"]


def calm_games(folder):
    """Those with no race of their own, so that a verdict is about what was planted."""
    for game in find_projects([folder]):
        try:
            if not order_of(never_stopping(game), explain=False).end:
                yield {"game": game.name}
        except ThrottleCheckError:
            continue


def planted_rows(games, shapes):
    for at, (game, (name, actors)) in enumerate(zip(cycle(games), cycle(shapes.items()))):
        content = never_stopping(game)
        sprites = len(throttlecheck.load(content).project.sprites) - 1
        host = 1 + at % sprites if HOSTED in name and sprites else None
        content, _, marked = plant(content, actors, host)
        found = order_of(content)
        named = [each["script"] for each in found.race.scripts] if found.race else []
        is_right = bool(named) and set(named) <= set(marked)
        yield {"shape": name, "game": game.name, "verdict": found.verdict, "scripts": is_right}


def races(folders, work):
    calm = kept(work / "calm games.jsonl", partial(islice, calm_games(folders["study"]), HOSTS))
    games, table = [folders["study"] / each["game"] for each in calm], []
    for group, shapes in (("races", RACES), ("look-alikes", LOOK_ALIKES)):
        measure = partial(islice, planted_rows(games, shapes), PLANTED)
        rows = pd.DataFrame(kept(work / f"{group}.jsonl", measure))
        verdicts = {each: (rows.verdict == each).sum() for each in VERDICTS}
        counts = {"kinds": len(shapes), "planted": len(rows), **verdicts}
        table.append({"shapes": group, **counts, "right_scripts": rows.scripts.sum()})
    save("races", table)


def repeated_in_editor(path):
    """The runs that decide a game's verdict. All of its orders would take the editor far longer."""
    loaded, editor = throttlecheck.load(path), EditorChoice.of().shared()
    found = order_of(loaded)
    if found.idle:
        theirs = order_of(loaded, editor=editor)
        return {"verdict": "idle", "same": theirs.to_json() == found.to_json(), "same_race": None}
    reverse = with_same_picks(replace(SETTINGS, order=found.orders["reference"][::-1]))

    def knob(project, settings):
        return found.settings if found.frame else reverse

    theirs = throttlecheck.check(loaded, SETTINGS, knobs=[knob], editor=editor, explain=False)
    ours, theirs = found.to_json(), theirs.knobs["knob"].to_json()
    same = all(ours[name] == theirs[name] for name in ("verdict", "frame", "first", "end"))
    row = {"verdict": found.verdict, "same": same, "same_race": None}
    if found.race and found.race.scripts:
        value = found.race.value
        ends = (throttlecheck.run(loaded, each, editor=editor).last for each in value.settings)
        row["same_race"] = tuple(map(value.reading.of, ends)) == value.values
    return row


def order_in_editor(folders, work):
    measure = partial(for_each, repeated_in_editor, folders["games"])
    rows = pd.DataFrame(kept(work / "order in editor.jsonl", measure))
    verdicts = {each: (rows.verdict == each).sum() for each in ("idle", *VERDICTS)}
    named = rows.same_race.dropna()
    agreed = {
        "same_in_editor": rows.same.sum(),
        "scripts_named": len(named),
        "same_race_in_editor": named.sum(),
    }
    save("order-in-editor", [{"games": len(rows), **verdicts, **agreed}])
