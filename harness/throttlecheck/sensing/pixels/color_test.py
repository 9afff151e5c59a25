"""Touching colour. The renderer starts on the CPU, and leaves a large area's top to the GPU."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.geometry import Pose
from throttlecheck.sensing.pixels import sampling
from throttlecheck.sensing.pixels.look import (
    CPU_SAMPLES,
    STAGE,
    Look,
    Region,
    Scene,
    Silhouette,
    samples_in_a_row,
    shared,
)
from throttlecheck.sensing.pixels.painting import Canvas, Pixels, fragments
from throttlecheck.sensing.pixels.patches import Patches, window
from throttlecheck.sensing.pixels.sampling import Mask
from throttlecheck.sensing.pixels.scans import OWN_COLOR_BITS, WHITE
from throttlecheck.sensing.protocol import Color

_COMPARED_BITS = np.frombuffer(bytes((*WHITE, 0)), np.uint32)[0]
_OWN_COLOR_BITS = np.frombuffer(bytes((*OWN_COLOR_BITS, 0)), np.uint32)[0]
_OWN_COLOR_TOLERANCE = 2 / 255


_SHOWING_THROUGH = 1 - np.arange(256) / 255


@lru_cache(maxsize=1024)
def _packed(color: Color, bits: np.uint32) -> Any:
    return np.frombuffer(bytes((*color, 0)), np.uint32)[0] & bits


def _coarse(pixels: Pixels, bits: np.uint32) -> NDArray[np.uint32]:
    return pixels.view(np.uint32)[..., 0] & bits


def _matches(pixels: Pixels, color: Color, bits: np.uint32) -> Mask:
    found: Mask = _coarse(pixels, bits) == _packed(color, bits)
    return found


class ColorTest:
    def __init__(self, masks: Patches[Look], look_of: Callable[[Silhouette, Pose], Look]) -> None:
        self._look_of = look_of
        self._masks = masks
        self._colors: Patches[tuple[Look, int]] = Patches(
            lambda key, part: sampling.colors(key[0], part)
        )
        self._blends = Patches(self._blend)
        # A sprite mostly asks about several colours in a row.
        self._drawn_on_gpu = lru_cache(4)(_drawn_on_gpu)
        self._asking_on_gpu = lru_cache(4)(_asking_on_gpu)

    def ask(
        self, look: Look, scene: Scene, region: Region, own: Color | None, color: Color
    ) -> bool:
        for under, asking in self._parts(look, scene, region, own):
            found = _matches(under, color, _COMPARED_BITS)
            if np.count_nonzero(found) and np.count_nonzero(found & asking()):
                return True
        return False

    def palette(self, look: Look, scene: Scene, region: Region, own: Color | None) -> set[Color]:
        """Each coarse colour for which `ask` is true."""
        parts = self._parts(look, scene, region, own)
        found = (np.unique(_coarse(under, _COMPARED_BITS)[asking()]) for under, asking in parts)
        return {
            (red, green, blue)
            for packed in found
            for red, green, blue, _ in packed.view(np.uint8).reshape(-1, 4).tolist()
        }

    def _parts(
        self, look: Look, scene: Scene, region: Region, own: Color | None
    ) -> Iterator[tuple[Pixels, Callable[[], Mask]]]:
        """What lies under the sprite, and which of its pixels ask. Both are worked out late."""
        skin, scale, effects = look.silhouette
        if effects.ghost:
            look = self._look_of(Silhouette(skin, scale, effects._replace(ghost=0.0)), look.pose)
        per_row = samples_in_a_row(region, len(scene.front_to_back))
        lower, split = region, region.top
        if per_row * region.height >= CPU_SAMPLES:
            split = region.bottom - (-CPU_SAMPLES // per_row)
            lower = region._replace(top=split - 1)
        if look.reach and (part := shared(lower, look.reach)):
            asking = partial(self._asking_on_cpu, look, look.reach, part, own)
            yield self._blends.get(scene, STAGE, part), asking
        if split < region.top:
            upper = region._replace(bottom=split)
            yield self._drawn_on_gpu(scene, upper), partial(self._asking_on_gpu, look, upper, own)

    def _asking_on_cpu(self, look: Look, reach: Region, part: Region, own: Color | None) -> Mask:
        if own is None:
            return self._masks.get(look, reach, part)
        colors = self._colors.get((look, 0), reach, part)
        return (colors[..., 3] > 0) & _matches(colors, own, _OWN_COLOR_BITS)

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


def _drawn_on_gpu(scene: Scene, region: Region) -> Pixels:
    canvas = Canvas(region, 255)
    for look in reversed(scene.front_to_back):
        canvas.draw(look)
    return canvas.pixels


def _asking_on_gpu(look: Look, region: Region, own: Color | None) -> Mask:
    colors, covered = fragments(look, region)
    if own is None:
        return colors[..., 3] > 0
    # The shader forgets alpha here, so a clear part of the costume counts as black.
    distance = np.abs(colors[..., :3] - np.array(own, np.float32) / 255)
    asking: Mask = covered & (distance <= np.float32(_OWN_COLOR_TOLERANCE)).all(-1)
    return asking
