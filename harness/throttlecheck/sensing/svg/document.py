"""Parses a vector costume, after the repairs that Scratch makes to its text."""

import math
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from throttlecheck.errors import LimitError
from throttlecheck.sensing.svg.numbers import chromium_numbers

_DEEPEST = 200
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
    if "<!DOCTYPE" not in text:
        text = re.sub(r"&ns_\w+;", "urn:undeclared", text)
    text = _RESERVED_NAMESPACE.sub(r'\1"urn:reserved"', text)
    text = re.sub(r"<(/?)\s*svg:", r"<\1", text)
    start, end = text.find("<metadata>"), text.rfind("</metadata>")
    return text[: start + len("<metadata>")] + text[end:] if 0 <= start < end else text


def parse(content: bytes) -> Element | None:
    """The root, with plain names for tags. Like a browser, this keeps what precedes an error."""
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    root, depth = None, 0
    try:
        parser.feed(_repaired(content.decode("utf-8-sig", "replace")))
        for event, element in parser.read_events():  # type: ignore[misc]
            assert isinstance(element, Element)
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
