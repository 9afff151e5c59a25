"""Writes the page and the figures in results/, from its CSV files and page.md.jinja."""

import pandas as pd
from jinja2 import StrictUndefined, Template
from matplotlib import rc_context
from matplotlib.figure import Figure

from measuring import HERE, RESULTS

PAPER_SHARES = {"muted": 0.25, "no-gate": 0.61}
"""Of played games. The paper gives the first as about one in four."""


def read(name):
    return pd.read_csv(RESULTS / f"{name}.csv", keep_default_na=False, dtype=str)


def table(name):
    rows = read(name).rename(columns=lambda column: column.replace("_", " "))
    return rows.replace(r"\|", r"\\|", regex=True).to_markdown(index=False, disable_numparse=True)


def with_intervals(axes, places, rows, **style):
    share, low, high = (rows[column].astype(float) for column in ("share", "low", "high"))
    axes.errorbar(places, share, [share - low, high - share], capsize=3, **style)
    axes.set(ylim=(0, 1), ylabel="share of games that end differently")
    axes.spines[["top", "right"]].set_visible(False)


def divergence_figure():
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes, rows = figure.subplots(), read("divergence")
    knobs = list(rows.knob.unique())
    for shift, (player, group) in zip((-0.12, 0.0), rows.groupby("player"), strict=True):
        places = [knobs.index(knob) + shift for knob in group.knob]
        with_intervals(axes, places, group, fmt="o", label=f"ours, {player}")
    places = [knobs.index(knob) + 0.12 for knob in PAPER_SHARES]
    axes.plot(places, list(PAPER_SHARES.values()), "kx", label="the paper's corpus, played")
    axes.set_xticks(range(len(knobs)), knobs)
    axes.legend(frameon=False)
    return figure


def budgets_figure():
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes, rows = figure.subplots(), read("budgets")
    with_intervals(axes, rows["rounds"], rows, fmt="o-")
    axes.set_xlabel("rounds per frame, under muted")
    return figure


def write_page():
    for name, figure in (("divergence", divergence_figure()), ("budgets", budgets_figure())):
        # The same figure then always gives the same bytes.
        with rc_context({"svg.hashsalt": "throttlecheck", "svg.fonttype": "none"}):
            figure.savefig(RESULTS / f"{name}.svg", metadata={"Date": None, "Creator": None})
    template = Template((HERE / "page.md.jinja").read_text(), undefined=StrictUndefined)
    (RESULTS / "README.md").write_text(template.render(table=table, read=read) + "\n")


if __name__ == "__main__":
    write_page()
