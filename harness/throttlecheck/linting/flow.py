"""Works out from the blocks what a loop's passes build on.

A `Flow` says where each part's value comes from once some blocks have run. A part *piles up* if,
over passes, its value is computed from its own earlier value. So `change n by 1` piles up, while a
mirror, a random pick, and a count that each pass first resets do not.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from throttlecheck.compiler.graphs import reachable
from throttlecheck.compiler.loops import is_loop
from throttlecheck.compiler.opcodes import OPS
from throttlecheck.compiler.procedures import Procedures
from throttlecheck.compiler.reporters import message_of
from throttlecheck.compiler.writes import RELATIVE, Part, values_written
from throttlecheck.linting.readers import read_by
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.values import to_text, upper


class Sources(NamedTuple):
    """The parts, as they were at the start, that a value can come from."""

    copied: frozenset[Part]
    computed: frozenset[Part] = frozenset()
    """Something was worked out from these."""

    def joined(self, other: Sources) -> Sources:
        return Sources(self.copied | other.copied, self.computed | other.computed)


type Flow = dict[Part, Sources]
"""A part that is missing is unchanged."""

_DEEPEST = 60
"""Blocks that nest or call deeper than this are taken to change nothing."""
_PARTIAL = {"data_replaceitemoflist", "motion_ifonedgebounce", "control_delete_this_clone"}
_WRITERS = Part("", "writers")
"""A flow's sources for this stand for the blocks that computed something on its paths."""
_SEEN_WHILE_HIDDEN = (
    "pen_",
    "looks_switchbackdrop",
    "looks_nextbackdrop",
    "control_wait",
    "looks_show",
)
BROADCASTS = ("event_broadcast", "event_broadcastandwait")


def _sources(flow: Flow, part: Part) -> Sources:
    return flow.get(part) or Sources(frozenset({part}))


def _through(flow: Flow, changed: set[Part], sources: Sources) -> Sources:
    """Traces them back to before the flow, whose keys are `changed`."""
    copies = [flow[part] for part in sources.copied & changed]
    inputs = [flow[part] for part in sources.computed & changed]
    if not (copies or inputs):
        return sources
    computed = chain((each.computed for each in copies), *inputs)
    return Sources(
        (sources.copied - changed).union(*(each.copied for each in copies)),
        (sources.computed - changed).union(*computed),
    )


def _then(first: Flow | None, second: Flow | None) -> Flow | None:
    """None stands for blocks that no path gets through."""
    if first is None or second is None:
        return None
    changed = set(first)
    return first | {part: _through(first, changed, each) for part, each in second.items()}


def _either(a: Flow | None, b: Flow | None) -> Flow | None:
    if a is None or b is None:
        return b if a is None else a
    return {part: _sources(a, part).joined(_sources(b, part)) for part in a | b}


def _computed(parts: Iterable[Part]) -> Sources:
    return Sources(frozenset(), frozenset(parts))


def piling(flow: Flow | None) -> list[Part]:
    if flow is None:
        return []

    def feeding(part: Part) -> frozenset[Part]:
        return _sources(flow, part).computed

    return [part for part in flow if part.kind != "argument" and part in reachable(part, feeding)]


def writers_in(project: Project, flow: Flow) -> Iterator[tuple[Sprite, Block]]:
    for place, _, block in sorted(_sources(flow, _WRITERS).copied - {_WRITERS}):
        sprite = project.sprites[int(place)]
        yield sprite, sprite.blocks[block]


def never_shown(project: Project) -> set[Sprite]:
    return {
        sprite
        for sprite in project.sprites[1:]
        if not sprite.visible
        and {"looks_show", "pen_penDown"}.isdisjoint(b.opcode for b in sprite.blocks.values())
    }


class Flows:
    def __init__(self, project: Project, only_free_paths: bool, hidden: Collection[Sprite]) -> None:
        """With `only_free_paths`, a path ends at a block that waits or asks for a redraw, which the
        motion of the `hidden` sprites does not."""
        self._project, self._only_free_paths = project, only_free_paths
        self.procedures = cache(Procedures)
        self._known: dict[tuple[Sprite, str | None], Flow | None] = {}
        self._depth = 0
        self._places = {sprite: str(at) for at, sprite in enumerate(project.sprites)}
        self._receivers: defaultdict[str | None, list[tuple[Sprite, Block]]] = defaultdict(list)
        for sprite in project.sprites:
            for top in sprite.scripts:
                if top.opcode == "event_whenbroadcastreceived":
                    message = upper(to_text(sprite.constant(top, "BROADCAST_OPTION")))
                    self._receivers[message].append((sprite, top))
        self._hidden = hidden

    def receivers(self, sprite: Sprite, block: Block) -> list[tuple[Sprite, Block]]:
        menu = sprite.input(block, "BROADCAST_INPUT") if block.opcode in BROADCASTS else None
        if menu is None or "BROADCAST_OPTION" not in menu.fields:
            return []
        return self._receivers.get(message_of(self._project, menu.fields["BROADCAST_OPTION"]), [])

    def holds(self, sprite: Sprite, block: Block) -> bool:
        """Whether the block keeps a loop to one pass a frame. A hidden sprite's motion does not."""
        op = OPS.get(block.opcode)
        if op is None or op.polls:
            return False
        is_seen = sprite not in self._hidden or block.opcode.startswith(_SEEN_WHILE_HIDDEN)
        return op.waits or (op.redraws and is_seen)

    def _written(self, sprite: Sprite, block: Block) -> Flow:
        flow: Flow = {}
        empties = block.opcode == "data_deleteoflist" and sprite.constant(block, "INDEX") == "all"
        for part in values_written(self._project, sprite, block):
            flow[part] = _computed(read_by(self._project, sprite, block))
            if block.opcode in _PARTIAL or (block.opcode in RELATIVE and not empties):
                itself = _computed([part]) if block.opcode in RELATIVE else _sources({}, part)
                flow[part] = flow[part].joined(itself)
        if self._only_free_paths and any(each.computed for each in flow.values()):
            writer = Part(self._places[sprite], "writer", block.id)
            flow[_WRITERS] = Sources(frozenset({_WRITERS, writer}))
        return flow

    def of_stack(self, sprite: Sprite, first: str | None) -> Flow | None:
        key = sprite, first
        if key not in self._known:
            # A stack that leads back to itself finds this.
            self._known[key] = {}
            flow: Flow | None = {}
            self._depth += 1
            for block in sprite.stack(first) if self._depth < _DEEPEST else ():
                flow = _then(flow, self._of_block(sprite, block))
            self._depth -= 1
            self._known[key] = flow
        return self._known[key]

    def _of_block(self, sprite: Sprite, block: Block) -> Flow | None:
        if self._only_free_paths and self.holds(sprite, block):
            return None
        flow: Flow | None = self._written(sprite, block)
        if callee := self.procedures(sprite).called_by(block):
            given = _computed(read_by(self._project, sprite, block))
            names = callee.signature.argument_names
            flow = {Part(sprite.name, "argument", name): given for name in names}
            return _then(flow, self.of_stack(sprite, callee.definition.next))
        for receiver, hat in self.receivers(sprite, block):
            flow = _then(flow, self.of_stack(receiver, hat.next))
        if block.opcode == "control_stop" and sprite.constant(block, "STOP_OPTION") == "all":
            return None if self._only_free_paths else flow
        if not any(name.startswith("SUBSTACK") for name in block.inputs):
            return flow
        body = self.of_stack(sprite, block.inputs.get("SUBSTACK"))
        if is_loop(block):
            body = _then(body, _either(body, {}))
        if block.opcode in ("control_repeat", "control_forever", "control_all_at_once"):
            return body
        return _then(flow, _either(body, self.of_stack(sprite, block.inputs.get("SUBSTACK2"))))
