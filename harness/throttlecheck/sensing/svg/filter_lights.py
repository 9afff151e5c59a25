"""The two lighting filters."""

import math
from typing import TYPE_CHECKING

import skia

from throttlecheck.sensing.svg.filter_colors import number
from throttlecheck.sensing.svg.scene import whole_for
from throttlecheck.values import clamp

if TYPE_CHECKING:
    from throttlecheck.sensing.svg.filters import Primitive

_KINDS = {"feDistantLight": "Distant", "fePointLight": "Point", "feSpotLight": "Spot"}


def lighting(primitive: Primitive, source: skia.ImageFilter | None) -> skia.ImageFilter | None:
    light = next((each for each in primitive.element if each.tag in _KINDS), None)
    if light is None:
        return None
    units = primitive.units

    def point(*names: str) -> skia.Point3:
        x, y, z = (number(light, name) for name in names)
        return skia.Point3(
            units.x + x * units.width, units.y + y * units.height, z * whole_for("z", units)
        )

    placing: list[object] = [point("x", "y", "z")]
    if light.tag == "feDistantLight":
        around, up = (math.radians(number(light, name)) for name in ("azimuth", "elevation"))
        placing = [
            skia.Point3(
                math.cos(around) * math.cos(up), math.sin(around) * math.cos(up), math.sin(up)
            )
        ]
    elif light.tag == "feSpotLight":
        cone = number(light, "limitingConeAngle")
        falloff = clamp(number(light, "specularExponent", 1), 1, 128)
        placing += (
            point("pointsAtX", "pointsAtY", "pointsAtZ"),
            falloff,
            cone if 0 < abs(cone) <= 90 else 90,
        )
    is_diffuse = primitive.element.tag == "feDiffuseLighting"
    surface = [max(0, primitive.number("diffuseConstant" if is_diffuse else "specularConstant", 1))]
    if not is_diffuse:
        surface.append(clamp(primitive.number("specularExponent", 1), 1, 128))
    make = getattr(
        skia.ImageFilters, f"{_KINDS[light.tag]}Lit{'Diffuse' if is_diffuse else 'Specular'}"
    )
    return make(
        *placing,
        primitive.color("lighting-color"),
        primitive.number("surfaceScale", 1),
        *surface,
        source,
    )
