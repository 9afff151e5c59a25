"""The words of `compare`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from throttlecheck.phrases import counted, for_people, listed
from throttlecheck.report.words.run import caveat_words, coverage_words, shown
from throttlecheck.report.words.terminal import Row, typeable

if TYPE_CHECKING:
    from throttlecheck.comparing.edits import Edit
    from throttlecheck.project.model import Block, Project

_OBSERVED = {
    "everything": "in everything",
    "player": "in what a player sees and hears",
    "end": "in the end state",
}
_EDITS = {
    "sprite added": "the sprite {sprite} was added",
    "sprite removed": "the sprite {sprite} was removed",
    "saved": "{sprite} was saved with another value for its {part}",
    "script order": "{sprite}'s scripts for one event start in another order",
    "layers": "the sprites' layers are in another order",
    "monitors": "other monitors show at the start",
}
_MOST_LISTED, _MOST_ENTRIES = 6, 4


def _blocks_words(project: Project, sprite_name: str | None, blocks: Sequence[Block]) -> str:
    from throttlecheck.report.notation import block_text

    sprite = next(e for e in project.sprites if e.name == sprite_name and blocks[0].id in e.blocks)
    more = f" and {counted(len(blocks) - 1, 'more block')}" if blocks[1:] else ""
    return f'"{block_text(sprite, blocks[0])}"{more}'


def edit_words(edit: Edit, projects: Sequence[Project], only_blocks: bool = False) -> str:
    """`projects` are OLD, and NEW in its names."""
    if edit.kind != "blocks" and not only_blocks:
        return _EDITS[edit.kind].format(**edit._asdict())
    old, new = (
        blocks and _blocks_words(project, edit.sprite, blocks)
        for project, blocks in zip(projects, (edit.old, edit.new), strict=True)
    )
    if only_blocks:
        what = ", and ".join(f"{e} of {side}" for e, side in ((old, "OLD"), (new, "NEW")) if e)
    elif old and new:
        what = f"{old} became {new}"
    else:
        verb = "were" if (edit.old or edit.new)[1:] else "was"
        what = f"{old or new} {verb} {'removed' if old else 'added'}"
    place = f'{edit.sprite}\'s script "{edit.part}"' if edit.part else edit.sprite
    return f"in {place}, {what}"


def difference_words(found: Row) -> str:
    values: Sequence[Any] = found["old"], found["new"]
    old, new = map(shown, values) if list in map(type, values) else for_people(*values)
    owner = f"{'a clone of ' * found['clone']}{found['sprite']}'s " * (found["sprite"] is not None)
    return f"frame {found['frame']:,}, {owner}{found['field']} is {old} in OLD and {new} in NEW"


def _entry_words(entry: Row) -> str:
    way = {True: " down", False: " up", None: ""}[entry.get("down")]
    if "key" in entry:
        what = f"key {entry['key']}{way}"
    elif "mouse" in entry:
        what = "mouse{} at ({}, {})".format(way, *entry["mouse"])
    else:
        what = ", ".join(f"{name} {shown(each)}" for name, each in entry.items() if name != "frame")
    return f"{what} in frame {entry['frame']:,}"


def input_words(script: Row) -> str:
    entries = listed(list(map(_entry_words, script["inputs"])), _MOST_ENTRIES)
    return f"The input, with seed {script['seed']}: {entries or 'none'}."


def _some(lines: Iterable[str]) -> Iterator[str]:
    every = list(lines)
    yield from every[:_MOST_LISTED]
    if every[_MOST_LISTED:]:
        yield f"And {len(every) - _MOST_LISTED} more, which --json lists."


def parting_words(row: Row) -> Iterator[str]:
    yield f"In {difference_words(row['difference'])}."
    yield input_words(row["input"])
    if row["cause"] == "chance":
        yield (
            "This is only a shifted random stream: the runs are the same when each script gets "
            "the random numbers that it got in OLD."
        )
    elif row["with_same_picks"] != row["difference"]:
        yield (
            "The random stream shifted too. When each script gets the numbers that it got in OLD, "
            f"they first part in {difference_words(row['with_same_picks'])}."
        )


def _blame_words(row: Row) -> Iterator[str]:
    opening = "To blame, together" if row["blame"][1:] else "To blame"
    yield from _some(f"{opening}: {each['words']}." for each in row["blame"])
    if not row["blame"]:
        suspect = ", so a new name may be to blame" if row["renames"] else ""
        yield f"Making the edits in OLD does not give this{suspect}."
        yield from _rename_words(row)


def _editor_words(row: Row) -> str:
    if (theirs := row["in_editor"]) == row["difference"]:
        return "The editor gives the same two values."
    there = f"in {difference_words(theirs)}" if theirs else "the two are the same"
    return f"The editor disagrees with the engine: {there}."


def _rename_words(row: Row) -> Iterator[str]:
    if names := [f"{each['kind']} {each['old']} to {each['new']}" for each in row["renames"]]:
        yield f"Renamed: {listed(names)}."


def compare_words(row: Row) -> Iterator[str]:
    if row["difference"]:
        yield "differs"
        yield from parting_words(row)
        yield from _blame_words(row)
        if row["editor"]:
            yield _editor_words(row)
        if row["reproduce"]:
            yield f"To see it: {typeable(row['reproduce'])}"
    else:
        yield f"same {_OBSERVED[row['observe']]}, on {counted(row['plays'], 'input')}"
        yield f"In OLD, {coverage_words(row['old'])}. In NEW, {coverage_words(row['new'])}."
        yield from _rename_words(row)
        if not row["edits"]:
            yield "No block that can run was changed, and nothing was saved differently."
        elif not row["unrun"]:
            yield f"Of {counted(len(row['edits']), 'edit')}, none has a block that never ran."
        yield from _some(f"Changed, and never ran: {each['words']}." for each in row["unrun"])
    yield from caveat_words(row)
