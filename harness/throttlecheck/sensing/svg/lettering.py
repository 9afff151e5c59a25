"""What a span's style means for its letters: fonts, spacing, baselines and lines under them."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from throttlecheck.sensing.svg.glyphs import Typeface
from throttlecheck.sensing.svg.images import data_of
from throttlecheck.sensing.svg.letters import Letter, Span
from throttlecheck.sensing.svg.numbers import length
from throttlecheck.sensing.svg.scene import Scene
from throttlecheck.sensing.svg.style import Style
from throttlecheck.sensing.svg.typefaces import (
    FontChoice,
    Fonts,
    embedded_typeface,
    scratch_typeface,
)
from throttlecheck.system.fonts import SCRATCH_FONTS
from throttlecheck.values import js_round

_SMALL_CAPITALS = 0.7


class Kind(NamedTuple):
    """Letters of one kind are shaped together."""

    fonts: Fonts
    features: tuple[tuple[str, bool], ...]
    letter_spacing: float
    word_spacing: float


class Lettering:
    def __init__(self, scene: Scene, scale: float, is_vertical: bool) -> None:
        self._scene, self._scale, self._is_vertical = scene, scale, is_vertical
        self._fonts: dict[FontChoice, Fonts] = {}
        self._rises: dict[Span, float] = {}

    @cached_property
    def _own_fonts(self) -> dict[str, Typeface]:
        """Scratch puts one of its fonts into a picture only if an attribute names it alone."""
        scene = self._scene
        named = (
            SCRATCH_FONTS.keys()
            if scene.has_all_fonts
            else SCRATCH_FONTS.keys() & scene.named_fonts
        )
        own = {name.lower(): scratch_typeface(name) for name in named}
        for face in scene.cascade.font_faces:
            content = data_of(
                face.get("src", "").partition("url(")[2].partition(")")[0].strip("\"'")
            )
            if content and (typeface := embedded_typeface(content)):
                own[face.get("font-family", "").strip("\"'").lower()] = typeface
            elif content:
                scene.notes.add("a WOFF font inside an SVG is not read, so another stands in")
        return own

    def fonts(self, style: Style, is_small: bool = False) -> Fonts:
        size = style.font_size * self._scale
        choice = FontChoice(
            style["font-family"],
            js_round(size * _SMALL_CAPITALS) if is_small else size,
            int(style["font-weight"]) >= 600,
            style["font-style"] != "normal",
            style["text-rendering"] == "geometricprecision",
        )
        if choice not in self._fonts:
            self._fonts[choice] = Fonts(choice, self._own_fonts)
        return self._fonts[choice]

    def _kind(self, style: Style, is_small: bool) -> Kind:
        letter, word = (
            (length(style[name], style.font_size, style.font_size) or 0.0) * self._scale
            for name in ("letter-spacing", "word-spacing")
        )
        off = (
            ["liga", "clig", "calt"] if letter or style["text-rendering"] == "optimizespeed" else []
        )
        off += ["kern"] if style["font-kerning"] == "none" else []
        return Kind(self.fonts(style, is_small), tuple((name, False) for name in off), letter, word)

    def kinds(self, letters: list[Letter]) -> tuple[str, list[Kind]]:
        """With the text to shape, in which small capitals are capitals."""
        shown, kinds, known = "", [], dict[tuple[Span, bool], Kind]()
        for each in letters:
            is_small = each.span.style["font-variant"] == "small-caps" and each.text.islower()
            if (each.span, is_small) not in known:
                known[each.span, is_small] = self._kind(each.span.style, is_small)
            shown += each.text.upper()[0] if is_small else each.text
            kinds.append(known[each.span, is_small])
        return shown, kinds

    def extent(self, span: Span) -> tuple[float, float]:
        """The ascent and the descent."""
        metrics = self.fonts(span.style).metrics
        return js_round(-metrics.fAscent), js_round(metrics.fDescent)

    def _height_of(self, baseline: str, span: Span) -> float:
        """Above the alphabetic baseline."""
        ascent, descent = self.extent(span)
        if baseline == "auto" and self._is_vertical:
            baseline = "central"
        heights: dict[str, float] = {
            "middle": self.fonts(span.style).metrics.fXHeight / 2,
            "central": (ascent - descent) / 2,
            "hanging": 0.8 * ascent,
            "mathematical": ascent / 2,
            **dict.fromkeys(("text-before-edge", "before-edge"), ascent),
            **dict.fromkeys(("text-after-edge", "after-edge", "ideographic"), -descent),
        }
        return heights.get(baseline, 0.0)

    def _shift(self, span: Span) -> float:
        style, half = span.style, sum(self.extent(span)) / 2
        shift = length(style["baseline-shift"], style.font_size, style.font_size) or 0.0
        return {"super": half, "sub": -half}.get(style["baseline-shift"], shift * self._scale)

    def rise(self, span: Span) -> float:
        """How far the span's alphabetic baseline is above the place that the text is given."""
        if span not in self._rises:
            style, parent = span.style, span.parent
            baseline = style["alignment-baseline"]
            own = baseline if baseline not in ("auto", "baseline") else style["dominant-baseline"]
            rise = -self._height_of(own, span)
            if parent:
                rise += self._shift(span)
            if parent and parent.parent:
                rise += self.rise(parent) + self._height_of(
                    parent.style["dominant-baseline"], parent
                )
            elif parent:
                rise += self._shift(parent)
            self._rises[span] = rise
        return self._rises[span]

    def decorations(
        self, span: Span, lines: Collection[str]
    ) -> Iterator[tuple[Span, float, float]]:
        """The span that paints each line, the line's top from the baseline, and its thickness."""
        for owner in span.lineage():
            for line in (each for each in lines if each in owner.style["text-decoration"].split()):
                ascent = self.extent(span)[0]
                thickness = max(1.0, span.style.font_size * self._scale / 10)
                tops = {
                    "underline": max(1.0, -(-thickness // 2)),
                    "overline": -ascent - thickness // 1,
                    "line-through": -ascent / 3 - thickness / 2,
                }
                yield owner, tops[line], thickness
