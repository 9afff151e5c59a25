"""Times the work of `speed.py` under two checkouts in turn, and writes results/speed-change.csv.

No peer is run. Theirs stay the same, so each of our ratios changes as our own time does.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean, median

import pandas as pd

import workloads
from measuring import RESULTS, find_projects
from speed import NO_WARP_BUDGET, OURS, PAPER_KNOBS, RUN_AGAIN, Bench, Row, timed

Times = tuple[float, ...]
"""Under the older checkout, and under the newer."""


def row(work: str, times: Times) -> Row:
    before, after = times
    seconds = {"seconds_before": round(before, 3), "seconds_after": round(after, 3)}
    return {"work": work, **seconds, "speed": round(before / after, 2)}


def rows(bench: Bench, checkouts: tuple[Path, Path]) -> Iterator[Row]:
    def under(checkout: Path, measure: Callable[[], float]) -> float:
        os.environ["PYTHONPATH"] = str(checkout / "harness")
        return measure()

    def in_turn(measure: Callable[[], float], count: int) -> Times:
        pairs = [[under(each, measure) for each in checkouts] for _ in range(count)]
        return tuple(map(median, zip(*pairs, strict=True)))

    def ours(count: int, *arguments: object) -> Times:
        return in_turn(lambda: timed(*OURS, *arguments).seconds, count)

    def again(path: Path) -> Times:
        return in_turn(lambda: float(timed(sys.executable, "-c", RUN_AGAIN, path).output), 3)

    for workload in workloads.WARP:
        path = bench.saved(workload.__name__, workload())
        yield row(f"{path.stem} in warp", ours(7, "run", path, "--json"))
    for workload, size in workloads.LONG_WARP.items():
        path = bench.saved(workload.__name__, workload(*size))
        long = "run", path, "--json", "--frames=20000", "--player=idle"
        yield row(f"{path.stem} in warp, long", ours(3, *long))
        yield row(f"{path.stem} in warp, long, once compiled", again(path))
    heavy = {
        path.stem[-32:]: ours(3, "run", path, "--player=idle", NO_WARP_BUDGET)
        for path in find_projects([bench.more, bench.corpus / "heavy"])
    }
    yield from (row(*each) for each in heavy.items())
    means = map(geometric_mean, zip(*heavy.values(), strict=True))
    yield row("heavy games, geometric mean", tuple(means))
    for command, *options in (["run"], ["check", *(f"--knob={knob}" for knob in PAPER_KNOBS)]):
        times = [ours(1, command, game, *options) for game in bench.games]
        yield row(f"{command} of one game, median", tuple(map(median, zip(*times, strict=True))))
    games = *bench.games, "--jobs=1"
    idle = "--sensing=boxes", "--player=idle"
    yield row("run of the games, boxes, idle", ours(3, "run", *games, *idle))
    for command in ("run", "diff"):
        yield row(f"{command} of the games, pixels", ours(1, command, *games))


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path, help="a checkout, with its fonts and its bytecode")
    parser.add_argument("--after", type=Path, default=root)
    parser.add_argument("--corpus", type=Path, default=root.parent / "shared/corpus")
    parser.add_argument("--more", type=Path, required=True, help="heavy games of more-games.csv")
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench, found = Bench(options.corpus, options.more, options.work, limit=0), []
    for each in rows(bench, (options.before.resolve(), options.after.resolve())):
        print(each, flush=True)
        found.append(each)
        pd.DataFrame(found).to_csv(RESULTS / "speed-change.csv", index=False)


if __name__ == "__main__":
    main()
