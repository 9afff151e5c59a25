"""Puts sprites and scripts of our own into a real game."""

import json
import re
import zipfile
from io import BytesIO

import throttlecheck
from loop_shapes import MARK
from throttlecheck.authoring.projects import assemble, pack


def never_stopping(game):
    """The game's bytes, with each `stop all` stopping only its own script."""
    archive = throttlecheck.load(game).project.archive
    document = archive.document()
    for target in document["targets"]:
        for block in (each for each in target["blocks"].values() if isinstance(each, dict)):
            if block["opcode"] == "control_stop" and block["fields"]["STOP_OPTION"][0] == "all":
                block["fields"]["STOP_OPTION"][0] = "this script"
    return archive.with_document(document)


def plant(game, actors, host=None):
    """The game's bytes with the actors in it, the ids of the new blocks, and the marked ones.

    With `host`, a number, the first actor's scripts go into one of the game's own targets.
    """
    archive = throttlecheck.load(game).project.archive
    document, files = archive.document(), zipfile.ZipFile(BytesIO(archive.content))
    extra, assets = assemble(*actors)
    # A game's own ids may be as short as ours.
    extra = json.loads(re.sub(r'"b(\d+)"', r'"planted-\1"', json.dumps(extra)))
    (stage, *planted), targets = extra["targets"], document["targets"]
    blocks = {key: block for each in planted for key, block in each["blocks"].items()}
    slots = ((key, block[kind]) for key, block in blocks.items() for kind in ("inputs", "fields"))
    marked = [key for key, each in slots if each.pop(MARK, None)]
    for kind in ("variables", "lists", "broadcasts"):
        targets[0].setdefault(kind, {}).update(stage[kind])
    if host is not None:
        targets[host % len(targets)]["blocks"].update(planted.pop(0)["blocks"])
    for each in planted:
        targets.append(each | {"layerOrder": len(targets)})
    if "pen_penDown" in json.dumps(blocks) and "pen" not in document.setdefault("extensions", []):
        document["extensions"].append("pen")
    assets |= {name: files.read(name) for name in files.namelist() if "project.json" not in name}
    return pack(document, assets), set(blocks), marked
