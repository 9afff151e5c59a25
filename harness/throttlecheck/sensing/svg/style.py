"""The cascade: attributes, then style sheets, then the `style` attribute."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from throttlecheck.sensing.svg.numbers import length
from throttlecheck.sensing.svg.properties import (
    ATTRIBUTES,
    BLACK,
    FONT_SIZES,
    INHERITED,
    PROPERTIES,
    Color,
    checked,
    parse_color,
)

_REFERENCE = re.compile(r"""\s*url\(\s*["']?#([^"')]*)""")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_FONT = re.compile(
    r"((?:[\w-]+\s+){0,4}?)([\d.]+(?:[a-z]+|%)|[\w-]*(?:small|medium|large)\w*)(?:\s*/\s*\S+)?\s+(.+)"
)
_SIMPLE_BLOCK = re.compile(r"[\w\s:;#.,%-]*")
_SAME_AS = {"background": "background-color", "text-decoration-line": "text-decoration"}
_DEEPEST_VARIABLE, _LONGEST_VALUE = 8, 100_000


class Style(dict[str, str]):
    """Holds only what was set."""

    def __missing__(self, name: str) -> str:
        return PROPERTIES[name].keywords[0]

    @property
    def font_size(self) -> float:
        return float(self["font-size"])

    def color(self, value: str) -> Color:
        return parse_color(self["color"] if value.lower() == "currentcolor" else value) or BLACK


class _Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


def referenced_id(value: str | None) -> str:
    match = _REFERENCE.match(value or "")
    return unquote(match[1].strip()) if match else ""


@lru_cache(maxsize=1024)
def _declarations(text: str) -> tuple[_Declaration, ...]:
    if _SIMPLE_BLOCK.fullmatch(text):
        # Scratch's paint editor writes such a block on every shape, so this spares an import.
        pairs = (each.partition(":") for each in text.split(";") if ":" in each)
        named = ((name.strip(), value.strip()) for name, _, value in pairs)
        return tuple(_Declaration(n if n[:2] == "--" else n.lower(), v, False) for n, v in named)
    import tinycss2

    return tuple(
        _Declaration(
            each.name if each.name.startswith("--") else each.lower_name,
            tinycss2.serialize(each.value).strip(),
            each.important,
        )
        for each in tinycss2.parse_blocks_contents(text, skip_comments=True)
        if each.type == "declaration"
    )


def _longhands(name: str, value: str) -> Iterator[tuple[str, str]]:
    if name == "marker":
        yield from ((f"marker-{place}", value) for place in ("start", "mid", "end"))
    elif name == "font" and (match := _FONT.fullmatch(value)):
        for part in ("font-style", "font-variant", "font-weight"):
            yield from ((part, word) for word in ("normal", *match[1].split()))
        yield from (("font-kerning", "auto"), ("font-size", match[2]), ("font-family", match[3]))
    elif (name := _SAME_AS.get(name, name)) in PROPERTIES:
        yield name, value


def _substituted(value: str, style: Style) -> str:
    for _ in range(_DEEPEST_VARIABLE):
        if "var(" in value and len(value) < _LONGEST_VALUE:
            value = _VARIABLE.sub(lambda use: style.get(use[1], use[2] or "?"), value)
    return value


def _font_size(value: str, outer: float) -> float:
    relative = {"larger": outer * 1.2, "smaller": outer / 1.2}
    return (FONT_SIZES | relative).get(value) or length(value, outer, outer) or 0.0


def _font_weight(value: str, outer: int) -> str:
    bolder = "400" if outer < 350 else "700" if outer < 550 else "900"
    lighter = "100" if outer < 550 else "400" if outer < 750 else "700"
    return {"normal": "400", "bold": "700", "bolder": bolder, "lighter": lighter}.get(value, value)


class Cascade:
    def __init__(self, root: Element) -> None:
        self._from_sheets: defaultdict[Element, list[_Declaration]] = defaultdict(list)
        self.font_faces: list[dict[str, str]] = []
        sheets = (each for each in root.iter("style") if each.get("type", "") in ("", "text/css"))
        if text := "\n".join("".join(each.itertext()) for each in sheets).strip():
            self._match(root, text)

    def _rules(self, source: Any) -> Iterator[Any]:
        import tinycss2

        for rule in tinycss2.parse_stylesheet(source):
            if rule.type == "qualified-rule":
                yield rule
            elif rule.type == "at-rule" and rule.content:
                medium = tinycss2.serialize(rule.prelude).strip()
                if rule.lower_at_keyword == "font-face":
                    declared = _declarations(tinycss2.serialize(rule.content))
                    self.font_faces.append({name: value for name, value, _ in declared})
                elif rule.lower_at_keyword == "media" and re.search("^all$|^screen$|light", medium):
                    yield from self._rules(rule.content)

    def _match(self, root: Element, sheets: str) -> None:
        import cssselect2
        import tinycss2

        matcher = cssselect2.Matcher()
        for rule in self._rules(sheets):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue
            for selector in selectors:
                matcher.add_selector(selector, _declarations(tinycss2.serialize(rule.content)))
        for wrapped in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
            for *_, pseudo_element, declarations in matcher.match(wrapped):
                self._from_sheets[wrapped.etree_element] += () if pseudo_element else declarations

    def style(self, element: Element, parent: Style) -> Style:
        style = Style({n: v for n, v in parent.items() if n in INHERITED or n.startswith("--")})
        declared = [*self._from_sheets.get(element, ()), *_declarations(element.get("style", ""))]
        declared.sort(key=lambda each: each.is_important)
        style.update((name, value) for name, value, _ in declared if name.startswith("--"))
        given = [pair for pair in element.items() if pair[0] in ATTRIBUTES]
        for name, value, _ in declared:
            given += _longhands(name, _substituted(value, style) if name == "font" else value)
        for name, text in given:
            found = (
                checked(name, text)
                if "var(" not in text
                else checked(name, _substituted(text, style)) or "unset"
            )
            if found == "unset":
                found = "inherit" if name in INHERITED else "initial"
            if found == "inherit" or (name, found) == ("color", "currentcolor"):
                style[name] = parent[name]
            elif found == "initial":
                style.pop(name, None)
            elif found and name == "font-size":
                style[name] = repr(_font_size(found, parent.font_size))
            elif found and name == "font-weight":
                style[name] = _font_weight(found, int(parent[name]))
            elif found:
                style[name] = found
        return style
