"""Writes the page and the study's figures in results/, from its CSV files and page.md.jinja."""

from pathlib import Path

import pandas as pd
from jinja2 import StrictUndefined, Template
from matplotlib import rc_context
from matplotlib.figure import Figure

from measuring import HERE, RESULTS

PAPER_SHARES = {"muted": 116 / 477, "no-gate": 0.61}
"""Of its played games."""


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(RESULTS / f"{name}.csv", keep_default_na=False, dtype=str)


def markdown(rows: pd.DataFrame) -> str:
    """Cells are not padded, which would double the page."""
    headings = [column.replace("_", " ") for column in rows.columns]
    lines = [headings, ["-"] * len(headings), *rows.astype(str).to_numpy()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def table(*names: str, only: str = "") -> str:
    """`only` is a query that picks rows."""
    rows = pd.concat(map(read, names), ignore_index=True)
    return markdown(rows.query(only, engine="python") if only else rows)


def sums(name: str, by: str, *columns: str) -> str:
    rows = pd.read_csv(RESULTS / f"{name}.csv").groupby(by)[list(columns)].sum()
    return markdown(rows.map("{:,}".format).reset_index())


def write_figure(figure: Figure, path: Path) -> None:
    # The same figure then always gives the same bytes.
    with rc_context({"svg.hashsalt": "throttlecheck", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def divergence_figure() -> Figure:
    figure = Figure(figsize=(6.4, 2.8), layout="constrained")
    axes, rows = figure.subplots(), read("study/all/divergence")
    knobs = list(rows.knob.unique())
    for shift, (name, group) in zip((-0.1, 0.1, 0.2), rows.groupby("group"), strict=True):
        share, low, high = (100 * group[each].astype(float) for each in ("share", "low", "high"))
        places = [knobs.index(knob) + shift for knob in group.knob]
        axes.errorbar(places, share, [share - low, high - share], fmt="o", capsize=3, label=name)
    places = [knobs.index(knob) - 0.2 for knob in PAPER_SHARES]
    shares = [100 * each for each in PAPER_SHARES.values()]
    axes.plot(places, shares, "kx", label="the paper's games")
    axes.set_xticks(range(len(knobs)), knobs)
    axes.set(ylim=(0, 100), ylabel="% that end differently")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=2, loc="upper left")
    return figure


def write_page() -> None:
    write_figure(divergence_figure(), RESULTS / "study/divergence.svg")
    template = Template((HERE / "page.md.jinja").read_text(), undefined=StrictUndefined)
    (RESULTS / "README.md").write_text(template.render(table=table, sums=sums, read=read) + "\n")


if __name__ == "__main__":
    write_page()
