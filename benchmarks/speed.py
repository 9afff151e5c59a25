"""Times ThrottleCheck beside its peers, and writes the tables `speed*.csv` in results/.

Every figure is a whole process, with one job. Run nothing else meanwhile.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice, product
from operator import itemgetter
from pathlib import Path
from signal import SIGINT, SIGTERM, default_int_handler, signal
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import pandas as pd
import psutil

import workloads
from measuring import find_projects
from throttlecheck import Settings, load
from throttlecheck.experiments.knobs import KNOBS
from throttlecheck.runners.editor import lockstep_options
from throttlecheck.runners.players import script_for

HERE = Path(__file__).parent
PAPER_KNOBS = ("hidden", "muted", "budget", "no-gate")
OURS = sys.executable, "-m", "throttlecheck"
EDITOR = sys.executable, HERE / "peers/editor.py"
API = sys.executable, "-c", "import sys, throttlecheck; throttlecheck.run(sys.argv[1])"

RUN_AGAIN = """import sys, time, throttlecheck as t
game, settings = t.load(sys.argv[1]), t.Settings(20_000, player="idle")
for _ in range(2):
    started = time.perf_counter()
    t.run(game, settings)
print(time.perf_counter() - started)"""
NO_WARP_BUDGET = f"--warp-budget={10**12}"
SET_ASIDE = "008", "011", "020", "025"
"""Heavy games of `more` that were never profiled, by the start of their names."""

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
    def __init__(self, corpus: Path, more: Path, work: Path, limit: float) -> None:
        self.games = find_projects([corpus / "games"])
        self.corpus, self.more, self.work, self.limit = corpus, more, work, limit
        self.slowest = find_projects([corpus / "heavy"])

    def install_peers(self) -> None:
        shutil.copy(HERE / "peers/package.json", self.work)
        options = "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"
        subprocess.run(["npm", "install", *options], cwd=self.work, check=True)

    def saved(self, name: str, content: bytes) -> Path:
        path = self.work / f"{name}.sb3"
        path.write_bytes(content)
        return path

    def node(
        self, paths: Sequence[Path], knob: str | None = None, player: str = "explore"
    ) -> Timing:
        """Node is handed the inputs and the costumes' sizes, which our own time includes."""
        runs = []
        for path in paths:
            loaded = load(path)
            settings = KNOBS[knob](loaded.project, Settings()) if knob else Settings()
            options = lockstep_options(
                loaded.project, settings, script_for(loaded, Settings(player=player)), False
            )
            skins = [
                [loaded.costumes.skin(sprite, at).rectangle for at in range(len(sprite.costumes))]
                for sprite in loaded.project.sprites
            ]
            runs.append({"project": str(path), "skins": skins, **options})
        (self.work / "runs.json").write_text(json.dumps(runs))
        return timed("node", HERE / "peers/node.js", self.work, self.work / "runs.json")

    def single(self) -> Iterator[Row]:
        knobs = [f"--knob={knob}" for knob in PAPER_KNOBS]
        times = pd.DataFrame(
            {
                "run": timed(*OURS, "run", game).seconds,
                "node": (plain := self.node([game]).seconds),
                "check": timed(*OURS, "check", game, *knobs).seconds,
                "brief": timed(*OURS, "check", game, *knobs, "--brief").seconds,
                "five": plain + sum(self.node([game], knob).seconds for knob in PAPER_KNOBS),
            }
            for game in self.games
        ).median()
        yield compared("run of one game, median", "Node, one process", times.run, times.node, 2)
        for work, ours in (("check", times.check), ("check --brief", times.brief)):
            yield compared(
                f"{work} of one game, median",
                "Node, five processes",
                ours,
                times.five,
                12 if work == "check" else None,
            )

    def batch(self) -> Iterator[Row]:
        def ours(*arguments: str) -> float:
            return timed(*OURS, *arguments, *self.games, "--jobs=1").seconds

        idle = "run", "--sensing=boxes", "--player=idle"
        pairs = [(ours(*idle), self.node(self.games, player="idle").seconds) for _ in range(3)]
        boxes, node = map(median, zip(*pairs, strict=True))
        yield compared("run of the games, boxes, idle", "Node, one process", boxes, node, 3)
        plain, quicker = (
            timed(*EDITOR, *how, *self.games).seconds for how in ([], ["--skip-painting"])
        )
        for command, target in (("run", 10), ("diff", 2)):
            work, seconds = f"{command} of the games, pixels", ours(command)
            yield compared(work, "the editor, a fresh page each", seconds, plain, target)
            yield compared(work, "the same, with unread painting skipped", seconds, quicker, None)

    def warp(self) -> Iterator[Row]:
        for workload in workloads.WARP:
            path = self.saved(workload.__name__, workload())
            rounds = [(timed(*OURS, "run", path, "--json"), self.node([path])) for _ in range(3)]
            ours, node = (sorted(side)[1] for side in zip(*rounds, strict=True))
            ends = json.loads(ours.output)["targets"][0]["variables"], json.loads(node.output)
            check_results(path, *ends)
            yield compared(f"{path.stem} in warp", "Node", ours.seconds, node.seconds, 4)
        for workload, size in workloads.LONG_WARP.items():
            path = self.saved(workload.__name__, workload(*size))
            long = "run", path, "--json", "--frames=20000", "--player=idle"
            ours = sorted(timed(*OURS, *long) for _ in range(3))[1]
            turbo = sorted((self.turbowarp(path) for _ in range(3)), key=itemgetter("seconds"))[1]
            check_results(path, json.loads(ours.output)["targets"][0]["variables"], turbo)
            work, peer = f"{path.stem} in warp, long", "TurboWarp, scripts alone"
            yield compared(work, peer, ours.seconds, turbo["seconds"], 2)
            again = float(timed(sys.executable, "-c", RUN_AGAIN, path).output)
            yield compared(f"{work}, once compiled", peer, again, turbo["seconds"], None)

    def turbowarp(self, path: Path, *options: object) -> dict[str, Any]:
        peer = sys.executable, HERE / "peers/turbowarp.py", self.work
        return json.loads(timed(*peer, path, *options).output)

    def heavy(self) -> Iterator[Row]:
        """TurboWarp has no warp budget, so ours is lifted. It gets the better of two pens."""
        paths = find_projects([self.more, self.corpus / "heavy"])
        times = {path: timed(*OURS, "run", path, "--player=idle").seconds for path in paths}

        def against_turbowarp(path: Path) -> Iterator[Row]:
            with suppress(SystemExit):
                pens = (self.turbowarp(path, Settings().frames, lazy) for lazy in (0, 1))
                theirs = min(each["with_load"] for each in pens)
                ours = (
                    timed(*OURS, "run", path, "--player=idle", NO_WARP_BUDGET) for _ in range(3)
                )
                yield compared(
                    path.stem[-32:], "TurboWarp", median(each.seconds for each in ours), theirs, 1
                )

        def mean(work: str, rows: list[Row], target: int | None) -> Row:
            means = (
                geometric_mean(row[f"{side}_seconds"] for row in rows) for side in ("our", "their")
            )
            return compared(work, "TurboWarp", *means, target)

        timed_once = cache(lambda path: list(against_turbowarp(path)))
        slowest = map(timed_once, sorted(paths, key=times.get, reverse=True))
        rows = list(islice(chain.from_iterable(slowest), 12))
        aside = [
            row for path in paths if path.name.startswith(SET_ASIDE) for row in timed_once(path)
        ]
        yield from (*rows, mean("geometric mean", rows, 2))
        yield from (row | {"work": f"set aside: {row['work']}"} for row in aside)
        yield mean("set aside: geometric mean", aside, None)

    def limits(self) -> Iterator[Row]:
        """Every game of `more` and `heavy`, under the default limits."""
        paths = find_projects([self.more, self.corpus / "heavy"])
        for command in (["run"], ["check"], ["lint", "--confirm"]):
            timings = {
                path: timed(*OURS, *command, path, "--json", may_fail=True) for path in paths
            }
            slowest = sorted(paths, key=timings.get, reverse=True)
            errors = [json.loads(each.output).get("error", "") for each in timings.values()]
            if command == ["run"]:
                self.slowest = slowest
            yield {
                "call": " ".join(command),
                "projects": len(paths),
                "past_a_limit": sum(" limit of " in each for each in errors),
                "median": round(median(each.seconds for each in timings.values()), 2),
                "slowest": "; ".join(f"{path.stem[-12:]} {timings[path]}" for path in slowest[:4]),
            }

    def large(self) -> Iterator[Row]:
        """The slowest that `limits` has found, or else `heavy`; and two of ours."""
        built = workloads.touching_clones, workloads.platformer
        calls = {name: (*OURS, name) for name in ("lint", "run", "diff", "search")}
        calls["search"] += ("--out", self.work / "scripts")
        for path in [*self.slowest[:4], *(self.saved(each.__name__, each()) for each in built)]:
            times = {
                name: timed(*command, path, limit=self.limit)
                for name, command in (calls | {"api_run": API, "editor": EDITOR}).items()
            }
            yield {"project": path.stem[-32:], **times}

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

    def start(self) -> Iterator[Row]:
        boats = HERE.parent / "examples/boat-race"
        calls = {
            "--help": [("--help",)] * 9,
            "lint of one game": [("lint", game) for game in self.games],
            "grade of the example class": [("grade", boats / "window_rules.py", boats / "class")],
            "report on the example class": [("report", boats, "--out", self.work / "report")],
        }
        for name, each in calls.items():
            times = [timed(*OURS, *call).seconds for call in each]
            yield {"call": name, "median": round(median(times), 3), "slowest": round(max(times), 3)}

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


STEPS = ("stop", "single", "batch", "warp", "heavy", "limits", "large", "growth", "start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=HERE.parents[1] / "shared/corpus")
    parser.add_argument("--more", type=Path, required=True, help="the games of more-games.csv")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the peers")
    parser.add_argument("--limit", type=float, default=15, help="seconds for a call in `large`")
    parser.add_argument("--only", choices=STEPS, action="append")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.corpus, options.more, options.work.resolve(), options.limit)
    bench.install_peers()
    for name in options.only or STEPS:
        table = pd.DataFrame(getattr(bench, name)(), dtype=object)
        table.to_csv(HERE.parent / f"results/speed-{name}.csv", index=False)
        print(table.to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
