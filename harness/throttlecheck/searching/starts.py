"""Which scripts anything could start, by reading alone."""

from throttlecheck.compiler.opcodes import DEFINITION, HATS
from throttlecheck.compiler.procedures import Procedures
from throttlecheck.compiler.reporters import message_of
from throttlecheck.inputs import is_key
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.searching.conditions import name_in
from throttlecheck.values import to_text, upper

_ANY = "any"
_BACKDROP_BLOCKS = ("looks_switchbackdropto", "looks_switchbackdroptoandwait", "looks_nextbackdrop")


def _caused_by(project: Project, sprite: Sprite, block: Block) -> tuple[str, object] | None:
    if block.opcode in ("event_broadcast", "event_broadcastandwait"):
        menu = sprite.input(block, "BROADCAST_INPUT")
        field = menu.fields.get("BROADCAST_OPTION") if menu else None
        return "message", message_of(project, field) if field else _ANY
    if block.opcode == "control_create_clone_of":
        chosen = sprite.constant(block, "CLONE_OPTION")
        name = sprite.name if chosen == "_myself_" else name_in(sprite, block, "CLONE_OPTION")
        return "clone", _ANY if chosen is None else (name,)
    if block.opcode in _BACKDROP_BLOCKS:
        name = name_in(sprite, block, "BACKDROP")
        return "backdrop", upper(name) if name in [
            each.name for each in project.stage.costumes
        ] else _ANY
    if block.opcode == "procedures_call" and block.signature:
        return "call", (sprite.name, block.signature.code)
    return None


def _obstacle(
    project: Project, sprite: Sprite, top: Block, caused: set[object], defined: set[str]
) -> str | None:
    def lacks(kind: str, name: object) -> bool:
        return (kind, name) not in caused and (kind, _ANY) not in caused

    hat = HATS.get(top.opcode)
    option = sprite.constant(top, hat.option) if hat and hat.option else None
    match top.opcode:
        case "procedures_definition":
            prototype = sprite.input(top, "custom_block")
            code = prototype.signature.code if prototype and prototype.signature else None
            return (
                "nothing calls it"
                if top.id not in defined or lacks("call", (sprite.name, code))
                else None
            )
        case "event_whenbroadcastreceived" if lacks("message", upper(to_text(option))):
            return "nothing sends that message"
        case "control_start_as_clone" if sprite.is_stage or lacks("clone", (sprite.name,)):
            return "nothing makes a clone"
        case "event_whenbackdropswitchesto":
            name = upper(name_in(sprite, top, "BACKDROP"))
            exists = name in [upper(each.name) for each in project.stage.costumes]
            return (
                "nothing switches to that backdrop"
                if not exists or lacks("backdrop", name)
                else None
            )
        case "event_whenkeypressed" if option != "any" and not is_key(to_text(option).lower()):
            return "Scratch does not hear that key"
    is_loudness = name_in(sprite, top, "WHENGREATERTHANMENU").lower() == "loudness"
    if is_loudness or top.opcode.startswith("videoSensing") or (hat and hat.test == "False"):
        return "it needs a microphone, a camera or a device"
    return None


def obstacles(project: Project) -> dict[tuple[Sprite, str], str | None]:
    """For each script with blocks, by its first: why nothing can start it, or else None."""
    tops = {
        (sprite, top.id): top
        for sprite in project.sprites
        for top in sprite.scripts
        if top.next and (top.opcode in HATS or top.opcode == DEFINITION)
    }
    defined = {
        sprite: {each.definition.id for each in Procedures(sprite)} for sprite in project.sprites
    }
    found: dict[tuple[Sprite, str], str | None] = dict.fromkeys(tops, "?")
    caused: set[object] = set()
    while True:
        known = len(caused)
        for (sprite, key), top in tops.items():
            if found[sprite, key]:
                found[sprite, key] = _obstacle(project, sprite, top, caused, defined[sprite])
                if not found[sprite, key]:
                    caused.update(
                        _caused_by(project, sprite, each) for each in sprite.walk(top.next)
                    )
        if len(caused) == known:
            return found
