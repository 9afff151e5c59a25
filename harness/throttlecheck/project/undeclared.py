"""What newer releases do on loading about variables, lists and messages that nothing declares."""

from dataclasses import replace

from throttlecheck.project.model import Block, Field, ListVariable, Sprite, Variable
from throttlecheck.project.saved import unused_name
from throttlecheck.values import from_units, to_text, to_units

_KINDS = _VARIABLE, _LIST, _MESSAGE = "VARIABLE", "LIST", "BROADCAST_OPTION"
Declared = dict[str, tuple[str, str]]
"""The kind and the name, by id."""


def _declared_by(sprite: Sprite) -> Declared:
    variables = {each.id: (_VARIABLE, each.name) for each in sprite.variables}
    return variables | {each.id: (_LIST, each.name) for each in sprite.lists}


def _references(sprite: Sprite) -> dict[str, list[tuple[Block, str]]]:
    """The blocks that name each id, with the field. JavaScript files a missing id under `null`."""
    found: dict[str, list[tuple[Block, str]]] = {}
    for block in sprite.blocks.values():
        for kind in _KINDS if block.fields else ():
            if field := block.fields.get(kind):
                found.setdefault("null" if field.id is None else field.id, []).append((block, kind))
                break
    return found


def _reconciled(sprite: Sprite, shared: Declared, everywhere: list[Declared]) -> Sprite:
    """Adds to `shared` what the sprite's blocks need, and makes them name it."""
    own, made = _declared_by(sprite), dict[tuple[str, str], str]()
    changed: dict[str, Block] = {}
    for key, references in _references(sprite).items():
        if key not in own and key not in shared:
            first, kind = references[0]
            wanted = kind, from_units(to_text(first.fields[kind].value))
            same = next((each for each in shared if shared[each] == wanted), made.get(wanted))
            if same is None:
                taken = {name for scope in everywhere for of, name in scope.values() if of == kind}
                shared[key], made[wanted] = (kind, unused_name(wanted[1], taken)), key
            key = same or key
        field = Field(to_units((own.get(key) or shared[key])[1]), key)
        for block, kind in references:
            if block.fields[kind] != field:
                changed[block.id] = block._replace(fields={**block.fields, kind: field})
    if not changed:
        return sprite
    scripts = tuple(changed.get(top.id, top) for top in sprite.scripts)
    return replace(sprite, blocks={**sprite.blocks, **changed}, scripts=scripts)


def with_all_declared(
    sprites: tuple[Sprite, ...], messages: dict[str, str]
) -> tuple[tuple[Sprite, ...], dict[str, str]]:
    """Even a sprite that has a variable of that name gets a new global, under a numbered name."""
    shared = _declared_by(sprites[0]) | {key: (_MESSAGE, name) for key, name in messages.items()}
    before = len(shared)
    everywhere = [shared, *map(_declared_by, sprites[1:])]
    stage, *others = (_reconciled(sprite, shared, everywhere) for sprite in sprites)
    new = [(kind, key, name) for key, (kind, name) in list(shared.items())[before:]]
    variables = (Variable(key, name, 0.0) for kind, key, name in new if kind == _VARIABLE)
    lists = (ListVariable(key, name, ()) for kind, key, name in new if kind == _LIST)
    stage = replace(stage, variables=(*stage.variables, *variables), lists=(*stage.lists, *lists))
    return (stage, *others), messages | {key: name for kind, key, name in new if kind == _MESSAGE}
