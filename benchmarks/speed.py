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
from itertools import islice, product
from pathlib import Path
from signal import SIGINT, SIGTERM, default_int_handler, signal
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import pandas as pd
import psutil

import workloads
from measuring import find_projects
from throttlecheck import Settings, load
from throttlecheck.checking.knobs import KNOBS
from throttlecheck.runners.editor import lockstep_options
from throttlecheck.runners.players import script_for

HERE = Path(__file__).parent
PAPER_KNOBS = ("hidden", "muted", "budget", "no-gate")
OURS = sys.executable, "-m", "throttlecheck"
EDITOR = sys.executable, HERE / "peers/editor.py"
API = sys.executable, "-c", "import sys, throttlecheck; throttlecheck.run(sys.argv[1])"

Row = dict[str, Any]


class Timing(NamedTuple):
    seconds: float
    output: str = ""
    stopped: bool = False

    def __str__(self) -> str:
        return f"over {self.seconds:g}" if self.stopped else f"{self.seconds:.2f}"


def timed(*command: object, limit: float | None = None) -> Timing:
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
    if process.returncode not in ((0, 1) if command[:3] == OURS and output else (0,)):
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

    def install_peers(self) -> None:
        shutil.copy(HERE / "peers/package.json", self.work)
        options = "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"
        subprocess.run(["npm", "install", *options], cwd=self.work, check=True)

    def saved(self, name: str, content: bytes) -> Path:
        path = self.work / f"{name}.sb3"
        path.write_bytes(content)
        return path

    def node(self, paths: Sequence[Path], knob: str | None = None) -> Timing:
        """Node is handed the inputs and the costumes' sizes, which our own time includes."""
        runs = []
        for path in paths:
            loaded = load(path)
            settings = KNOBS[knob](loaded.project, Settings()) if knob else Settings()
            options = lockstep_options(
                loaded.project, settings, script_for(loaded, Settings()), False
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
                f"{work} of one game, median", "Node, five processes", ours, times.five, 8
            )

    def batch(self) -> Iterator[Row]:
        def ours(*arguments: str) -> float:
            return timed(*OURS, *arguments, *self.games, "--jobs=1").seconds

        pairs = [(ours("run", "--sensing=boxes"), self.node(self.games).seconds) for _ in range(3)]
        boxes, node = map(median, zip(*pairs, strict=True))
        yield compared("run of the games, boxes", "Node, one process", boxes, node, 2)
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
            ours = timed(*OURS, "run", path, "--json", "--frames=20000", "--player=idle")
            turbo = self.turbowarp(path)
            check_results(path, json.loads(ours.output)["targets"][0]["variables"], turbo)
            work, peer = f"{path.stem} in warp, long", "TurboWarp, scripts alone"
            yield compared(work, peer, ours.seconds, turbo["seconds"], 2)

    def turbowarp(self, path: Path, *frames: int) -> dict[str, Any]:
        peer = sys.executable, HERE / "peers/turbowarp.py", self.work
        return json.loads(timed(*peer, path, *frames).output)

    def heavy(self) -> Iterator[Row]:
        paths = find_projects([self.more, self.corpus / "heavy"])
        times = {path: timed(*OURS, "run", path, "--player=idle").seconds for path in paths}

        def against_turbowarp() -> Iterator[Row]:
            for path in sorted(paths, key=times.get, reverse=True):
                with suppress(SystemExit):
                    theirs = self.turbowarp(path, Settings().frames)["with_load"]
                    yield compared(path.stem[-32:], "TurboWarp", times[path], theirs, 1)

        rows = list(islice(against_turbowarp(), 12))
        means = (
            geometric_mean(row[f"{side}_seconds"] for row in rows) for side in ("our", "their")
        )
        yield from (*rows, compared("geometric mean", "TurboWarp", *means, 2))

    def large(self) -> Iterator[Row]:
        def blocks(path: Path) -> int:
            return sum(len(sprite.blocks) for sprite in load(path).project.sprites)

        largest = sorted(find_projects([self.more]), key=blocks, reverse=True)[:20]
        built = workloads.touching_clones, workloads.platformer
        paths = [*largest, *find_projects([self.corpus / "heavy"])]
        for path in [*paths, *(self.saved(each.__name__, each()) for each in built)]:
            commands = {name: (*OURS, name) for name in ("lint", "run", "check", "diff")}
            times = {
                name: timed(*command, path, limit=self.limit if name in ("check", "diff") else None)
                for name, command in (commands | {"api_run": API, "editor": EDITOR}).items()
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


STEPS = ("stop", "single", "batch", "warp", "heavy", "large", "growth", "start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=HERE.parents[1] / "shared/corpus")
    parser.add_argument("--more", type=Path, required=True, help="the games of more-games.csv")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the peers")
    parser.add_argument("--limit", type=float, default=30, help="seconds for a large check or diff")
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
