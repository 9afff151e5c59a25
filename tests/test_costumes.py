"""Each kind of picture and text, drawn by the editor and by the engine, pixel for pixel."""

import base64
import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

import throttlecheck
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import Picture, box, project, sprite

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
SQUARE = '<rect x="20" y="20" width="50" height="40" fill="#2a7" {}/>'


def svg(content, size='width="120" height="100" viewBox="0 0 120 100"'):
    return Picture(f"<svg {NAMESPACES} {size}>{content}</svg>".encode(), (60, 50))


def text(words, family="Sans Serif", more=""):
    return svg(f'<text x="4" y="60" font-size="23" font-family="{family}" {more}>{words}</text>')


def filtered(primitives):
    region = 'x="-50%" y="-50%" width="200%" height="200%"'
    return svg(f'<filter id="f" {region}>{primitives}</filter>' + SQUARE.format('filter="url(#f)"'))


def png(depth, kind, row, *chunks):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    head = b"IHDR", struct.pack(">IIBBBBB", 32, 32, depth, kind, 0, 0, 0)
    parts = head, *chunks, (b"IDAT", zlib.compress((b"\0" + row) * 32)), (b"IEND", b"")
    return Picture(b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in parts), (16, 16), "png")


def with_profile(kind):
    # Red and blue change places in the table of tags, so the profile is far from sRGB.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    file = io.BytesIO()
    Image.new("RGB", (32, 32), "#c84020").save(file, kind, icc_profile=profile)
    return Picture(file.getvalue(), (16, 16), kind)


INNER = base64.b64encode(svg(SQUARE.format("")).content).decode()
PICTURES = {
    "size in percent": svg(SQUARE.format(""), 'width="100%" height="100%" viewBox="0 0 120 100"'),
    "measured text": svg('<text y="30" font-family="Marker">Quiz</text>', 'width="9" height="9"'),
    "css transform": svg(SQUARE.format('style="transform: scale(1.5); transform-origin: 9px 9px"')),
    "css variable": svg(
        "<style>svg{--c:#c21}rect{fill:var(--c)!important}</style>" + SQUARE.format("")
    ),
    "paint order": svg(SQUARE.format('stroke="red" stroke-width="12" paint-order="stroke"')),
    "alpha mask": svg(
        '<mask id="m" style="mask-type:alpha"><rect width="50" height="90"/></mask>'
        + SQUARE.format('mask="url(#m)"')
    ),
    "clip on a moved group": svg(
        '<clipPath id="c"><rect width="40" height="40"/></clipPath>'
        f'<g transform="translate(10 10)" clip-path="url(#c)">{SQUARE.format("")}</g>'
    ),
    "css clip": svg(SQUARE.format('style="clip-path: inset(10px 5px)"')),
    "pattern": svg(
        '<pattern id="p" width="10" height="10" patternUnits="userSpaceOnUse">'
        '<rect width="5" height="10" fill="#36c"/></pattern>'
        '<rect width="90" height="70" fill="url(#p)"/>'
    ),
    "markers": svg(
        '<marker id="m" orient="auto" markerWidth="9" markerHeight="9">'
        '<path d="M0 0H8V8Z"/></marker>'
        '<path d="M20 20H80V70" fill="none" stroke="red" stroke-width="2" style="marker:url(#m)"/>'
    ),
    "use": svg(
        f'<defs><g id="r">{SQUARE.format("")}</g></defs><use xlink:href="#r" x="30"/>'
        '<circle cx="9" cy="9" r="5"/>'
    ),
    "svg inside": svg(
        f'<image width="60" height="50" xlink:href="data:image/svg+xml;base64,{INNER}"/>'
    ),
    "shadow": filtered('<feDropShadow dx="9" dy="9" stdDeviation="3"/>'),
    "small blur": filtered('<feGaussianBlur stdDeviation="1"/>'),
    "flood and matrix": filtered(
        '<feFlood flood-color="#c21"/><feComposite in2="SourceAlpha" operator="in"/>'
        '<feColorMatrix type="hueRotate" values="90"/><feOffset dx="7"/>'
    ),
    "css filter": svg(SQUARE.format('style="filter: grayscale(1) drop-shadow(6px 6px red)"')),
    "Chinese": text("\u5f00\u59cb\uff0c\uff08\u4f60\uff09"),
    "Japanese": text("\u30b9\u30bf\u30fc\u30c8\u3067", "Handwriting"),
    "Korean": text("\uac8c\uc784 \uc2dc\uc791", more='font-weight="bold"'),
    "Cyrillic in Marker": text("\u0418\u0433\u0440\u0430 Go", "Marker"),
    "Arabic": text("\u0627\u0628\u062f\u0623 12"),
    "Hindi and Thai": text("\u0916\u0947\u0932 \u0e40\u0e01\u0e21"),
    "emoji": text("\U0001f600\u2b50 ok"),
    "Serif": text("Waffle", "Serif", 'stroke="red"'),
    "Arial": text("Total: 12", "Arial, sans-serif", 'text-decoration="underline"'),
    "Scratch 2 text": svg(
        '<text font-family="Curly" font-size="22" alignment-baseline="text-before-edge">'
        '<tspan x="0" dy="1.38em">Rules</tspan></text>'
    ),
    "text on a path": svg(
        '<path id="p" d="M10 40H110"/><text font-size="20">'
        '<textPath xlink:href="#p" startOffset="9">Go on</textPath></text>'
    ),
    "control character": text("a\x08b"),
    "empty text": svg('<text y="9"><tspan/></text>' + SQUARE.format("")),
    "no-break space": text("a\xa0b"),
    "unreadable transform": svg(SQUARE.format('transform="none"')),
    "not a png": Picture(b"nothing", (0, 0), "png"),
    "gamma": png(8, 0, bytes(range(0, 256, 8)), (b"gAMA", struct.pack(">I", 100_000))),
    "16 bits": png(16, 0, bytes(range(0, 256, 4)), (b"tRNS", bytes((8, 12)))),
    "2 bits": png(2, 0, b"\x1b" * 8, (b"tRNS", b"\0\1")),
    "png profile": with_profile("png"),
    "jpeg profile": with_profile("jpeg"),
}
EMPTIED_BY_SANITISING = {"shadow", "small blur", "flood and matrix"}


@pytest.mark.parametrize("name", PICTURES)
def test_the_stage_is_the_editors(each_release, name):
    editor, game = each_release.editor, project(sprite("A", costumes=[PICTURES[name]]))
    stages = []
    for runner in (editor, None):
        with throttlecheck.play(game, Settings(release=editor.release.version), runner) as running:
            running.step()
            stages.append(running.pixels().astype(int))
    is_emptied = name in EMPTIED_BY_SANITISING and editor.release.name != "5.0.300"
    assert (stages[0] < 250).any() != is_emptied
    if name == "not a png":
        # That placeholder's question mark was drawn by another browser.
        stages = [255 * (stage == 255) for stage in stages]
    assert int((abs(stages[0] - stages[1]).max(-1) > 3).sum()) == 0


def test_what_is_left_out_has_a_note():
    picture = svg('<foreignObject width="50" height="50"/>' + SQUARE.format(""))
    game = project(sprite("A", flag(log(touching_color("#ffffff"))), costumes=[picture]))
    summary = throttlecheck.run(game, Settings(frames=1, release="5.0.300")).summary
    assert summary.notes == ["HTML inside an SVG is left out"]


def test_latin_text_opens_no_font_of_another_script(tmp_path):
    game = tmp_path / "game.sb3"
    game.write_bytes(
        project(sprite("A", flag(log(touching_color("#ffffff"))), costumes=[text("Go")]))
    )
    script = (
        "import sys, throttlecheck; from throttlecheck.sensing.svg import typefaces;"
        "throttlecheck.run(sys.argv[1]); print(typefaces._typeface.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, game], text=True) == "2\n"


@pytest.mark.parametrize("size", [100, 50, 20])
def test_a_bitmap_inside_an_svg_has_chromiums_mask(ways, size):
    """The paint editor halves a bitmap, so each sample falls just between two of its pixels."""
    file, noise = io.BytesIO(), np.random.default_rng(1).random((310, 255, 4)) < 0.05
    Image.fromarray(255 * noise.astype("u1")).save(file, "png")
    link = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    image = f'<image x="323" y="168" width="255" height="310" transform="scale(.5)" href="{link}"/>'
    content = f'<g transform="translate(-161.5,-84)" stroke="none">{image}</g>'
    worn = sprite("Worn", costumes=[svg(content, 'width="127.5" height="155"')], size=size)
    scan = flag(forever(go_to(random(-9, 9), random(-9, 9)), log(touching("Worn"))))
    seen = ways.both(worn, sprite("Dot", scan, costumes=[box(1, 1)]), frames=60)
    assert set(seen("log")) == {True, False}
