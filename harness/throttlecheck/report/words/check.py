"""The words of `check`."""

from collections.abc import Iterator

from throttlecheck.experiments.readings import same
from throttlecheck.phrases import counted, for_people, listed
from throttlecheck.report.words.run import how_much_ran, share_run_words
from throttlecheck.report.words.terminal import Row, indented, typeable

_CAUSES = {
    "throttle": "This is the throttle: a script got another number of rounds.",
    "hiding": "This is no throttle: a hidden sprite loses its touches and clicks.",
    "both": "This is the throttle and hiding together: a hidden sprite loses touches and clicks.",
    "motion": "This is only a muted sprite moving faster, which nothing in Scratch can make it do.",
    "chance": "This is only chance: the random numbers came out in another order.",
    "unclear": "No run that was tried shows whether this is the throttle or lost touches.",
}
_TESTS = {
    "same picks": "When each script keeps its own random numbers",
    "fixed picks": "When each script picks the same numbers in every turn",
    "one round": "At one round a frame on both sides",
    "muted": "With those sprites muted and not hidden",
    "unthrottled": "When only the scripts that have not drawn get more rounds",
}


def change_words(change: Row) -> str:
    owner = ("a clone of " if change["clone"] else "") + change["sprite"]
    values = change["knob"], change["reference"]
    other, usual = for_people(*values, is_costume=change["field"] == "costume")
    return f"{owner}'s {change['field']} is {other}, not {usual}"


def _writer_words(writer: Row, when: str) -> str:
    passes, script = writer["passes"], f'{writer["sprite"]}\'s script "{writer["hat"]}"'
    if passes["knob"] == passes["reference"]:
        return f'It was written by {script}, with "{writer["words"]}".'
    rate = f"{counted(passes['knob'], 'time')} {when}, against {passes['reference']:,}"
    return f'{script} ran "{writer["words"]}" {rate}.'


def _pace_words(pace: Row) -> str:
    usual, turned = pace["rounds"]["reference"], pace["rounds"]["knob"]
    rounds = f"frame {pace['frame']} had {counted(usual, 'round')}, and here {turned:,}"
    if pace["sprites"]:
        return f"As saved, redraws for {listed(pace['sprites'])} set the pace: {rounds}."
    if pace["exit"] == "budget":
        return f"As saved, nothing asked for a redraw, so the budget set the pace: {rounds}."
    return f"As saved, no sprite set the pace: {rounds}."


def _cause_words(cause: str | None, tests: Row, frame: int | None) -> Iterator[str]:
    """With the last pair of runs that was tried, which is the one that decided."""
    if cause:
        yield _CAUSES[cause]
    for name, test in list(tests.items())[-1:]:
        values = test["knob"], test["reference"]
        other, usual = for_people(*values, is_costume=test["kind"] == "costume")
        outcome = f"{usual} in both runs" if same(*values) else f"{other}, not {usual}"
        when = "" if frame in (None, test["frame"]) else f" in frame {test['frame']}"
        yield f"{_TESTS[name]}, it is {outcome}{when}."


def _end_words(knob: Row) -> Iterator[str]:
    (first, *_), (end, *_), others = knob["first"], knob["end"], knob["changed_at_end"] - 1
    more = f" ({counted(others, 'more value')} moved)" if others else ""
    yield f"At the end, {change_words(end)}{more}."
    if knob.get("race"):
        yield _race_words(knob["race"])
    is_other = (first["sprite"], first["field"]) != (end["sprite"], end["field"])
    if is_other and knob.get("end_writer"):
        yield _writer_words(knob["end_writer"], "in all")
    if is_other or knob.get("end_cause") != knob["cause"]:
        yield from _cause_words(knob.get("end_cause"), knob.get("end_tests", {}), None)
    seen = "a player could see it" if knob["visible"] else "nothing that moved is on show"
    yield f"What moved: {listed(knob['kinds'])}; {seen}."
    if knob["pacers"]:
        yield f"Muting {listed(knob['pacers']['sprites'])} is enough to change it."


def _race_words(race: Row) -> str:
    racers = [
        f'{each["sprite"]}\'s script "{each["hat"]}" ({each["name"]})' for each in race["scripts"]
    ]
    first, second = race["sprites"]
    value = race["value"]
    other, usual = for_people(
        value["knob"], value["reference"], is_costume=value["kind"] == "costume"
    )
    return (
        f"{' races with '.join(racers or (first, second))}: "
        f"that value is {usual} if {first} goes first, and {other} if {second} does."
    )


def _orders_tried(knob: Row) -> str:
    if not (orders := knob.get("orders")):
        return ""
    count = counted(orders["tried"], "other order")
    return " in every other order" if orders["tried_all"] else f" in {count}"


def _order_words(knob: Row) -> Iterator[str]:
    """Names only the sprites that are not in their usual places."""
    if orders := knob.get("orders"):
        pairs = zip(orders["knob"], orders["reference"], strict=True)
        other, usual = map(
            ", ".join, zip(*(each for each in pairs if each[0] != each[1]), strict=True)
        )
        yield f"Scripts start in the order {other}, and not {usual}."


def knob_words(name: str, knob: Row) -> Iterator[str]:
    """A stored sweep of an earlier version lacks the fields that are read with `get`."""
    if knob["frame"] is None:
        return
    if knob["sprites"]:
        how = {"hidden": "Hidden before the flag", "muted": "Muted for this run"}
        yield f"{how.get(name, 'Hidden or muted for this run')}: {listed(knob['sprites'])}."
    yield from _order_words(knob)
    yield f"In frame {knob['frame']}, {change_words(knob['first'][0])}."
    if knob["writer"]:
        yield _writer_words(knob["writer"], "in that frame")
    if knob.get("pace") and knob["cause"] != "hiding":
        yield _pace_words(knob["pace"])
    yield from _cause_words(knob["cause"], knob.get("tests", {}), knob["frame"])
    yield from _end_words(knob) if knob["end"] else ()
    if knob["random_frame"] and knob["cause"] != "chance":
        yield f"The random numbers shifted too, from frame {knob['random_frame']}."
    if commands := knob.get("end_reproduce" if knob.get("race") else "reproduce"):
        yield f"To see it: {typeable(commands['knob'])}"


def hidden_mover_words(row: Row) -> Iterator[str]:
    if movers := row["hidden_movers"]:
        verbs = (
            "moves but is hidden, so it ends"
            if len(movers) == 1
            else "move but are hidden, so they end"
        )
        frames = counted(row["exits"]["budget"], "frame")
        yield f"{listed(movers)} {verbs} no frame; {frames} ran to the budget"


def _other_views(row: Row) -> Iterator[str]:
    """The paper's two other comparisons, where they give another answer."""
    muted, no_gate = (row["knobs"].get(name) for name in ("muted", "no-gate"))
    if muted and muted["views"]["full_state"] and not muted["end"]:
        yield "muted, with the muted sprites' own state: rate-sensitive"
    if no_gate and no_gate["end"] and not no_gate["views"]["without_drawing_sprites"]:
        yield "no-gate, without the drawing sprites' own state: the same end"


def check_words(row: Row, explained: bool = False) -> Iterator[str]:
    if row["unknown_reached"]:
        yield "not fully checked: these verdicts rest on blocks that we cannot run"
    for name, knob in row["knobs"].items():
        if knob["idle"]:
            yield f"{name}: unmoved, with nothing to act on: {knob['idle']}"
        elif knob["verdict"] == "unmoved":
            yield f"{name}: unmoved{_orders_tried(knob)}, {share_run_words(row)}"
        elif knob["verdict"] == "reconverged":
            parted = f"In frame {knob['frame']}, {change_words(knob['first'][0])}"
            yield f"{name}: reconverged. {parted}, but the end is the same{_orders_tried(knob)}."
            yield from indented([_CAUSES[knob["cause"]]] if explained and knob["cause"] else ())
        else:
            yield f"{name}: {knob['verdict']}"
            yield from indented(knob_words(name, knob) if explained else ())
    yield from hidden_mover_words(row)
    means = (f"{name} {knob['mean_rounds']:g}" for name, knob in row["knobs"].items())
    yield f"mean rounds per frame: as saved {row['mean_rounds']:g}, {', '.join(means)}"
    yield from _other_views(row)
    yield from how_much_ran(row)
