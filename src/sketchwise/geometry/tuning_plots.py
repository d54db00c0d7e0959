"""The plots of a tuning."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from sketchwise.core.errors import UsageError
from sketchwise.geometry.parameters import method_named

if TYPE_CHECKING:
    from sketchwise.geometry.tuning import Tuning

COST, HEAT, RANGE = "#0072b2", "#d55e00", "#009e73"
COLUMNS = 5


def format_of(path: str | PathLike[str]) -> str:
    if (kind := Path(path).suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise UsageError(f"{path}: the plots can be written as .png, .svg or .pdf")
    return kind


def tuning_figure(tuning: "Tuning") -> Figure:
    """Return the three annealings in a row, above a sweep for each parameter."""
    rows = -(-len(tuning.sweeps) // COLUMNS)
    figure = Figure((13, 3.8 + 2.1 * rows), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(3.4, 0.4 + 2.1 * rows))
    top, bottom = map(figure.add_subfigure, (grid[0], grid[1]))
    top.suptitle(f"Annealing {tuning.method} on {tuning.tuned_on:,} strokes")
    runs = ("First pass", tuning.first_pass), ("For comparison", tuning.wide_pass), ("Second pass", tuning.second_pass)
    for axes, (name, run) in zip(top.subplots(1, 3, sharey=True), runs, strict=True):
        axes.plot(run.costs, color=COST, linewidth=1, label="cost: % of strokes wrong")
        axes.plot(run.temperatures, color=HEAT, linewidth=1, label="temperature")
        axes.plot(np.argmin(run.costs), run.best_cost, "o", color="black", label=f"best: {run.best_cost:.1f}")
        axes.set(title=f"{name}, \N{GREEK SMALL LETTER ALPHA} = {run.alpha:g}", xlabel="moves tried")
        axes.legend(frameon=False)

    bottom.suptitle(
        "Cost along each parameter. Dashed: its first range. Shaded: the corrected range. Line: the value kept"
    )
    initial = method_named(tuning.method).ranges
    for place, (name, found) in enumerate(tuning.sweeps.items(), 1):
        axes = bottom.add_subplot(rows, COLUMNS, place)
        axes.axvspan(*found.corrected, color=RANGE, alpha=0.15, linewidth=0)
        for edge in initial[name]:
            axes.axvline(edge, color="grey", linestyle="--", linewidth=1)
        axes.axvline(tuning.params[name], color="black", linewidth=1)
        axes.plot(found.values, found.costs, ".-", color=COST, linewidth=1)
        axes.set_title(name, fontsize=10)
    return figure
