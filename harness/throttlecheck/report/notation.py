"""Writes blocks in the notation of scratchblocks. One that it has no words for gets its opcode."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from throttlecheck.project.model import Block, Signature, Sprite
from throttlecheck.values import Value, from_units, to_text

_LIBRARY = Path(__file__).parent / "libraries/parse-sb3-blocks/parse-sb3-blocks.browser.js"
_WORDING = """
const { allBlocks, allMenus, Block } = parseSB3Blocks;
const slots = new Proxy({}, { get: (_, name) => ({ toScratchblocks: () => `{${name}}` }) });
const known = Object.entries(allBlocks).filter(([, each]) => !each.noTranslation);
JSON.stringify(Object.fromEntries(known.map(([opcode, each]) => [opcode, {
  words: new Block(null, opcode, slots).blockSyntax("en"),
  style: each.defaultOptions?.category ?? "",
  shape: ["stack", "boolean", "c", "e", "reporter"][each.type ?? 0],
  booleans: each.boolArg ?? [],
  menus: allMenus[opcode] ?? {},
}])))
"""
_ICONS = {
    "event_whenflagclicked": "@greenFlag",
    "motion_turnleft": "@turnLeft",
    "motion_turnright": "@turnRight",
}
_NAMED = {
    "data_variable": "({} :: variables reset)",
    "data_listcontents": "({} :: list reset)",
    "argument_reporter_string_number": "({} :: custom-arg reset)",
    "argument_reporter_boolean": "<{} :: custom-arg reset>",
}
_CATEGORIES = {"event": "events", "operator": "operators", "data": "variables"} | {
    name: name for name in ("motion", "looks", "sound", "control", "sensing", "pen", "music")
}
_BRANCHES = {"c": ["SUBSTACK"], "e": ["SUBSTACK", "SUBSTACK2"]}
_SLOT = re.compile(r"\{(\w+)\}")
_ARGUMENT = re.compile(r"(%[snb])")
_DEEPEST = 60
_MARKUP = re.compile(r"\\(.)| ::[^)>]*| v(?=\])|@\w+")
_ICON_WORDS = {"@greenFlag": "flag", "@turnLeft": "left", "@turnRight": "right"}


@cache
def _wording() -> dict[str, dict[str, Any]]:
    """By opcode. The library is 1.7 MB, so it runs here and stays out of the page."""
    import quickjs

    context = quickjs.Context()
    context.eval(f"var window = globalThis, self = globalThis; {_LIBRARY.read_text('utf-8')}")
    wording: dict[str, dict[str, Any]] = json.loads(context.eval(_WORDING))
    return wording


def _text(value: Value) -> str:
    return "" if value is None else from_units(to_text(value))


def _escaped(text: str) -> str:
    return re.sub(r"[!-,/:-@\[-`{-~◂▸]|^-|(?<= )v$", r"\\\g<0>", re.sub(r"[\x00-\x1f]", " ", text))


def block_text(sprite: Sprite, block: Block) -> str:
    """One block with its reporters, for a sentence."""
    alone = block._replace(
        next=None, inputs={k: v for k, v in block.inputs.items() if "SUBSTACK" not in k}
    )
    notation = Notation(replace(sprite, blocks={**sprite.blocks, block.id: alone}), alone, ())
    line = notation.text.partition("\n")[0]
    return _MARKUP.sub(lambda found: found[1] or _ICON_WORDS.get(found[0], ""), line).strip()


class Notation:
    """`text` is the script. Each of `paths` leads to a marked block, or to the one that holds it:
    a place in the stack, and then pairs of a branch and a place in that."""

    def __init__(self, sprite: Sprite, top: Block, marked: Collection[str]) -> None:
        self._sprite, self._marked = sprite, marked
        self.paths: list[list[int]] = []
        self.text = "\n".join(self._stack(top.id, []))

    def _stack(self, first: str | None, above: list[int]) -> Iterator[str]:
        if len(above) > 2 * _DEEPEST:
            if any(each.id in self._marked for each in self._sprite.walk(first)):
                self.paths.append([*above, 0])
            yield "… :: grey stack reset"
            return
        for place, block in enumerate(self._sprite.stack(first)):
            path = [*above, place]
            held = (each for name, each in block.inputs.items() if not name.startswith("SUBSTACK"))
            own = (block, *(inner for each in held for inner in self._sprite.walk(each)))
            is_inside_a_mark = self.paths and path[: len(self.paths[-1])] == self.paths[-1]
            if not is_inside_a_mark and any(each.id in self._marked for each in own):
                self.paths.append(path)
            yield from self._lines(block, path)

    def _lines(self, block: Block, path: list[int]) -> Iterator[str]:
        prototype = self._sprite.input(block, "custom_block")
        known = self._known(block)
        # The library would start a new script at a hat, and after a cap.
        shape = "stack" if path != [0] and (block.next or "when" in block.opcode) else ""
        if prototype and prototype.signature and path == [0]:
            yield f"define {self._definition(prototype.signature)}"
        elif block.signature:
            yield f"{self._call(block, block.signature, 0)} :: custom stack reset"
        elif known and known["shape"] in _BRANCHES:
            yield self._words(block, known, 0)
            for branch, name in enumerate(_BRANCHES[known["shape"]]):
                yield from ["else"] * branch
                yield from self._stack(block.inputs.get(name), [*path, branch])
            yield "end"
        elif known and known["shape"] == "stack":
            yield f"{self._words(block, known, 0)} :: {known['style']} {shape}"
        else:
            opening, category = self._by_opcode(block, 0)
            branches = sorted(name for name in block.inputs if name.startswith("SUBSTACK"))
            for branch, name in enumerate(branches):
                yield f"{opening} {{"
                yield from self._stack(block.inputs[name], [*path, branch])
                opening = "}"
            is_hat = path == [0] and not branches
            yield f"{opening} :: {category} {'hat' if is_hat else 'stack'} reset"

    def _known(self, block: Block) -> dict[str, Any] | None:
        """Unless a mod has given it branches that Scratch's block lacks."""
        known = _wording().get(block.opcode)
        branches = {name for name in block.inputs if name.startswith("SUBSTACK")}
        return known if known and branches <= set(_BRANCHES.get(known["shape"], ())) else None

    def _words(self, block: Block, known: dict[str, Any], depth: int) -> str:
        def slot(found: re.Match[str]) -> str:
            if (name := found[1]) == "ICON":
                return _ICONS[block.opcode]
            return self._slot(block, name, name in known["booleans"], depth, known["menus"])

        return _SLOT.sub(slot, known["words"])

    def _by_opcode(self, block: Block, depth: int) -> tuple[str, str]:
        """Its words, and its category."""
        prefix, _, rest = block.opcode.partition("_")
        words = [_escaped((rest if prefix in _CATEGORIES else block.opcode).replace("_", " "))]
        words += (
            self._slot(block, name, name == "CONDITION", depth, {})
            for name in (*block.fields, *block.inputs)
            if not name.startswith("SUBSTACK")
        )
        return " ".join(words), _CATEGORIES.get(prefix, "grey")

    def _definition(self, signature: Signature) -> str:
        names = iter(signature.argument_names)
        return "".join(
            ("<{}>" if part == "%b" else "({} :: custom-arg reset)").format(
                _escaped(from_units(next(names, "")))
            )
            if _ARGUMENT.fullmatch(part)
            else _escaped(part)
            for part in _ARGUMENT.split(signature.code)
        )

    def _call(self, block: Block, signature: Signature, depth: int) -> str:
        ids = iter(signature.argument_ids)
        return "".join(
            self._slot(block, next(ids, ""), part == "%b", depth, {})
            if _ARGUMENT.fullmatch(part)
            else _escaped(part)
            for part in _ARGUMENT.split(signature.code)
        )

    def _slot(
        self, block: Block, name: str, is_boolean: bool, depth: int, menus: dict[str, Any]
    ) -> str:
        held = self._sprite.input(block, name)
        if held is None and name not in block.fields:
            return "<>" if is_boolean else "[]"
        if held and (held.opcode in _NAMED or held.inputs or not (held.shadow and held.fields)):
            return self._reporter(held, is_boolean, depth + 1)
        value, kind = _text(self._sprite.constant(block, name)), held.opcode if held else ""
        if kind == "colour_picker" and re.fullmatch(r"#[0-9a-fA-F]{6}", value):
            return f"[{value}]"
        if kind.startswith("math_") or kind == "note":
            return f"({value})" if re.fullmatch(r"[0-9e.-]*", value) else f"[{_escaped(value)}]"
        if kind in ("text", "colour_picker"):
            return f"[{_escaped(value)}]"
        return f"[{_escaped(menus[value]['defaultMessage'] if value in menus else value)} v]"

    def _reporter(self, block: Block, is_boolean: bool, depth: int) -> str:
        if block.opcode in _NAMED:
            name = next((_text(each.value) for each in block.fields.values()), "")
            return _NAMED[block.opcode].format(_escaped(name))
        known = self._known(block)
        if depth > _DEEPEST:
            words = "… :: grey reset"
        elif block.signature:
            words = f"{self._call(block, block.signature, depth)} :: custom reset"
        elif known and known["shape"] in ("boolean", "reporter"):
            words, is_boolean = self._words(block, known, depth), known["shape"] == "boolean"
        else:
            words = "{} :: {} reset".format(*self._by_opcode(block, depth))
        return f"<{words}>" if is_boolean else f"({words})"
