"""Touching colour. The renderer starts on the CPU, and leaves a large area's top to the GPU."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from throttlecheck.sensing.geometry import Pose
from throttlecheck.sensing.pixels import sampling
from throttlecheck.sensing.pixels.look import STAGE, Look, Region, Scene, Silhouette, shared
from throttlecheck.sensing.pixels.painting import Canvas, Pixels, fragments
from throttlecheck.sensing.pixels.patches import Patches, window
from throttlecheck.sensing.pixels.sampling import Mask
from throttlecheck.sensing.protocol import Color

_CPU_SAMPLES = 40_000
_COMPARED_BITS = np.frombuffer(bytes((0b11111000, 0b11111000, 0b11110000, 0)), np.uint32)[0]
_OWN_COLOR_BITS = np.frombuffer(bytes((0b11111100, 0b11111100, 0b11111100, 0)), np.uint32)[0]
_OWN_COLOR_TOLERANCE = 2 / 255


_SHOWING_THROUGH = 1 - np.arange(256) / 255


@lru_cache(maxsize=1024)
def _packed(color: Color, bits: np.uint32) -> Any:
    return np.frombuffer(bytes((*color, 0)), np.uint32)[0] & bits


def _matches(pixels: Pixels, color: Color, bits: np.uint32) -> Mask:
    found: Mask = pixels.view(np.uint32)[..., 0] & bits == _packed(color, bits)
    return found


class ColorTest:
    def __init__(self, masks: Patches[Look], look_of: Callable[[Silhouette, Pose], Look]) -> None:
        self._look_of = look_of
        self._masks = masks
        self._colors: Patches[tuple[Look, int]] = Patches(
            lambda key, part: sampling.colors(key[0], part)
        )
        self._blends = Patches(self._blend)

    def ask(
        self, look: Look, scene: Scene, region: Region, color: Color, own: Color | None
    ) -> bool:
        skin, scale, effects = look.silhouette
        if effects.ghost:
            look = self._look_of(Silhouette(skin, scale, effects._replace(ghost=0.0)), look.pose)
        per_row = region.width * (len(scene.front_to_back) + 1)
        if per_row * region.height < _CPU_SAMPLES:
            return self._on_cpu(look, scene, region, color, own)
        split = region.bottom - (-_CPU_SAMPLES // per_row)
        return self._on_cpu(look, scene, region._replace(top=split - 1), color, own) or (
            split < region.top and _on_gpu(look, scene, region._replace(bottom=split), color, own)
        )

    def _on_cpu(
        self, look: Look, scene: Scene, region: Region, color: Color, own: Color | None
    ) -> bool:
        part = shared(region, look.reach)
        if part is None or look.reach is None:
            return False
        found = _matches(self._blends.get(scene, STAGE, part), color, _COMPARED_BITS)
        if not np.count_nonzero(found):
            return False
        if own is None:
            return bool(np.count_nonzero(found & self._masks.get(look, look.reach, part)))
        colors = self._colors.get((look, 0), look.reach, part)
        return bool((found & (colors[..., 3] > 0) & _matches(colors, own, _OWN_COLOR_BITS)).any())

    def _blend(self, scene: Scene, region: Region) -> Pixels:
        """Over white. The renderer rounds to a byte after adding each layer."""
        size = region.height + 1, region.width + 1
        total, showing = np.zeros((3, *size)), np.ones(size)
        for look in scene.front_to_back:
            part = shared(region, look.reach)
            if part is None or look.reach is None or look.silhouette.effects.ghost >= 100:
                continue
            version = scene.pen_version if look.silhouette.skin.changes else 0
            layer = self._colors.get((look, version), look.reach, part)
            if not np.count_nonzero(layer):
                continue
            rows, columns = window(region, part)
            sums, clear = total[:, rows, columns], showing[rows, columns]
            sums += layer.transpose(2, 0, 1)[:3] * clear
            np.rint(sums, out=sums)
            clear *= _SHOWING_THROUGH.take(layer[..., 3])
        blended = np.zeros((*size, 4), np.uint8)
        blended.transpose(2, 0, 1)[:3] = np.rint(np.minimum(total + showing * 255, 255))
        return blended


def _on_gpu(look: Look, scene: Scene, region: Region, color: Color, own: Color | None) -> bool:
    canvas = Canvas(region, 255)
    for other in reversed(scene.front_to_back):
        canvas.draw(other)
    found = _matches(canvas.pixels, color, _COMPARED_BITS)
    if not found.any():
        return False
    colors, covered = fragments(look, region)
    if own is None:
        return bool((found & (colors[..., 3] > 0)).any())
    # The shader forgets alpha here, so a clear part of the costume counts as black.
    distance = np.abs(colors[..., :3] - np.array(own, np.float32) / 255)
    return bool((found & covered & (distance <= np.float32(_OWN_COLOR_TOLERANCE)).all(-1)).any())
