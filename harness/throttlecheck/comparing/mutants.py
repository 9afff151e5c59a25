"""Plants one fault in a copy of a project, of the eight kinds that Whisker has."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from throttlecheck.comparing.edits import branches_of, with_branches
from throttlecheck.comparing.pairing import runnable, text_of
from throttlecheck.compiler.opcodes import HATS
from throttlecheck.inputs import NAMED_KEYS
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.shrinking.cuts import Saved, skip, tidy_blocks

KINDS = {
    "KRM": "key replaced",
    "SBD": "block deleted",
    "SDM": "script deleted",
    "AOR": "arithmetic operator replaced",
    "LOR": "logical operator replaced",
    "ROR": "comparison replaced",
    "NCM": "condition negated",
    "VRM": "variable replaced",
}
"""By Whisker's abbreviations."""
_OPERATORS = {
    "AOR": ("operator_add", "operator_subtract", "operator_multiply", "operator_divide"),
    "LOR": ("operator_and", "operator_or"),
    "ROR": ("operator_equals", "operator_lt", "operator_gt"),
}
_CONDITIONS = (
    *("sensing_touchingobject", "sensing_touchingcolor", "sensing_coloristouchingcolor"),
    *("sensing_keypressed", "sensing_mousedown", "operator_contains"),
    *_OPERATORS["LOR"],
    *_OPERATORS["ROR"],
)
_KEYS = (*"abcdefghijklmnopqrstuvwxyz0123456789", *NAMED_KEYS[:5], "any")
_NEVER_DELETED = (
    *("control_if", "control_if_else", "control_repeat", "control_repeat_until"),
    *("control_forever", "control_wait_until"),
)
_VARIABLE = 12


class Mutant(NamedTuple):
    kind: str
    sprite: str
    block: str
    """The id of the block that is changed, or whose input is."""
    project: Project
    """The original."""
    place: int
    """Of the sprite in it."""
    change: Callable[[Saved], None]

    def content(self) -> bytes:
        """The copy, as a file."""
        document = self.project.archive.document()
        self.change(target := document["targets"][self.place])
        tidy_blocks(target)
        return self.project.archive.with_document(document)


def _set(path: Sequence[Any], value: Any, target: Saved) -> None:
    holder = target["blocks"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value


def _negate(holder: str, slot: str, target: Saved) -> None:
    blocks, key = target["blocks"], "throttlecheck-not"
    held = blocks[holder]["inputs"][slot]
    while key in blocks:
        key += "'"
    links: Saved = {"next": None, "shadow": False, "topLevel": False, "fields": {}}
    blocks[key] = {"opcode": "operator_not", "inputs": {"OPERAND": [2, held[1]]}, **links}
    held[1] = key


def _faults_in(
    project: Project, sprite: Sprite, block: Block, other: Callable[[Sequence[Any], Any], Any]
) -> Iterator[tuple[str, Callable[[Saved], None]]]:
    """In one block's opcode, key or inputs. `other` picks one of some options but the one given."""
    for kind, opcodes in _OPERATORS.items():
        if block.opcode in opcodes:
            yield kind, partial(_set, (block.id, "opcode"), other(opcodes, block.opcode))
    if key := block.fields.get("KEY_OPTION"):
        path = block.id, "fields", "KEY_OPTION"
        yield "KRM", partial(_set, path, [other(_KEYS, text_of(key)), None])
    for slot in block.inputs:
        if (held := sprite.input(block, slot)) and held.opcode in _CONDITIONS:
            yield "NCM", partial(_negate, block.id, slot)
        elif held and held.opcode == "data_variable" and (used := held.fields.get("VARIABLE")):
            ids = {each.name: each.id for each in (*project.stage.variables, *sprite.variables)}
            if (name := other(list(ids), text_of(used))) is not None:
                replacement = [_VARIABLE, name, ids[name]]
                yield "VRM", partial(_set, (block.id, "inputs", slot, 1), replacement)


def mutants(project: Project, seed: int = 1) -> list[Mutant]:
    """One of each kind at each place that allows it. The seed picks the replacements."""
    share = random.Random(f"mutants {seed}").random

    def other(options: Sequence[Any], present: Any) -> Any:
        others = [each for each in options if each != present]
        return others[int(share() * len(others))] if others else None

    found = []
    for place, sprite in enumerate(project.sprites):
        for top in (each for each in runnable(sprite) if each.next):
            faults: list[tuple[str, str, Callable[[Saved], None]]] = []
            if top.opcode in HATS:
                faults.append(("SDM", top.id, partial(_set, (top.id, "topLevel"), False)))
            faults += (
                ("SBD", each.id, partial(skip, key=each.id))
                for each in with_branches(sprite, list(sprite.stack(top.next)))
                if each.opcode not in _NEVER_DELETED and not branches_of(each)
            )
            for block in sprite.walk(top.id):
                within = _faults_in(project, sprite, block, other)
                faults += ((kind, block.id, change) for kind, change in within)
            found += [Mutant(k, sprite.name, key, project, place, how) for k, key, how in faults]
    return found


def sample[T](every: Sequence[T], most: int, seed: int = 1) -> list[T]:
    """That many at random, in their order."""
    share = random.Random(f"sample {seed}").random
    return [every[at] for at in sorted(sorted(range(len(every)), key=lambda _: share())[:most])]
