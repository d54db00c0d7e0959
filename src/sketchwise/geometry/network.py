"""The small convolutional network that scores each cell of a stroke, run with NumPy."""

from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Indexes
from sketchwise.core.jit import kernel
from sketchwise.geometry.features import Table, cell_starts, features_of
from sketchwise.geometry.sampling import Samples

DILATIONS = (1, 2, 4, 8, 2, 1)  # of the residual convolutions, each three cells wide
CONTEXT_LAYER = 3  # this layer also sees the mean over the stroke, which tells how neat the hand is
# The columns of the scores. A cell lies on a line or an arc, or else in a hook, which scores 0. Before it may come a
# vertex, for each pair of kinds, or the beginning of the first piece; after it, the end, for each kind of seam.
INSIDE, VERTEX, BEGIN, END, SCORES = 0, 2, 6, 7, 10
CELLS_AT_ONCE = 1024  # so that a layer stays in the processor's cache


def scores_of(samples: Samples, weights: dict[str, Table]) -> Table:
    """Return a row of scores for each cell."""
    starts = cell_starts(samples.starts)
    scores = np.empty((starts[-1], SCORES), np.float32)
    firsts = np.flatnonzero(np.diff(starts[:-1] // CELLS_AT_ONCE, prepend=-1)).tolist()
    for first, last in pairwise([*firsts, len(starts) - 1]):
        hidden = features_of(samples.points, samples.starts[first : last + 1]) @ weights["embed"]
        runs = starts[first : last + 1] - starts[first]
        hidden += weights["embed_bias"]
        np.maximum(hidden, 0, out=hidden)
        for layer, dilation in enumerate(DILATIONS):
            biases = weights["biases"][layer : layer + 1]
            if layer == CONTEXT_LAYER:
                biases = biases + _means(hidden, runs) @ weights["context"]
            _add_layer(hidden @ weights["taps"][layer], biases, runs, dilation, hidden)
        np.matmul(hidden, weights["score"], out=scores[starts[first] : starts[last]])
    scores += weights["score_bias"]
    return scores


@kernel
def _means(hidden: Table, runs: Indexes) -> Table:
    means = np.zeros((len(runs) - 1, hidden.shape[1]), np.float32)
    for stroke in range(len(means)):
        share = np.float32(1 / (runs[stroke + 1] - runs[stroke]))
        for cell in range(runs[stroke], runs[stroke + 1]):
            for channel in range(hidden.shape[1]):
                means[stroke, channel] += share * hidden[cell, channel]
    return means


@kernel
def _add_layer(taps: Table, biases: Table, runs: Indexes, dilation: int, hidden: Table) -> None:
    """Sum what each cell gets from the cell before, itself and the cell after, and add the positive part to `hidden`."""
    width, zero = hidden.shape[1], np.float32(0)
    nothing = np.zeros(width, np.float32)
    for stroke in range(len(runs) - 1):
        first, stop, bias = runs[stroke], runs[stroke + 1], biases[min(stroke, len(biases) - 1)]
        for cell in range(first, stop):
            before = taps[cell - dilation, :width] if cell - dilation >= first else nothing
            after = taps[cell + dilation, 2 * width :] if cell + dilation < stop else nothing
            own, out = taps[cell, width:], hidden[cell]
            for channel in range(width):
                out[channel] += max(before[channel] + own[channel] + after[channel] + bias[channel], zero)
