"""Deciding which sketches to learn from and which to hold out."""

import numpy as np

from sketchwise.core.arrays import Flags, Indexes
from sketchwise.core.sketches import Sketches
from sketchwise.learning.options import classes_of

MOST_HELD_OUT = 10_000  # more would measure no better, unless there are thousands of classes


def ranks_within(classes: Indexes, order: Indexes | None = None) -> Indexes:
    """Number each class's members from 0, in the order given.

    >>> ranks_within(np.array([7, 3, 7, 7, 3]))
    array([0, 0, 1, 2, 1])
    """
    order = np.arange(len(classes)) if order is None else order
    grouped = order[np.argsort(classes[order], kind="stable")]
    ranks = np.empty(len(classes), np.int64)
    ranks[grouped] = np.arange(len(classes)) - classes[grouped].searchsorted(classes[grouped])
    return ranks


def held_out(sketches: Sketches, share: float, seed: int) -> Flags:
    """Choose about that share of each class: at least one of three or more, and never the last."""
    classes = classes_of(sketches)[1] + 1  # the unlabelled count as one more class
    sizes = np.bincount(classes)
    wanted = np.round(sizes * min(share, MOST_HELD_OUT / len(classes)))
    wanted = np.minimum(np.maximum(wanted, (sizes >= 3) & (share > 0)), sizes - 1)
    return ranks_within(classes, np.random.default_rng(seed).permutation(len(classes))) < wanted[classes]
