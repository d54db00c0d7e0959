"""Two small networks: one names an outline from its measures, and one says whether ink is an arrowhead.

recipes/tidy_networks.py fits them. Each file holds one matrix a layer, with the biases as its last row.
"""

from functools import cache
from pathlib import Path

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.shapes import Kind

# "path" stands for everything that is none of the others.
KINDS: tuple[Kind, ...] = (
    "path", "ellipse", "triangle", "rectangle", "rounded-rectangle", "diamond", "parallelogram", "trapezoid",
    "pentagon", "hexagon", "star",
)  # fmt: skip
FOLDER = Path(__file__).parent


def inputs_of(measures: Floats) -> Floats:
    """Most measures are errors, which matter by their ratios."""
    return np.log(np.fmin(np.fmax(measures, 0), 5).astype(np.float32) + 0.02)


def outline_chances(measures: Floats) -> Floats:
    """Return, for each row of measures, a probability for each of `KINDS`."""
    logits = _run("outlines", measures)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def head_log_odds(measures: Floats) -> Floats:
    return _run("heads", measures)[:, 0].astype(np.float64)


def _run(name: str, measures: Floats) -> Floats:
    *hidden, last = _layers(name)
    signal = inputs_of(measures)
    for layer in hidden:
        signal = np.maximum(signal @ layer[:-1] + layer[-1], 0)
    return signal @ last[:-1] + last[-1]


@cache
def _layers(name: str) -> list[Floats]:
    with np.load(FOLDER / f"{name}.npz") as stored:
        return [stored[layer] for layer in stored.files]
