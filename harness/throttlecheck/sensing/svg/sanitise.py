"""What is left of an SVG in releases that sanitise it. They read it as HTML and drop what
could run or fetch, and with that `use` and every filter primitive."""

import re
from xml.etree.ElementTree import Element, tostring

from throttlecheck.sensing.svg.document import SHAPES, SVG, XLINK, XML, parse, repaired

_KEPT = {
    *SHAPES,
    *("svg", "g", "defs", "symbol", "switch", "style", "image", "text", "tspan", "textPath"),
    *("clipPath", "mask", "filter", "marker", "pattern", "linearGradient", "radialGradient"),
    *("stop", "title", "desc", "metadata", "font", "tref", "altGlyph", "view"),
    *("animateTransform", "animateMotion"),
}
_DROPPED_WHOLE = ("foreignObject", "script", "audio", "video", "template", "iframe")
_DROPPED_ATTRIBUTES = {
    *("dominant-baseline", "vector-effect", "fr", "unicode-bidi", "requiredExtensions"),
    *("paint-server", "side", "white-space"),
}
_OUTSIDE = r"""url\(\s*+["']?+(?!#|data:)"""
_OUTSIDE_DECLARATION = re.compile(rf"[\w-]++\s*+:[^;{{}}]*?{_OUTSIDE}[^;{{}}]*", re.IGNORECASE)
# Where reading it as HTML can give another tree than reading it as XML.
_ODD_MARKUP = ("<!ENTITY", "<svg:", "]&gt;", "\xa0", "&#160;", "&#xa0;", "&#xA0;", "viewbox=")
_PREFIXES = {
    f"{{{XLINK}}}": "xlink:",
    f"{{{XML}}}": "xml:",
    "{http://www.w3.org/2000/xmlns/}": "xmlns:",
}


def _clean(element: Element) -> None:
    for name, value in element.items():
        is_outside = name.endswith("href") and not value.lstrip().lower().startswith(("#", "data:"))
        if (
            name in _DROPPED_ATTRIBUTES
            or is_outside
            or ("url(" in value and re.search(_OUTSIDE, value))
        ):
            del element.attrib[name]
    if element.tag == "style" and element.text and "url(" in element.text:
        element.text = _OUTSIDE_DECLARATION.sub("", element.text)
    at = 0
    while at < len(element):
        child = element[at]
        if child.tag in _KEPT:
            at += 1
            continue
        is_emptied = child.tag in _DROPPED_WHOLE or not isinstance(child.tag, str)
        inside = [] if is_emptied else list(child)
        element[at : at + 1] = inside
        _add_text(element, at, None if is_emptied else child.text)
        _add_text(element, at + len(inside), child.tail)


def _add_text(parent: Element, place: int, text: str | None) -> None:
    if text and place:
        parent[place - 1].tail = (parent[place - 1].tail or "") + text
    elif text:
        parent.text = (parent.text or "") + text


def cleaned(root: Element) -> Element:
    pending = [root]
    while pending:
        _clean(element := pending.pop())
        pending += element
    return root


def _through_html(text: str) -> Element | None:
    import tinyhtml5

    body = tinyhtml5.parse(text).find("{*}body")
    root = None if body is None else body.find(f".//{{{SVG}}}svg")
    # Scratch cuts off the `]>` that a DOCTYPE leaves before the picture, but nothing more.
    if body is None or root is None:
        return None
    around = [body, *(each for each in body if root in each)]
    outside = "".join(
        [*(each.text or "" for each in around), *(each.tail or "" for each in body)]
    ).strip()
    if outside not in ("", "]>"):
        return None
    for element in root.iter():
        if isinstance(element.tag, str):
            element.tag = element.tag.removeprefix(f"{{{SVG}}}")
        names = {}
        for name, value in element.items():
            space = name[: name.find("}") + 1]
            plain = name.replace(space, _PREFIXES.get(space, ""), 1).replace("xmlns:xmlns", "xmlns")
            if space or re.fullmatch(r"[A-Za-z][\w-]*", name):
                names[plain] = value
        element.attrib = names
    root.tail = None
    try:
        written = tostring(cleaned(root), "unicode")
    except RecursionError:
        return None
    # HTML writes a no-break space as an entity that XML lacks. At the other sign Scratch cuts the
    # start off, to be rid of what a DOCTYPE leaves.
    is_spoilt = "\xa0" in written or "]&gt;" in written
    return None if is_spoilt else parse(repaired(written))


def parse_sanitised(text: str) -> Element | None:
    is_odd = any(each in text for each in _ODD_MARKUP) or re.search(r"<\w+:(g|path|rect)\b", text)
    root = None if is_odd else parse(repaired(text))
    return _through_html(text) if root is None else cleaned(root)
