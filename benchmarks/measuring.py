"""What the steps of measure.py and speed.py share."""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from throttlecheck.batch.submissions import Search

HERE = Path(__file__).parent
RESULTS = HERE.parent / "results"


def find_projects(paths):
    return [each.path for each in Search(paths).submissions if each.is_project]


def kept(path, measure):
    """The rows in `path`, measured first if they are not there."""
    if not path.exists():
        path.write_text("".join(json.dumps(row) + "\n" for row in measure()))
    return [json.loads(line) for line in path.read_text().splitlines()]


def for_each(function, folder):
    paths = find_projects([folder])
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        rows = tqdm(pool.map(function, paths), function.__name__, len(paths))
        return [{"project": path.name, **row} for path, row in zip(paths, rows, strict=True)]


def command(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "throttlecheck", *map(str, arguments), "--json"],
        stdout=subprocess.PIPE,
        check=False,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def save(name, rows):
    pd.DataFrame(rows).to_csv(RESULTS / f"{name}.csv", index=False)
