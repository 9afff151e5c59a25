"""A script on the stage whose only job is to end every frame. It paces all loops on purpose."""

from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.values import to_text


def _is_metronome(stage: Sprite, top: Block) -> bool:
    blocks = [block for block in stage.walk(top.id) if not block.shadow]
    wanted = ["event_whenflagclicked", "control_forever", "looks_changeeffectby"]
    if [block.opcode for block in blocks] != wanted:
        return False
    return to_text(stage.constant(blocks[-1], "CHANGE")) == "0"


def has_metronome(project: Project) -> bool:
    return any(_is_metronome(project.stage, top) for top in project.stage.scripts)
