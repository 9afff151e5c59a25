"""Edits to project.json that cannot change a run, made much as a person or a tool would.

A kind of name is left alone where the project works such names out as it runs.
"""

import json

from throttlecheck.project.archive import Archive

SPRITE_MENUS = ("TOUCHINGOBJECTMENU", "DISTANCETOMENU", "OBJECT", "CLONE_OPTION", "TOWARDS", "TO")
COMPACT = {11: "BROADCAST_OPTION", 12: "VARIABLE", 13: "LIST"}
DECLARED = {"VARIABLE": "variables", "LIST": "lists", "BROADCAST_OPTION": "broadcasts"}


def blocks_of(*targets):
    return [each for t in targets for each in t["blocks"].values() if isinstance(each, dict)]


def fields_in(targets, names):
    return [b["fields"][name] for b in blocks_of(*targets) for name in names if name in b["fields"]]


def is_computed(targets, names):
    slots = (
        block["inputs"][name]
        for block in blocks_of(*targets)
        for name in names
        if name in block["inputs"] and block["opcode"] != "operator_random"
    )
    return any(slot[0] != 1 or (isinstance(slot[1], list) and slot[1][0] != 11) for slot in slots)


def references(target):
    """The kind of each, and a list with its name at some place and its id at the next."""
    compact = [each for each in target["blocks"].values() if isinstance(each, list)]
    for block in blocks_of(target):
        yield from (
            (kind, block["fields"][kind], 0) for kind in DECLARED if kind in block["fields"]
        )
        compact += (e for slot in block["inputs"].values() for e in slot if isinstance(e, list))
    yield from ((COMPACT[each[0]], each, 1) for each in compact if each[0] in COMPACT)


def renamed(name):
    return f"{name[::-1]} é"


def rename_data(document, chance, new_ids=False):
    targets = document["targets"]
    kinds = [*DECLARED][: 2 if is_computed(targets, ["BROADCAST_INPUT"]) else 3]
    new_id = (lambda key: f"id {key[::-1]}") if new_ids else str
    for target in targets:
        for kind, holder, at in references(target):
            if kind in kinds:
                holder[at] = renamed(holder[at])
                holder[at + 1 : at + 2] = [e and new_id(e) for e in holder[at + 1 : at + 2]]
    owners = {"_stage_": targets[0]} | {each["name"]: each for each in targets[1:]}
    for target in targets:
        for block in (each for each in blocks_of(target) if each["opcode"] == "sensing_of"):
            menu = target["blocks"].get(block["inputs"]["OBJECT"][-1], {}).get("fields", {})
            owner, field = owners.get(menu.get("OBJECT", [None])[0]), block["fields"]["PROPERTY"]
            if owner and field[0] in (each[0] for each in owner["variables"].values()):
                field[0] = renamed(field[0])
    for target in targets:
        for member in map(DECLARED.get, kinds):
            target[member] = {
                new_id(key): renamed(e) if isinstance(e, str) else [renamed(e[0]), *e[1:]]
                for key, e in target.get(member, {}).items()
            }
    for monitor in document.get("monitors", ()):
        if monitor["opcode"].startswith("data_"):
            monitor["id"] = new_id(monitor["id"])
            monitor["params"] = {key: renamed(each) for key, each in monitor["params"].items()}


def rename_each(things, fields):
    names = {each["name"] for each in things}
    for field in fields:
        field[0] = renamed(field[0]) if field[0] in names else field[0]
    for each in things:
        each["name"] = renamed(each["name"])


def rename_the_rest(document, chance):
    stage, *sprites = targets = document["targets"]
    if not is_computed(targets, SPRITE_MENUS):
        rename_each(sprites, fields_in(targets, SPRITE_MENUS))
        for monitor in document.get("monitors", ()):
            monitor["spriteName"] = monitor.get("spriteName") and renamed(monitor["spriteName"])
    read = {each[0] for each in fields_in(targets, ["NUMBER_NAME", "PROPERTY"])}
    for target in targets if read.isdisjoint(["name", "costume name", "backdrop name"]) else ():
        users, menus = (targets, ["BACKDROP"]) if target is stage else ([target], ["COSTUME"])
        if not is_computed(users, menus) and not fields_in([stage], ["COSTUME"]):
            rename_each(target["costumes"], fields_in(users, menus))
    for target in targets:
        if not is_computed([target], ["SOUND_MENU"]):
            rename_each(target["sounds"], fields_in([target], ["SOUND_MENU"]))
        for block in blocks_of(target):
            if "proccode" in (mutation := block.get("mutation", {})):
                mutation["proccode"] = f"do {mutation['proccode']}"
            if "argumentnames" in mutation:
                names = json.loads(mutation["argumentnames"])
                mutation["argumentnames"] = json.dumps(list(map(renamed, names)))
            if block["opcode"].startswith("argument_reporter"):
                block["fields"]["VALUE"][0] = renamed(block["fields"]["VALUE"][0])


def build_again(document, chance):
    """New ids and new names, so that nothing but its use says what a variable was."""
    rename_data(document, chance, new_ids=True)
    for target in document["targets"]:
        ids = {key: f"block {at}" for at, key in enumerate(target["blocks"])}
        for block in blocks_of(target):
            block.update(
                {link: ids.get(block.get(link), block.get(link)) for link in ("next", "parent")}
            )
            for slot in block["inputs"].values():
                slot[1:] = [ids.get(e, e) if isinstance(e, str) else e for e in slot[1:]]
        for comment in target.get("comments", {}).values():
            comment["blockId"] = ids.get(comment.get("blockId"))
        target["blocks"] = {ids[key]: each for key, each in target["blocks"].items()}


def reorder(document, chance):
    """The list of sprites, but not their layers; and scripts, but not those for one event."""
    stage, *sprites = document["targets"]
    if len({each.get("layerOrder") for each in sprites} - {None}) == len(sprites):
        document["targets"] = [stage, *sorted(sprites, key=lambda _: chance.random())]
    for target in document["targets"]:
        ranks = {each["opcode"]: chance.random() for each in blocks_of(target)}
        blocks = target["blocks"].items()
        target["blocks"] = dict(
            sorted(blocks, key=lambda e: ranks[e[1]["opcode"]] if isinstance(e[1], dict) else 0)
        )


def move_and_comment(document, chance):
    """With a loose block and an unused variable too."""
    for at, target in enumerate(document["targets"]):
        tops = [
            (k, e) for k, e in target["blocks"].items() if isinstance(e, dict) and e.get("topLevel")
        ]
        for key, top in tops:
            place = {"x": round(900 * chance.random()), "y": round(900 * chance.random())}
            top.update(place, comment=f"on {key}")
            comment = {"blockId": key, "width": 200, "height": 200, "minimized": False}
            target.setdefault("comments", {})[f"on {key}"] = comment | place | {"text": "Why?"}
        loose = {"opcode": "looks_hide", "next": None, "parent": None, "inputs": {}, "fields": {}}
        target["blocks"]["loose"] = loose | {"shadow": False, "topLevel": True, "x": 0, "y": 0}
        target["variables"][f"spare {at}"] = [f"spare {at}", 7]


def all_together(document, chance):
    for edit in (build_again, rename_the_rest, reorder, move_and_comment):
        edit(document, chance)


EDITS = rename_data, rename_the_rest, build_again, reorder, move_and_comment, all_together


def edited(archive: Archive, edit, chance):
    edit(document := archive.document(), chance)
    return archive.with_document(document)
