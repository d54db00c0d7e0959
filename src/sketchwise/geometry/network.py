"""The small convolutional network that scores each cell of a stroke.

Its unit is a pair of cells, with one row of `LANES` channels: a dense layer, residual convolutions, and a dense layer.
"""

from typing import Any, NamedTuple

import numpy as np

from sketchwise.core.arrays import Indexes, Points
from sketchwise.core.jit import inner, kernel
from sketchwise.geometry.features import FEATURES, Table, cell_starts, describe
from sketchwise.geometry.lanes import LANES, add_positive, add_product, load, store
from sketchwise.geometry.least_squares import inlined
from sketchwise.geometry.sampling import Samples

DILATIONS = (1, 2, 4, 1, 2, 1)  # of the convolutions, each three pairs wide
PAD = max(DILATIONS)
CONTEXT_LAYER = 3  # this layer also sees the mean over the stroke, which tells how neat the hand is
# The columns of the scores. A cell lies on a line or an arc, or else in a hook, which scores 0. Before it may come a
# vertex, for each pair of kinds, or the beginning of the first piece; after it, the end, for each kind of seam.
INSIDE, VERTEX, BEGIN, END, SCORES = 0, 2, 6, 7, LANES // 2


class Weights(NamedTuple):
    """Contiguous float32, with a row of `LANES` for each input and, but for `context`, a last row of biases."""

    embed: Table
    layers: Table  # one matrix for each dilation
    context: Table
    score: Table


def scores_of(samples: Samples, weights: Weights) -> Table:
    """Return a row of scores for each cell."""
    cells = cell_starts(samples.starts)
    scores = np.empty((cells[-1], SCORES), np.float32)
    _score(samples.points, samples.starts, cells, *weights, scores)
    return scores


@kernel
def _score(
    points: Points,
    starts: Indexes,
    cells: Indexes,
    embed: Table,
    layers: Table,
    context: Table,
    last: Table,
    scores: Table,
) -> None:
    for stroke in range(len(cells) - 1):
        pairs = (cells[stroke + 1] - cells[stroke]) // 2  # a multiple of four
        if not pairs:
            continue
        features = np.empty((2 * pairs, FEATURES), np.float32)
        describe(points[starts[stroke] : starts[stroke + 1]], features)
        hidden, spare = np.zeros((pairs + 2 * PAD, LANES), np.float32), np.zeros((pairs + 2 * PAD, LANES), np.float32)
        zero = load(hidden, 0)
        for pair in range(0, pairs, 4):
            bias = load(embed, 2 * FEATURES * LANES)
            sums = _product(features, pair * 2 * FEATURES, 2 * FEATURES, embed, 0, (bias, bias, bias, bias))
            _put(hidden, (PAD + pair) * LANES, sums, (zero, zero, zero, zero))
        for layer in range(len(DILATIONS)):
            matrix = layer * (3 * LANES + 1) * LANES
            bias = load(layers, matrix + 3 * LANES * LANES)
            if layer == CONTEXT_LAYER:
                bias = _with_context(hidden, context, bias)
            for at in range(PAD * LANES, (PAD + pairs) * LANES, 4 * LANES):
                sums = bias, bias, bias, bias
                for tap in range(3):
                    beside = at + (tap - 1) * DILATIONS[layer] * LANES
                    sums = _product(hidden, beside, LANES, layers, matrix + tap * LANES * LANES, sums)
                old = (
                    load(hidden, at),
                    load(hidden, at + LANES),
                    load(hidden, at + 2 * LANES),
                    load(hidden, at + 3 * LANES),
                )
                _put(spare, at, sums, old)
            hidden, spare = spare, hidden
        for pair in range(0, pairs, 4):
            bias = load(last, LANES * LANES)
            sums = _product(hidden, (PAD + pair) * LANES, LANES, last, 0, (bias, bias, bias, bias))
            for row in range(4):
                store(scores, cells[stroke] * SCORES + (pair + row) * LANES, sums[row])


@inlined
def _product(rows: Table, at: int, width: int, weights: Table, matrix: int, sums: Any) -> Any:
    """Add to four sums the products of four rows and a matrix. `at` and `matrix` are where they begin, if flat."""
    a, b, c, d = sums
    for i in range(width):
        weight = load(weights, matrix + i * LANES)
        a, b = add_product(rows, at + i, weight, a), add_product(rows, at + width + i, weight, b)
        c, d = add_product(rows, at + 2 * width + i, weight, c), add_product(rows, at + 3 * width + i, weight, d)
    return a, b, c, d


@inlined
def _put(rows: Table, at: int, sums: Any, old: Any) -> None:
    for row in range(4):
        store(rows, at + row * LANES, add_positive(sums[row], old[row]))


@inner
def _with_context(hidden: Table, context: Table, bias: Any) -> Any:
    share, total = np.full(1, 1 / (len(hidden) - 2 * PAD), np.float32), load(hidden, 0)
    for row in range(len(hidden)):
        total = add_product(share, 0, load(hidden, row * LANES), total)
    mean = np.empty(LANES, np.float32)
    store(mean, 0, total)
    for channel in range(LANES):
        bias = add_product(mean, channel, load(context, channel * LANES), bias)
    return bias
