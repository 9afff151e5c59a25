"""The repairs that can be tried on a loop, as edits to project.json.

Each asks for a redraw and changes nothing that can be seen. `wait 0` is not among them: it takes
two rounds, so it halves the loop's speed whenever something else draws.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from throttlecheck.compiler.loops import is_loop
from throttlecheck.compiler.procedures import Procedures
from throttlecheck.compiler.writes import values_written
from throttlecheck.experiments.bodies import with_calls
from throttlecheck.linting.findings import Finding
from throttlecheck.linting.metronome import has_metronome
from throttlecheck.project.model import Project
from throttlecheck.project.saved import optional, unused_name

_MESSAGE_ID = "throttlecheck-keep-pace"
_RECEIVER_ID = f"{_MESSAGE_ID}-hat"
_CAPS = ("control_forever", "control_stop", "control_delete_this_clone")
"""Nothing can go below these."""
_SCRIPT_GAP = 260

ADDED = {
    "effect": '"change color effect by 0"',
    "backdrop": '"switch backdrop to (backdrop number)"',
    "broadcast": '"broadcast keep pace", which the stage answers with "change color effect by 0"',
    "metronome": 'a "forever" loop on the stage with "change color effect by 0"',
}
"""What each kind of repair adds."""


class Edit(NamedTuple):
    kind: str
    before: Sequence[str]
    """The blocks above which a new one goes."""
    after: Sequence[str] = ()


METRONOME = Edit("metronome", ())


def edits_for(project: Project, finding: Finding) -> list[Edit]:
    """Smallest first.

    At the top of the loop, a repair acts on every pass. Beside the blocks that write the value, it
    leaves the frames alone in which they do not run. With loops inside the loop, a round can
    end at the bottom of any of them, so the first try has a block at each bottom.
    """
    sprite, first = finding.locate(project)
    body = with_calls(Procedures(sprite), first)
    places = [(first,) if first else ()] + [
        tuple(
            block.id
            for block in body
            if not parts.isdisjoint(values_written(project, sprite, block))
        )
        for parts in ({finding.piled}, set(finding.piles))
    ]
    # A sprite's own effect would not do: hiding the sprite undoes the repair.
    kind = "effect" if sprite.is_stage else "backdrop"
    if kind == "backdrop" and "event_whenbackdropswitchesto" in project.opcodes:
        kind = "broadcast"
    edits = [Edit(kind, each) for each in dict.fromkeys(places) if each]
    edits.sort(key=lambda edit: len(edit.before))
    procedures = Procedures(sprite)
    unrefreshed = {block.id for each in procedures if each.warp for block in each.blocks}
    inner = [block for block in body if is_loop(block) and block.id not in unrefreshed]
    if not inner:
        return edits
    stacks = (
        list(sprite.stack(each)) for each in (first, *(b.inputs.get("SUBSTACK") for b in inner))
    )
    ends = [stack[-1].id for stack in stacks if stack and stack[-1].opcode not in _CAPS]
    return [Edit(kind, (), ends), *edits]


class _Target:
    """Adds blocks to one saved target."""

    def __init__(self, saved: dict[str, Any]) -> None:
        self.saved = saved
        self.blocks: dict[str, Any] = optional(saved, "blocks", {})
        saved["blocks"] = self.blocks

    def _whole_blocks(self) -> Iterator[tuple[str, dict[str, Any]]]:
        return ((key, block) for key, block in self.blocks.items() if isinstance(block, dict))

    def new(self, opcode: str, key: str | None = None, **members: Any) -> str:
        keys = (f"throttlecheck-{number}" for number in itertools.count(1))
        key = key or next(each for each in keys if each not in self.blocks)
        links = {"next": None, "parent": None, "shadow": False, "topLevel": False}
        self.blocks[key] = {"opcode": opcode, "inputs": {}, "fields": {}, **links, **members}
        for held in (
            self.blocks[key]["next"],
            *itertools.chain(*members.get("inputs", {}).values()),
        ):
            if isinstance(held, str):
                self.blocks[held]["parent"] = key
        return key

    def effect(self) -> str:
        parts = {"inputs": {"CHANGE": [1, [4, "0"]]}, "fields": {"EFFECT": ["COLOR", None]}}
        return self.new("looks_changeeffectby", None, **parts)

    def backdrop(self, name: str) -> str:
        number = self.new("looks_backdropnumbername", fields={"NUMBER_NAME": ["number", None]})
        menu = self.new("looks_backdrops", fields={"BACKDROP": [name, None]}, shadow=True)
        return self.new("looks_switchbackdropto", inputs={"BACKDROP": [3, number, menu]})

    def script(self, hat: str, first: str, key: str | None = None, **members: Any) -> None:
        """It goes above the other scripts, whose heights are not known."""
        tops = [block.get("y", 0) for _, block in self._whole_blocks() if block.get("topLevel")]
        y = min((each for each in tops if type(each) in (int, float)), default=_SCRIPT_GAP + 40)
        self.new(hat, key, next=first, topLevel=True, x=40, y=y - _SCRIPT_GAP, **members)

    def append(self, new: str, last: str) -> None:
        self.blocks[last]["next"], self.blocks[new]["parent"] = new, last

    def insert(self, new: str, before: str) -> None:
        for key, block in self._whole_blocks():
            if block.get("next") == before:
                block["next"], self.blocks[new]["parent"] = new, key
            for held in (block.get("inputs") or {}).values():
                if held[1:2] == [before]:
                    held[1], self.blocks[new]["parent"] = new, key
        self.blocks[new]["next"], self.blocks[before]["parent"] = before, new


def _message(stage: _Target, project: Project) -> list[str]:
    """Its name and id. All of a project's repairs share one message and one receiver."""
    messages = stage.saved["broadcasts"] = optional(stage.saved, "broadcasts", {})
    if _MESSAGE_ID not in messages:
        taken = {name.lower() for name in project.broadcasts.values()}
        messages[_MESSAGE_ID] = unused_name("keep pace", taken)
    message = [messages[_MESSAGE_ID], _MESSAGE_ID]
    if _RECEIVER_ID not in stage.blocks:
        fields = {"BROADCAST_OPTION": message}
        stage.script("event_whenbroadcastreceived", stage.effect(), _RECEIVER_ID, fields=fields)
    return message


def edited(project: Project, finding: Finding, edit: Edit) -> bytes:
    document = project.archive.document()
    place = project.sprites.index(finding.locate(project)[0])
    stage, target = _Target(document["targets"][0]), _Target(document["targets"][place])
    if edit == METRONOME and not has_metronome(project):
        loop = stage.new("control_forever", inputs={"SUBSTACK": [2, stage.effect()]})
        stage.script("event_whenflagclicked", loop)
    for block in (*edit.before, *edit.after):
        if edit.kind == "effect":
            new = target.effect()
        elif edit.kind == "backdrop":
            new = target.backdrop(project.stage.costumes[0].name)
        else:
            inputs = {"BROADCAST_INPUT": [1, [11, *_message(stage, project)]]}
            new = target.new("event_broadcast", inputs=inputs)
        (target.insert if block in edit.before else target.append)(new, block)
    return project.archive.with_document(document)
