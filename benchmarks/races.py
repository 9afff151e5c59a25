"""How well `check --knob order` tells races from look-alikes, and whether the editor agrees."""

from functools import partial
from itertools import cycle, islice

import pandas as pd

import throttlecheck
from measuring import command, find_projects, kept, save
from planting import never_stopping, plant
from race_shapes import HOSTED, LOOK_ALIKES, RACES
from throttlecheck import Settings
from throttlecheck.errors import ThrottleCheckError

SETTINGS = Settings(frames=90)
PLANTED, HOSTS = 100, 50
VERDICTS = ("unmoved", "reconverged", "order-sensitive")


def order_of(content, explain=True):
    return throttlecheck.check(content, SETTINGS, knobs=["order"], explain=explain).knobs["order"]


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


def order_in_editor(folders, work):
    arguments = "check", folders["games"], "--knob=order", f"--frames={SETTINGS.frames}"
    engine, editor = (
        [row["knobs"]["order"] for row in kept(work / name, partial(command, *arguments, *options))]
        for name, options in (("order engine.jsonl", ()), ("order editor.jsonl", ["--editor"]))
    )

    def same(read):
        return sum(read(a) == read(b) for a, b in zip(engine, editor, strict=True))

    row = {
        "games": len(editor),
        "same_verdict": same(lambda knob: knob["verdict"]),
        "same_order_and_values": same(lambda knob: (knob["orders"], knob["first"], knob["end"])),
        "same_scripts": same(lambda knob: knob["race"] and knob["race"]["scripts"]),
    }
    verdicts = [knob["verdict"] for knob in editor]
    row |= {each: verdicts.count(each) for each in VERDICTS}
    named = sum(bool(knob["race"] and knob["race"]["scripts"]) for knob in editor)
    save("order-in-editor", [row | {"with_scripts": named}])
