"""Times `run` on Linux and under Wine, and writes results/speed-wine.csv.

scripts/check-systems DIR time PROJECT...

Every figure is a whole process on the wall clock. Run nothing else meanwhile.
"""

import argparse
from pathlib import Path
from statistics import median

from measuring import find_projects, save
from speed import Row, timed

SYSTEMS = ("linux", "windows")
REPEATS = 3


def measured(folder: Path, project: Path) -> Row:
    def seconds(system: str) -> float:
        return timed(folder / f"python-{system}", "-m", "throttlecheck", "run", project).seconds

    # The systems take turns, since a host's speed drifts. Their first turn fills the caches.
    turns = [list(map(seconds, SYSTEMS)) for _ in range(1 + REPEATS)][1:]
    linux, wine = map(median, zip(*turns, strict=True))
    figures = {"linux_seconds": linux, "wine_seconds": wine, "ratio": wine / linux}
    row = {"project": project.stem, **{name: round(x, 2) for name, x in figures.items()}}
    print(*row.values(), flush=True)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("paths", type=Path, nargs="+")
    options = parser.parse_args()
    save("speed-wine", [measured(options.folder, each) for each in find_projects(options.paths)])
