"""Findings in words that a child can follow."""

from throttlecheck.linting.findings import Evidence, Finding
from throttlecheck.phrases import for_people, listed, seconds_in

_LOOPS = {"broadcast-cycle": "circle of messages", "recursion": "block that calls itself"}
_HABITS = {"accumulates": "keeps changing", "finishes": "changes", "sets": "sets"}


def _loop_name(finding: Finding) -> str:
    name = finding.opcode.removeprefix("control_").replace("_", " ")
    return _LOOPS.get(finding.kind, f'"{name}" loop')


def loop_words(finding: Finding) -> str:
    return f"{finding.sprite}'s {_loop_name(finding)}"


def _part_words(sprite: str, kind: str, name: str, clone: bool = False) -> str:
    owner = "a clone's" if clone else f"{sprite}'s"
    if kind == "variable":
        return f"{owner} {name}" if clone else name
    if kind == "list":
        return f"the list {name}"
    if kind == "clones":
        return f"the number of {sprite} clones"
    return " ".join(filter(None, (owner, name, "costume number" if kind == "costume" else kind)))


def value_words(finding: Finding) -> str:
    assert finding.value
    return _part_words(*finding.value.part, finding.value.clone)


def _comparison(finding: Finding, value: Evidence) -> str:
    kind, subject = value.part.kind, value_words(finding)
    other, usual = for_people(value.released, value.as_saved, is_costume=kind == "costume")
    after = f"after {seconds_in(value.frame)}"
    if kind != "list":
        return f"{after} {subject} is {other} instead of {usual}"
    if other == usual:
        return f"{after} {subject} holds other things"
    return f"{after} {subject} has {other} items instead of {usual}"


def pacer_words(finding: Finding) -> str:
    names = [name for name in finding.pacers if name != finding.sprite]
    if finding.sprite in finding.pacers:
        names.append(f"another of {finding.sprite}'s scripts")
    return listed(names, most=2)


def sentence(finding: Finding) -> str:
    loop = loop_words(finding)
    if finding.value is None:
        parts = [_part_words(*part) for part in finding.writes]
        if finding.habit == "polls":
            return f"{loop} has no steady speed, but it only checks things."
        return f"{loop} has no steady speed, and it {_HABITS[finding.habit]} {listed(parts[:1])}."
    if finding.while_hidden:
        loop = f"While {finding.sprite} is hidden, its {_loop_name(finding)}"
    outcome = _comparison(finding, finding.value)
    if finding.effect == "borrowed":
        one = len(finding.pacers) == 1
        return (
            f"{loop} is only slowed down by {pacer_words(finding)}: "
            f"if {'that stops or hides' if one else 'they stop or hide'}, {outcome}."
        )
    when = "because nothing slows it down"
    if finding.pacers:
        when = (
            f"whenever {pacer_words(finding)} {'is' if len(finding.pacers) == 1 else 'are'} still"
        )
    elif movers := [name for name in finding.hidden_movers if name != finding.sprite]:
        when = f"because {listed(movers, 2)} {'is' if len(movers) == 1 else 'are'} hidden"
    return f"{loop} races as fast as the computer can go {when}: on a faster computer, {outcome}."


def question(finding: Finding) -> str:
    """What a teacher can ask the author of a confirmed finding."""
    subject = value_words(finding)
    if finding.effect == "machine":
        return (
            f"How fast should {subject} change? "
            "What in this script would keep that the same on a friend's computer?"
        )
    return (
        f"How fast should {subject} change, and which block in this script decides that? "
        f"What happens to it when {listed(finding.pacers, 2)} "
        f"{'stops' if len(finding.pacers) == 1 else 'stop'} moving?"
    )
