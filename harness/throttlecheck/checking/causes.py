"""Why a knob changed a run, judged at the first difference. Later ones can be chaos or luck."""

from dataclasses import replace

from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.compiler.opcodes import DEFINITION, OPS
from throttlecheck.compiler.writes import Part, parts_written
from throttlecheck.experiments import knobs
from throttlecheck.experiments.bodies import draws_or_waits, loop_bodies
from throttlecheck.experiments.changes import changes
from throttlecheck.loopwatch import LoopWatch, Site
from throttlecheck.project.model import Block, Sprite

CAUSES = ("throttle", "hiding", "both", "motion", "chance")
_REPEATING = {name for name, op in OPS.items() if op.loops} | {
    "event_whenbroadcastreceived",
    DEFINITION,
}
_RANDOM_CHOICES = ("_random_", "random", "random backdrop")


def _picks_at_random(sprite: Sprite, block: Block) -> bool:
    inputs = (held for name, held in block.inputs.items() if not name.startswith("SUBSTACK"))
    return any(
        inner.opcode == "operator_random"
        or any(field.value in _RANDOM_CHOICES for field in inner.fields.values())
        for held in inputs
        for inner in sprite.walk(held)
    )


def _is_chance(experiment: Experiment, outcome: Outcome) -> bool:
    """The stream has shifted, and each value that differs is a pick from it, not a pile of them."""
    assert outcome.frame
    if outcome.random_frame is None or outcome.random_frame > outcome.frame:
        return False
    project = experiment.loaded.project
    usual, turned = experiment.counts_at_first(outcome)
    picked: set[Part] = set()
    repeated: set[Part] = set()
    for sprite in project.sprites:
        for block in sprite.blocks.values():
            counts = usual[sprite.name, block.id], turned[sprite.name, block.id]
            parts = list(parts_written(project, sprite, block)) if any(counts) else []
            is_pick = bool(parts) and _picks_at_random(sprite, block)
            picked.update(parts if is_pick else ())
            if counts[0] != counts[1] and not (is_pick and block.opcode == "data_setvariableto"):
                repeated.update(parts)
    return all(change.part in picked - repeated for change in outcome.first)


def _races_by_itself(experiment: Experiment, outcome: Outcome) -> bool:
    """Whether a loop that draws nothing piled up a value that differs first, or that value also
    differs once loops are released. Visible motion then keeps its pace, as it does in Scratch."""
    assert outcome.frame and outcome.at_first
    loaded, settings = experiment.loaded, experiment.settings
    differing = {change.part for change in outcome.first}
    usual, turned = experiment.counts_at_first(outcome)
    if any(
        turned[sprite.name, block.id] > usual[sprite.name, block.id] + 1
        and not differing.isdisjoint(parts_written(loaded.project, sprite, block))
        for sprite, body in loop_bodies(loaded.project)
        if not draws_or_waits(body)
        for block in body
    ):
        return True
    sites = tuple(
        Site(sprite.name, block.id, ())
        for sprite in loaded.project.sprites
        for block in sprite.blocks.values()
        if block.opcode in _REPEATING
    )
    # With no parts to read, every pass would count as idle.
    watch = LoopWatch(sites, settings.rounds, idle_passes=settings.rounds)
    with experiment.start(settings, watch) as run:
        released = run.run_to(outcome.frame)
    return any(change.part in differing for change in changes(outcome.at_first[0], released))


def _of_pace(experiment: Experiment, outcome: Outcome) -> str:
    if _is_chance(experiment, outcome):
        return "chance"
    is_muted = outcome.settings.muted != experiment.settings.muted
    return "motion" if is_muted and not _races_by_itself(experiment, outcome) else "throttle"


def _of_hiding(experiment: Experiment, outcome: Outcome) -> str:
    """At one round a frame nothing can race, so whatever hiding changes then is not the throttle.
    And the throttle has a part only if the hidden run depends on its rounds."""
    assert outcome.frame and outcome.at_first
    shown_paced, hidden_paced = (
        experiment.state_at(replace(each, rounds=1), outcome.frame)
        for each in (experiment.settings, outcome.settings)
    )
    differing = {change.part for change in outcome.first}
    by_hiding, by_pace = (
        any(change.part in differing for change in changes(hidden_paced, other, outcome.left_out))
        for other in (shown_paced, outcome.at_first[1])
    )
    if by_hiding:
        return "both" if by_pace else "hiding"
    return _of_pace(experiment, outcome) if by_pace else "hiding"


def cause(experiment: Experiment, outcome: Outcome) -> str | None:
    """None if nothing differs, or if a knob of the user's changes more than the pace."""
    usual, turned = experiment.settings, outcome.settings
    pacing = {name: vars(usual)[name] for name in ("hidden", "muted", "gate", "rounds", "turbo")}
    if outcome.frame is None or replace(turned, **pacing) != usual:
        return None
    return (_of_hiding if turned.hidden != usual.hidden else _of_pace)(experiment, outcome)


def why_idle(experiment: Experiment, knob: knobs.Knob, outcome: Outcome) -> str | None:
    """Why `unmoved` says nothing about the project."""
    if knob in (knobs.hidden, knobs.muted) and not outcome.left_out:
        return "no visible sprite draws"
    paces = experiment.paces
    drawers = [each.pacers for each in paces if each.exit == "redraw" and each.pacers is not None]
    if knob is knobs.budget and not experiment.exits["budget"]:
        return "no frame ran to the budget"
    if knob is knobs.paced and all(pace.rounds <= 1 for pace in paces):
        return "no frame had a second round"
    if knob is knobs.muted and not any(each <= outcome.settings.muted for each in drawers):
        return "no frame was ended by the drawing sprites alone"
    return "no frame was ended by drawing alone" if knob is knobs.no_gate and not drawers else None
