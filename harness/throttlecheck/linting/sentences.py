"""Findings in words that a child can follow. Each number in them is from the finding's runs."""

from throttlecheck.compiler.writes import Part
from throttlecheck.experiments.readings import EVENTS
from throttlecheck.linting.findings import UNCHECKED, UNTRIED, Evidence, Finding
from throttlecheck.phrases import counted, for_people, listed, seconds_in

_LOOPS = {"broadcast-cycle": "circle of messages", "recursion": "block that calls itself"}
_HABITS = {"accumulates": "keeps changing", "finishes": "changes", "sets": "sets"}


def _loop_name(finding: Finding) -> str:
    name = finding.opcode.removeprefix("control_").replace("_", " ")
    return _LOOPS.get(finding.kind, f'"{name}" loop')


def loop_words(finding: Finding) -> str:
    return f"{finding.sprite}'s {_loop_name(finding)}"


def _part_words(part: Part, clone: bool = False) -> str:
    sprite, kind, name = part
    owner = f"a {sprite} clone's" if clone else f"{sprite}'s"
    if kind == "variable":
        return f"{owner} {name}" if clone else name
    if kind == "list":
        return f"the list {name}"
    if kind == "clones":
        return f"the number of {sprite} clones"
    return " ".join(filter(None, (owner, name, "costume number" if kind == "costume" else kind)))


def subject_words(finding: Finding) -> str | None:
    """What the loop changes too fast, unless it only counts its passes."""
    return finding.piled and _part_words(finding.piled)


def _happening(value: Evidence) -> str:
    """What the faster run does in the value's frame."""
    sprite, kind, name = value.part
    who = f"a {sprite} clone" if value.clone else sprite
    if kind == "visibility":
        return f"{who} {'appears' if value.released else 'disappears'}"
    if kind in EVENTS:
        return f"{who} {'says' if kind == 'said' else 'plays'} {for_people(name)[0]}"
    (reached,) = for_people(value.released, is_costume=kind == "costume")
    return f"{_part_words(value.part, value.clone)} gets to {reached}"


def _outcome(value: Evidence, caught_up: Evidence | None) -> str:
    (sprite, kind, _), after = value.part, f"after {seconds_in(value.frame)}"
    if caught_up and (value.released or kind not in EVENTS):
        return f"{_happening(value)} {after} instead of {seconds_in(caught_up.frame)}"
    if kind in EVENTS:
        times = f"{counted(value.released, 'time')} instead of {value.as_saved}"
        return f"{after} {_happening(value)} {times}"
    if kind == "visibility":
        states = {True: "showing", False: "hidden", None: "gone"}
        who = f"a {sprite} clone" if value.clone else sprite
        return f"{after} {who} is {states[value.released]} instead of {states[value.as_saved]}"
    subject = _part_words(value.part, value.clone)
    other, usual = for_people(value.released, value.as_saved, is_costume=kind == "costume")
    if kind == "list" and value.item is None:
        return f"{after} {subject} has {other} items instead of {usual}"
    subject = f"item {value.item} of {subject}" if value.item else subject
    return f"{after} {subject} is {other} instead of {usual}"


def _pacer_words(finding: Finding) -> str:
    names = [name for name in finding.pacers if name != finding.sprite]
    if finding.sprite in finding.pacers:
        names.append(f"another of {finding.sprite}'s scripts")
    return listed(names, most=2)


def _unconfirmed(finding: Finding) -> str:
    loop = loop_words(finding)
    if finding.status == UNCHECKED:
        return (
            f"{loop} may have no steady speed. We cannot tell, because that rests on blocks that "
            f"we cannot run: {listed(finding.unknown_opcodes)}."
        )
    if finding.status == UNTRIED and finding.read_elsewhere:
        return (
            f"{loop} changes {_part_words(finding.read_elsewhere)} at no steady speed, and another "
            "sprite reads that. Our play showed no harm from it, but a longer one might."
        )
    if finding.status == UNTRIED:
        doubt = f"{loop} may have no steady speed, but our play"
        parts = [_part_words(part) for write in finding.suspects for part in write.parts]
        if not finding.reached or not finding.suspects:
            return f"{doubt} never started it."
        if not parts:
            return f"{doubt} never got as far as the blocks that would show that."
        return f"{doubt} never made it change {parts[0]} while it could race."
    if finding.habit == "polls":
        return f"{loop} has no steady speed, but it only checks things."
    changed = listed([_part_words(part) for part in finding.writes[:1]])
    return f"{loop} has no steady speed, and it {_HABITS[finding.habit]} {changed}."


def sentence(finding: Finding) -> str:
    if finding.value is None:
        return _unconfirmed(finding)
    loop, outcome = loop_words(finding), _outcome(finding.value, finding.caught_up)
    if finding.while_hidden:
        loop = f"While {finding.sprite} is hidden, its {_loop_name(finding)}"
    if finding.effect == "borrowed":
        hidden = finding.value.hidden
        how = f"if {listed(hidden)} hide{'s' * (len(hidden) == 1)}" if hidden else "left to race"
        return f"{loop} is only slowed down by {_pacer_words(finding)}: {how}, {outcome}."
    when = "because nothing slows it down"
    if finding.pacers:
        when = (
            f"whenever {_pacer_words(finding)} {'is' if len(finding.pacers) == 1 else 'are'} still"
        )
    elif movers := [name for name in finding.hidden_movers if name != finding.sprite]:
        when = f"because {listed(movers, 2)} {'is' if len(movers) == 1 else 'are'} hidden"
    return (
        f"{loop} races as fast as the computer can go {when}: "
        f"going from a slow computer to a typical one, {outcome}."
    )


def question(finding: Finding) -> str:
    """What a teacher can ask the author."""
    if not finding.confirmed:
        return "When does this loop do its work, and how fast should it go then?"
    subject = subject_words(finding)
    opening = f"How fast should {subject} change" if subject else "How long should this loop take"
    if finding.effect == "machine":
        return f"{opening}? What in this script would keep that the same on a friend's computer?"
    stop = "stops" if len(finding.pacers) == 1 else "stop"
    return (
        f"{opening}, and which block in this script decides that? "
        f"What happens when {_pacer_words(finding)} {stop} moving?"
    )


def answer(finding: Finding) -> str:
    """To `question`."""
    if not finding.confirmed:
        return (
            "Play until it does. If the pass then waits for nothing and changes nothing on the "
            "stage, the loop goes as fast as the computer can whenever all sprites are still."
        )
    why = "it can go round without waiting or changing the stage"
    if finding.while_hidden:
        why = "a hidden sprite's moves change nothing on the stage"
    if finding.effect == "machine":
        return (
            f"Nothing does, because {why}. Scratch repeats the loop as often as the computer can."
        )
    return (
        f"No block does, because {why}. The loop only waits while Scratch redraws for "
        f"{_pacer_words(finding)}. Without that, it goes round as often as the computer can."
    )


def advice(finding: Finding) -> str:
    """What to try by hand. We have not run it."""
    subject = subject_words(finding)
    if subject is None:
        return 'Let a "wait" block decide the time, in place of the number of passes.'
    return (
        f'Put "wait 0.1 seconds" below the block that changes {subject}. '
        "Then change the amount until the game feels right."
    )
