"""Says what a file is, when it is not a Scratch project."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any

from throttlecheck.errors import ProjectError

HEAD_BYTES = 8192
"""As much of a file as tells its kind."""
_SPRITE = "a single sprite"
_LINK = re.compile(rb"scratch\.mit\.edu/projects/\d")
_NEVER_IN_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_TEXTS = {
    rb"<svg\b": "a picture (SVG)",
    rb"<!doctype html|<html\b": "a web page",
    rb"<project\b[^>]*app=.Snap!": "a Snap! project",
}
_MEDIA = {"image": "a picture", "video": "a video", "audio": "a sound", "font": "a font"}


def not_a_project(kind: str) -> ProjectError:
    return ProjectError(f"this is {kind}, not a Scratch project")


def kind_of_file(head: bytes, members: Collection[str] = ()) -> str:
    """`members` are the names in it, if it is a zip file."""
    import filetype

    if not head.strip():
        return "an empty file"
    if head.startswith(b"ObjS") or "sprite.json" in {PurePosixPath(each).name for each in members}:
        return _SPRITE
    if known := filetype.guess(head):
        if known.extension == "zip":
            return "a zip file that holds no project.json"
        if filetype.is_document(head) or known.extension in ("pdf", "rtf"):
            return f"a document ({known.extension.upper()})"
        return f"{_MEDIA.get(known.mime.partition('/')[0], 'a file')} ({known.extension.upper()})"
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "replace").encode()
    if _NEVER_IN_TEXT.search(head):
        return "a file of an unknown kind"
    marked = (kind for mark, kind in _TEXTS.items() if re.search(mark, head[:512], re.IGNORECASE))
    link = "a text file with a link to Scratch's website"
    return next(marked, link if _LINK.search(head) else "a text file")


def kind_of_document(document: Any) -> str:
    """Of JSON that has no targets."""
    saved = document if isinstance(document, dict) else {}
    if "costumes" in saved and "blocks" in saved:
        return _SPRITE
    if any(isinstance(page, dict) and "targets" in page for page in saved.values()):
        return "a project with several pages, as Mind+ saves it"
    return "JSON with no list of targets"
