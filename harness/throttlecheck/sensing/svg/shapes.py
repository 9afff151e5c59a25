"""Path data."""

import math
import re
from collections.abc import Iterable, Iterator

import skia

from throttlecheck.sensing.geometry import single
from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.matrix import Matrix
from throttlecheck.sensing.svg.numbers import NUMBER, chromium_numbers, numbers

_COMMAND = re.compile(r"([mlhvcsqtaz])([^mlhvcsqtaz]*)", re.IGNORECASE)
_ARITY = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7}
_ARC = re.compile(
    r"[\s,]*+".join(
        ["", *[f"((?>{NUMBER.pattern}))"] * 3, "([01])", "([01])", *[f"((?>{NUMBER.pattern}))"] * 2]
    )
)
_MISTAKE = re.compile(r"[^\s0-9mlhvcsqtaze,.+-]", re.IGNORECASE)

Segment = tuple[str, list[float]]


def segments(data: str, by_chromium: bool) -> Iterator[Segment]:
    """Absolute M, L, C, Q, A and Z segments, up to the first mistake.

    Scratch's own code follows a path in 64 bits, and Chromium in 32.
    """
    read = chromium_numbers if by_chromium else numbers
    x = y = start_x = start_y = 0.0
    last: Segment = ("", [])
    if by_chromium:
        data = _MISTAKE.split(data, 1)[0] if data.lstrip()[:1] in "Mm" else ""
    for letter, text in _COMMAND.findall(data):
        kind = letter.upper()
        if kind == "Z":
            x, y = start_x, start_y
            last = ("Z", [])
            yield last
            if by_chromium and NUMBER.search(text):
                return
            continue
        if kind == "A" and by_chromium:
            text = _spaced_arcs(text)
        given, arity = read(text), _ARITY[kind]
        for at in range(0, len(given) - arity + 1, arity):
            part = given[at : at + arity]
            if letter.islower():
                origin = {"H": [x], "V": [y], "A": [0, 0, 0, 0, 0, x, y]}.get(kind) or [x, y] * 3
                part = [value + base for value, base in zip(part, origin, strict=False)]
                part = single(*part).tolist() if by_chromium else part
            if kind in "ST":
                smooth = "C" if kind == "S" else "Q"
                control_x, control_y = last[1][-4:-2] if last[0] == smooth else (x, y)
                last = smooth, [2 * x - control_x, 2 * y - control_y, *part]
            elif kind in "HV":
                last = "L", [part[0], y] if kind == "H" else [x, part[0]]
            else:
                last = "L" if kind == "M" and at else kind, part
            x, y = last[1][-2:]
            if last[0] == "M":
                start_x, start_y = x, y
            yield last
        if not given or len(given) % arity:
            return


def _spaced_arcs(text: str) -> str:
    """An arc's two flags need no space after them. A mistake leaves one number over."""
    parts, at = list[str](), 0
    while match := _ARC.match(text, at):
        parts, at = [*parts, *match.groups()], match.end()
    return " ".join(parts) + (" 0" if text[at:].strip(" \t\r\n,") else "")


def transformed(segment: Segment, matrix: Matrix) -> Segment:
    """Rounded to four places, as Scratch writes it back."""
    kind, given = segment
    head = _transformed_ellipse(given, matrix) if kind == "A" else []
    given = given[len(head) :]
    for x, y in zip(given[::2], given[1::2], strict=True):
        head += matrix.apply(x, y)
    return kind, [round(value, 4) for value in head]


def _transformed_ellipse(arc: list[float], matrix: Matrix) -> list[float]:
    radius_x, radius_y, degrees, large, sweep = arc[:5]
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    a, b, c, d, _, _ = matrix @ Matrix(
        radius_x * cos, radius_x * sin, -radius_y * sin, radius_y * cos
    )
    # The new axes are the singular vectors of the map from the unit circle.
    same, mirrored = math.hypot(a + d, b - c) / 2, math.hypot(a - d, b + c) / 2
    turn = math.degrees(math.atan2(b - c, a + d) + math.atan2(b + c, a - d)) / 2
    return [
        same + mirrored,
        abs(same - mirrored),
        turn,
        large,
        bool(sweep) != (matrix.determinant < 0),
    ]


def path_from(parts: Iterable[Segment]) -> skia.Path:
    path = skia.Path()
    add = {"M": path.moveTo, "L": path.lineTo, "C": path.cubicTo, "Q": path.quadTo, "Z": path.close}
    for kind, given in parts:
        if kind != "A":
            add[kind](*given)
            continue
        size = skia.Path.kLarge_ArcSize if given[3] else skia.Path.kSmall_ArcSize
        way = skia.PathDirection.kCW if given[4] else skia.PathDirection.kCCW
        path.arcTo(*given[:3], size, way, *given[5:])
    return path


def tight_box(path: skia.Path) -> Box:
    bounds = path.computeTightBounds()
    return Box(bounds.left(), bounds.top(), bounds.width(), bounds.height())
