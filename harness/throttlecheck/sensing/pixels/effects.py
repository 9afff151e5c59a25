"""The seven graphic effects, on arrays.

The renderer has each effect twice, in JavaScript for touching and in a shader for drawing. The
shapes agree, but the colours round differently.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.geometry import Rectangle
from throttlecheck.sensing.pixels.look import Effects, opacity
from throttlecheck.values import clamp, js_round, remainder

type Floats = NDArray[np.floating[Any]]

_DARKEST = 0.11 / 2
_GREYEST = 0.09
_SHADER_EPSILON = 1e-3


def stored(values: Floats) -> Floats:
    """After a trip through a 32-bit array."""
    return values.astype(np.float32).astype(np.float64)


def _bytes(values: Floats) -> Floats:
    return np.rint(np.minimum(np.maximum(values, 0), 255))


def distort(u: Floats, v: Floats, effects: Effects, rectangle: Rectangle) -> tuple[Floats, Floats]:
    """Where in the texture the points (u, v) of the unit square read from."""
    if effects.mosaic:
        tiles = clamp(js_round((abs(effects.mosaic) + 10) / 10), 1, 512)
        u, v = stored(np.fmod(tiles * u, 1)), stored(np.fmod(tiles * v, 1))
    if effects.pixelate:
        across, down = (side / (abs(effects.pixelate) / 10) for side in rectangle[:2])
        u, v = (
            stored((np.floor(u * across) + 0.5) / across),
            stored((np.floor(v * down) + 0.5) / down),
        )
    if effects.whirl:
        x, y = u - 0.5, v - 0.5
        strength = np.maximum(1 - np.sqrt(x * x + y * y) / 0.5, 0)
        angle = -effects.whirl * math.pi / 180 * strength * strength
        cos, sin = np.cos(angle), np.sin(angle)
        u, v = stored(cos * x + sin * y + 0.5), stored(cos * y - sin * x + 0.5)
    if effects.fisheye:
        x, y = (u - 0.5) / 0.5, (v - 0.5) / 0.5
        radius = np.sqrt(x * x + y * y)
        bent = np.minimum(radius, 1) ** max(0, (effects.fisheye + 100) / 100) * np.maximum(
            radius, 1
        )
        u, v = stored(0.5 + bent * (x / radius) * 0.5), stored(0.5 + bent * (y / radius) * 0.5)
    return u, v


def _shift_hue(rgb: Floats, amount: float, epsilon: float) -> Floats:
    """Channels run from 0 to 1. Black and grey are given a little colour, so that they change."""
    red, green, blue = rgb[..., 0], rgb[..., 1], rgb[..., 2]
    value = rgb.max(-1)
    chroma = value - rgb.min(-1)
    sixth = 6 * chroma + epsilon
    hue = np.select(
        [value == red, value == green],
        [(green - blue) / sixth, 1 / 3 + (blue - red) / sixth],
        2 / 3 + (red - green) / sixth,
    )
    saturation = chroma / (value + epsilon)
    dark = value < _DARKEST
    hue = np.where(dark | (saturation < _GREYEST), 0, hue) + remainder(amount / 200, 1.0)
    saturation = np.where(dark, 1, np.maximum(saturation, _GREYEST))
    value = np.maximum(value, _DARKEST)
    turns = (hue[..., None] % 1 * 6 + (5, 3, 1)) % 6
    dip = np.clip(np.minimum(turns, 4 - turns), 0, 1)
    shifted: Floats = value[..., None] * (1 - saturation[..., None] * dip)
    return shifted


def tint_bytes(pixels: NDArray[np.uint8], effects: Effects) -> NDArray[np.uint8]:
    """As touching sees premultiplied colours: rounded after every step."""
    colors: Floats = pixels.astype(np.float64)
    if effects.color or effects.brightness:
        alpha = colors[..., 3:] / 255
        rgb = _bytes(colors[..., :3] / np.where(alpha > 0, alpha, 1))
        if effects.color:
            rgb = _bytes(np.nan_to_num(_shift_hue(rgb / 255, effects.color, 2.0**-52)) * 255 + 0.5)
        if effects.brightness:
            rgb = _bytes(rgb + clamp(effects.brightness, -100, 100) / 100 * 255)
        colors = np.concatenate([_bytes(rgb * alpha), colors[..., 3:]], -1)
    return _bytes(colors * opacity(effects.ghost)).astype(np.uint8)


def tint(colors: Floats, effects: Effects) -> Floats:
    """As drawing sees premultiplied colours from 0 to 1."""
    if effects.color or effects.brightness:
        alpha = colors[..., 3:] + _SHADER_EPSILON
        rgb = np.clip(colors[..., :3] / alpha, 0, 1)
        if effects.color:
            rgb = np.nan_to_num(_shift_hue(rgb, effects.color, _SHADER_EPSILON))
        rgb = np.clip(rgb + clamp(effects.brightness, -100, 100) / 100, 0, 1)
        colors = np.concatenate([rgb * alpha, colors[..., 3:]], -1)
    return colors * opacity(effects.ghost) if effects.ghost else colors
