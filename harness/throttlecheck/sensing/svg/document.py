"""Parses a vector costume, after the repairs that Scratch makes to its text."""

import math
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from throttlecheck.errors import LimitError
from throttlecheck.sensing.svg.numbers import chromium_numbers

SVG = "http://www.w3.org/2000/svg"
XLINK = "http://www.w3.org/1999/xlink"
XML = "http://www.w3.org/XML/1998/namespace"
SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")
CONTAINERS = ("a", "defs", "g", "marker", "pattern", "svg", "switch", "symbol")
GRAPHICS = (*SHAPES, "image", "text", "use")

_DEEPEST = 200
_PREFIX = f"{{{SVG}}}"
_ATTRIBUTE_NAMES = {f"{{{XLINK}}}href": "href", f"{{{XML}}}space": "xml:space"}
_RESERVED_NAMESPACE = re.compile(rf'(xmlns:(?!xml=)[\w.-]+=)"{re.escape(XML)}"')


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def is_empty(self) -> bool:
        return not (self.width > 0 and self.height > 0)


NOWHERE = Box(0, 0, 0, 0)


def repaired(text: str) -> str:
    start = text.find("<svg ")
    opening = text[start : text.find(">", start) + 1] if start >= 0 else ""
    if opening and "xmlns=" not in opening:
        text = text.replace("<svg ", f'<svg xmlns="{SVG}" ', 1)
    if "&ns_" in opening and "<!DOCTYPE" not in text:
        text = text.replace(opening, re.sub(r"&ns_\w+;", "urn:undeclared", opening), 1)
    if XML in text:
        text = _RESERVED_NAMESPACE.sub(r'\1"urn:reserved"', text)
    if "svg:" in text:
        text = re.sub(r"<(/?)\s*svg:", r"<\1", text)
    for opener, closer in (("<metadata>", "</metadata>"), ("<script", "</script>")):
        start, end = text.find(opener), text.rfind(closer)
        if 0 <= start < end:
            text = text[:start] + text[end + len(closer) :]
    return text


def parse(text: str | bytes) -> Element | None:
    """The root, with plain names for SVG's tags. None if a browser would show an error."""
    try:
        root = fromstring(text)
    except ParseError, ValueError, LookupError:
        return None
    if root.tag != f"{_PREFIX}svg":
        return None
    level = [root]
    for _ in range(_DEEPEST):
        for element in level:
            tag = element.tag
            element.tag = tag[len(_PREFIX) :] if tag.startswith(_PREFIX) else f"{{}}{tag}"
            for long_name in _ATTRIBUTE_NAMES.keys() & element.keys():
                element.attrib.setdefault(
                    _ATTRIBUTE_NAMES[long_name], element.attrib.pop(long_name)
                )
        if not (level := [child for element in level for child in element]):
            return root
    raise LimitError(f"a vector costume nests over {_DEEPEST} deep")


def transform_steps(text: str) -> list[tuple[str, str, str]]:
    """As Scratch splits the attribute: the name, the bracket and what is inside."""
    steps = re.split(r"\)\s*", text)
    return [step.partition("(") for step in steps[: [*steps, ""].index("")]]


def load(content: bytes, sanitises: bool) -> Element | None:
    """None where the editor shows its placeholder."""
    text = content.decode("utf-8-sig", "replace")
    if sanitises:
        from throttlecheck.sensing.svg.sanitise import parse_sanitised

        root = parse_sanitised(text)
    else:
        root = parse(repaired(text))
    pending = [] if root is None or "transform" not in text else [root]
    while pending:
        element = pending.pop()
        if element.tag in CONTAINERS or element.tag in GRAPHICS:
            given = element.get("transform")
            if given and not all(bracket for _, bracket, _ in transform_steps(given)):
                return None
            pending += element if element.tag in CONTAINERS else ()
    return root


def view_box(element: Element) -> Box | None:
    """None if there is none, or it cannot be read."""
    parts = chromium_numbers(element.get("viewBox"))
    is_valid = len(parts) == 4 and min(parts[2:]) >= 0 and all(map(math.isfinite, parts))
    return Box(*parts) if is_valid else None
