"""The cascade: attributes, then style sheets, then the `style` attribute."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import TypeAlias
from xml.etree.ElementTree import Element

from throttlecheck.sensing.svg.numbers import length, numbers
from throttlecheck.values import clamp

Style: TypeAlias = dict[str, str]

INITIAL: Style = {
    "fill": "black",
    "fill-opacity": "1",
    "fill-rule": "nonzero",
    "clip-rule": "nonzero",
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "stroke-linecap": "butt",
    "stroke-linejoin": "miter",
    "stroke-miterlimit": "4",
    "stroke-dasharray": "none",
    "stroke-dashoffset": "0",
    "color": "black",
    "visibility": "visible",
    "font-family": "",
    "font-size": "16",
    "font-weight": "normal",
    "font-style": "normal",
    "text-anchor": "start",
    "white-space": "normal",
    "xml:space": "default",
}
"""The properties that children inherit."""

_OWN = (
    *("opacity", "display", "clip-path", "mask", "filter", "stop-color", "stop-opacity"),
    *("mix-blend-mode", "alignment-baseline"),
)
_KEYWORDS = {
    "stroke-linecap": ("butt", "round", "square"),
    "stroke-linejoin": ("miter", "round", "bevel"),
    "fill-rule": ("nonzero", "evenodd"),
    "text-anchor": ("start", "middle", "end"),
}
_REFERENCE = re.compile(r"""\s*url\(\s*["']?#([^"')]*)""")


def referenced_id(value: str | None) -> str:
    match = _REFERENCE.match(value or "")
    return match[1] if match else ""


def fraction(value: str | None, default: float = 1.0) -> float:
    """An opacity or a gradient offset."""
    given = numbers(value)
    return clamp(given[0] / (100 if "%" in str(value) else 1), 0.0, 1.0) if given else default


@lru_cache(maxsize=1024)
def parse_color(value: str) -> tuple[float, float, float, float] | None:
    from tinycss2 import color3

    color = color3.parse_color(value)
    if color is None or isinstance(color, str):
        return None
    red, green, blue = (round(clamp(channel, 0, 1) * 255) / 255 for channel in color[:3])
    return red, green, blue, color.alpha


@lru_cache(maxsize=1024)
def _declarations(text: str) -> Style:
    import tinycss2

    return {
        each.lower_name: tinycss2.serialize(each.value).strip()
        for each in tinycss2.parse_blocks_contents(text)
        if each.type == "declaration"
    }


def _is_valid(name: str, value: str) -> bool:
    if name in _KEYWORDS:
        return value in _KEYWORDS[name]
    if name in ("fill", "stroke"):
        return (
            value in ("none", "currentColor")
            or value.startswith("url(")
            or bool(parse_color(value))
        )
    if name in ("stroke-width", "font-size"):
        size = length(value)
        return size is not None and size >= 0
    return value not in ("", "inherit")


class Cascade:
    def __init__(self, root: Element) -> None:
        self._from_sheets: defaultdict[Element, list[Style]] = defaultdict(list)
        if sheets := "\n".join("".join(each.itertext()) for each in root.iter("style")).strip():
            self._match(root, sheets)

    def _match(self, root: Element, sheets: str) -> None:
        import cssselect2
        import tinycss2

        matcher = cssselect2.Matcher()
        for rule in tinycss2.parse_stylesheet(sheets):
            if rule.type == "qualified-rule":
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    continue
                for selector in selectors:
                    matcher.add_selector(selector, _declarations(tinycss2.serialize(rule.content)))
        for wrapped in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
            self._from_sheets[wrapped.etree_element] += [
                each[-1] for each in matcher.match(wrapped)
            ]

    def style(self, element: Element, parent: Style = INITIAL) -> Style:
        style = {name: parent[name] for name in INITIAL}
        inline = _declarations(element.attrib["style"]) if "style" in element.attrib else {}
        for layer in (element.attrib, *self._from_sheets.get(element, ()), inline):
            for name, value in layer.items():
                if (name in INITIAL or name in _OWN) and _is_valid(name, value := value.strip()):
                    style[name] = value
        if style["font-size"] != parent["font-size"]:
            outer = float(parent["font-size"])
            style["font-size"] = repr(length(style["font-size"], outer, outer))
        return style
