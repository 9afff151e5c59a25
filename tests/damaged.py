"""Damages projects at random, and checks that each then gives a run or a clear error.

python tests/damaged.py COUNT FOLDER PATH...

Each copy that gives a traceback or hangs is saved in FOLDER, with what went wrong.
The folder's name is the seed.
"""

import io
import json
import re
import sys
import traceback
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import throttlecheck
from throttlecheck import Settings, ThrottleCheckError
from throttlecheck.batch.submissions import Search
from throttlecheck.behaviours import NEWEST, behaviour_of
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.errors import LimitError
from throttlecheck.limits import Limits
from throttlecheck.linting.remarks import with_remarks
from throttlecheck.project.load import OlderFormatError, parse_project
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.runners.loading import load
from throttlecheck.system.watchdog import within

SETTINGS = Settings(frames=15, rounds=4, warp_budget=300)
LIMITS = Limits(seconds=30, mebibytes=4096)
ESCAPE = "__import__('os')._exit(99)"
JUNK = [None, True, -1, 0, 0.5, 1e308, -1e308, 1e-320, float("inf"), float("nan"), 10**400]
JUNK += ["", "x", "{0}", "\ud800", "\0", "größe", ESCAPE, f"');{ESCAPE}#", "9" * 5000, "[1, [2]]"]
JUNK += [[], [[]], [1, None], [3, "x", []], [2, [12]], [1, [11, 4, 4]], {}, {"opcode": "x"}]
SVG_JUNK = ["", "0", "-1", "1e38", "1e400", "1e-40", "NaN", "50%", "url(#a)", "none", "(", "é"]
OPCODES = [*OPS, *HATS, "procedures_definition", "procedures_prototype"]


def damaged_bytes(content, chance):
    at, length = chance.randrange(len(content) or 1), chance.choice([1, 4, 200])
    # The directory at the end of an archive is where most of its structure is.
    at = chance.choice([at, at, at % 200, max(0, len(content) - 1 - at % 600)])
    middle = chance.choice([chance.randbytes(length), bytes(length), b"", None])
    return content[:at] if middle is None else content[:at] + middle + content[at + length :]


def places_in(document):
    pending, places = [document], []
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(min(len(holder), 20)):
            places.append((holder, key))
            pending += [holder[key]] * isinstance(holder[key], dict | list)
    return places


def damaged_json(content, chance):
    document = json.loads(content)
    places = places_in(document)
    by_key = {}
    for place in places:
        by_key.setdefault(place[1] if len(str(place[1])) < 20 else "an id", []).append(place)
    for _ in range(chance.choice([1, 1, 2, 8])):
        # Picking the key first reaches the few members that are not in blocks.
        kin = chance.choice([places, *[chance.choice(list(by_key.values()))] * 2])
        (holder, key), (other, other_key) = chance.choice(kin), chance.choice(kin)
        with suppress(LookupError):
            action = chance.choice(["junk", "junk", "swap", "drop", "opcode"])
            if action == "drop":
                del holder[key]
            elif action == "opcode":
                chance.choice(by_key["opcode"])[0]["opcode"] = chance.choice(OPCODES)
            else:
                new = chance.choice(JUNK) if action == "junk" else other[other_key]
                holder[key] = json.loads(json.dumps(new))
    return json.dumps(document).encode()


def damaged_svg(content, chance):
    for _ in range(chance.choice([1, 3, 10])):
        pattern = chance.choice([rb'(?<==")[^"]*', rb"-?[0-9]+\.?[0-9]*"])
        if found := list(re.finditer(pattern, content[:20_000])):
            start, end = chance.choice(chance.choice([found, found[:20]])).span()
            content = content[:start] + chance.choice(SVG_JUNK).encode() + content[end:]
    return content


def damaged(content, seed):
    chance = Random(seed)
    kind = chance.choice(["file", "json", "json", "json", "json", "text", "pictures", "pictures"])
    if kind == "file" or not zipfile.is_zipfile(io.BytesIO(content)):
        return damaged_bytes(content, chance)
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file, "w") as copy:
        for name in dict.fromkeys(source.namelist()):
            member = source.read(name)
            if name.endswith("project.json") and kind != "pictures":
                member = (damaged_json if kind == "json" else damaged_bytes)(member, chance)
            elif kind == "pictures" and name.endswith((".svg", ".png", ".jpg")):
                way = damaged_svg if name.endswith(".svg") else damaged_bytes
                member = chance.choice([way, way, way, damaged_bytes])(member, chance)
            copy.writestr(zipfile.ZipInfo(name), member)
    return file.getvalue()


def use(content, screenshot):
    """Compiles every script, runs, draws, lints and annotates."""
    try:
        parse_project(content, behaviour_of(NEWEST))
    except OlderFormatError:
        # Not through the cache, which should not fill with these.
        content = EditorChoice.of().shared().convert(content)
    loaded = load(content)
    for script in loaded.program().scripts:
        compile(loaded.program().source(script), "<script>", "exec")
    json.dumps(throttlecheck.run(loaded, SETTINGS, screenshot=screenshot).to_json())
    with_remarks(loaded.project, throttlecheck.lint(loaded, everything=True))


def outcome(content, folder):
    """`ran`, `refused`, `hung` or `traceback`, and any details."""
    try:
        with within(LIMITS):
            try:
                use(content, folder / "stage.png")
            except ThrottleCheckError as error:
                return "refused", str(error)
    except LimitError as error:
        return "hung", str(error)
    except Exception:
        return "traceback", traceback.format_exc()
    return "ran", ""


def long_run(count, folder, paths):
    tally = Counter(dict.fromkeys(("ran", "refused", "hung", "traceback"), 0))
    for number in range(count):
        path = paths[number % len(paths)]
        content = damaged(path.read_bytes(), f"{folder.name} {number}")
        kind, details = outcome(content, folder)
        tally[kind] += 1
        if kind in ("hung", "traceback"):
            (folder / f"{number}.sb3").write_bytes(content)
            (folder / f"{number}.txt").write_text(f"{path.name}\n{details}", "utf-8", "replace")
    return {"copies": count, **tally}


if __name__ == "__main__":
    out, *given = map(Path, sys.argv[2:])
    out.mkdir(parents=True, exist_ok=True)
    found = long_run(int(sys.argv[1]), out, [each.path for each in Search(given).submissions])
    print(json.dumps(found))
    sys.exit(bool(found["hung"] or found["traceback"]))
