"""Writes a copy of a project with comments beside some of its blocks."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from throttlecheck.linting.layout import Area, Layout
from throttlecheck.project.model import Project
from throttlecheck.project.saved import optional

_WIDTH, _LEAST_HEIGHT = 260, 170
_TITLE_BAR, _LINE, _LETTERS_PER_LINE = 56, 20, 26


class Remark(NamedTuple):
    sprite: str
    block: str
    text: str
    topic: str = ""
    """A block takes one remark on each topic."""


def annotated(project: Project, remarks: Iterable[Remark]) -> bytes:
    """The file's bytes with the remarks added. One that is there already is not added again."""
    document = project.archive.document()
    by_sprite: defaultdict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        by_sprite[remark.sprite].append(remark)
    for sprite, saved in zip(project.sprites, document["targets"], strict=True):
        if own := [x for x in by_sprite[sprite.name] if x.block in saved.get("blocks", ())]:
            saved["comments"] = optional(saved, "comments", {})
            layout = Layout(sprite, saved)
            for remark in own:
                _add(saved, layout, remark)
    return project.archive.with_document(document)


def _add(saved: dict[str, Any], layout: Layout, remark: Remark) -> None:
    comments, block = saved["comments"], saved["blocks"][remark.block]
    comment_id = (
        f"throttlecheck-{remark.topic}" + remark.block.encode("utf-8", "surrogatepass").hex()
    )
    present = comments.get(block.get("comment"))
    if comment_id in comments or (present and present.get("text") == remark.text):
        return
    height = _TITLE_BAR + _LINE * len(textwrap.wrap(remark.text, _LETTERS_PER_LINE))
    area: Area = layout.take_room_beside(remark.block, _WIDTH, max(height, _LEAST_HEIGHT))
    # A block holds one comment, so beside a user's own, ours is loose.
    attached = None if present else remark.block
    comments[comment_id] = {
        "blockId": attached,
        **area._asdict(),
        "minimized": False,
        "text": remark.text,
    }
    if attached:
        block["comment"] = comment_id
