"""Pixel sensing against the editor's renderer. `both` fails on any single answer that differs."""

import base64
import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck import Mouse, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import Picture, box, disc, drawing, project, sprite
from throttlecheck.errors import LimitError
from throttlecheck.trace import EFFECTS

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
STAR = drawing(
    61.3, 48.7, '<path d="M30 0 37 18H61L41 30 50 48 30 36 9 48 19 30 0 18H23Z" fill="#3366cc"/>'
)


def bitmap(kind="png", resolution=2):
    image = Image.new("RGBA", (71, 53))
    ImageDraw.Draw(image).polygon([(3, 50), (35, 0), (70, 40), (36, 30)], "#3366cc")
    file = io.BytesIO()
    (image.convert("RGB") if kind in ("jpeg", "bmp") else image).save(file, kind)
    return Picture(file.getvalue(), (30, 20), kind, resolution)


def svg(attributes, content):
    return Picture(f"<svg {NAMESPACES} {attributes}>{content}</svg>".encode(), (25, 20))


def wander(*prepare):
    """Asks every kind of question from many places, directions and sizes."""
    pose = go_to(random(-70, 70), random(-50, 50)), turn(random(0, 3)), turn(90)
    resize = block("looks_setsizeto", SIZE=block("data_itemoflist", INDEX="random", LIST="sizes"))
    ask = (
        log(touching("B"), "hits"),
        log(touching_color("#dd2222")),
        log(touching("_mouse_")),
        log(touching("_edge_")),
    )
    own = log(block("sensing_coloristouchingcolor", COLOR="#3366cc", COLOR2="#dd2222"))
    sizes = [log(size, "sizes") for size in (100, 100, 47, 230)]
    return flag(*sizes, *prepare, forever(call("ask"))), define(
        "ask", repeat(8, *pose, resize, *ask, own), warp=True
    )


def explore(ways, picture, *prepare):
    clicks = [Mouse(frame, (frame, -frame), frame % 2 == 0) for frame in range(1, 21)]
    actors = sprite("B", costumes=[disc(30)]), sprite("A", *wander(*prepare), costumes=[picture])
    return set(ways.both(*actors, inputs=clicks, frames=20)("hits"))


PNG_URI = "data:image/png;base64," + base64.b64encode(bitmap().content).decode()
PICTURES = {
    "vector": STAR,
    "png": bitmap(),
    "png at resolution 1": bitmap(resolution=1),
    **{kind: bitmap(kind) for kind in ("jpeg", "gif", "bmp")},
    "no viewBox": svg(
        "", '<circle cx="40" cy="30" r="20" stroke="red" stroke-width="6" fill="#3366cc"/>'
    ),
    "offset viewBox": svg(
        'viewBox="-10 5 60 40"', '<ellipse cx="20" cy="25" rx="28" ry="14" fill="#3366cc"/>'
    ),
    "stretched stroke": svg(
        'viewBox="0 0 70 50"',
        '<g transform="scale(3 1) rotate(10)" stroke="#36c" fill="none" stroke-width="3">'
        '<path d="M5 5a9 14 20 1 0 14 9"/></g>',
    ),
    "embedded image": svg(
        'viewBox="0 0 71 53"', f'<image width="71" height="53" xlink:href="{PNG_URI}"/>'
    ),
    "gradient": svg(
        'viewBox="0 0 50 40"',
        '<linearGradient id="g"><stop stop-color="#36c"/><stop offset="1" stop-opacity="0"/>'
        '</linearGradient><rect width="50" height="40" rx="15" fill="url(#g)"/>',
    ),
    "sheet, use and clip": svg(
        'viewBox="0 0 60 40"',
        '<style>.a{fill:#36c}.b{display:none}</style><clipPath id="c">'
        '<circle cx="30" cy="20" r="22"/></clipPath><defs>'
        '<rect id="r" class="a" width="60" height="9"/></defs>'
        '<rect class="b" width="60" height="40"/><g clip-path="url(#c)"><use xlink:href="#r"/>'
        '<use y="25" xlink:href="#r"/></g>',
    ),
    "text": svg(
        'viewBox="0 0 90 50"',
        '<text transform="translate(2 40)" font-family="Pixel" font-size="40" fill="#36c">'
        '<tspan x="0" dy="0">Go!</tspan></text>',
    ),
    "not an image": Picture(b"not an image", (0, 0)),
}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.slow(but_every=2)
def test_each_kind_of_costume(old_ways, name):
    assert explore(old_ways, PICTURES[name]) >= {True}


def test_a_costume_of_no_size_touches_nothing(ways):
    assert explore(ways, svg('width="0" height="0" viewBox="0 0 0 0"', "")) == {False}


@pytest.mark.parametrize("name", EFFECTS)
def test_each_effect(ways, name):
    assert explore(ways, STAR, effect(name, 65)) == {True, False}


@pytest.mark.parametrize(("name", "amount"), [("color", 70), ("brightness", -30), ("ghost", 40)])
def test_effects_change_the_colour_that_others_touch(ways, tmp_path, name, amount):
    tinted = sprite("B", flag(effect(name, amount)), costumes=[box(99, 99, "#dd2222")])
    throttlecheck.run(loaded(tinted), Settings(frames=1), screenshot=tmp_path / "stage.png")
    shade = "#" + bytes(Image.open(tmp_path / "stage.png").getpixel((240, 180))).hex()
    asker = sprite("A", flag(wait(0), log(touching_color(shade)), log(touching_color("#dd2222"))))
    assert ways.both(tinted, asker)("log") == [True, False]


def test_the_largest_raster_so_far_decides(ways):
    hairline = drawing(40, 40, '<rect x="19.9" width=".2" height="40"/>')
    scan = repeat(14, block("motion_changexby", DX=1), log(touching("B")))
    grow = [step for size in (800, 100) for step in (block("looks_setsizeto", SIZE=size), wait(0))]
    scanner = sprite(
        "A",
        flag(scan, wait(0.2), go_to(-7, 0), scan),
        costumes=[drawing(2, 2, '<rect width="1" height="1"/>')],
        x=-7,
    )
    answers = ways.both(
        sprite("B", flag(wait(0.5), *grow), costumes=[hairline]), scanner, frames=40
    )("log")
    assert sum(answers[:14]) > sum(answers[14:])


def test_a_size_just_over_100_rounds_to_it(ways):
    assert explore(
        ways, STAR, block("data_deletealloflist", LIST="sizes"), log(100.00000002, "sizes")
    ) == {True, False}


PEN_WORK = flag(
    *(block("pen_clear"), block("pen_setPenColorToColor", COLOR="#dd2222"), block("pen_penDown")),
    repeat(6, block("pen_changePenSizeBy", SIZE=1), move(70), turn(131)),
    *(block("pen_changePenHueBy", HUE=60), block("pen_setPenShadeToNumber", SHADE=30), move(90)),
    *(
        block("pen_penUp"),
        block("pen_stamp"),
        go_to(-40, -30),
        block("pen_stamp"),
        block("looks_hide"),
    ),
)


def test_colour_tests_see_lines_and_stamps(ways):
    probe = flag(wait(0.3), call("probe"))
    questions = (
        go_to(random(-80, 80), random(-80, 80)),
        log(touching_color("#dd2222")),
        log(touching_color("#3366cc"), "stamps"),
    )
    prober = sprite(
        "A", probe, define("probe", repeat(400, *questions), warp=True), costumes=[box(3, 3)]
    )
    seen = ways.both(sprite("Pen", PEN_WORK, costumes=[STAR]), prober, frames=12)
    assert set(seen("log")) == set(seen("stamps")) == {True, False}


def test_the_screenshot_is_the_editors(editor, tmp_path):
    actors = [
        sprite(
            name,
            flag(effect(name, 50)),
            costumes=[STAR],
            x=65 * place - 200,
            y=130,
            direction=20 * place,
        )
        for place, name in enumerate(EFFECTS)
    ]
    game = loaded(
        sprite("Pen", PEN_WORK, costumes=[STAR]),
        sprite("Bitmap", costumes=[bitmap()], x=-150),
        *actors,
    )
    pictures = []
    for runner in (None, editor):
        throttlecheck.run(
            game, Settings(frames=10), editor=runner, screenshot=tmp_path / "stage.png"
        )
        pictures.append(np.asarray(Image.open(tmp_path / "stage.png").convert("RGB"), int))
    drawn, different = (
        (abs(pictures[1] - other).max(-1) > 16).sum() for other in (255, pictures[0])
    )
    assert different < drawn / 50


def test_an_svg_reads_no_file(tmp_path):
    (tmp_path / "secret.png").write_bytes(bitmap().content)
    (tmp_path / "secret.txt").write_text('<rect width="71" height="53"/>')
    images = "".join(
        f'<image width="71" height="53" xlink:href="{link}"/>'
        for link in (tmp_path / "secret.png", (tmp_path / "secret.png").as_uri())
    )
    picture = svg('viewBox="0 0 71 53"', images + "&secret;")
    entity = f'<!DOCTYPE svg [<!ENTITY secret SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]>'
    game = loaded(
        sprite("A", costumes=[picture._replace(content=entity.encode() + picture.content)]),
        sprite("B", costumes=[svg('viewBox="0 0 71 53"', images)]),
    ).under("5.0.300")
    with_entity, linking = (game.costumes.skin(each, 0) for each in game.project.sprites[1:])
    assert "unreadable" in min(with_entity.notes)
    assert not linking.raster(1.0).any()


def test_an_svg_that_multiplies_itself_is_refused(monkeypatch):
    monkeypatch.setattr("throttlecheck.sensing.svg.scene._MOST_ELEMENTS", 2000)
    levels = "".join(
        f'<g id="g{level + 1}">' + f'<use xlink:href="#g{level}"/>' * 9 + "</g>"
        for level in range(20)
    )
    game = loaded(sprite("A", costumes=[svg('viewBox="0 0 9 9"', f'<g id="g0"/>{levels}')]))
    game = game.under("5.0.300")
    with pytest.raises(LimitError):
        game.costumes.skin(game.project.sprites[1], 0).raster(1.0)


def test_a_project_that_never_senses_loads_no_rasteriser(tmp_path):
    (tmp_path / "still.sb3").write_bytes(project(sprite("A", flag(forever(move(3), say("hi"))))))
    script = "import sys, throttlecheck; throttlecheck.run(sys.argv[1]); print(*sys.modules)"

    def modules(path):
        return set(subprocess.check_output([sys.executable, "-c", script, path], text=True).split())

    assert not {"numpy", "skia", "playwright"} & modules(tmp_path / "still.sb3")
    assert {"numpy", "skia", "playwright"} & modules(EXAMPLES / "pong.sb3") == {"numpy", "skia"}
