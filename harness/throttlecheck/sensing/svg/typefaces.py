"""Which font each letter is drawn in, and its glyphs there."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import uharfbuzz

from throttlecheck.errors import SetupError
from throttlecheck.sensing.svg.glyphs import DamagedFontError, Font, Typeface, advance
from throttlecheck.sensing.svg.scripts import (
    bidi_levels,
    in_visual_order,
    runs_of,
    trimmed_punctuation,
)
from throttlecheck.system.fonts import (
    ALIASES,
    EMOJI,
    FOLDER,
    MACHINE_FONTS,
    SCRATCH_FONTS,
    STANDARD,
)
from throttlecheck.values import js_round

_LARGEST_SIZE = 10_000
_GENERIC = ("serif", "sans-serif", "monospace", "system-ui")
_BY_NAME = {name.lower(): name for name in MACHINE_FONTS} | {
    name.lower(): family for name, family in ALIASES.items()
}
_FAMILY = re.compile(r""""[^"]*"|'[^']*'|[^,\s][^,]*""")


@cache
def _typeface(file: str, is_installed: bool = False) -> Typeface:
    path = FOLDER / file
    try:
        return Typeface(path.read_bytes(), is_installed)
    except (OSError, DamagedFontError) as error:
        fault = getattr(error, "strerror", "it is damaged")
        raise SetupError(
            f"cannot read the font {path} ({fault}); install ThrottleCheck again"
        ) from error


@lru_cache(maxsize=16)
def embedded_typeface(content: bytes) -> Typeface | None:
    try:
        return Typeface(content)
    except DamagedFontError:
        return None


def _fallback(family: str) -> Typeface:
    return _typeface(f"machine/{MACHINE_FONTS[family][0]}")


def _has(family: str, letter: str) -> bool:
    return bool(_fallback(family).shaper.get_nominal_glyph(ord(letter)))


def scratch_typeface(name: str) -> Typeface:
    return _typeface(SCRATCH_FONTS[name])


class Cluster(NamedTuple):
    """The glyphs of one or more letters that are not parted."""

    start: int
    font: Font
    glyphs: list[tuple[int, float, float]]
    """Each with its place from the cluster's own."""
    advance: float


class FontChoice(NamedTuple):
    families: str
    size: float
    is_bold: bool = False
    is_italic: bool = False
    is_precise: bool = False
    """Glyphs are neither hinted nor moved to whole pixels."""


class Fonts:
    """The fonts that Chromium tries for a `font-family`, in its order."""

    def __init__(self, choice: FontChoice, own: Mapping[str, Typeface]) -> None:
        """`own` has the fonts that the document brings, by their names in lower case."""
        self._choice = choice
        self._listed: list[Typeface] = []
        for name in (*_FAMILY.findall(choice.families), STANDARD):
            plain = " ".join(name.strip("\"' ").lower().split())
            is_generic = plain in _GENERIC and name[0] not in "\"'"
            if plain in own and not is_generic:
                self._listed.append(own[plain])
            elif plain in _BY_NAME:
                self._listed.append(self._styled(_BY_NAME[plain]))
        self.metrics = self._font(self._listed[0]).for_skia().getMetrics()

    def _styled(self, family: str) -> Typeface:
        files = MACHINE_FONTS[family]
        return _typeface(
            f"machine/{files[(self._choice.is_bold + 2 * self._choice.is_italic) % len(files)]}",
            True,
        )

    def _font(self, face: Typeface) -> Font:
        choice = self._choice
        # Chromium keeps two places of a font size.
        size = math.floor(min(choice.size, _LARGEST_SIZE) * 100) / 100
        is_thickened = choice.is_bold and not face.skia.isBold()
        is_slanted = choice.is_italic and not face.skia.isItalic()
        return Font(face, size, is_thickened, is_slanted, choice.is_precise)

    def _candidates(self, is_emoji: bool, missing: list[range], text: str) -> Iterator[Typeface]:
        """Past those that are listed, the next is whichever has the first letter still missing."""
        yield from self._listed
        left = [EMOJI] * is_emoji + list(MACHINE_FONTS)
        while missing:
            letters = (text[at] for part in missing for at in part)
            found = (name for letter in letters for name in left if _has(name, letter))
            if (family := next(found, None)) is None:
                return
            left.remove(family)
            yield _fallback(family)

    def shape_line(self, text: str) -> list[Cluster]:
        """From the left."""
        text = text.encode(errors="replace").decode()
        return in_visual_order(
            (level, cluster)
            for span, level, is_emoji in runs_of(text, bidi_levels(text, False), [None] * len(text))
            for cluster in self.shape(text, span, bool(level % 2), is_emoji, {})
        )

    def shape(
        self, text: str, span: range, is_rtl: bool, is_emoji: bool, features: Mapping[str, object]
    ) -> list[Cluster]:
        """`span` is in one script and direction. The clusters come in the order of the text."""
        points = [ord(letter) for letter in text]
        if trimmed := trimmed_punctuation(text, span):
            features = {**features, "halt": [(at, at + 1, True) for at in trimmed]}
        clusters: list[Cluster] = []
        missing = [span]
        for face in self._candidates(is_emoji, missing, text):
            tried = missing.copy()
            missing.clear()
            for part in tried:
                found = self._shape_in(face, points, part, is_rtl, features)
                for cluster, end in zip(
                    found, [*(each.start for each in found[1:]), part.stop], strict=True
                ):
                    if all(glyph for glyph, _, _ in cluster.glyphs):
                        clusters.append(cluster)
                    else:
                        joins = missing and missing[-1].stop == cluster.start
                        missing.append(range(missing.pop().start if joins else cluster.start, end))
            if not missing:
                break
        for part in missing:
            clusters += self._shape_in(self._listed[0], points, part, is_rtl, features)
        return sorted(clusters, key=lambda cluster: cluster.start)

    def _shape_in(
        self,
        face: Typeface,
        points: Sequence[int],
        span: range,
        is_rtl: bool,
        features: Mapping[str, object],
    ) -> list[Cluster]:
        buffer, font, shaper = uharfbuzz.Buffer(), self._font(face), face.shaper
        buffer.add_codepoints(points, span.start, len(span))
        buffer.direction = "rtl" if is_rtl else "ltr"
        buffer.guess_segment_properties()
        uharfbuzz.shape(shaper, buffer, dict(features))
        per_unit = font.size / shaper.face.upem
        rounded = float if font.is_subpixel else js_round
        clusters: dict[int, Cluster] = {}
        for info, placed in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            cluster = clusters.get(info.cluster) or Cluster(info.cluster, font, [], 0.0)
            x, y = (
                cluster.advance - rounded(-placed.x_offset * per_unit),
                -placed.y_offset * per_unit,
            )
            cluster.glyphs.append((info.codepoint, x, y))
            kerning = (placed.x_advance - shaper.get_glyph_h_advance(info.codepoint)) * per_unit
            step = advance(font, info.codepoint) + rounded(kerning) if placed.x_advance else 0.0
            clusters[info.cluster] = cluster._replace(advance=cluster.advance + step)
        return [clusters[start] for start in sorted(clusters)]
