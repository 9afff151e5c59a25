"""Ways to make a project smaller. Each lists what it could cut, and cuts any set of those."""

import json
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

type Saved = dict[str, Any]
type Place = tuple[int, Any]
"""The index of a target, and something in it."""

_WITH_SHADOW_ONLY, _WITHOUT_SHADOW = 1, 2


class Cut(NamedTuple):
    options: Callable[[Saved], Iterator[Any]]
    """What there is to cut in one target."""
    make: Callable[[Saved, Any], None]
    """Cuts one of them, if an earlier cut has not taken it."""


def _blocks(target: Saved) -> dict[str, Saved]:
    """A loose variable is saved as a list, and is no block to us."""
    return {key: each for key, each in target.get("blocks", {}).items() if isinstance(each, dict)}


def _held(block: Saved) -> Iterator[str]:
    inputs = block.get("inputs", {}).values()
    return (each for slot in inputs for each in slot[1:] if isinstance(each, str))


def _branches(block: Saved) -> list[str]:
    return [name for name in block.get("inputs", {}) if name.startswith("SUBSTACK")]


def _stacked(target: Saved) -> Iterator[str]:
    for block in _blocks(target).values():
        starts = (block["inputs"][name][1] for name in _branches(block))
        yield from (each for each in (block.get("next"), *starts) if isinstance(each, str))


def _replace(target: Saved, old: str, new: str | None) -> None:
    for block in _blocks(target).values():
        if block.get("next") == old:
            block["next"] = new
        for name in _branches(block):
            if block["inputs"][name][1] == old:
                block["inputs"][name] = [_WITHOUT_SHADOW, new]


def skip(target: Saved, key: str) -> None:
    _replace(target, key, target["blocks"].get(key, {}).get("next"))


def _wrappers(target: Saved) -> Iterator[tuple[str, str]]:
    for key, block in _blocks(target).items():
        yield from ((key, name) for name in _branches(block) if block["inputs"][name][1])


def _unwrap(target: Saved, option: tuple[str, str]) -> None:
    key, branch = option
    blocks = target["blocks"]
    first = last = blocks[key]["inputs"][branch][1]
    if first in blocks:
        while blocks[last].get("next") in blocks:
            last = blocks[last]["next"]
        blocks[last]["next"] = blocks[key].get("next")
        _replace(target, key, first)
        blocks[key].update(next=None, inputs={name: [1, None] for name in _branches(blocks[key])})


def _reporters(target: Saved) -> Iterator[tuple[str, str]]:
    for key, block in _blocks(target).items():
        for name, slot in block.get("inputs", {}).items():
            if slot[0] != _WITH_SHADOW_ONLY and name not in (*_branches(block), "custom_block"):
                yield key, name


def _uncover(target: Saved, option: tuple[str, str]) -> None:
    inputs = target["blocks"][option[0]]["inputs"]
    _, _, *shadow = inputs.pop(option[1])
    if shadow:
        inputs[option[1]] = [_WITH_SHADOW_ONLY, *shadow]


def _drop_costume(target: Saved, costume: Saved) -> None:
    costumes = target["costumes"]
    if len(costumes) > 1:
        worn = int(target.get("currentCostume", 0))
        target["currentCostume"] = max(0, worn - (costumes.index(costume) < worn))
        costumes.remove(costume)


CUTS = (
    Cut(
        lambda target: iter(() if target.get("isStage") else (None,)),
        lambda target, _: target.update(isCut=True),
    ),
    Cut(
        lambda target: (key for key, each in _blocks(target).items() if each.get("topLevel")),
        lambda target, key: target["blocks"].pop(key),
    ),
    Cut(_stacked, skip),
    Cut(_wrappers, _unwrap),
    Cut(_reporters, _uncover),
    Cut(lambda target: iter(target["costumes"]), _drop_costume),
    Cut(lambda target: iter(target.get("sounds", ())), lambda t, sound: t["sounds"].remove(sound)),
)
"""Those that take the most come first."""


def _drop_unused_data(document: Saved) -> None:
    targets = document["targets"]
    owners = {None, *(target["name"] for target in targets)}
    scripts = json.dumps([target["blocks"] for target in targets])
    monitors = document["monitors"] = [
        each
        for each in document.get("monitors", [])
        if each.get("spriteName") in owners
        and (each.get("visible") or json.dumps(each.get("id")) in scripts)
    ]
    mentions = scripts + json.dumps([each.get("id") for each in monitors])
    for target, kind in product(targets, ("variables", "lists")):
        target[kind] = {
            key: saved
            for key, saved in target.get(kind, {}).items()
            if json.dumps(key) in mentions or json.dumps(saved[0]) in mentions
        }


def tidy_blocks(target: Saved) -> None:
    """Drops what no script holds any more, and the comments, and mends the links to parents."""
    blocks, kept = _blocks(target), {}
    pending: list[tuple[str | None, str]] = [
        (None, key) for key, block in blocks.items() if block.get("topLevel")
    ]
    while pending:
        parent, key = pending.pop()
        if key in blocks and key not in kept:
            block = kept[key] = blocks[key] | {"parent": parent}
            block.pop("comment", None)
            pending += ((key, each) for each in (block.get("next"), *_held(block)) if each)
    # The order of the scripts decides the order in which they start.
    target.update(blocks={key: kept[key] for key in blocks if key in kept}, comments={})


def tidy(document: Saved) -> None:
    document["targets"] = [each for each in document["targets"] if not each.get("isCut")]
    for target in document["targets"]:
        tidy_blocks(target)
    _drop_unused_data(document)
