"""Names a script as the editor shows it."""

from throttlecheck.compiler.opcodes import HATS
from throttlecheck.project.model import Block, Sprite
from throttlecheck.values import from_units, to_text

_HAT_WORDS = {
    "event_whenflagclicked": "when flag clicked",
    "event_whenkeypressed": "when {} key pressed",
    "event_whenthisspriteclicked": "when this sprite clicked",
    "event_whenstageclicked": "when stage clicked",
    "event_whenbackdropswitchesto": "when backdrop switches to {}",
    "event_whenbroadcastreceived": "when I receive {}",
    "control_start_as_clone": "when I start as a clone",
}


def script_words(sprite: Sprite, top: Block) -> str:
    """A script's first block, much as the editor shows it."""
    prototype = sprite.input(top, "custom_block")
    if prototype and prototype.signature:
        return f"define {prototype.signature.code}"
    option = HATS[top.opcode].option if top.opcode in HATS else None
    chosen = from_units(to_text(sprite.constant(top, option))) if option else ""
    return _HAT_WORDS[top.opcode].format(chosen) if top.opcode in _HAT_WORDS else top.opcode
