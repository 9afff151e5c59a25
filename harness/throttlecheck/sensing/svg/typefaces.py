"""Scratch's seven fonts, which ship in the wheel, and what stands in for any other."""

from functools import cache
from pathlib import Path

import skia
import uharfbuzz

from throttlecheck.errors import SetupError
from throttlecheck.values import js_round

_FOLDER = Path(__file__).with_name("fonts")
SCRATCH_FONTS = {
    "Sans Serif": "NotoSans-Medium.ttf",
    "Serif": "SourceSerifPro-Regular.otf",
    "Handwriting": "handlee-regular.ttf",
    "Marker": "Knewave.ttf",
    "Curly": "Griffy-Regular.ttf",
    "Pixel": "Grand9K-Pixel.ttf",
    "Scratch": "Scratch.ttf",
}


class Typeface:
    def __init__(self, name: str) -> None:
        try:
            content = (_FOLDER / SCRATCH_FONTS[name]).read_bytes()
        except OSError as error:
            raise SetupError(
                f"Scratch's font {name} is missing; install ThrottleCheck again"
            ) from error
        self.name = name
        self.skia = skia.FontMgr.New_Custom_Empty().makeFromData(skia.Data.MakeWithCopy(content), 0)
        self._shaper = uharfbuzz.Font(uharfbuzz.Face(content))

    def font(self, size: float) -> skia.Font:
        font = skia.Font(self.skia, size)
        font.setEdging(skia.Font.Edging.kAntiAlias)
        # Chromium leaves this one font unhinted, where FreeType would hint it by itself.
        font.setHinting(
            skia.FontHinting.kNone if self.name == "Handwriting" else skia.FontHinting.kNormal
        )
        return font

    def shape(self, text: str, font: skia.Font) -> tuple[list[int], list[float]]:
        """The glyphs, and how far each moves the pen: whole pixels, kerning included."""
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(letter) for letter in text])
        buffer.guess_segment_properties()
        uharfbuzz.shape(self._shaper, buffer)
        glyphs = [info.codepoint for info in buffer.glyph_infos]
        per_unit = font.getSize() / self._shaper.face.upem
        kerning = [
            (placed.x_advance - self._shaper.get_glyph_h_advance(glyph)) * per_unit
            for glyph, placed in zip(glyphs, buffer.glyph_positions, strict=True)
        ]
        widths = font.getWidths(glyphs)
        return glyphs, [
            js_round(width) + js_round(kern) for width, kern in zip(widths, kerning, strict=True)
        ]


@cache
def typeface(name: str) -> Typeface:
    return Typeface(name)
