"""Repairs confirmed loops in a copy. Each repair is run before it is kept."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.compiler.procedures import Procedures
from throttlecheck.diffing.compare import state_mismatches
from throttlecheck.experiments import knobs
from throttlecheck.experiments.bodies import is_loop, with_calls
from throttlecheck.experiments.paces import Pace, could_matter
from throttlecheck.linting.annotate import Remark, annotated
from throttlecheck.linting.confirm import confirm
from throttlecheck.linting.edits import ADDED, METRONOME, Edit, edited, edits_for
from throttlecheck.linting.findings import Finding
from throttlecheck.linting.history import history_of
from throttlecheck.linting.lint import all_loops
from throttlecheck.linting.sentences import value_words
from throttlecheck.linting.verdict import release_of
from throttlecheck.loopwatch import Site
from throttlecheck.runners.loading import load
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings


class Repaired(NamedTuple):
    content: bytes
    """The copy, as a file."""
    findings: list[Finding]
    """Each confirmed one has its `repair`."""


def _plays_alike(original: Trial, copy: Trial) -> bool:
    """In every frame, in all that `diff` compares apart from the gate."""
    with original.start(media=True) as before, copy.start(media=True) as after:
        last = original.settings.frames
        pairs = zip(before.frames(last), after.frames(last), strict=True)
        return not any(any(state_mismatches(*pair)) for pair in pairs)


def _holds(finding: Finding, copy: Trial) -> bool:
    """Whether the value is the same in every frame on a faster machine, and with sprites hidden.

    A hidden sprite also loses its touches and clicks. If that changes the value, it must be the
    one that the hidden run gives at one round a frame, where nothing can race.
    """
    assert finding.value
    project, settings, part = copy.loaded.project, copy.settings, finding.value.part
    sprites = {*finding.pacers, finding.sprite} & {each.name for each in project.sprites[1:]}
    hidden = knobs.hidden(project, replace(settings, hidden=settings.hidden | sprites))

    def values(first: Settings, *others: knobs.Knob) -> Iterator[object]:
        """Under `first`, then under each knob. One that cannot matter needs no run."""
        history = history_of(copy.under(first), [part])
        yield history.values
        for turned in (knob(project, first) for knob in others):
            matters = could_matter(set(map(Pace.of, history.frames)), first, turned)
            yield (history_of(copy.under(turned), [part]) if matters else history).values

    usual, faster = values(settings, knobs.budget)
    if faster != usual:
        return False
    unseen = values(hidden, knobs.budget, knobs.paced)
    return (first := next(unseen)) == next(unseen) and (first == usual or first == next(unseen))


def _inner_loops_hold(finding: Finding, copy: Trial) -> bool:
    """A redraw in each pass is no use if a loop inside the pass can still race. Hiding may not show
    that, since most sprites `show` themselves again."""
    assert finding.value
    sprite, first = finding.locate(copy.loaded.project)
    inner = filter(is_loop, with_calls(Procedures(sprite), first))
    sites = tuple(Site(sprite.name, each.id, finding.piles) for each in inner)
    if not sites:
        return True
    released = release_of(finding, copy.settings)._replace(sites=sites)
    usual, raced = (history_of(copy, [finding.value.part], each) for each in (None, released))
    return usual.values == raced.values


def _is_gone(finding: Finding, copy: Trial) -> bool:
    sprite, first = finding.locate(copy.loaded.project)
    blocks = {finding.block, *(block.id for block in sprite.walk(first))}
    loops = all_loops(copy.loaded.project)
    again = [each for each in loops if each.sprite == finding.sprite and each.block in blocks]
    return not any(each.confirmed for each in confirm(again, copy).loops)


def _passing_copy(finding: Finding, edit: Edit, trials: Sequence[Trial]) -> list[Trial] | None:
    """The same runs on the edited project, if it passes."""
    own = trials[finding.trial]
    loaded = load(edited(own.loaded.project, finding, edit), release=own.settings.release)
    copies = [each._replace(loaded=loaded) for each in trials]
    if finding.effect == "borrowed" and not all(map(_plays_alike, trials, copies)):
        return None
    copy = copies[finding.trial]
    # A release takes no notice of the metronome, which ends the frame for all loops alike.
    tests = (_holds, _is_gone) if edit == METRONOME else (_inner_loops_hold, _holds, _is_gone)
    return copies if all(test(finding, copy) for test in tests) else None


def _comment(finding: Finding) -> str:
    assert finding.repair
    return (
        f"ThrottleCheck added {ADDED[finding.repair]}. You cannot see it do anything, but it "
        "makes Scratch wait for the next screen update. So this loop now changes "
        f"{value_words(finding)} at the same speed on every computer, whatever else is moving."
    )


def repair(findings: Iterable[Finding], *given: Trial) -> Repaired:
    """A loop for which no repair passes is left alone.

    `borrowed` loops go first, since their repairs must leave the play as it was, and a repair of
    a `machine` loop is meant to change it.
    """
    findings, trials = list(findings), list(given)
    repairs = {each: "none" for each in findings if each.confirmed}
    for effect in ("borrowed", "machine"):
        # A loop may hold only once another that writes the same value does, so it gets a second
        # try. The metronome slows every loop, and so comes last.
        tried: dict[Finding, list[Trial]] = {}
        for is_last_try in (False, True):
            for finding in [f for f in repairs if f.effect == effect and repairs[f] == "none"]:
                is_new = tried.get(finding) is not trials
                edits = edits_for(trials[0].loaded.project, finding) if is_new else []
                tried[finding] = trials
                for edit in [*edits, METRONOME] if is_last_try else edits:
                    if copies := _passing_copy(finding, edit, trials):
                        trials, repairs[finding] = copies, edit.kind
                        break
    findings = [replace(each, repair=repairs.get(each)) for each in findings]
    remarks = [
        Remark(each.sprite, each.block, _comment(each), "repair-")
        for each in findings
        if each.repair in ADDED
    ]
    project = trials[0].loaded.project
    return Repaired(annotated(project, remarks) if remarks else project.archive.content, findings)
