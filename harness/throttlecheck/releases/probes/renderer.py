"""The renderer's answers, on costumes of each kind and after each change to a sprite."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw

from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.blocks import Node, block, flag
from throttlecheck.authoring.projects import Actor, Picture, box, disc, drawing, sprite
from throttlecheck.inputs import Mouse
from throttlecheck.releases.probes.probe import Probe, probe
from throttlecheck.trace import EFFECTS

_RED = "#dd2222"


def _bitmap(resolution: int) -> Picture:
    image, file = Image.new("RGBA", (60, 44)), io.BytesIO()
    ImageDraw.Draw(image).polygon([(2, 2), (57, 12), (20, 41)], _RED)
    image.save(file, "PNG")
    return Picture(file.getvalue(), (20, 10), "png", resolution)


def _costumes() -> list[Picture]:
    ring = f'<circle cx="30" cy="30" r="22" fill="none" stroke="{_RED}" stroke-width="9"/>'
    wedge = f'<path d="M2 2L58 12Q30 20 20 48Z" fill="{_RED}"/><path d="M0 0H20V20Z" fill="#00f"/>'
    text = f'<text x="2" y="34" font-family="Sans Serif" font-size="40" fill="{_RED}">Hi</text>'
    vectors = (drawing(60, 60, shapes) for shapes in (wedge, ring, text))
    return [*vectors, box(50, 20, _RED)._replace(center=(-5, 30)), _bitmap(1), _bitmap(2)]


def _scanning(steps: Sequence[Sequence[Node]], *more: Sequence[Node]) -> Probe:
    """After each of Other's steps, a dot crosses it and asks what it touches."""
    colors = block("sensing_coloristouchingcolor", COLOR="#00ff00", COLOR2=_RED)
    questions = b.touching("Other"), b.touching_color(_RED), colors
    row = b.repeat(9, block("motion_changexby", DX=9), *map(b.log, questions))
    scan = (
        b.go_to(0, -37),
        b.repeat(7, block("motion_setx", X=-43), row, block("motion_changeyby", DY=11)),
    )
    own = b.log(b.touching("Dot")), b.log(b.touching("_mouse_")), b.log(b.touching("_edge_"))
    script = flag(*(each for step in steps for each in (*step, b.broadcast("scan", True), *own)))
    scanner = b.on_message("scan", b.call("scan")), b.define("scan", *scan, warp=True)
    return probe(
        sprite("Other", script, *more, costumes=_costumes()),
        sprite("Dot", *scanner, costumes=[box(3, 3, "#00ff00")]),
        frames=2 * len(steps) + 1,
    )


def _at_the_edges() -> list[Actor]:
    corners = [(x, y) for x in (-999, 0, 999) for y in (-999, 0, 999)]
    edge = b.log(b.touching("_edge_"))
    bounces = [
        each
        for direction in (0, 90, 180, -90, 5, 50, -100, 170)
        for place in corners
        for each in (
            *(b.go_to(*place), block("motion_pointindirection", DIRECTION=direction), edge),
            *(b.bounce(), b.log(block("motion_direction"))),
            *(b.log(block(f"motion_{axis}position")) for axis in "xy"),
        )
    ]
    grazes = [
        each
        for x, y, dx, dy in ((218, 0, 1, 0), (-218, 0, -1, 0), (0, 158, 0, 1), (0, -158, 0, -1))
        for step in (0, 1, 1.5, 2, 2.5, 3, 4)
        for each in (
            *(
                b.go_to(x + dx * step, y + dy * step),
                block("motion_pointindirection", DIRECTION=90),
            ),
            *(edge, b.bounce(), b.log(block("motion_direction"))),
        )
    ]
    corner = b.go_to(225, 165), b.bounce(), *(b.log(block(f"motion_{a}position")) for a in "xy")
    changes = (
        *([block("looks_nextcostume")] for _ in _costumes()),
        *([b.effect(name, 60)] for name in EFFECTS),
        [block("looks_cleargraphiceffects")],
        [block("looks_hide"), block("looks_nextcostume"), *corner, block("looks_show")],
        [block("looks_hide"), block("looks_show")],
    )
    reshaped = flag(*corner, *(each for change in changes for each in (*change, *corner)))
    return [
        sprite("Reshaped", reshaped, costumes=_costumes()),
        sprite("Wedge", flag(*bounces), costumes=_costumes()[:1]),
        sprite("Square", flag(*grazes)),
        # A hidden sprite's bounds are its costume's, so they can lie on the edge exactly.
        sprite("Hidden", flag(*grazes), visible=False),
    ]


def _clicks_near_bubbles() -> Probe:
    """A bubble catches clicks, which shows where it is."""
    places = (0, 0), (200, 0), (-200, 150), (100, -170), (140, 0)
    moves = [each for place in places for each in (b.go_to(*place), b.wait(0))]
    # The last costume leaves no room for it on either side.
    moves[-2:-1] = block("looks_nextcostume"), b.go_to(0, 0)
    script = [
        Mouse(frame, (x + across, y + up), down)
        for frame, (x, y) in enumerate(places, 2)
        for across in range(-125, 130, 18)
        for up in range(-35, 100, 17)
        for down in (True, False)
    ]
    return probe(
        sprite("Behind", [block("event_whenthisspriteclicked")], costumes=[box(480, 360)]),
        sprite("Speaker", flag(b.say("hello"), *moves), costumes=[disc(), box(460, 9)]),
        frames=len(places) + 1,
        script=script,
    )


def renderer_probes() -> dict[str, Probe]:
    def size(percent: float) -> Node:
        return block("looks_setsizeto", SIZE=percent)

    def style(name: str) -> Node:
        return block("motion_setrotationstyle", STYLE=name)

    next_costume, clear = block("looks_nextcostume"), block("looks_cleargraphiceffects")
    limits = b.repeat(
        6, size(9999), b.wait(0), b.go_to(999, -999), size(0), b.wait(0), next_costume
    )
    pen = block("pen_setPenColorToColor", COLOR=_RED), block("pen_setPenSizeTo", SIZE=14)
    changed = b.turn(40), size(70), b.effect("mosaic", 15), b.go_to(9, 5), next_costume
    return {
        "renderer: fence": probe(sprite("Probe", flag(b.go_to(1000, -1000), b.go_to(-999, 999)))),
        "renderer: size limits": probe(sprite("A", flag(limits), costumes=_costumes()), frames=19),
        "renderer: edges and bounces": probe(*_at_the_edges(), frames=1),
        "renderer: costumes": _scanning([[], *[[next_costume]] * 5]),
        "renderer: poses": _scanning(
            [
                *([b.turn(-130)], [style("left-right")], [b.turn(40)], [b.turn(-1)]),
                *([style("don't rotate")], [style("all around")], [size(140)]),
                *([b.go_to(12.5, -7.5)], [block("looks_hide")], [block("looks_show")]),
            ]
        ),
        "renderer: effects": _scanning(
            [*([clear, b.effect(name, 40)] for name in EFFECTS), [clear]]
        ),
        "renderer: clones": _scanning(
            [[*changed, b.clone(), b.go_to(150, 0)], [b.broadcast("end")]],
            b.on_message("end", block("control_delete_this_clone")),
        ),
        "renderer: pen": _scanning(
            [
                [block("pen_stamp"), block("looks_hide")],
                [block("pen_clear")],
                [*pen, block("pen_penDown"), b.go_to(40, 30)],
            ]
        ),
        "renderer: clicks and bubbles": _clicks_near_bubbles(),
    }
