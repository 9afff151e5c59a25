"""The letters of a `<text>`, each with its style and the place that attributes give it."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from throttlecheck.sensing.svg.numbers import NUMBER, length, words
from throttlecheck.sensing.svg.scene import Node, is_for_us, whole_for
from throttlecheck.sensing.svg.style import Style

_SPANS = ("tspan", "a", "textPath")
_CASES = {"uppercase": str.upper, "lowercase": str.lower, "capitalize": str.title}


@dataclass(eq=False)
class Span:
    element: Element
    style: Style
    parent: Span | None
    start: int = 0
    end: int = 0

    def lineage(self) -> list[Span]:
        """From the `<text>` inwards."""
        return [*(self.parent.lineage() if self.parent else ()), self]


@dataclass
class Letter:
    text: str
    span: Span
    given: dict[str, float] = field(default_factory=dict)
    """Of `x`, `y`, `dx`, `dy` and `rotate`."""


class Letters:
    def __init__(self, node: Node) -> None:
        self._node = node
        self.letters: list[Letter] = []
        self.spans: list[Span] = []
        """Outer ones first."""
        self._collapses = True
        style = Style(node.style)
        if lines := node.scene.text_lines_around(node.element):
            style["text-decoration"] = f"{style['text-decoration']} {lines}"
        self._read(Span(node.element, style, None))
        if self._collapses and self.letters:
            self.letters.pop()
        for span in self.spans:
            span.end = min(span.end, len(self.letters))
            if span.element.tag in ("text", "tspan"):
                self._position(span)

    def _read(self, span: Span) -> None:
        self.spans.append(span)
        span.start = len(self.letters)
        self._add(span, span.element.text)
        for child in span.element:
            is_allowed = child.tag != "textPath" or span.element.tag in ("text", "a")
            if child.tag in _SPANS and is_allowed and is_for_us(child):
                self._node.scene.count_work()
                style = self._node.scene.cascade.style(child, span.style)
                if style["display"] != "none":
                    self._read(Span(child, style, span))
            self._add(span, child.tail)
        span.end = len(self.letters)

    def _add(self, span: Span, text: str | None) -> None:
        style = span.style
        text = _CASES.get(style["text-transform"], str)(re.sub(r"[\t\r\n]", " ", text or ""))
        is_kept = style["xml:space"] == "preserve" or style["white-space"] in (
            "pre",
            "pre-wrap",
            "break-spaces",
        )
        if not is_kept:
            text = re.sub(" +", " ", text.lstrip(" ") if self._collapses else text)
        if text:
            self._collapses = not is_kept and text.endswith(" ")
            self.letters += (Letter(letter, span) for letter in text)

    def _position(self, span: Span) -> None:
        letters = self.letters[span.start : span.end]
        for name in ("x", "y", "dx", "dy"):
            whole = whole_for(name, self._node.viewport)
            for letter, text in zip(letters, words(span.element.get(name, "")), strict=False):
                if (found := length(text, whole, span.style.font_size)) is None:
                    break
                letter.given[name] = found
        given = words(span.element.get("rotate", ""))
        if given and all(map(NUMBER.fullmatch, given)):
            turns = list(map(float, given))
            for at, letter in enumerate(letters):
                letter.given["rotate"] = turns[min(at, len(turns) - 1)]
