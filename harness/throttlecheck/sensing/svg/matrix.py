"""Affine transforms in 64 bits, as Scratch's own SVG code works them out."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

import skia

from throttlecheck.sensing.protocol import Point
from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.numbers import numbers

_STEP = re.compile(r"(\w+)\s*\(([^)]*)\)")
_ALIGNMENT = {"Min": 0.0, "Mid": 0.5, "Max": 1.0}


class Matrix(NamedTuple):
    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    def __matmul__(self, inner: Matrix) -> Matrix:
        a, b, c, d, _, _ = self
        return Matrix(
            a * inner.a + c * inner.b,
            b * inner.a + d * inner.b,
            a * inner.c + c * inner.d,
            b * inner.c + d * inner.d,
            *self.apply(inner.e, inner.f),
        )

    def apply(self, x: float, y: float) -> Point:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f

    @property
    def determinant(self) -> float:
        return self.a * self.d - self.b * self.c

    @property
    def mean_scale(self) -> float:
        """What Scratch multiplies stroke widths and radii by."""
        first = math.hypot(self.a, self.b) or math.hypot(self.c, self.d)
        return math.hypot(first, self.determinant / first) / math.sqrt(2) if first else 0.0

    def to_text(self) -> str:
        return f"matrix({' '.join(map(repr, self))})"

    def to_skia(self) -> skia.Matrix:
        return skia.Matrix.MakeAll(self.a, self.c, self.e, self.b, self.d, self.f, 0, 0, 1)


IDENTITY = Matrix()


def parse_transform(text: str | None) -> Matrix:
    matrix = IDENTITY
    for name, arguments in _STEP.findall(text or ""):
        given = numbers(arguments)
        if all(map(math.isfinite, given)):
            matrix @= _step(name, given)
    return matrix


def _step(name: str, given: list[float]) -> Matrix:
    match name, given:
        case "matrix", [_, _, _, _, _, _]:
            return Matrix(*given)
        case "translate", [x, *rest]:
            return Matrix(e=x, f=rest[0] if rest else 0.0)
        case "scale", [x, *rest]:
            return Matrix(a=x, d=rest[0] if rest else x)
        case "rotate", [degrees, *centre]:
            x, y = [*centre, 0.0, 0.0][:2]
            cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            return Matrix(cos, sin, -sin, cos, x, y) @ Matrix(e=-x, f=-y)
        case "skewX", [degrees]:
            return Matrix(c=math.tan(math.radians(degrees)))
        case "skewY", [degrees]:
            return Matrix(b=math.tan(math.radians(degrees)))
    return IDENTITY


def onto(box: Box) -> Matrix:
    """Maps the unit square onto `box`."""
    return Matrix(box.width, 0, 0, box.height, box.x, box.y)


def fit(source: Box, target: Box, aspect: str | None) -> Matrix:
    """Maps `source` into `target` by a `preserveAspectRatio` rule."""
    across, down = target.width / source.width, target.height / source.height
    aspect = aspect or "xMidYMid"
    if "none" not in aspect:
        across = down = max(across, down) if "slice" in aspect else min(across, down)
    match = re.search(r"x(Min|Mid|Max)Y(Min|Mid|Max)", aspect)
    along_x, along_y = (_ALIGNMENT[each] for each in (match.groups() if match else ("Mid", "Mid")))
    x = target.x + (target.width - source.width * across) * along_x - source.x * across
    y = target.y + (target.height - source.height * down) * along_y - source.y * down
    return Matrix(across, 0, 0, down, x, y)
