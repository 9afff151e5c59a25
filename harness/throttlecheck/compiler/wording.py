"""Names a script, or a block that writes the state, as the editor shows it."""

import re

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
_BLOCK_WORDS = {
    "data_setvariableto": "set {VARIABLE} to {VALUE}",
    "data_changevariableby": "change {VARIABLE} by {VALUE}",
    "control_for_each": "for each {VARIABLE} in {VALUE}",
    "data_addtolist": "add {ITEM} to {LIST}",
    "data_deleteoflist": "delete {INDEX} of {LIST}",
    "data_deletealloflist": "delete all of {LIST}",
    "data_insertatlist": "insert {ITEM} at {INDEX} of {LIST}",
    "data_replaceitemoflist": "replace item {INDEX} of {LIST} with {ITEM}",
    "motion_movesteps": "move {STEPS} steps",
    "motion_gotoxy": "go to x: {X} y: {Y}",
    "motion_goto": "go to {TO}",
    "motion_glidesecstoxy": "glide {SECS} secs to x: {X} y: {Y}",
    "motion_glideto": "glide {SECS} secs to {TO}",
    "motion_changexby": "change x by {DX}",
    "motion_setx": "set x to {X}",
    "motion_changeyby": "change y by {DY}",
    "motion_sety": "set y to {Y}",
    "motion_ifonedgebounce": "if on edge, bounce",
    "motion_turnright": "turn right {DEGREES} degrees",
    "motion_turnleft": "turn left {DEGREES} degrees",
    "motion_pointindirection": "point in direction {DIRECTION}",
    "motion_pointtowards": "point towards {TOWARDS}",
    "looks_changesizeby": "change size by {CHANGE}",
    "looks_setsizeto": "set size to {SIZE}",
    "looks_switchcostumeto": "switch costume to {COSTUME}",
    "looks_nextcostume": "next costume",
    "looks_switchbackdropto": "switch backdrop to {BACKDROP}",
    "looks_switchbackdroptoandwait": "switch backdrop to {BACKDROP} and wait",
    "looks_nextbackdrop": "next backdrop",
    "control_create_clone_of": "create clone of {CLONE_OPTION}",
    "control_delete_this_clone": "delete this clone",
    "control_repeat": "repeat {TIMES}",
}
_MENU_WORDS = {"_random_": "random position", "_mouse_": "mouse-pointer", "_myself_": "myself"}
_LONGEST_INPUT = 24


def _input_words(sprite: Sprite, block: Block, name: str) -> str:
    held = sprite.input(block, name)
    if held and held.opcode == "data_variable":
        return f"({_input_words(sprite, held, 'VARIABLE')})"
    if held and not held.shadow:
        return "(pick random)" if held.opcode == "operator_random" else "(...)"
    value = sprite.constant(block, name)
    text = "" if value is None else from_units(to_text(value))
    return _MENU_WORDS.get(text, text[:_LONGEST_INPUT] + "..." * (len(text) > _LONGEST_INPUT))


def block_words(sprite: Sprite, block: Block) -> str:
    template = _BLOCK_WORDS.get(block.opcode, block.opcode.partition("_")[2])
    return re.sub(r"\{(\w+)\}", lambda slot: _input_words(sprite, block, slot[1]), template)


def script_words(sprite: Sprite, top: Block) -> str:
    """A script's first block, much as the editor shows it."""
    prototype = sprite.input(top, "custom_block")
    if prototype and prototype.signature:
        return f"define {prototype.signature.code}"
    option = HATS[top.opcode].option if top.opcode in HATS else None
    chosen = from_units(to_text(sprite.constant(top, option))) if option else ""
    return _HAT_WORDS[top.opcode].format(chosen) if top.opcode in _HAT_WORDS else top.opcode
