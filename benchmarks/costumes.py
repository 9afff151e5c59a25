"""Wears each picture of two test suites, and scans it in the engine and in the editor."""

import hashlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd

import throttlecheck
from measuring import kept, save
from throttlecheck import Settings
from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.projects import Picture, box, project, sprite
from throttlecheck.behaviours import NEWEST, OLDEST
from throttlecheck.runners.choice import EditorChoice

AT_ONCE = 40
SIDE, STEP = 20, 11
"""The dot visits a square of 400 places."""
COLORS = 2


def is_held_out(path):
    return hashlib.sha256((path.name + path.parent.name).encode()).digest()[0] % 2 == 1


def wearer(paths):
    is_vector = paths[0].suffix == ".svg"
    middle = (100, 100) if is_vector else (16, 16)
    costumes = [Picture(path.read_bytes(), middle, path.suffix[1:]) for path in paths]
    wear = b.block("looks_switchcostumeto", COSTUME=b.variable("number"))
    script = b.flag(b.forever(b.change("number"), wear, b.block("sound_setvolumeto", VOLUME=100)))
    return sprite("Worn", script, costumes=costumes, size=100 if is_vector else 600)


def commonest_colors(paths, editor):
    """As the editor shows them, apart from the white of the stage."""
    with throttlecheck.play(project(wearer(paths)), editor=editor) as game:
        for _ in paths:
            game.step()
            pixels = game.pixels().astype(int) @ (65536, 256, 1)
            colors, counts = np.unique(pixels[pixels != 0xFFFFFF], return_counts=True)
            found = [*colors[np.argsort(-counts, kind="stable")], *[0] * COLORS]
            yield from (f"#{color:06x}" for color in found[:COLORS])


def scanner(colors):
    def color(offset):
        place = b.operate("subtract", b.operate("multiply", b.variable("number"), COLORS), offset)
        return b.block(
            "sensing_touchingcolor", COLOR=b.block("data_itemoflist", INDEX=place, LIST="colors")
        )

    questions = b.touching("Worn"), *map(color, range(COLORS))
    answers = (
        b.put("seen", b.operate("join", b.variable("seen"), b.operate("add", each, 0)))
        for each in questions
    )
    start = -SIDE * STEP // 2 + 6
    row = (
        b.block("motion_setx", X=start),
        b.repeat(SIDE, *answers, b.block("motion_changexby", DX=STEP)),
    )
    scan = (
        b.put("seen", ""),
        b.go_to(0, start),
        b.repeat(SIDE, *row, b.block("motion_changeyby", DY=STEP)),
    )
    # The costume is drawn between the frame that puts it on and the frame that scans it.
    pause = b.block("sound_setvolumeto", VOLUME=100)
    script = b.flag(pause, b.forever(b.call("scan"), b.log(b.variable("seen")), pause))
    return sprite(
        "Dot",
        b.define("scan", *scan, warp=True),
        script,
        costumes=[box(2, 2)],
        own={"colors": colors},
    )


def scan(paths, colors, release, editor=None):
    """The answers for each file, and the project."""
    settings = Settings(len(paths) + 1, player="idle", release=release)
    # The sprite in front runs first, so the dot scans a costume before it is taken off.
    loaded = throttlecheck.load(project(wearer(paths), scanner(colors)), editor, release)
    return throttlecheck.run(loaded, settings, editor=editor).last.targets[0].lists["log"], loaded


def in_editor(release, paths):
    editor = EditorChoice.of(release).shared()
    colors = list(commonest_colors(paths, editor))
    return {"colors": colors, "answers": scan(paths, colors, release, editor)[0]}


def compare(release, paths, truth):
    ours, loaded = scan(paths, truth["colors"], release)
    skins = loaded.costumes.skins[loaded.project.sprites[1]]
    return [
        {
            "file": f"{path.parent.name}/{path.name}",
            "half": "held out" if is_held_out(path) else "developed on",
            "touches": theirs[:: COLORS + 1].count("1"),
            "wrong_answers": sum(a != b for a, b in zip(ours[at], theirs, strict=True)),
            "notes": "; ".join(sorted(skins[at].notes)),
        }
        for at, (path, theirs) in enumerate(zip(paths, truth["answers"], strict=True))
    ]


def scanned(release, paths, file):
    """The editor's answers are kept in `file`."""
    batches = [paths[at : at + AT_ONCE] for at in range(0, len(paths), AT_ONCE)]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        truths = kept(file, lambda: pool.map(partial(in_editor, release), batches))
        return [
            row for rows in pool.map(partial(compare, release), batches, truths) for row in rows
        ]


def costumes(folders, work):
    suites = {
        "resvg": sorted(folders["resvg"].rglob("*.svg")),
        # The names of PngSuite's damaged files start with x.
        "PngSuite": sorted(folders["pngsuite"].glob("[!x]*.png")),
    }
    rows = pd.DataFrame(
        {"suite": suite, "release": release, **row}
        for suite, paths in suites.items()
        for release in (OLDEST, NEWEST)
        for row in scanned(release, paths, work / f"costumes {suite} {release}.jsonl")
    )
    differs = rows.wrong_answers > 0
    counts = rows.assign(
        files=1,
        touched=rows.touches > 0,
        match=~differs,
        differ_with_no_note=differs & (rows.notes == ""),
    )
    columns = ["files", "touched", "match", "differ_with_no_note"]
    table = counts.groupby(["suite", "release", "half"], sort=False)[columns].sum().reset_index()
    save("costumes", table.sort_values("half", ascending=False, kind="stable"))
    save("costume-differences", rows[differs])
