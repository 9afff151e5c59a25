"""Affine transforms, in 64 bits."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import skia

from throttlecheck.sensing.geometry import single
from throttlecheck.sensing.protocol import Point
from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.numbers import NUMBER, angle, chromium_numbers, length, words
from throttlecheck.values import to_text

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

    def inverse(self) -> Matrix:
        a, b, c, d = (each / (self.determinant or math.inf) for each in self[:4])
        return Matrix(d, -b, -c, a, c * self.f - d * self.e, b * self.e - a * self.f)

    def around(self, box: Box) -> Box:
        """The upright box that holds the image of `box`."""
        if self == IDENTITY:
            return box
        found = self.to_skia().mapRect(skia.Rect.MakeXYWH(*box))
        return Box(found.left(), found.top(), found.width(), found.height())

    def to_text(self) -> str:
        return f"matrix({','.join(map(to_text, self))})"

    def to_skia(self) -> skia.Matrix:
        return skia.Matrix.MakeAll(self.a, self.c, self.e, self.b, self.d, self.f, 0, 0, 1)


IDENTITY = Matrix()


def rotation(degrees: float) -> Matrix:
    radians = math.radians(degrees) if math.isfinite(degrees) else math.nan
    cos, sin = math.cos(radians), math.sin(radians)
    return Matrix(cos, sin, -sin, cos)


def step(name: str, given: list[float]) -> Matrix | None:
    match name, given:
        case "matrix", [_, _, _, _, _, _]:
            return Matrix(*given)
        case "translate", [x] | [x, _]:
            return Matrix(e=x, f=[*given, 0.0][1])
        case "scale", [x] | [x, _]:
            return Matrix(a=x, d=given[-1])
        case "rotate", [degrees] | [degrees, _, _]:
            x, y = [*given, 0.0, 0.0][1:3]
            return Matrix(e=x, f=y) @ rotation(degrees) @ Matrix(e=-x, f=-y)
        case "skewX" | "skewY", [degrees] if math.isfinite(degrees):
            slant = math.tan(math.radians(degrees))
            return Matrix(c=slant) if name == "skewX" else Matrix(b=slant)
    return None


def parse_transform(text: str | None) -> Matrix:
    """An attribute. One mistake spoils all of it."""
    matrix = IDENTITY
    for name, arguments in _STEP.findall(text or ""):
        given = chromium_numbers(arguments)
        found = step(name, given)
        if found is None or not all(map(math.isfinite, given)) or "NaN" in arguments:
            return IDENTITY
        matrix @= found
    return matrix


def css_transform(text: str, reference: Box) -> Matrix | None:
    """None if it cannot be read."""
    matrix = IDENTITY
    for name, arguments in _STEP.findall(text):
        found = _css_step(name.lower(), words(arguments), reference)
        if found is None:
            return None
        matrix @= found
    return matrix if text == "none" or "(" in text else None


def _css_step(name: str, given: list[str], reference: Box) -> Matrix | None:
    if name.endswith("3d") and name != "matrix3d":
        name, given = name[:-2], given[-1:] if name == "rotate3d" else given[:2]
    elif name[-1] in "xy" and name != "matrix" and len(given) == 1:
        rest = "1" if name.startswith("scale") else "0"
        name, given = name[:-1], [given[0], rest] if name[-1] == "x" else [rest, given[0]]
    name = name.removesuffix("z")
    if name in ("translate", "rotate", "skew"):
        if any(NUMBER.fullmatch(each) and float(each) for each in given):
            return None
        wholes = zip(given, reference[2:], strict=False)
        read = (
            [length(*each) for each in wholes] if name == "translate" else list(map(angle, given))
        )
    else:
        read = [length(each, 1) for each in given]
    values = [each for each in read if each is not None]
    if not values or len(values) < len(given):
        return None
    if name == "skew":
        across, down = (math.tan(math.radians(each)) for each in [*values, 0.0][:2])
        return Matrix(b=down, c=across)
    if name == "matrix3d" and len(values) == 16:
        return Matrix(*values[:2], *values[4:6], *values[12:14])
    return step(name, values)


def union(boxes: Iterable[Box]) -> Box | None:
    corners = [(x, y, x + width, y + height) for x, y, width, height in boxes]
    if not corners:
        return None
    lefts, tops, rights, bottoms = zip(*corners, strict=True)
    return Box(*single(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)))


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
