"""Times ThrottleCheck beside its peers, and writes the tables `speed*.csv` in results/.

Every figure is a whole process, with one job. Run nothing else meanwhile.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from operator import itemgetter
from pathlib import Path
from signal import SIGINT, SIGTERM, default_int_handler, signal
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import pandas as pd
import psutil

import workloads
from measuring import HERE, RESULTS, find_projects
from throttlecheck import Settings, load
from throttlecheck.experiments.knobs import KNOBS
from throttlecheck.project.sounds import sound_milliseconds
from throttlecheck.runners.editor import lockstep_options
from throttlecheck.runners.players import script_for
from throttlecheck.system.cache import CACHE_SETTING, cache_folder

PAPER_KNOBS = ("hidden", "muted", "budget", "no-gate")
OURS = sys.executable, "-m", "throttlecheck"
EDITOR = sys.executable, HERE / "peers/editor.py"
EXAMPLES = HERE.parent / "examples"
NO_WARP_BUDGET = f"--warp-budget={10**12}"
EVERY_NTH_GAME = 4
LIMIT_SECONDS = 10
ANY_RULE = """def test_it_plays(game):
    game.tap("space", 30)
    game.wait(9)
"""
COMMANDS = {
    "run": ("run P", "run(P)"),
    "diff": ("diff P", "diff(P)"),
    "check": ("check P", "check(P)"),
    "lint": ("lint P", "lint(P)"),
    "lint --confirm": ("lint P --confirm", "confirm(P)"),
    "lint --fix": ("lint P --fix -o OUT.sb3", "repair(P)"),
    "search, effort 0.1": ("search P --effort=0.1", "search(P, effort=0.1)"),
    "compare, effort 0.1": ("compare P P --effort=0.1", "compare(P, P, effort=0.1)"),
    "grade": ("grade RULES P", "grade(RULES, P)"),
    "grade --mutants, 3": ("grade RULES P --mutants --most-mutants=3 --effort=0.02", None),
    "native --record, 1 s": ("native P --seconds=1 --record OUT", "record(P, seconds=1)"),
    "play, 300 steps": (None, "play(P).__enter__().step(300)"),
    "report, one input": ("report P --player=explore --out OUT", None),
    "sweep": ("sweep P --out OUT", None),
    "tables": ("tables OUT", None),
    "shrink, 10 frames": ("shrink P --knob=no-gate --frames=10 -o OUT.sb3", None),
    "releases, one rule": ("releases validate 15.1.1 P --only=idle", None),
}
"""As a command and as a call of the API. P is the project."""

Row = dict[str, Any]


class Timing(NamedTuple):
    seconds: float
    output: str = ""
    stopped: bool = False

    def __str__(self) -> str:
        return f"over {self.seconds:g}" if self.stopped else f"{self.seconds:.2f}"


def timed(*command: object, limit: float | None = None, may_fail: bool = False) -> Timing:
    started = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    try:
        output, errors = process.communicate(timeout=limit)
    except subprocess.TimeoutExpired as expired:
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.Error):
                member.kill()
        process.communicate()
        return Timing(expired.timeout, stopped=True)
    # Status 1 is a finding. A run that failed must not pass for a quick one.
    is_fine = process.returncode in ((0, 1) if command[:3] == OURS and output else (0,))
    if not (is_fine or may_fail):
        raise SystemExit(f"{command[:5]} failed: {errors[-500:]}")
    return Timing(time.perf_counter() - started, output)


def compared(work: str, peer: str, ours: float, theirs: float, target: int | None) -> Row:
    times = {"our_seconds": round(ours, 3), "their_seconds": round(theirs, 3)}
    return {"work": work, "against": peer, **times, "ratio": round(theirs / ours, 2), "aim": target}


def check_results(path: Path, *ends: dict[str, Any]) -> None:
    if len({float(end["result"]) for end in ends}) != 1:
        raise SystemExit(f"{path.name} ends differently: {ends}")


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.games = find_projects([options.corpus / "games"])
        self.options, self.work = options, options.work.resolve()
        self.cache, self.filled = self.work / "cache", self.work / "filled"

    def fill_cache(self) -> None:
        """With the runtime functions that other projects need. No timed project adds to it."""
        if not self.cache.exists():
            shutil.copytree(cache_folder(), self.cache, ignore=lambda *_: ["machine-code"])
        os.environ[CACHE_SETTING] = str(self.cache)
        if self.filled.exists():
            return
        others = [
            self.saved(x.__name__, x()) for x in (workloads.touching_clones, workloads.platformer)
        ]
        others += find_projects([self.options.corpus / "heavy"])
        for options in (["--frames=100"], ["--frames=30", "--sensing=boxes"]):
            timed(*OURS, "run", *others, *options, "--jobs=1")
        timed(*OURS, "run", *others, "--frames=10", "--computer=typical", "--jobs=1")
        for command in ("check", "diff"):
            timed(*OURS, command, *others[:2], "--frames=100", "--jobs=1")
        shutil.copytree(self.cache / "machine-code", self.filled)

    def ours(self, *arguments: object, **options: Any) -> Timing:
        return self.afresh(*OURS, *arguments, **options)

    def afresh(self, *command: object, **options: Any) -> Timing:
        shutil.rmtree(self.cache / "machine-code")
        shutil.copytree(self.filled, self.cache / "machine-code")
        return timed(*command, **options)

    def install_peers(self) -> None:
        shutil.copy(HERE / "peers/package.json", self.work)
        options = "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"
        subprocess.run(["npm", "install", *options], cwd=self.work, check=True)

    def saved(self, name: str, content: bytes) -> Path:
        path = self.work / f"{name}.sb3"
        path.write_bytes(content)
        return path

    def converted(self, path: Path) -> Path:
        """So that neither side's time has the conversion of an .sb2."""
        return self.saved(path.stem, load(path).project.archive.content)

    def node(self, paths: Sequence[Path], knob: str | None = None, is_bare: bool = False) -> float:
        """Node is handed the inputs and the sizes of costumes and sounds, which our own time
        includes. A bare one has no input, and no stand-in for the renderer."""
        runs = []
        for path in paths:
            project = (loaded := load(path)).project
            settings = KNOBS[knob](project, Settings()) if knob else Settings()
            script = () if is_bare else script_for(loaded, Settings())
            runs.append(
                {"project": str(path), **lockstep_options(project, settings, script, False)}
            )
            if not is_bare:
                runs[-1]["skins"] = [
                    [
                        loaded.costumes.skin(sprite, at).rectangle
                        for at in range(len(sprite.costumes))
                    ]
                    for sprite in project.sprites
                ]
                runs[-1]["lengths"] = [
                    [sound_milliseconds(project.archive, each.asset) for each in sprite.sounds]
                    for sprite in project.sprites
                ]
        (self.work / "runs.json").write_text(json.dumps(runs))
        return timed("node", HERE / "peers/node.js", self.work, self.work / "runs.json").seconds

    def single(self) -> Iterator[Row]:
        knobs = [f"--knob={knob}" for knob in PAPER_KNOBS]
        times = pd.DataFrame(
            {
                "run": self.ours("run", game).seconds,
                "node": (plain := self.node([game])),
                "check": self.ours("check", game, *knobs).seconds,
                "five": plain + sum(self.node([game], knob) for knob in PAPER_KNOBS),
            }
            for game in self.games[::EVERY_NTH_GAME]
        ).median()
        yield compared("`run` of one game", "Node", times.run, times.node, 6)
        yield compared("`check` of one game", "Node, five processes", times.check, times.five, 12)

    def batch(self) -> Iterator[Row]:
        def ours(*arguments: str) -> float:
            return self.ours(*arguments, *self.games, "--jobs=1").seconds

        boxes, node = (
            ours("run", "--sensing=boxes", "--player=idle"),
            self.node(self.games, is_bare=True),
        )
        yield compared("`run` of 60 games, idle, `boxes`", "Node with no boxes", boxes, node, 2)
        editor = timed(*EDITOR, *self.games).seconds
        for command, aim in (("run", 30), ("diff", 3)):
            yield compared(f"`{command}` of 60 games", "the editor", ours(command), editor, aim)

    def real_time(self) -> Iterator[Row]:
        games = sorted(self.options.busy.glob("*.sb3"))[::EVERY_NTH_GAME]
        times = (self.ours("run", each, "--computer=typical", limit=3).seconds for each in games)
        yield compared("a free-running game on `typical`", "its 10 s", median(times), 10, 10)
        recording = self.work / "apple.recording"
        self.ours("native", EXAMPLES / "cat-and-hidden-apple.sb3", "--record", recording)
        yield compared(
            "replay of the hidden apple", "its 10 s", self.ours("diff", recording).seconds, 10, 5
        )

    def warp(self) -> Iterator[Row]:
        for workload, size in workloads.LONG_WARP.items():
            path = self.saved(workload.__name__, workload(*size))
            long = "run", path, "--json", "--frames=20000", "--player=idle"
            ours = sorted(self.ours(*long) for _ in range(3))[1]
            turbo = sorted((self.turbowarp(path) for _ in range(3)), key=itemgetter("seconds"))[1]
            check_results(path, json.loads(ours.output)["targets"][0]["variables"], turbo)
            yield compared(
                f"{path.stem} in warp", "TurboWarp's scripts", ours.seconds, turbo["seconds"], 2
            )

    def turbowarp(self, path: Path, *options: object, limit: float | None = None) -> dict[str, Any]:
        timing = timed(
            sys.executable,
            HERE / "peers/turbowarp.py",
            self.work,
            path,
            *options,
            limit=limit,
            may_fail=bool(limit),
        )
        # It throws on some projects.
        return json.loads(timing.output) if timing.output else {"with_load": float("inf")}

    def heavy(self) -> Iterator[Row]:
        """TurboWarp has no warp budget, so ours is lifted. It gets the better of two pens."""
        for name, games in pd.read_csv(RESULTS / "heavy-games.csv").groupby("set"):
            rows = []
            for path in (self.converted(self.options.heavy / each) for each in games.file):
                pens = (self.turbowarp(path, Settings().frames, lazy, limit=25) for lazy in (1, 0))
                theirs = min(each["with_load"] for each in pens)
                ours = self.ours("run", path, "--player=idle", NO_WARP_BUDGET).seconds
                rows.append(compared(f"{name}: {path.stem}", "TurboWarp", ours, theirs, 1))
            ended = [row for row in rows if row["their_seconds"] < float("inf")]
            means = (geometric_mean(row[f"{x}_seconds"] for row in ended) for x in ("our", "their"))
            yield from (
                *rows,
                compared(f"{len(ended)} heavy games, {name}", "TurboWarp", *means, 2),
            )

    def commands(self) -> Iterator[Row]:
        (rules := self.work / "rules.py").write_text(ANY_RULE)
        projects = {"small": self.options.small, "large": self.options.large}
        for name, (command, call) in COMMANDS.items():
            row: Row = {"call": name}
            for size, path in projects.items():
                out = self.work / f"out-{size}"
                if name != "tables":
                    shutil.rmtree(out, ignore_errors=True)
                    for each in (out, out.with_suffix(".sb3")):
                        each.unlink(missing_ok=True)
                words = {"P": path, "RULES": rules, "OUT": out, "OUT.sb3": out.with_suffix(".sb3")}
                if command:
                    arguments = (words.get(each, each) for each in command.split())
                    row[size] = str(self.ours(*arguments, limit=LIMIT_SECONDS))
                if call:
                    source = f"import sys, throttlecheck as t; P, RULES = sys.argv[1:]; t.{call}"
                    api = sys.executable, "-c", source, path, rules
                    row[f"{size}, API"] = str(self.afresh(*api, limit=LIMIT_SECONDS))
            yield row

    def growth(self) -> Iterator[Row]:
        def measured(path: Path, frames: int) -> tuple[float, float]:
            # The peak that `getrusage` gives would include this process's, from before the exec.
            report = "; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
            call = f"import sys, throttlecheck as t; t.run(sys.argv[1], t.Settings({frames}))"
            timing = timed(sys.executable, "-c", call + report, path)
            return round(timing.seconds, 2), int(timing.output) >> 10

        cases: dict[str, Callable[[int], tuple[bytes, int]]] = {
            "frames: 3,000, platformer": lambda n: (workloads.platformer(), 3000 * n),
            "frames: 100, touching clones": lambda n: (workloads.touching_clones(), 100 * n),
            "blocks: 5,000 in one script": lambda n: (workloads.long_script(5000 * n), 300),
            "list: 20,000, sieve": lambda n: (workloads.lists(20_000 * n), 300),
        }
        for name, case in cases.items():
            (seconds, memory), (tenfold, more_memory) = (
                measured(self.saved("growth", content), frames)
                for content, frames in map(case, (1, 10))
            )
            once = {"seconds": seconds, "MiB": memory}
            yield {"size": name, **once, "seconds_at_10x": tenfold, "MiB_at_10x": more_memory}

    def stop(self) -> Iterator[Row]:
        for command, number in product(("check", "diff", "native"), (SIGINT, SIGTERM)):
            process = psutil.Popen(
                [*OURS, command, *self.games, "--jobs=2"],
                stdout=subprocess.DEVNULL,
                preexec_fn=lambda: signal(SIGINT, default_int_handler),
            )
            time.sleep(4)
            family, started = [process, *process.children(recursive=True)], time.perf_counter()
            process.send_signal(number)
            while any(map(is_running, family)):
                time.sleep(0.01)
            seconds = round(time.perf_counter() - started, 2)
            yield {"call": command, "signal": number.name, "seconds": seconds, "aim": 2}


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


STEPS = ("single", "batch", "real_time", "warp", "heavy", "commands", "growth", "stop")
GIVEN = {
    "heavy": "the projects of results/heavy-games.csv, each under its name there",
    "busy": "the games of results/computer-games.csv",
    "small": "a project for the table of commands",
    "large": "another",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=HERE.parents[1] / "shared/corpus")
    for name, holds in GIVEN.items():
        parser.add_argument(f"--{name}", type=Path, help=holds)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the peers")
    parser.add_argument("--only", choices=STEPS, action="append")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options)
    bench.install_peers()
    bench.fill_cache()
    for name in options.only or STEPS:
        table = pd.DataFrame(getattr(bench, name)(), dtype=object)
        table.to_csv(RESULTS / f"speed-{name.replace('_', '-')}.csv", index=False)
        print(table.to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
