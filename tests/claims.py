"""Repeats every `reproduce` of `check`, `lint --confirm` and `report`, and compares the values.

    python tests/claims.py ROWS PATH... [--search-every N] [--jobs N]

ROWS is a folder that keeps each project's output, so a run can be resumed. The values are read
from the JSON of `run` as a user would read them, with none of the product's own code for that.
"""

import argparse
import contextlib
import io
import json
import re
import shlex
import sys
import tempfile
from collections import Counter
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

from throttlecheck.batch.submissions import Search
from throttlecheck.cli.main import main as throttlecheck

FIELD = re.compile(r"(?:length of |item (\d+) of )?(variable|list) (.*)", re.DOTALL)
LIMIT_SECONDS = 120


def call(*arguments):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
        throttlecheck([*map(str, arguments), "--json"])
    return json.loads(printed.getvalue())


def value_in(row, place):
    sprite, kind, name = place["sprite"], place["kind"], place["name"]
    if kind in ("said", "sound"):
        return sum(
            each[:2] == [sprite, name] for each in row["sounds" if kind == "sound" else kind]
        )
    family = [each for each in row["targets"] if each["name"] == sprite]
    if kind == "clones":
        return sum(each["clone"] for each in family)
    if place["member"] >= len(family):
        return None
    target = family[place["member"]]
    if kind == "variable":
        return target["variables"].get(name)
    if kind == "list":
        items, at = target["lists"].get(name), place["item"]
        return len(items) if at is None else items[at - 1] if at <= len(items) else None
    return target["visible" if kind == "visibility" else name or kind]


def place_of(change):
    """A knob's change names its value in words."""
    found = FIELD.fullmatch(change["field"])
    kind, name, item = (found[2], found[3], found[1]) if found else (change["field"], "", None)
    return change | {"kind": kind, "name": name, "item": item and int(item)}


def with_frames(commands, frames):
    return {side: [*shlex.split(each), f"--frames={frames}"] for side, each in commands.items()}


def knob_claims(knob):
    """Each is what is stated, and the commands whose runs must end on it."""
    for listed, commands in (("first", "reproduce"), ("end", "end_reproduce")):
        yield from ((place_of(each), knob[commands]) for each in knob[listed])
    tests = [*knob["tests"].values(), *knob["end_tests"].values()]
    for each in [*tests, *(knob[name]["value"] for name in ("pacers", "race") if knob.get(name))]:
        yield each, each["reproduce"]


def finding_claims(finding):
    if finding["confirmed"]:
        yield finding["value"], finding["reproduce"]
    if later := finding["caught_up"]:
        yield later, later["reproduce"]


class Repeater:
    def __init__(self):
        self.counts, self.wrong = Counter(), []
        self._run = cache(lambda *words: call(*words[1:]))

    def expect(self, kind, stated, found, command):
        self.counts[kind] += 1
        if (type(stated), stated) != (type(found), found):
            self.wrong.append({"stated": stated, "found": found, "command": command})

    def values(self, kind, claims):
        for place, commands in claims:
            for side, command in commands.items():
                row = self._run(*shlex.split(command))
                self.expect(kind, place[side], row.get("error") or value_in(row, place), command)

    def check(self, row):
        for knob in row["knobs"].values():
            self.values("check", knob_claims(knob))
            if pace := knob["pace"]:
                for side, words in with_frames(knob["reproduce"], pace["frame"]).items():
                    self.expect("check", pace["rounds"][side], self._run(*words)["rounds"], words)

    def _ever_shown(self, command):
        with tempfile.TemporaryDirectory() as folder:
            call(*shlex.split(command)[1:], "--trace", trace := Path(folder, "trace.jsonl"))
            lines = map(json.loads, trace.read_text().splitlines())
            return {each["name"] for line in lines for each in line["targets"] if each["visible"]}

    def findings(self, kind, row):
        for finding in row["findings"]:
            self.values(kind, finding_claims(finding))
            if re.search(r": if .* hides?, ", finding["sentence"], re.DOTALL):
                command = finding["reproduce"]["released"]
                shown = self._ever_shown(command).intersection(finding["pacers"])
                self.expect(kind, [], sorted(shown), command)


def repeat_claims(project, folder, player="explore"):
    """Returns the three commands' rows, how many values each stated, and the wrong ones."""
    limit, repeater = f"--time-limit={LIMIT_SECONDS}", Repeater()
    rows = {
        "check": call("check", project, limit),
        "lint": call("lint", project, "--confirm", limit),
        "report": call("report", project, "--out", folder, f"--player={player}", limit),
    }
    for name, row in rows.items():
        if "error" not in row:
            repeater.check(row) if name == "check" else repeater.findings(name, row)
    return {"player": player, "rows": rows, "stated": repeater.counts, "wrong": repeater.wrong}


def kept_claims(folder, job):
    project, player = job
    path = folder / f"{project.stem}.json"
    if not path.exists():
        path.write_text(json.dumps(repeat_claims(project, folder / project.stem, player)))
    return json.loads(path.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--search-every", type=int, default=1, help="the rest get `explore`")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    options.rows.mkdir(parents=True, exist_ok=True)
    projects = [each.path for each in Search(options.paths).submissions]
    players = ("explore" if at % options.search_every else "search" for at in range(len(projects)))
    with get_context("spawn").Pool(options.jobs, maxtasksperchild=4) as pool:
        jobs = zip(projects, players, strict=True)
        results = pool.map(partial(kept_claims, options.rows), list(jobs), chunksize=1)
        pool.close()
        pool.join()
    wrong = [each for result in results for each in result["wrong"]]
    print(*map(json.dumps, wrong), sep="\n", end="\n" * bool(wrong), file=sys.stderr)
    for name in ("check", "lint", "report"):
        failed = sum("error" in each["rows"][name] for each in results)
        stated = sum(each["stated"].get(name, 0) for each in results)
        print(
            json.dumps(
                {"command": name, "projects": len(results), "not_run": failed, "values": stated}
            )
        )
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
