"""The words of `check`."""

from collections.abc import Iterator

from throttlecheck.phrases import counted, for_people, listed
from throttlecheck.report.words.run import how_much_ran
from throttlecheck.report.words.terminal import Row, indented, typeable

_CAUSES = {
    "throttle": "This is the throttle: a script got another number of rounds.",
    "hiding": "This is no throttle: at one round a frame, hiding changes it just the same. "
    "A hidden sprite loses its touches and clicks.",
    "both": "This is the throttle and hiding together: a hidden sprite loses touches and clicks.",
    "motion": "This is only a muted sprite moving faster, which nothing in Scratch can make it do.",
    "chance": "This is only chance: the random numbers came out in another order.",
}


def change_words(change: Row) -> str:
    owner = ("a clone of " if change["clone"] else "") + change["sprite"]
    values = change["knob"], change["reference"]
    other, usual = for_people(*values, is_costume=change["field"] == "costume")
    return f"{owner}'s {change['field']} is {other}, not {usual}"


def knob_words(name: str, knob: Row) -> Iterator[str]:
    if knob["frame"] is None:
        return
    if knob["sprites"]:
        how = name if name in ("hidden", "muted") else "hidden or muted"
        yield f"{how.capitalize()} for this run: {listed(knob['sprites'])}."
    writer = knob["writer"]
    first = writer["wrote"] if writer else knob["first"][0]
    yield f"In frame {knob['frame']}, {change_words(first)}."
    if writer:
        passes, script = writer["passes"], f'{writer["sprite"]}\'s script "{writer["hat"]}"'
        if passes["knob"] == passes["reference"]:
            yield f"It was written by {script}."
        else:
            rate = f"{counted(passes['knob'], 'time')} in that frame"
            yield f"{script} wrote it {rate}, against {passes['reference']:,}."
    if knob["cause"]:
        yield _CAUSES[knob["cause"]]
    if knob["end"]:
        others = knob["changed_at_end"] - 1
        more = f" ({counted(others, 'more value')} moved)" if others else ""
        seen = "a player could see it" if knob["visible"] else "nothing that moved is on show"
        yield f"At the end, {change_words(knob['end'][0])}{more}."
        yield f"What moved: {listed(knob['kinds'])}; {seen}."
    if knob["random_frame"] and knob["cause"] != "chance":
        yield f"The random numbers shifted too, from frame {knob['random_frame']}."
    if knob["pacers"]:
        pace = ": that is what set the pace" if knob["cause"] == "throttle" else ""
        yield f"Muting {listed(knob['pacers']['sprites'])} is enough{pace}."
    if commands := knob.get("reproduce"):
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
    for name, knob in row["knobs"].items():
        if knob["idle"]:
            yield f"{name}: unmoved, with nothing to act on: {knob['idle']}"
        elif knob["verdict"] == "unmoved":
            yield f"{name}: unmoved, with {row['coverage']:.0%} of blocks run"
        elif knob["verdict"] == "reconverged":
            parted = f"In frame {knob['frame']}, {change_words(knob['first'][0])}"
            yield f"{name}: reconverged. {parted}, but the end is the same."
            yield from indented([_CAUSES[knob["cause"]]] if explained and knob["cause"] else ())
        else:
            yield f"{name}: rate-sensitive"
            yield from indented(knob_words(name, knob) if explained else ())
    yield from hidden_mover_words(row)
    means = (f"{name} {knob['mean_rounds']:g}" for name, knob in row["knobs"].items())
    yield f"mean rounds per frame: as saved {row['mean_rounds']:g}, {', '.join(means)}"
    yield from _other_views(row)
    yield from how_much_ran(row)
