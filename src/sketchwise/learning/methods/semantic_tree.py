"""Learning the semantic tree from labelled parts: which parts each class has, where they lie, and beside which."""

from dataclasses import asdict

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, take_runs
from sketchwise.core.sketches import Sketches
from sketchwise.learning.calibration import best_temperature
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.part_cnn import study
from sketchwise.recognition.methods.parts import Split
from sketchwise.recognition.methods.semantic_tree import TREE, Fusion, Tree, layouts_of, places_of, scores_of
from sketchwise.recognition.model import Model, packed
from sketchwise.recognition.part_features import boxes_of

PRIOR_COUNT = 2.0  # every estimate starts from this many examples' worth of the figure for all parts


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    studied = study(sketches, options)
    tree = grown(studied.parts, studied.classes, [len(names) for names in studied.tree.values()])
    fusion, temperature = Fusion(vote=options.method == "part-vote"), 1.0
    if valid:
        scores = scores_of(tree, studied.predicted(valid, wholes=False), fusion)
        temperature = best_temperature(scores, classes_of(valid, studied.base.labels)[1])
    return studied.model({TREE: packed(**tree._asdict())}, fusion=asdict(fusion), temperature=temperature)


def grown(parts: Split, classes: Indexes, leaf_counts: list[int]) -> Tree:
    """Count and measure the parts. `leaf_counts` says how many leaves each class has."""
    most = max(leaf_counts)
    real = np.arange(most) < np.array(leaf_counts)[:, None]
    leaves = np.where(real, real.cumsum().reshape(real.shape) - 1, -1)
    cells, boxes = np.flatnonzero(real)[parts.leaves], boxes_of(parts)
    sketches = np.bincount(classes)[:, None]
    counts = np.bincount(cells, minlength=real.size).reshape(real.shape)
    presence = (counts + PRIOR_COUNT / 2) / (sketches + PRIOR_COUNT)

    owners = np.repeat(np.arange(len(classes)), np.diff(parts.starts))
    seconds, starts = take_runs(parts.starts, owners)
    firsts = np.repeat(np.arange(len(owners)), np.diff(starts))
    firsts, seconds = firsts[firsts != seconds], seconds[firsts != seconds]
    pairs = cells[firsts] * most + cells[seconds] % most
    together = np.bincount(pairs, minlength=real.size * most).reshape(*real.shape, most)
    by_chance = sketches[..., None] * presence[:, :, None] * presence[:, None]
    company = np.log((together + PRIOR_COUNT) / (by_chance + PRIOR_COUNT))
    company[:, np.arange(most), np.arange(most)] = 0
    return Tree(
        leaves,
        presence,
        -np.log(np.maximum(counts, 1) / len(cells)),
        _spreads(places_of(boxes), cells, real.shape),
        company,
        _spreads(layouts_of(boxes[firsts], boxes[seconds]), pairs, company.shape),
    )


def _spreads(values: Floats, cells: Indexes, shape: tuple[int, ...]) -> Floats:
    """Return the mean and the standard deviation of the values in each cell, drawn toward those of all."""
    size = int(np.prod(shape))
    usual, variance = (values.mean(0), values.var(0) + 1e-4) if len(values) else (0.0, 1.0)
    counts = np.bincount(cells, minlength=size)[:, None]
    sums, squares = np.zeros((2, size, values.shape[1]))
    np.add.at(sums, cells, values)
    middles = (sums + 0.1 * usual) / (counts + 0.1)
    np.add.at(squares, cells, (values - middles[cells]) ** 2)
    spreads = np.sqrt((squares + PRIOR_COUNT * variance) / (counts + PRIOR_COUNT))
    return np.stack([middles, spreads]).reshape(2, *shape, -1)
