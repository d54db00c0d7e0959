"""Plots of a comparison, as PNG."""

import io
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

NAMED_CLASSES = 30  # with more, a second panel names only the most confused
LARGEST_MATRIX = 1000  # classes; the most confused are kept
LONGEST_NAME = 24


def comparison_png(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Accuracy with its spread, training time and energy, a bar for each method."""
    estimate = ", estimated" * any(row["energy_is_estimate"] for row in rows)
    panels = {
        "top-1, %": [100 * row["top1"] for row in rows],
        "training time, s": [row["train_seconds"] for row in rows],
    }
    if all(row["energy_wh"] is not None for row in rows):
        panels[f"training energy, Wh{estimate}"] = [row["energy_wh"] for row in rows]
    figure = Figure(figsize=(1.5 + 3.2 * len(panels), 1 + 0.34 * len(rows)), layout="constrained")
    for at, (axes, title) in enumerate(zip(figure.subplots(1, len(panels), sharey=True), panels, strict=True)):
        spread = [100 * (row["top1_spread"] or 0) for row in rows] if at == 0 else None
        bars = axes.barh([row["method"] for row in rows], panels[title], xerr=spread, color=f"C{at}")
        axes.bar_label(bars, fmt=lambda value: f"{value:.3g}" if value < 1000 else f"{value:,.0f}", padding=3)
        axes.set(title=title, xmargin=0.22, xticks=[], ylim=(len(rows) - 0.4, -0.6))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    return _png(figure)


def confusion_png(answers: Mapping[tuple[str, str], int], title: str) -> bytes:
    """Each row is a true class, shaded by the share of it that got each guess."""
    totals: Counter[str] = Counter()
    trouble: Counter[str] = Counter()
    for (label, guess), count in answers.items():
        totals[label] += count
        for name in label, guess:
            trouble[name] = max(trouble[name], count * (label != guess))
    sizes = [NAMED_CLASSES] if len(trouble) <= NAMED_CLASSES else [LARGEST_MATRIX, NAMED_CLASSES]
    figure = Figure(figsize=(8 * len(sizes), 7.5), layout="constrained")
    for axes, size in zip(figure.subplots(1, len(sizes), squeeze=False)[0], sizes, strict=True):
        names = sorted(name for name, _ in trouble.most_common(size))
        counts = np.array([[answers.get((label, guess), 0) for guess in names] for label in names])
        shares = counts / np.array([max(totals[name], 1) for name in names])[:, None]
        axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="nearest")  # small shares show too
        which = f"all {len(names)} classes" if len(names) == len(trouble) else f"the {len(names)} most confused classes"
        axes.set(title=f"{title}: {which}", xlabel="guess", ylabel="label")
        if size == NAMED_CLASSES:
            shown = [name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…" for name in names]
            axes.set_xticks(range(len(names)), shown, rotation=90, parse_math=False)
            axes.set_yticks(range(len(names)), shown, parse_math=False)
            for row, column in zip(*counts.nonzero(), strict=True):
                color = "white" if shares[row, column] > 0.35 else "black"
                axes.text(column, row, counts[row, column], ha="center", va="center", size=7, color=color)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    with warnings.catch_warnings(action="ignore"):  # about letters that the font lacks
        figure.savefig(picture := io.BytesIO(), format="png", dpi=110, metadata={"Software": None})
    return picture.getvalue()
