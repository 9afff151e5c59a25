"""Plots, as SVG. No text from a project goes into one."""

import io
from collections.abc import Sequence

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import StrMethodFormatter

EXIT_COLORS = {"redraw": "#0072b2", "budget": "#e69f00", "idle": "#a0a0a0", "error": "#cc3311"}
_MOST_ON_A_LINEAR_AXIS = 100


def svg_of(figure: Figure) -> bytes:
    """The same figure always gives the same bytes."""
    file = io.BytesIO()
    with rc_context({"svg.hashsalt": "throttlecheck", "svg.fonttype": "none"}):
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def rounds_chart(
    runs: Sequence[tuple[str, Sequence[tuple[int, str]]]], marked: int | None
) -> bytes:
    """One row for each run, from its label and each frame's rounds and exit."""
    figure = Figure(figsize=(9.6, 1.35 * len(runs) + 0.7), layout="constrained")
    rows = figure.subplots(len(runs), 1, sharex=True, sharey=True, squeeze=False)[:, 0]
    most = max(rounds for _, frames in runs for rounds, _ in frames)
    for axes, (label, frames) in zip(rows, runs, strict=True):
        edges = [number + 0.5 for number in range(len(frames) + 1)]
        for name, color in EXIT_COLORS.items():
            heights = [rounds if exit_ == name else 0 for rounds, exit_ in frames]
            if any(heights):
                axes.stairs(heights, edges, fill=True, color=color)
        if marked:
            axes.axvline(marked, color="#cc3311", linestyle=":")
        if most > _MOST_ON_A_LINEAR_AXIS:
            axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.set_title(label, loc="left", fontsize=10, parse_math=False)
        axes.set_ylabel("rounds")
        axes.spines[["top", "right"]].set_visible(False)
    rows[-1].set_xlabel("frame")
    seen = {exit_ for _, frames in runs for _, exit_ in frames}
    keys = [Patch(color=color, label=name) for name, color in EXIT_COLORS.items() if name in seen]
    figure.legend(handles=keys, title="ended by", loc="outside right upper", frameon=False)
    return svg_of(figure)
