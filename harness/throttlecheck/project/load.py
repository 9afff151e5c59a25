"""Turns a Scratch 3 file into the model, with the repairs that the editor makes on loading."""

from typing import Any

from throttlecheck.behaviours import Behaviour
from throttlecheck.errors import ProjectError
from throttlecheck.project.archive import Archive
from throttlecheck.project.blocks import BlockReader
from throttlecheck.project.documents import parse_document
from throttlecheck.project.kinds import HEAD_BYTES, kind_of_document, kind_of_file, not_a_project
from throttlecheck.project.model import (
    Costume,
    ListVariable,
    Monitor,
    Project,
    SavedSlider,
    Sound,
    Sprite,
    Variable,
)
from throttlecheck.project.saved import (
    ForeignValueError,
    expect,
    listed,
    members,
    optional,
    safe_id,
    scalar,
    unused_name,
)
from throttlecheck.project.turbowarp import unusual_settings
from throttlecheck.project.undeclared import with_all_declared
from throttlecheck.recordings import is_recording
from throttlecheck.system.garbage import collecting_rarely
from throttlecheck.values import clamp, wrap


class OlderFormatError(ProjectError):
    """A Scratch 1.4 or 2 project, which only the editor's own loader converts."""


def read_document(archive: Archive) -> Any:
    content = archive.project_json()
    try:
        return parse_document(content)
    except (ValueError, RecursionError) as error:
        if archive.is_bare and not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b'{"'):
            raise not_a_project(kind_of_file(content[:HEAD_BYTES])) from error
        what = "this is neither a Scratch archive nor" if archive.is_bare else "project.json is not"
        raise ProjectError(f"{what} JSON: {error}") from error


@collecting_rarely()
def parse_project(content: bytes, behaviour: Behaviour) -> Project:
    if is_recording(content):
        raise ProjectError("this is a recording; give it to `diff`, or to --input")
    if content.startswith(b"ScratchV0"):
        raise OlderFormatError("this is a Scratch 1.4 project")
    archive = Archive(content)
    document = read_document(archive)
    if not isinstance(document, dict):
        raise not_a_project(kind_of_document(document))
    if "objName" in document:
        raise OlderFormatError("this is a Scratch 2 project")
    targets = document.get("targets")
    if not isinstance(targets, list) or not targets:
        raise not_a_project(kind_of_document(document))
    names: set[str] = set()
    sprites = tuple(
        _read_target(saved, index, names, behaviour) for index, saved in enumerate(targets)
    )
    messages = {
        safe_id(saved_id): expect(name, str, "a message name")
        for saved_id, name in members(optional(targets[0], "broadcasts", {}))
    }
    if behaviour.declares_variables:
        sprites, messages = with_all_declared(sprites, messages)
    return Project(
        sprites=sprites,
        broadcasts=_broadcasts_in_use(messages, sprites),
        monitors=tuple(_monitor(saved) for saved in listed(document, "monitors")),
        tempo=optional(targets[0], "tempo", 60.0),
        opcodes=frozenset(block.opcode for sprite in sprites for block in sprite.blocks.values()),
        archive=archive,
        turbowarp_settings=unusual_settings(targets[0]),
        behaviour=behaviour,
    )


def _read_target(saved: Any, index: int, names: set[str], behaviour: Behaviour) -> Sprite:
    expect(saved, dict, f"target {index}")
    try:
        return _sprite(saved, index, names, behaviour)
    except ForeignValueError:
        raise
    except ProjectError as error:
        raise type(error)(f"target {index} ({saved.get('name')!r:.40}): {error}") from None


def _sprite(saved: dict[str, Any], index: int, names: set[str], behaviour: Behaviour) -> Sprite:
    is_stage = optional(saved, "isStage", False)
    if is_stage != (index == 0):
        raise ProjectError("the first target must be the stage, and no other may be")
    name = expect(saved.get("name"), str, "name")
    costume_names: set[str] = set()
    costumes = tuple(_costume(each, costume_names) for each in listed(saved, "costumes"))
    if not costumes:
        raise ProjectError("it has no costume")
    reader = BlockReader(optional(saved, "blocks", {}), behaviour.mends_shadows)
    return Sprite(
        name=name if is_stage else unused_name(name, names),
        is_stage=is_stage,
        blocks=reader.blocks,
        scripts=tuple(reader.scripts),
        variables=tuple(
            Variable(key, label, scalar(value, f"variable {label!r}"))
            for key, label, value in _declarations(saved, "variables")
        ),
        lists=tuple(
            ListVariable(key, label, _items(value, f"list {label!r}"))
            for key, label, value in _declarations(saved, "lists")
        ),
        costumes=costumes,
        sounds=tuple(_sound(each) for each in listed(saved, "sounds")),
        x=optional(saved, "x", 0.0),
        y=optional(saved, "y", 0.0),
        direction=wrap(optional(saved, "direction", 90.0), -179.0, 180.0),
        size=optional(saved, "size", 100.0),
        costume=int(clamp(optional(saved, "currentCostume", 0.0), 0, len(costumes) - 1)),
        visible=optional(saved, "visible", True),
        draggable=optional(saved, "draggable", False),
        rotation_style=optional(saved, "rotationStyle", "all around"),
        volume=optional(saved, "volume", 100.0),
        layer=optional(saved, "layerOrder", float(index)),
    )


def _declarations(saved: dict[str, Any], key: str) -> list[tuple[str, str, Any]]:
    declared = []
    # Rewriting an id moves its variable to the end, which decides between equal names.
    for saved_id, entry in sorted(
        members(optional(saved, key, {})), key=lambda member: safe_id(member[0]) != member[0]
    ):
        name, value = [*expect(entry, list, f"{key} {saved_id!r}"), None, None][:2]
        declared.append((safe_id(saved_id), expect(name, str, f"the name of {saved_id!r}"), value))
    return declared


def _items(saved: object, what: str) -> tuple[Any, ...]:
    items = expect(saved, list, what)
    # A long list is mostly plain text, which needs no call.
    return tuple([x if type(x) is str and x.isascii() else scalar(x, what) for x in items])


def _costume(saved: Any, names: set[str]) -> Costume:
    expect(saved, dict, "a costume")
    data_format = optional(saved, "dataFormat", "png")
    x, y = saved.get("rotationCenterX"), saved.get("rotationCenterY")
    return Costume(
        name=unused_name(optional(saved, "name", ""), names),
        asset=f"{optional(saved, 'assetId', '')}.{data_format}",
        is_vector=data_format.lower() == "svg",
        resolution=optional(saved, "bitmapResolution", 2.0),
        center=(x, y) if isinstance(x, float) and isinstance(y, float) else None,
    )


def _sound(saved: Any) -> Sound:
    expect(saved, dict, "a sound")
    name = f"{optional(saved, 'assetId', '')}.{optional(saved, 'dataFormat', 'wav')}"
    return Sound(optional(saved, "name", ""), name)


def _slider(saved: dict[str, Any]) -> SavedSlider | None:
    if (saved.get("mode"), saved.get("opcode")) != ("slider", "data_variable"):
        return None
    usual = {"x": 0.0, "y": 0.0, "sliderMin": 0.0, "sliderMax": 100.0}
    x, y, low, high = (
        saved[key] if type(saved.get(key)) is float else each for key, each in usual.items()
    )
    return SavedSlider(x, y, low, max(low, high), 1.0 if saved.get("isDiscrete", True) else 0.01)


def _monitor(saved: Any) -> Monitor:
    expect(saved, dict, "a monitor")
    parameters: dict[str, Any] = optional(saved, "params", {})
    name = parameters.get("VARIABLE", parameters.get("LIST"))
    return Monitor(
        id=safe_id(str(saved.get("id"))),
        opcode=optional(saved, "opcode", ""),
        sprite=optional(saved, "spriteName", "") or None,
        variable_name=name if isinstance(name, str) else None,
        visible=bool(saved.get("visible")),
        slider=_slider(saved),
        arguments={
            key: scalar(value, key)
            for key, value in parameters.items()
            if not isinstance(value, dict | list)
        },
    )


def _broadcasts_in_use(messages: dict[str, str], sprites: tuple[Sprite, ...]) -> dict[str, str]:
    """The editor forgets a message that no block names by its id."""
    used = {
        block.fields["BROADCAST_OPTION"].id
        for sprite in sprites
        for block in sprite.blocks.values()
        if "BROADCAST_OPTION" in block.fields
    }
    return {key: name for key, name in messages.items() if key in used}
