"""The CSS properties that decide a picture, with their defaults and the values that they take."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from throttlecheck.sensing.svg.numbers import fraction, length, words
from throttlecheck.values import clamp

type Color = tuple[float, float, float, float]
BLACK: Color = 0.0, 0.0, 0.0, 1.0
FONT_SIZES = {
    "xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24,
    "xx-large": 32, "xxx-large": 48,
}  # fmt: skip
_HEX = re.compile(r"#[0-9a-fA-F]{6}")
_FAMILY = r"""\s*(?:"[^"]*"|'[^']*'|[^\W\d][\w-]*(?:\s+[^\W\d][\w-]*)*|-[\w-]+)\s*"""


@lru_cache(maxsize=4096)
def parse_color(value: str) -> Color | None:
    if _HEX.fullmatch(value):
        red, green, blue = bytes.fromhex(value[1:])
        return red / 255, green / 255, blue / 255, 1.0
    from tinycss2 import color4

    color = color4.parse_color(value)
    if color is None or isinstance(color, str) or color.space not in ("srgb", "hsl", "hwb"):
        return None
    if color.space == "hsl":
        hue, *shares = color.coordinates
        color.coordinates = hue, *(clamp(each or 0, 0, 100) for each in shares)
    channels = (clamp(each or 0, 0, 1) for each in color.to("srgb").coordinates)
    r, g, b = (int(each * 255 + 0.5) / 255 for each in channels)
    return r, g, b, color.alpha


def _is_color(value: str) -> bool:
    return value.lower() == "currentcolor" or parse_color(value) is not None


def _is_paint(value: str) -> bool:
    if value.startswith("url("):
        value = value.partition(")")[2].strip() or "none"
    return value in ("none", "context-fill", "context-stroke") or _is_color(value)


def _is_length(value: str) -> bool:
    return length(value) is not None


def _is_size(value: str) -> bool:
    found = length(value, 100)
    return found is not None and found >= 0


def _is_fraction(value: str) -> bool:
    return fraction(value, -1) >= 0


def _is_reference(value: str) -> bool:
    return value.startswith("url(")


class Property(NamedTuple):
    keywords: tuple[str, ...]
    """The first is the default."""
    takes: Callable[[str], object] = lambda value: False


def _of(keywords: str, takes: Callable[[str], object] = lambda value: False) -> Property:
    return Property(tuple(keywords.split()), takes)


_BASELINES = (
    "auto alphabetic middle central hanging mathematical ideographic"
    " text-before-edge text-after-edge"
)
INHERITED = {
    "fill": _of("black", _is_paint),
    "stroke": _of("none", _is_paint),
    "color": _of("black", parse_color),
    **dict.fromkeys(("fill-opacity", "stroke-opacity"), _of("1", _is_fraction)),
    **dict.fromkeys(("fill-rule", "clip-rule"), _of("nonzero evenodd")),
    **dict.fromkeys(("marker-start", "marker-mid", "marker-end"), _of("none", _is_reference)),
    **dict.fromkeys(("letter-spacing", "word-spacing"), _of("normal", _is_length)),
    "stroke-width": _of("1", _is_size),
    "stroke-linecap": _of("butt round square"),
    "stroke-linejoin": _of("miter round bevel"),
    "stroke-miterlimit": _of("4", lambda value: value[-1].isdigit() and _is_size(value)),
    "stroke-dasharray": _of("none", lambda value: all(map(_is_size, words(value)))),
    "stroke-dashoffset": _of("0", _is_length),
    "paint-order": _of("normal", re.compile(r"(?:(fill|stroke|markers)(?!.*\1)\s*)+").fullmatch),
    "visibility": _of("visible hidden collapse"),
    "shape-rendering": _of("auto optimizespeed crispedges geometricprecision"),
    "text-rendering": _of("auto optimizespeed optimizelegibility geometricprecision"),
    "image-rendering": _of("auto optimizespeed optimizequality pixelated crisp-edges"),
    "color-interpolation": _of("srgb auto linearrgb"),
    "color-interpolation-filters": _of("linearrgb auto srgb"),
    "font-family": _of("serif", re.compile(rf"{_FAMILY}(?:,{_FAMILY})*").fullmatch),
    "font-size": _of(f"16 larger smaller {' '.join(FONT_SIZES)}", _is_size),
    "font-weight": _of(
        "400 normal bold bolder lighter", lambda v: v.isdecimal() and 0 < int(v) <= 1000
    ),
    "font-style": _of("normal italic oblique"),
    "font-variant": _of("normal small-caps"),
    "font-kerning": _of("auto normal none"),
    "text-anchor": _of("start middle end"),
    "text-transform": _of("none uppercase lowercase capitalize"),
    "direction": _of("ltr rtl"),
    "writing-mode": _of("horizontal-tb lr lr-tb rl rl-tb tb tb-rl vertical-rl vertical-lr"),
    "dominant-baseline": _of(_BASELINES),
    "white-space": _of("normal nowrap pre pre-wrap pre-line break-spaces"),
    "xml:space": _of("default preserve"),
}
GEOMETRY = ("x", "y", "width", "height", "cx", "cy", "r", "rx", "ry", "d")
"""These are read from the attributes, unless a style sets them."""
PROPERTIES = INHERITED | {
    **dict.fromkeys(("opacity", "stop-opacity", "flood-opacity"), _of("1", _is_fraction)),
    **dict.fromkeys(("stop-color", "flood-color"), _of("black", _is_color)),
    **dict.fromkeys(("clip-path", "mask", "filter", "transform"), _of("none", bool)),
    **dict.fromkeys(("translate", "rotate", "scale", "text-decoration"), _of("none", bool)),
    **dict.fromkeys(("animation", "animation-name", "text-shadow"), _of("none", bool)),
    **dict.fromkeys(GEOMETRY, _of("auto", bool)),
    "lighting-color": _of("white", _is_color),
    "background-color": _of("transparent", _is_color),
    "display": _of("inline none", bool),
    "overflow": _of("visible hidden auto scroll clip"),
    "mask-type": _of("luminance alpha"),
    "mix-blend-mode": _of(
        "normal multiply screen overlay darken lighten color-dodge color-burn hard-light"
        " soft-light difference exclusion hue saturation color luminosity plus-lighter"
    ),
    "isolation": _of("auto isolate"),
    "vector-effect": _of("none non-scaling-stroke"),
    "transform-origin": _of("0", bool),
    "transform-box": _of("view-box fill-box stroke-box content-box border-box"),
    "alignment-baseline": _of(f"{_BASELINES} baseline before-edge after-edge"),
    "baseline-shift": _of("baseline sub super", _is_length),
    "unicode-bidi": _of("normal embed bidi-override isolate isolate-override plaintext"),
}
ATTRIBUTES = PROPERTIES.keys() - {
    *GEOMETRY,
    *("transform", "translate", "rotate", "scale", "transform-box", "mix-blend-mode", "isolation"),
    *("background-color", "font-kerning", "text-transform", "white-space", "text-shadow"),
}
"""Those that an attribute of the same name sets too."""


@lru_cache(maxsize=8192)
def checked(name: str, value: str) -> str | None:
    """The value in its plain form, or None if the browser would drop it."""
    value, (keywords, takes) = value.strip(), PROPERTIES[name]
    if value.lower() in (*keywords, "inherit", "initial", "unset", "currentcolor"):
        return (
            value.lower()
            if value.lower() != "currentcolor" or name == "color" or takes(value)
            else None
        )
    return value if value and takes(value) else None
