"""Parses a vector costume, after the repairs that Scratch makes to its text."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from throttlecheck.errors import LimitError
from throttlecheck.sensing.svg.numbers import chromium_numbers

_DEEPEST = 200
_USUAL_HEAD = 1024
_SVG = "{http://www.w3.org/2000/svg}"
_ATTRIBUTE_NAMES = {
    "{http://www.w3.org/1999/xlink}href": "href",
    "{http://www.w3.org/XML/1998/namespace}space": "xml:space",
}
_RESERVED_NAMESPACE = re.compile(
    r'(xmlns:(?!xml=)[\w.-]+=)"http://www\.w3\.org/XML/1998/namespace"'
)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def _repaired(text: str) -> str:
    if "&ns_" in text and "<!DOCTYPE" not in text:
        text = re.sub(r"&ns_\w+;", "urn:undeclared", text)
    text = _RESERVED_NAMESPACE.sub(r'\1"urn:reserved"', text)
    if "svg:" in text:
        text = re.sub(r"<(/?)\s*svg:", r"<\1", text)
    start, end = text.find("<metadata>"), text.rfind("</metadata>")
    return text[: start + len("<metadata>")] + text[end:] if 0 <= start < end else text


def _events(text: str, step: int) -> Iterator[Any]:
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    for start in range(0, len(text), step):
        parser.feed(text[start : start + step])
        yield from parser.read_events()


def parse(content: bytes, root_only: bool = False) -> Element | None:
    """The root, with plain names for tags. Like a browser, this keeps what precedes an error."""
    text = _repaired(content.decode("utf-8-sig", "replace"))
    root, depth = None, 0
    try:
        for event, element in _events(text, _USUAL_HEAD if root_only else len(text) + 1):
            depth += 1 if event == "start" else -1
            if depth > _DEEPEST:
                raise LimitError(f"a vector costume nests over {_DEEPEST} deep")
            if event == "start":
                root = element if root is None else root
                element.tag = element.tag.removeprefix(_SVG)
                for long_name in _ATTRIBUTE_NAMES.keys() & element.attrib.keys():
                    element.attrib.setdefault(
                        _ATTRIBUTE_NAMES[long_name], element.attrib.pop(long_name)
                    )
            if root_only:
                break
    except ParseError:
        pass
    return root if root is not None and root.tag == "svg" else None


def view_box(element: Element) -> Box | None:
    """None if there is none. One that cannot be read is empty, as in a browser."""
    text = element.get("viewBox")
    if not text:
        return None
    parts = chromium_numbers(text)
    is_valid = len(parts) == 4 and min(parts[2:]) >= 0 and all(map(math.isfinite, parts))
    return Box(*parts) if is_valid else Box(0, 0, 0, 0)
