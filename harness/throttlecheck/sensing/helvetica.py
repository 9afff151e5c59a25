"""Text as the editor sets it in bubbles and monitors."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from throttlecheck.sensing.svg import load_drawing

if TYPE_CHECKING:
    from throttlecheck.sensing.svg.typefaces import Cluster


@lru_cache(maxsize=1024)
def clusters_of(text: str, font_size: float) -> list[Cluster]:
    """From the left."""
    load_drawing()
    from throttlecheck.sensing.svg.typefaces import FontChoice, Fonts

    return Fonts(FontChoice("Helvetica", font_size), {}).shape_line(text)


def width(text: str, font_size: float) -> float:
    return sum(cluster.advance for cluster in clusters_of(text, font_size))


def draw(
    canvas: Any, text: str, font_size: float, left: float, baseline: float, color: int
) -> None:
    """One line, on a canvas of Skia's."""
    import skia

    from throttlecheck.sensing.svg.glyphs import draw_glyphs

    for cluster in clusters_of(text, font_size):
        glyphs = [(glyph, left + x, baseline + y) for glyph, x, y in cluster.glyphs]
        draw_glyphs(canvas, cluster.font, glyphs, skia.Paint(Color=color), is_raster=True)
        left += cluster.advance
