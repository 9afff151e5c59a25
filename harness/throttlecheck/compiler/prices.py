"""What a project's blocks cost on a computer. Both runners take their prices from here."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from throttlecheck.compiler.opcodes import OPS, WRITES
from throttlecheck.compiler.sharing import held_by
from throttlecheck.computers import Costs
from throttlecheck.project.model import Block, Project, Sprite

if TYPE_CHECKING:
    from throttlecheck.sensing.costumes import CostumeCache

QUESTIONS = "sensing_touchingobject", "sensing_touchingcolor", "sensing_coloristouchingcolor"
"""Their cost depends on where the sprites are, so `engine/work.py` adds it as they run."""
PRICED_OPS = {
    opcode: OPS[opcode]._replace(code=str(OPS[opcode].code).replace("senses.", "work."))
    for opcode in QUESTIONS
}
_KINDS = {
    **dict.fromkeys(WRITES["position"], "move"),
    **dict.fromkeys((*WRITES["direction"], *WRITES["size"], *WRITES["costume"]), "look"),
    **dict.fromkeys((*WRITES["visibility"], *WRITES["clones"]), "look"),
    **dict.fromkeys(("looks_changeeffectby", "looks_seteffectto", "looks_say"), "look"),
    **dict.fromkeys(("looks_think", "looks_cleargraphiceffects", "looks_gotofrontback"), "look"),
    **dict.fromkeys(("event_broadcast", "event_broadcastandwait"), "broadcast"),
    **dict.fromkeys(WRITES["backdrop"], "broadcast"),
    **dict.fromkeys(("sound_play", "sound_playuntildone"), "sound"),
    "motion_ifonedgebounce": "bounds",
    "procedures_call": "call",
}
REPEATED = ("control_wait_until", *(opcode for opcode, op in OPS.items() if op.loops))
"""These are paid for again after each yield. Any other block is paid for once."""


def _reporters(sprite: Sprite, block: Block) -> Iterator[Block]:
    pending = [block]
    while pending:
        held = [each for _, each in held_by(sprite, pending.pop())]
        yield from held
        pending += held


class Prices:
    def __init__(self, project: Project, costs: Costs, costumes: CostumeCache) -> None:
        self._project, self.costs, self._costumes = project, costs, costumes

    def _own(self, block: Block, usual: str) -> int:
        kind = _KINDS.get(block.opcode, usual)
        # To start scripts, the editor looks through every sprite.
        times = len(self._project.sprites) if kind == "broadcast" else 1
        cost: int = getattr(self.costs, kind) * times
        return cost

    def of(self, sprite: Sprite, block: Block) -> int:
        """A stack block with its reporters, all of which the editor evaluates."""
        op = OPS.get(block.opcode)
        if op is None or op.returns is not None or op.code == "None":
            return 0
        # A turn, or a pass in warp mode, has paid for the block that repeats.
        own = 0 if block.opcode in REPEATED else self._own(block, "block")
        return own + sum(self._own(each, "reporter") for each in _reporters(sprite, block))

    def footprint(self, sprite: Sprite, costume: int) -> tuple[float, float, float, float]:
        """A costume's left, right, bottom and top, from the sprite's position at full size."""
        width, height, center_x, center_y = self._costumes.skin(sprite, costume).rectangle
        return -center_x, width - center_x, center_y - height, center_y

    def to_json(self) -> list[dict[str, Any]]:
        """For `instrumentation/work.js`, sprite by sprite."""
        asks = not self._project.opcodes.isdisjoint(QUESTIONS)
        return [
            {
                "blocks": [
                    (block.id, cost)
                    for block in sprite.blocks.values()
                    if (cost := self.of(sprite, block))
                ],
                "footprints": [
                    self.footprint(sprite, at) for at in range(len(sprite.costumes)) if asks
                ],
            }
            for sprite in self._project.sprites
        ]
