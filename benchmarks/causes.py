"""Plants differences of known cause in real games, and counts how often `check` names it."""

from functools import partial
from itertools import count, islice

import pandas as pd

import cause_shapes
import throttlecheck
from measuring import find_projects, kept, save
from planting import never_stopping, plant
from throttlecheck import Settings
from throttlecheck.errors import LimitError

GROUPS = {"held out": (cause_shapes.HELD_OUT, 100), "tuned": (cause_shapes.TUNED, 200)}
SETTINGS = Settings(frames=150)
MOST_TRIES = 12


def judged(game, shape, knob):
    """None if the game leaves the knob no room to change the planted value, or passes a limit."""
    witness = [cause_shapes.WITNESS] * (shape.cause == "both")
    # A game that ends sooner or later would stop the planted scripts, and so be a second cause.
    content, _, marked = plant(never_stopping(game), [*shape.actors, *witness])
    try:
        found = throttlecheck.check(content, SETTINGS, knobs=[knob]).to_json()["knobs"][knob]
    except LimitError:
        return None
    owners = ("Stage",) if " " in shape.field else ("Planted",)

    def is_planted(change):
        return change["field"] == shape.field and change["sprite"] in owners and not change["clone"]

    # One of two causes may set in later than the other.
    changes = found["end"] if witness else [*found["first"], *found["end"]]
    causes = {each["cause"] for each in changes if is_planted(each)}
    is_paced = any(each["field"].endswith(cause_shapes.PACE) for each in changes)
    if not causes or (witness and not is_paced):
        return None
    writers = (found[each] for each in ("writer", "end_writer"))
    blocks = {each["block"] for each in writers if each and is_planted(each["wrote"])}
    return {"named": " ".join(sorted(causes)), "block": blocks == {*marked} if blocks else None}


def cause_rows(games, shapes):
    """Each shape in turn, with its knobs in turn, in the next game where it makes a difference."""
    places = count()
    for turn in count():
        for name, shape in shapes.items():
            for attempt in range(MOST_TRIES):
                game = games[next(places) % len(games)]
                knob = shape.knobs[(turn + attempt) % len(shape.knobs)]
                if row := judged(game, shape, knob):
                    yield {
                        "shape": name,
                        "game": game.stem,
                        "knob": knob,
                        "cause": shape.cause,
                    } | row
                    break


def causes(folders, work):
    games, table, wrong = find_projects([folders["study"]]), [], []
    for place, (group, (shapes, wanted)) in enumerate(GROUPS.items()):
        measure = partial(islice, cause_rows(games[place::2], shapes), wanted)
        rows = pd.DataFrame(kept(work / f"causes {group}.jsonl", measure))
        blocks = rows.block.dropna()
        counts = {
            "kinds": len(shapes),
            "planted": len(rows),
            "right_cause": (rows.named == rows.cause).sum(),
        }
        table.append(
            {"shapes": group, **counts, "quoted": len(blocks), "right_block": blocks.sum()}
        )
        wrong.append(rows[rows.named != rows.cause].drop(columns="block"))
    save("causes", table)
    save("causes-wrong", pd.concat(wrong))
