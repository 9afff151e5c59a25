"""Measures the pages: their sizes, how long they take to write, and a large index in a browser."""

import time
from functools import partial
from itertools import cycle, islice
from statistics import median

from measuring import command, find_projects, kept, save
from throttlecheck import Editor
from throttlecheck.report.sweep_index import index_entry, index_page
from throttlecheck.sweep.results import read_rows

CLASS_SIZE, INDEX_ROWS = 30, 5000
# Each action is timed up to the end of the layout that it causes.
ACTIONS = {
    "sort": "document.querySelector('#index thead th:nth-child(3)').click()",
    "filter": "text.value = 'pong'; text.dispatchEvent(new Event('input'))",
    "clear the filter": "text.value = ''; text.dispatchEvent(new Event('input'))",
}
TIMED = """() => {
  const started = performance.now();
  %s;
  document.body.offsetHeight;
  return performance.now() - started;
}"""


def class_reports(games, work):
    """Every second game makes one class, and the rest another."""
    for name, half in (("odd", games[::2]), ("even", games[1::2])):
        started = time.perf_counter()
        rows = command("report", *half[:CLASS_SIZE], "--out", work / f"report {name}", "--jobs=2")
        yield {
            "games": f"{len(rows)}, the {name} ones",
            "depend_on_speed": sum(row["outcome"] == "depends" for row in rows),
            "not_checked": sum("error" in row for row in rows),
            "seconds": round(time.perf_counter() - started, 1),
        }


def page_sizes(games, work):
    command("check", *games[::3], "--html", work / "check pages", "--jobs=1")
    sizes = [page.stat().st_size / 1e6 for page in (work / "check pages").rglob("*.html")]
    yield {
        "pages": len(sizes),
        "median_MB": round(median(sizes), 2),
        "most_MB": round(max(sizes), 2),
    }


def large_index(games, work):
    command("sweep", *games, "--frames=30", "--out", work / "index sweep", "--jobs=1")
    rows = list(islice(cycle(read_rows(work / "index sweep")), INDEX_ROWS))
    page = work.resolve() / "index.html"
    page.write_bytes(index_page(list(map(index_entry, rows)), ["#"] * len(rows), iter(rows)))
    with Editor() as editor, editor.page() as opened:
        opened.page.set_viewport_size({"width": 1200, "height": 900})
        started = time.perf_counter()
        opened.page.goto(page.as_uri())
        opened.page.evaluate("document.body.offsetHeight")
        yield {"action": "open", "seconds": round(time.perf_counter() - started, 2)}
        for name, action in ACTIONS.items():
            yield {"action": name, "seconds": round(opened.page.evaluate(TIMED % action) / 1000, 2)}


def pages(folders, work):
    games = find_projects([folders["games"]])
    for measure in (class_reports, page_sizes, large_index):
        name = measure.__name__.replace("_", "-")
        save(name, kept(work / f"{name}.jsonl", partial(measure, games, work)))
