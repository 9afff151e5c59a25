"""Draws glyphs as Chromium does: FreeType's hinted outline, filled by Skia, through a gamma curve.

Skia's own text calls would let FreeType fill the outline, which gives other edge pixels.
"""

import io
import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import freetype
import numpy as np
import skia
import uharfbuzz
from numpy.typing import NDArray

from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.matrix import Matrix

_LARGEST_MASK = 256
"""Larger text is drawn as plain outlines."""
_OUTLINE_SIZE = 64
_GAMMA, _CONTRAST = 76 / 64, 0.2
"""Skia keeps Chromium's gamma of 1.2 in 64ths."""
_SLANT = Matrix(c=-0.25)
_UNHINTED = freetype.FT_LOAD_NO_HINTING
_FT_OUT_OF_MEMORY = 0x40


class DamagedFontError(Exception):
    pass


def _raise_if_out_of_memory(error: Any) -> None:
    """That is no fault of the font, and must not just leave its text out."""
    if error.errcode == _FT_OUT_OF_MEMORY:
        raise MemoryError from error


class Typeface:
    def __init__(self, content: bytes, is_installed: bool = False) -> None:
        """Raises `DamagedFontError`. It takes no path, since C libraries open only some of them.

        The machine's settings apply only to an installed font that a style has asked for.
        """
        self.is_installed = is_installed
        try:
            self._face = freetype.Face(io.BytesIO(content))
        except freetype.FT_Exception as error:
            _raise_if_out_of_memory(error)
            raise DamagedFontError from error
        # A copy, since Skia's cache of glyphs can keep a typeface after we have let it go.
        data = skia.Data.MakeWithCopy(content)
        self.skia = skia.FontMgr.New_Custom_Empty().makeFromData(data, 0)
        self.shaper = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob(content)))
        if not (self.skia and self.shaper.face.glyph_count):
            raise DamagedFontError
        tables = set(self.shaper.face.table_tags)
        self.has_colors = "COLR" in tables
        own_hints = not tables.isdisjoint(("fpgm", "prep", "CFF "))
        self.hinting = (
            freetype.FT_LOAD_NO_AUTOHINT if own_hints else freetype.FT_LOAD_FORCE_AUTOHINT
        )
        if is_installed:
            self.hinting = freetype.FT_LOAD_TARGET_LIGHT

    def load(self, glyph: int, size: float, hinting: int) -> Any:
        """None if the font is damaged there, or the size is nought."""
        try:
            self._face.set_char_size(int(size * 64))
            self._face.load_glyph(glyph, hinting | freetype.FT_LOAD_NO_BITMAP)
        except freetype.FT_Exception as error:
            _raise_if_out_of_memory(error)
            return None
        return self._face.glyph if size * 64 >= 1 else None


class Font(NamedTuple):
    face: Typeface
    size: float
    is_thickened: bool
    """It stands in for a bold font that is missing."""
    is_slanted: bool
    is_precise: bool

    @property
    def is_subpixel(self) -> bool:
        """Its glyphs are placed to a quarter of a pixel. Others go on whole pixels."""
        return self.is_precise or self.face.is_installed

    def for_skia(self) -> skia.Font:
        font = skia.Font(self.face.skia, self.size, 1, _SLANT.c * self.is_slanted)
        font.setSubpixel(self.is_subpixel and not self.face.has_colors)
        return font


@lru_cache(maxsize=4096)
def advance(font: Font, glyph: int) -> float:
    shaper = font.face.shaper
    width: float = shaper.get_glyph_h_advance(glyph) * font.size / shaper.face.upem
    if font.is_subpixel:
        return width
    slot = None if font.is_slanted else font.face.load(glyph, font.size, font.face.hinting)
    return math.floor((slot.advance.x / 64 if slot else width) + 0.5)


@lru_cache(maxsize=4096)
def _outline(face: Typeface, glyph: int, size: float, hinting: int) -> skia.Path:
    path, slot = skia.Path(), face.load(glyph, size, hinting)

    def adding(add: Any) -> Any:
        def segment(*given: Any) -> None:
            add(*(part for point in given[:-1] for part in (point.x / 64, -point.y / 64)))

        return segment

    def start(x: float, y: float) -> None:
        path.close().moveTo(x, y)

    if slot:
        slot.outline.decompose(None, *map(adding, (start, path.lineTo, path.quadTo, path.cubicTo)))
    return path.close()


def _shape(font: Font, glyph: int, size: float, hinting: int) -> skia.Path:
    """At the font's own size, though hinted for `size`."""
    path = skia.Path(_outline(font.face, glyph, size, hinting))
    scale = Matrix(a=font.size / size, d=font.size / size)
    path.transform((_SLANT @ scale if font.is_slanted else scale).to_skia())
    if font.is_thickened:
        width = font.size * float(np.interp(font.size, (9, 36), (1 / 24, 1 / 32)))
        paint = skia.Paint(Style=skia.Paint.kStrokeAndFill_Style, StrokeWidth=width)
        paint.getFillPath(skia.Path(path), path)
    return path


@lru_cache(maxsize=4096)
def ink(font: Font, glyph: int) -> Box:
    """The whole pixels that it covers."""
    bounds = _shape(font, glyph, font.size or 1, font.face.hinting).getBounds().roundOut()
    return Box(bounds.left(), bounds.top(), bounds.width(), bounds.height())


@cache
def _gamma_curve(level: int) -> NDArray[np.uint8]:
    """For text at one of eight levels of lightness, on a ground of the opposite."""
    text, coverage = level / 7, np.arange(256) / 255
    ground = 1 - text
    coverage += (1 - coverage) * coverage * _CONTRAST * ground**_GAMMA
    blended = (text**_GAMMA * coverage + ground**_GAMMA * (1 - coverage)) ** (1 / _GAMMA)
    curve: NDArray[np.uint8] = np.floor(255 * (blended - ground) / (text - ground) + 0.5).astype(
        np.uint8
    )
    return curve


def _draw_mask(
    canvas: skia.Canvas, path: skia.Path, x: int, y: int, paint: skia.Paint, total: skia.Matrix
) -> None:
    bounds = path.getBounds().roundOut()
    if bounds.isEmpty() or max(bounds.width(), bounds.height()) > 8 * _LARGEST_MASK:
        return
    coverage = np.zeros((bounds.height(), bounds.width()), np.uint8)
    kind = skia.kAlpha_8_ColorType, skia.kPremul_AlphaType
    path.offset(-bounds.left(), -bounds.top())
    skia.Canvas(coverage, *kind).drawPath(path, skia.Paint(AntiAlias=True))
    red, green, blue = (
        (0x7F,) * 3 if paint.refShader() else (paint.getColor() & 0xFFFFFF).to_bytes(3)
    )
    mask = skia.Image.fromarray(
        _gamma_curve((54 * red + 183 * green + 19 * blue) >> 13)[coverage], *kind
    )
    x, y = x + bounds.left(), y + bounds.top()
    if shader := paint.refShader():
        paint = skia.Paint(paint)
        paint.setShader(
            shader.makeWithLocalMatrix(skia.Matrix.Concat(skia.Matrix.Translate(-x, -y), total))
        )
    canvas.drawImage(mask, x, y, skia.SamplingOptions(), paint)


def draw_glyphs(
    canvas: skia.Canvas,
    font: Font,
    glyphs: list[tuple[int, float, float]],
    paint: skia.Paint,
    is_raster: bool,
) -> None:
    """Each with its place. Only on a raster is it known where the pixels are."""
    total = canvas.getTotalMatrix()
    a, b, c, d = (total.get(at) for at in (0, 3, 1, 4))
    size = font.size * math.hypot(c, d)
    if not (size and glyphs and a * d - b * c and math.isfinite(size)):
        return
    if font.face.has_colors:
        builder, places = skia.TextBlobBuilder(), [skia.Point(x, y) for _, x, y in glyphs]
        builder.allocRunPos(font.for_skia(), [each[0] for each in glyphs], places)
        canvas.drawTextBlob(builder.make(), 0, 0, paint)
        return
    if not is_raster or max(size, font.size * math.hypot(a, b)) > _LARGEST_MASK:
        for glyph, x, y in glyphs:
            path = _shape(font, glyph, _OUTLINE_SIZE, _UNHINTED)
            path.offset(x, y)
            canvas.drawPath(path, paint)
        return
    # Skia keeps the matrix of a glyph to 1024ths.
    linear = Matrix(*(math.floor(each * 1024 + 0.5) / 1024 for each in (a, b, c, d)))
    is_upright = not font.is_slanted and (linear.b == linear.c == 0 or linear.a == linear.d == 0)
    hinting = font.face.hinting if is_upright and not font.is_precise else _UNHINTED
    size = font.size * math.hypot(linear.c, linear.d) or size
    with skia.AutoCanvasRestore(canvas):
        canvas.resetMatrix()
        for glyph, *place in glyphs:
            path = _shape(font, glyph, size, hinting)
            if paint.getStyle() != skia.Paint.kFill_Style:
                paint.getFillPath(skia.Path(path), path)
            x, y = total.mapXY(*place)
            if not abs(x) + abs(y) < 1e8:
                continue
            steps = 4 if font.is_subpixel else 1
            across, down = 1 if linear.a == 0 else steps, 1 if linear.b == 0 else steps
            x, y = math.floor(across * x + 0.5) / across, math.floor(down * y + 0.5) / down
            path.transform(linear._replace(e=x % 1, f=y % 1).to_skia())
            _draw_mask(canvas, path, math.floor(x), math.floor(y), paint, total)
