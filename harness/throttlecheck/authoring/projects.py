"""Assembles sprites and their scripts into the bytes of an .sb3 file."""

import hashlib
import io
import itertools
import json
import wave
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from throttlecheck.authoring.blocks import Node
from throttlecheck.project.documents import dump_document

_UNIX = 3
"""A zip file notes the system that wrote it."""
_FIELDS = {
    *("VARIABLE", "LIST", "BROADCAST_OPTION", "STOP_OPTION", "EFFECT", "STYLE", "OPERATOR"),
    *("FRONT_BACK", "FORWARD_BACKWARD", "NUMBER_NAME", "PROPERTY", "CURRENTMENU", "DRAG_MODE"),
    "WHENGREATERTHANMENU",
}
_ALL_FIELDS = ("event_whenkeypressed", "event_whenbackdropswitchesto", "argument_reporter")
_MENUS = {
    "TOUCHINGOBJECTMENU": "sensing_touchingobjectmenu",
    "DISTANCETOMENU": "sensing_distancetomenu",
    "KEY_OPTION": "sensing_keyoptions",
    "OBJECT": "sensing_of_object_menu",
    "CLONE_OPTION": "control_create_clone_of_menu",
    "COSTUME": "looks_costume",
    "BACKDROP": "looks_backdrops",
    "SOUND_MENU": "sound_sounds_menu",
    "TOWARDS": "motion_pointtowards_menu",
}
_SCRIPT_SPACING = 420
_SAMPLE_RATE = 8000


class Picture(NamedTuple):
    content: bytes
    center: tuple[float, float]
    format: str = "svg"
    resolution: int = 1


def drawing(width: float, height: float, shapes: str) -> Picture:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{shapes}</svg>'
    return Picture(svg.encode(), (width / 2, height / 2))


def box(width: float = 40, height: float = 40, color: str = "#ff8800") -> Picture:
    return drawing(width, height, f'<rect width="{width}" height="{height}" fill="{color}"/>')


def disc(diameter: float = 40, color: str = "#dd2222") -> Picture:
    middle = diameter / 2
    return drawing(
        diameter, diameter, f'<circle cx="{middle}" cy="{middle}" r="{middle}" fill="{color}"/>'
    )


class Actor(NamedTuple):
    name: str
    scripts: Sequence[Sequence[Node]]
    costumes: Sequence[Picture]
    sounds: Mapping[str, float]
    own: Mapping[str, Any]
    saved: Mapping[str, Any]


def sprite(
    name: str,
    *scripts: Sequence[Node],
    costumes: Sequence[Picture] = (),
    sounds: Mapping[str, float] | None = None,
    own: Mapping[str, Any] | None = None,
    **saved: Any,
) -> Actor:
    """One called Stage is the stage. `sounds` gives lengths in seconds, `own` the values of its
    variables and lists, and `saved` any other member of the target in project.json."""
    default = drawing(480, 360, "") if name == "Stage" else box()
    return Actor(name, scripts, costumes or [default], sounds or {}, own or {}, saved)


class _Writer:
    def __init__(self) -> None:
        self.assets: dict[str, bytes] = {}
        self.shared: dict[str, dict[str, Any]] = {
            "VARIABLE": {},
            "LIST": {},
            "BROADCAST_OPTION": {},
        }
        self._ids = itertools.count(1)

    def target(self, actor: Actor, layer: int) -> dict[str, Any]:
        self._actor = actor
        self._blocks: dict[str, Any] = {}
        for place, script in enumerate(actor.scripts):
            top = self._blocks[self._stack(script, None) or ""]
            top.update(topLevel=True, x=40, y=40 + place * _SCRIPT_SPACING)
        own = {
            kind: {
                self._reference(kind, name)[1]: [name, value]
                for name, value in actor.own.items()
                if isinstance(value, list) == (kind == "LIST")
            }
            for kind in ("VARIABLE", "LIST")
        }
        return {
            "isStage": layer == 0,
            "name": actor.name,
            "variables": own["VARIABLE"],
            "lists": own["LIST"],
            "broadcasts": {},
            "blocks": self._blocks,
            "comments": {},
            "currentCostume": 0,
            "costumes": list(itertools.starmap(self._costume, enumerate(actor.costumes, 1))),
            "sounds": [self._sound(name, seconds) for name, seconds in actor.sounds.items()],
            "layerOrder": layer,
            **actor.saved,
        }

    def _costume(self, number: int, picture: Picture) -> dict[str, Any]:
        return {
            "name": f"costume{number}",
            **self._asset(picture.content, picture.format),
            "bitmapResolution": picture.resolution,
            "rotationCenterX": picture.center[0],
            "rotationCenterY": picture.center[1],
        }

    def _sound(self, name: str, seconds: float) -> dict[str, Any]:
        file = io.BytesIO()
        with wave.open(file, "wb") as silence:
            silence.setparams((1, 1, _SAMPLE_RATE, 0, "NONE", ""))
            silence.writeframes(b"\x80" * round(seconds * _SAMPLE_RATE))
        return {"name": name, **self._asset(file.getvalue(), "wav")}

    def _asset(self, content: bytes, suffix: str) -> dict[str, str]:
        digest = hashlib.md5(content, usedforsecurity=False).hexdigest()
        self.assets[f"{digest}.{suffix}"] = content
        return {"assetId": digest, "dataFormat": suffix, "md5ext": f"{digest}.{suffix}"}

    def _reference(self, kind: str, name: str) -> list[str]:
        """A name that the sprite does not own is declared on the stage."""
        if name in self._actor.own and self._actor.name != "Stage":
            return [name, f"{kind} {name} of {self._actor.name}"]
        start = {"VARIABLE": [name, 0], "LIST": [name, []], "BROADCAST_OPTION": name}[kind]
        self.shared[kind][f"{kind} {name}"] = start
        return [name, f"{kind} {name}"]

    def _stack(self, nodes: Sequence[Node], parent: str | None) -> str | None:
        ids: list[str] = []
        for node in nodes:
            ids.append(self._node(node, ids[-1] if ids else parent))
        for above, below in itertools.pairwise(ids):
            self._blocks[above]["next"] = below
        return ids[0] if ids else None

    def _new(
        self, opcode: str, parent: str | None, shadow: bool = False
    ) -> tuple[str, dict[str, Any]]:
        block_id = f"b{next(self._ids)}"
        links = {"next": None, "parent": parent, "shadow": shadow, "topLevel": False}
        self._blocks[block_id] = {"opcode": opcode, "inputs": {}, "fields": {}, **links}
        return block_id, self._blocks[block_id]

    def _node(self, node: Node, parent: str | None) -> str:
        block_id, saved = self._new(node.opcode, parent)
        if node.opcode == "procedures_definition":
            prototype_id, prototype = self._new("procedures_prototype", block_id, shadow=True)
            saved["inputs"]["custom_block"] = [1, prototype_id]
            prototype["mutation"] = _mutation(node)
            return block_id
        if node.procedure is not None:
            saved["mutation"] = _mutation(node)
        for name, value in node.arguments.items():
            if name in self.shared:
                saved["fields"][name] = self._reference(name, value)
            elif (name in _FIELDS or node.opcode.startswith(_ALL_FIELDS)) and not isinstance(
                value, Node
            ):
                saved["fields"][name] = [value, None]
            else:
                saved["inputs"][name] = self._input(name, value, block_id)
        return block_id

    def _input(self, name: str, value: Any, parent: str) -> list[Any]:
        if isinstance(value, Node):
            return [2, self._node(value, parent)]
        if isinstance(value, list):
            return [2, self._stack(value, parent)]
        if name == "BROADCAST_INPUT":
            return [1, [11, *self._reference("BROADCAST_OPTION", value)]]
        if name in _MENUS:
            menu_id, menu = self._new(_MENUS[name], parent, shadow=True)
            menu["fields"][name] = [value, None]
            return [1, menu_id]
        # The editor saves what is typed into a number input as text.
        return [1, [10, value] if isinstance(value, str) else [4, str(value)]]


def _mutation(node: Node) -> dict[str, Any]:
    names = json.dumps(list(node.arguments))
    return {
        "tagName": "mutation",
        "children": [],
        "proccode": f"{node.procedure}" + " %s" * len(node.arguments),
        "argumentids": names,
        "argumentnames": names,
        "argumentdefaults": json.dumps([""] * len(node.arguments)),
        "warp": json.dumps(node.warp),
    }


def assemble(*actors: Actor, **members: Any) -> tuple[dict[str, Any], dict[str, bytes]]:
    """project.json and the assets. Sprites are given from the back; `members` join the JSON."""
    stage = next((actor for actor in actors if actor.name == "Stage"), sprite("Stage"))
    writer = _Writer()
    ordered = [stage, *(actor for actor in actors if actor is not stage)]
    targets = [writer.target(actor, layer) for layer, actor in enumerate(ordered)]
    for kind, member in zip(writer.shared, ("variables", "lists", "broadcasts"), strict=True):
        targets[0][member] = writer.shared[kind] | targets[0][member]
    return {
        "targets": targets,
        "monitors": [],
        "meta": {"semver": "3.0.0"},
        **members,
    }, writer.assets


def pack(document: dict[str, Any], assets: Mapping[str, bytes]) -> bytes:
    """The same input always gives the same bytes."""
    file, saved = io.BytesIO(), dump_document(document, separators=(", ", ": "))
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {"project.json": saved, **assets}.items():
            member = zipfile.ZipInfo(name)
            member.create_system = _UNIX
            archive.writestr(member, content)
    return file.getvalue()


def project(*actors: Actor, **members: Any) -> bytes:
    return pack(*assemble(*actors, **members))
