"""Lays out `<text>` as Chromium does: at the size that it has in the finished picture."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise, product, starmap
from typing import TYPE_CHECKING
from unicodedata import bidirectional

import skia

from throttlecheck.sensing.protocol import Point
from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.glyphs import draw_glyphs, ink
from throttlecheck.sensing.svg.lettering import Lettering
from throttlecheck.sensing.svg.letters import Letters, Span
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, rotation, union
from throttlecheck.sensing.svg.numbers import fraction, length
from throttlecheck.sensing.svg.paints import contour_lengths
from throttlecheck.sensing.svg.scene import Node
from throttlecheck.sensing.svg.scripts import bidi_levels, in_visual_order, runs_of
from throttlecheck.sensing.svg.shapes import path_from, segments
from throttlecheck.sensing.svg.style import Style
from throttlecheck.sensing.svg.typefaces import Cluster

if TYPE_CHECKING:
    from throttlecheck.sensing.svg.painter import Painter

_ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}
_VERTICAL = ("tb", "tb-rl", "vertical-rl", "vertical-lr")
_NOT_ON_SPANS = ("text-shadow", "filter", "mask", "clip-path")
_ROUGH = (
    *("alignment-baseline", "dominant-baseline", "baseline-shift", "text-decoration"),
    *("writing-mode", "direction", "unicode-bidi"),
)
_SIDEWAYS = Matrix(0, 1, -1, 0)


@dataclass
class _Placed:
    """Lengths are in user units times the layout's scale. `x` runs along the line."""

    cluster: Cluster
    span: Span
    advance: float
    x: float = 0
    y: float = 0
    rise: float = 0
    """How far its baseline is above the line's."""
    stretch: float = 1
    turn: Matrix = IDENTITY
    """About its own place."""


class Text:
    def __init__(self, node: Node) -> None:
        self._node, style = node, node.style
        self._scale = 1.0 if style["text-rendering"] == "geometricprecision" else node.scale or 1.0
        self._is_vertical = style["writing-mode"] in _VERTICAL
        self._lettering = Lettering(node.scene, self._scale, self._is_vertical)
        read = Letters(node)
        self._letters = read.letters
        self._paths = {
            at: span
            for span in read.spans
            if span.element.tag == "textPath"
            for at in range(span.start, span.end)
        }
        chunks = list(map(self._shaped, self._chunks()))
        self._placed = [each for chunk in chunks for each in chunk]
        self._lay_out(chunks, read.spans)
        self._note_limits(read.spans)

    def _note_limits(self, spans: list[Span]) -> None:
        notes = self._node.scene.notes
        # Scratch 2 put this alignment on every text, where it moves nothing.
        styled = (each for each in spans if each.style["alignment-baseline"] != "text-before-edge")
        is_styled = any(each.style[name] != Style()[name] for each in styled for name in _ROUGH)
        is_fitted = any("textLength" in each.element.attrib for each in spans)
        if any(each.style["letter-spacing"] != Style()["letter-spacing"] for each in spans) and any(
            bidirectional(each.text[0]) == "AL" for each in self._letters
        ):
            notes.add("Arabic text with spaced letters may be misplaced")
        if (
            is_styled
            or is_fitted
            or any(each.turn != IDENTITY or each.advance < 0 for each in self._placed)
        ):
            notes.add("text that is turned, shifted, fitted or ruled may be misplaced")
        for span, name in product(spans, _NOT_ON_SPANS):
            if name in span.style and (span.parent or name == "text-shadow"):
                notes.add(f"the {name} of a span of text is left out")

    def _given(self, at: int, name: str) -> float | None:
        """With `x` along the line and `y` across it."""
        if not self._is_vertical:
            found = self._letters[at].given.get(name)
            return found and found * self._scale
        found = self._letters[at].given.get(name[:-1] + ("y" if name[-1] == "x" else "x"))
        return found and found * self._scale * (1 if name[-1] == "x" else -1)

    def _chunks(self) -> Iterator[range]:
        """Each starts at a stated place, and is anchored by itself."""
        starts = [
            at
            for at, letter in enumerate(self._letters)
            if not at
            or letter.given.keys() & {"x", "y"}
            or self._paths.get(at) is not self._paths.get(at - 1)
        ]
        return starmap(range, pairwise([*starts, len(self._letters)]))

    def _shaped(self, chunk: range) -> list[_Placed]:
        """From the left, which is also how Chromium counts letters to find their attributes."""
        letters = self._letters[chunk.start : chunk.stop]
        text = "".join(each.text for each in letters)
        levels = bidi_levels(text, self._node.style["direction"] == "rtl")
        for at, letter in enumerate(letters):
            if letter.span.style["unicode-bidi"].endswith("override"):
                levels[at] = int(letter.span.style["direction"] == "rtl")
        shown, kinds = self._lettering.kinds(letters)
        found: list[tuple[int, _Placed]] = []
        for span, level, is_emoji in runs_of(text, levels, kinds):
            kind = kinds[span.start]
            for cluster in kind.fonts.shape(
                shown, span, bool(level % 2), is_emoji, dict(kind.features)
            ):
                letter = letters[cluster.start]
                is_joined = unicodedata.bidirectional(letter.text) == "AL"
                spacing = (0 if is_joined else kind.letter_spacing) + (
                    kind.word_spacing if letter.text in " \xa0" else 0
                )
                moved = cluster._replace(start=chunk.start + cluster.start)
                rise = self._lettering.rise(letter.span)
                found.append(
                    (level, _Placed(moved, letter.span, cluster.advance + spacing, rise=rise))
                )
        placed = in_visual_order(found)
        for each, at in zip(placed, sorted(each.cluster.start for each in placed), strict=True):
            each.cluster = each.cluster._replace(start=at)
        return placed

    def _lay_out(self, chunks: list[list[_Placed]], spans: list[Span]) -> None:
        x = y = start = 0.0
        for each, following in zip(self._placed, [*self._placed[1:], None], strict=False):
            at = each.cluster.start
            if at in self._paths and self._paths[at].start == at:
                y = 0.0
            step = self._given(at, "dx") or 0
            x, start, y = x + step, start + step, y + (self._given(at, "dy") or 0)
            each.x, each.y = x, y
            x += each.advance
            if following is None or self._starts_piece(following, each):
                # Each piece is as wide as a whole number of 64ths.
                x = start + math.ceil((x - start) * 64) / 64
                each.advance, start = x - each.x, x
        for span in reversed(spans):
            self._stretch(span)
        across = down = 0.0
        for chunk in filter(None, chunks):
            at = min(each.cluster.start for each in chunk)
            if at in self._paths and self._paths[at].start == at:
                across, down = (self._given(at, "dx") or 0) - chunk[0].x, 0.0
            if (stated := self._given(at, "x")) is not None:
                across = stated + (self._given(at, "dx") or 0) - chunk[0].x
            if (stated := self._given(at, "y")) is not None and at not in self._paths:
                down = stated + (self._given(at, "dy") or 0) - chunk[0].y
            style = self._letters[at].span.style
            share = _ANCHORS[style["text-anchor"]]
            share = 1 - share if self._node.style["direction"] == "rtl" else share
            left, right = (
                min(each.x for each in chunk),
                max(each.x + each.advance for each in chunk),
            )
            anchoring = chunk[0].x - left - share * (right - left)
            for each in chunk:
                each.x, each.y = each.x + across + anchoring, each.y + down
        self._turn()

    def _starts_piece(self, each: _Placed, before: _Placed) -> bool:
        at = each.cluster.start
        return each.span is not before.span or at in self._paths or bool(self._letters[at].given)

    def _stretch(self, span: Span) -> None:
        """`textLength`."""
        wanted = length(
            span.element.get("textLength"), self._node.viewport.width, span.style.font_size
        )
        places = (
            [
                at
                for at, each in enumerate(self._placed)
                if span.start <= each.cluster.start < span.end
            ]
            if wanted
            else []
        )
        if not wanted or wanted < 0 or not places:
            return
        own = self._placed[places[0] : places[-1] + 1]
        left = min(each.x for each in own)
        width = max(each.x + each.advance for each in own) - left
        excess = wanted * self._scale - width
        if span.element.get("lengthAdjust") == "spacingAndGlyphs" and width > 0:
            ratio = 1 + excess / width
            for each in own:
                each.x, each.advance = left + (each.x - left) * ratio, each.advance * ratio
                each.turn, each.stretch = each.turn @ Matrix(a=ratio), each.stretch * ratio
        else:
            for at, each in enumerate(own):
                each.x += excess * at / max(1, len(own) - 1)
        for each in self._placed[places[-1] + 1 :]:
            each.x += excess

    def _turn(self) -> None:
        """Takes each cluster from its place along the line to its place in the picture."""
        tracks = {span: _Track(self._node, span, self._scale) for span in set(self._paths.values())}
        kept: list[_Placed] = []
        after_path: Point | None = None
        shift = 0.0, 0.0
        for each in self._placed:
            letter = self._letters[each.cluster.start]
            if turn := letter.given.get("rotate"):
                each.turn = rotation(turn) @ each.turn
            if span := self._paths.get(each.cluster.start):
                after_path = tracks[span].end
                if (frame := tracks[span].at(each.x + each.advance / 2)) is None:
                    continue
                each.x, each.y = frame.apply(-each.advance / 2, each.y)
                each.turn = frame._replace(e=0, f=0) @ each.turn
            else:
                if after_path:
                    shift = after_path[0] - each.x, after_path[1] - each.y
                    after_path = None
                if letter.given.keys() & {"x", "y"}:
                    shift = 0.0, 0.0
                each.x, each.y = each.x + shift[0], each.y + shift[1]
                if self._is_vertical:
                    self._stand(each, letter.text)
            kept.append(each)
        self._placed = kept

    def _stand(self, each: _Placed, letter: str) -> None:
        """In a column, wide letters stand upright and the others lie on their side."""
        each.x, each.y = _SIDEWAYS.apply(each.x, each.y)
        if unicodedata.east_asian_width(letter) in "WF":
            each.x, each.y, each.rise = each.x - each.advance / 2, each.y + 0.88 * each.advance, 0
        else:
            each.turn = _SIDEWAYS @ each.turn

    @cached_property
    def box(self) -> Box | None:
        def cell(each: _Placed) -> Box:
            ascent, descent = self._lettering.extent(each.span)
            own = Box(0, -each.rise - ascent, each.advance / each.stretch, ascent + descent)
            font = each.cluster.font
            inks = (
                Matrix(e=x, f=y - each.rise).around(ink(font, glyph))
                for glyph, x, y in each.cluster.glyphs
            )
            whole = union([own, *(each for each in inks if not each.is_empty())]) or own
            return (Matrix(e=each.x, f=each.y) @ each.turn).around(whole)

        found = union(map(cell, self._placed))
        return found and Box(*(part / self._scale for part in found))

    def draw(self, painter: Painter) -> None:
        canvas = painter.canvas
        if not painter.is_raster:
            self._node.scene.notes.add("text inside a pattern may be a pixel off")
        canvas.scale(1 / self._scale, 1 / self._scale)
        runs = groupby(self._placed, lambda each: (each.span, each.turn == IDENTITY or id(each)))
        for run in (list(each) for _, each in runs):
            first, span = run[0], run[0].span
            if span.style["visibility"] != "visible":
                continue
            turn = Matrix(e=first.x, f=first.y) @ first.turn @ Matrix(e=-first.x, f=-first.y)
            with skia.AutoCanvasRestore(canvas):
                if first.turn != IDENTITY:
                    canvas.concat(turn.to_skia())
                to_user = (turn.inverse() @ Matrix(a=self._scale, d=self._scale)).to_skia()
                opacity = math.prod(fraction(each.style["opacity"]) for each in span.lineage()[1:])
                if opacity < 1:
                    canvas.saveLayer(None, skia.Paint(Alphaf=opacity))
                self._draw_run(painter, run, to_user)

    def _draw_run(self, painter: Painter, run: list[_Placed], to_user: skia.Matrix) -> None:
        def paints(span: Span) -> Iterator[skia.Paint]:
            for paint in filter(None, painter.paints(self._node, span.style, self._scale)):
                if shader := paint.refShader():
                    paint.setShader(shader.makeWithLocalMatrix(to_user))
                yield paint

        def decorate(*lines: str) -> None:
            for span, top, thickness in self._lettering.decorations(run[0].span, lines):
                for _, same in groupby(run, lambda each: each.y):
                    first, *_, last = list(same) * 2
                    y = first.y - first.rise + top
                    for paint in paints(span):
                        painter.canvas.drawRect(
                            skia.Rect(
                                first.x, y, last.x + last.advance / last.stretch, y + thickness
                            ),
                            paint,
                        )

        decorate("underline", "overline")
        for paint in paints(run[0].span):
            for font, same in groupby(run, lambda each: each.cluster.font):
                glyphs = [
                    (glyph, each.x + x, each.y - each.rise + y)
                    for each in same
                    for glyph, x, y in each.cluster.glyphs
                ]
                draw_glyphs(painter.canvas, font, glyphs, paint, painter.is_raster)
        decorate("line-through")


class _Track:
    """The path that a `textPath` follows."""

    def __init__(self, node: Node, span: Span, scale: float) -> None:
        element, self._scale = span.element, scale
        linked = node.scene.linked(element, "path")
        self._path = path_from(segments(element.get("path", ""), by_chromium=True))
        if linked is not None and self._path.isEmpty():
            shape = node.scene.alone(linked, node.viewport)
            self._path = skia.Path(shape.path)
            self._path.transform(shape.transform.to_skia())
        self._lengths = contour_lengths(self._path)
        total, offset = sum(self._lengths), element.get("startOffset", "0")
        self._start = length(offset, total, span.style.font_size) or 0.0
        if (
            linked is not None
            and "%" not in offset
            and (stated := length(linked.get("pathLength")))
        ):
            self._start *= total / stated
        last = self.at((total - self._start) * scale - 1e-3)
        self.end = last and (last.e, last.f)

    def at(self, distance: float) -> Matrix | None:
        """A frame whose x axis runs along the path there. None past either end."""
        left, measure = distance / self._scale + self._start, skia.PathMeasure(self._path, False)
        for contour in self._lengths if left >= 0 else ():
            if contour and left <= contour:
                (x, y), (cos, sin) = measure.getPosTan(left)
                return Matrix(cos, sin, -sin, cos, x * self._scale, y * self._scale)
            left -= contour
            measure.nextContour()
        return None
