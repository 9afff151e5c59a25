"""Repairs confirmed loops in a copy. Each repair is run before it is kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.compiler.loops import is_loop, loop_names
from throttlecheck.compiler.procedures import Procedures
from throttlecheck.compiler.writes import Part
from throttlecheck.diffing.compare import state_mismatches
from throttlecheck.experiments import knobs
from throttlecheck.experiments.bodies import with_calls
from throttlecheck.experiments.paces import Pace, could_matter
from throttlecheck.linting.annotate import Remark, annotated
from throttlecheck.linting.confirm import confirm
from throttlecheck.linting.edits import ADDED, METRONOME, Edit, edited, edits_for
from throttlecheck.linting.findings import Finding
from throttlecheck.linting.history import history_of
from throttlecheck.linting.lint import all_loops
from throttlecheck.linting.remarks import remarks_on
from throttlecheck.linting.sentences import subject_words
from throttlecheck.runners.loading import LoadedProject, load
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings

type Proof = Callable[[LoadedProject, Sequence[Finding]], bool]
"""Whether a copy in which those loops are repaired holds on further inputs."""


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


def _watched_part(finding: Finding) -> Part:
    assert finding.value
    return finding.piled or finding.value.part


def _holds(finding: Finding, copy: Trial) -> bool:
    """Whether the value is the same in every frame on a faster machine, and with sprites hidden.

    A hidden sprite also loses its touches and clicks. If that changes the value, it must be the
    one that the hidden run gives at one round a frame, where nothing can race.
    """
    project, settings, part = copy.loaded.project, copy.settings, _watched_part(finding)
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
    project = copy.loaded.project
    (sprite, first), names = finding.locate(project), loop_names(project)
    inner = filter(is_loop, with_calls(Procedures(sprite), first))
    if not (loops := {names[key] for each in inner if (key := (sprite.name, each.id)) in names}):
        return True
    unthrottled = copy.under(replace(copy.settings, unthrottled=frozenset(loops)))
    usual, raced = (history_of(each, [_watched_part(finding)]) for each in (copy, unthrottled))
    return usual.values == raced.values


def _is_gone(finding: Finding, copy: Trial) -> bool:
    sprite, first = finding.locate(copy.loaded.project)
    blocks = {finding.block, *(block.id for block in sprite.walk(first))}
    loops = all_loops(copy.loaded.project)
    again = [each for each in loops if each.sprite == finding.sprite and each.block in blocks]
    return not any(each.confirmed for each in confirm(again, copy).loops)


def _is_cured(finding: Finding, copies: Sequence[Trial], kind: str) -> bool:
    copy = copies[finding.trial]
    # The metronome ends the frame for all loops alike, which unthrottling takes no notice of.
    tests = (_holds, _is_gone) if kind == METRONOME.kind else (_inner_loops_hold, _holds, _is_gone)
    return all(test(finding, copy) for test in tests)


def _passing_copies(
    findings: Sequence[Finding], edit: Edit, trials: Sequence[Trial]
) -> list[Trial] | None:
    """The same runs on the edited project, if that one edit cures all of the findings."""
    project, release = trials[0].loaded.project, trials[0].settings.release
    loaded = load(edited(project, findings[0], edit), release=release)
    copies = [each._replace(loaded=loaded) for each in trials]
    if findings[0].effect == "borrowed" and not all(
        map(_plays_alike, trials, copies, strict=False)
    ):
        return None
    return copies if all(_is_cured(each, copies, edit.kind) for each in findings) else None


def _comment(finding: Finding) -> str:
    assert finding.repair
    subject = subject_words(finding)
    return (
        f"ThrottleCheck added {ADDED[finding.repair]}. You cannot see it do anything, but it "
        "makes Scratch wait for the next screen update. So this loop now "
        f"{f'changes {subject}' if subject else 'goes round'} at the same speed on every computer, "
        "whatever else is moving."
    )


class _Repairer:
    def __init__(self, findings: Iterable[Finding], trials: Sequence[Trial], proof: Proof) -> None:
        self._proof, self.trials = proof, list(trials)
        """On the project with the repairs so far."""
        self.repairs = {each: "none" for each in findings if each.confirmed}

    def _left(self, effect: str) -> list[Finding]:
        return [
            each for each, kind in self.repairs.items() if kind == "none" and each.effect == effect
        ]

    def _tries(self, findings: Sequence[Finding], edit: Edit) -> bool:
        copies = _passing_copies(findings, edit, self.trials)
        mended = [each for each, kind in self.repairs.items() if kind != "none"]
        if not (copies and self._proof(copies[0].loaded, [*mended, *findings])):
            return False
        self.trials = copies
        self.repairs |= dict.fromkeys(findings, edit.kind)
        return True

    def _needs_no_more(self, finding: Finding) -> bool:
        """An earlier repair may have cured this loop too."""
        kinds = [kind for kind in self.repairs.values() if kind != "none"]
        if is_cured := bool(kinds) and _is_cured(finding, self.trials, kinds[-1]):
            self.repairs[finding] = kinds[-1]
        return is_cured

    def mend(self, effect: str) -> None:
        # If the play stays as it was, one metronome can stand for the repairs of many loops.
        if effect == "borrowed" and self._left(effect)[1:]:
            self._tries(self._left(effect), METRONOME)
        # A loop may hold only once another that writes the same value does, so it gets a second
        # try. The metronome slows every loop, and so comes last.
        tried: dict[Finding, list[Trial]] = {}
        for is_last_try in (False, True):
            for finding in self._left(effect):
                is_new, tried[finding] = tried.get(finding) is not self.trials, self.trials
                if is_new and self._needs_no_more(finding):
                    continue
                edits = edits_for(self.trials[0].loaded.project, finding) if is_new else []
                any(self._tries([finding], each) for each in edits + [METRONOME] * is_last_try)


def repair(findings: Iterable[Finding], given: Sequence[Trial], proof: Proof) -> Repaired:
    """A loop for which no repair passes is left alone.

    `borrowed` loops go first, since their repairs must leave the play as it was, and a repair of
    a `machine` loop is meant to change it.
    """
    findings = list(findings)
    repairer = _Repairer(findings, given, proof)
    repairer.mend("borrowed")
    repairer.mend("machine")
    repairs, trials = repairer.repairs, repairer.trials
    findings = [replace(each, repair=repairs.get(each)) for each in findings]
    remarks = [
        Remark(each.sprite, each.block, _comment(each), "repair-")
        for each in findings
        if each.repair in ADDED
    ]
    if METRONOME.kind not in repairs.values():
        remarks += remarks_on(each for each in findings if each.status and not each.confirmed)
    project = trials[0].loaded.project
    return Repaired(annotated(project, remarks) if remarks else project.archive.content, findings)
