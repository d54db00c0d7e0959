"""Sketch-Semantic Net: classify each part alone, then let a tree of classes and parts settle them together.

A leaf is one part of one class, such as a pig's ear. The tree's arrays are laid out (classes, leaves of a class).
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.sketches import Sketches
from sketchwise.recognition.model import Model
from sketchwise.recognition.part_features import PartViewer, Seen
from sketchwise.recognition.prediction import Prediction, softmax

TREE = "tree.npz"
TAILS = 4.0  # degrees of freedom of the t distributions of layout, so that one stray part vetoes nothing


@dataclass(frozen=True)
class Fusion:
    """How much each kind of context counts beside a part's own shape."""

    vote: bool = False  # ignore context: each part votes for the class of its likeliest leaf
    presence: float = 1.0  # of how often the class has each part
    place: float = 0.5  # of where the part lies in the sketch, and its size
    neighbours: float = 0.5  # of which parts go together, and how they lie to each other
    twice: float = 2.0  # nats that it costs to give two parts one name, as they would then have been one part
    rounds: int = 4  # in which the parts revise their beliefs


class Tree(NamedTuple):
    leaves: Indexes  # the CNN's output for each leaf; -1 pads a class that has fewer than the most
    presence: Floats  # the share of the class's sketches that have the part
    rarity: Floats  # minus the log of the leaf's share of all parts, which the CNN's answer has built in
    place: Floats  # (2, classes, leaves, 4): middle and spread of `places_of`
    company: Floats  # (classes, leaves, leaves): log of how much oftener than by chance two parts come together
    layout: Floats  # (2, classes, leaves, leaves, 3): middle and spread of `layouts_of`


def places_of(boxes: Floats) -> Floats:
    """Left and right are alike, as a duck may face either way."""
    return np.concatenate([np.abs(boxes[..., :1]), boxes[..., 1:]], -1)


def layouts_of(first: Floats, second: Floats) -> Floats:
    """How far aside and below the first box the second lies, and how much larger it is."""
    gaps = second - first
    return np.stack([np.abs(gaps[..., 0]), gaps[..., 1], gaps[..., 2:].mean(-1)], -1)


def fused(tree: Tree, logits: Floats, boxes: Floats, fusion: Fusion) -> tuple[Floats, Floats]:
    """Return one sketch's score for each class, and for each part its belief in each leaf, were the class right.

    Each class is a Markov field over the parts' leaves. Mean-field updates settle it, and the score is its bound.
    """
    count, presence = len(logits), tree.presence
    shape = np.log(softmax(logits) + 1e-9)[:, tree.leaves] + tree.rarity
    odds = fusion.presence * np.log(presence / (1 - presence))
    alone = shape + odds - 1e4 * (tree.leaves < 0)
    alone += fusion.place * _likelihood(places_of(boxes)[:, None, None], *tree.place)
    layouts = layouts_of(boxes[:, None], boxes)[:, :, None, None, None]
    # Shared out among a part's neighbours, since they all tell much the same about where it lies.
    pairs = fusion.neighbours * (tree.company + _likelihood(layouts, *tree.layout) / max(count - 1, 1))
    pairs -= np.eye(odds.shape[1]) * (fusion.twice + np.maximum(odds, 0))[..., None]
    pairs[np.arange(count), np.arange(count)] = 0
    beliefs = softmax(alone)
    for part in list(range(count)) * fusion.rounds:
        beliefs[part] = softmax(alone[part] + np.einsum("jcab,jcb->ca", pairs[part], beliefs))
    context = np.einsum("ijcab,jcb->ica", pairs, beliefs) / 2
    scores = (beliefs * (alone + context - np.log(beliefs + 1e-30))).sum((0, 2))
    return scores + fusion.presence * (np.log(1 - presence) * (tree.leaves >= 0)).sum(1), beliefs


def voted(tree: Tree, logits: Floats) -> Floats:
    """Count the parts whose likeliest leaf is each class's. A tie goes to the class with more probability."""
    chances = softmax(logits)[:, tree.leaves] * (tree.leaves >= 0)
    votes = np.bincount(chances.max(2).argmax(1), minlength=len(tree.leaves))
    return votes + chances.sum(2).mean(0)


def scores_of(tree: Tree, seen: Seen, fusion: Fusion) -> Floats:
    """Return (sketches, classes)."""
    runs = [slice(first, end) for first, end in pairwise(seen.starts.tolist())]
    if fusion.vote:
        return np.array([voted(tree, seen.logits[run]) for run in runs])
    return np.array([fused(tree, seen.logits[run], seen.boxes[run], fusion)[0] for run in runs])


def _likelihood(values: Floats, middles: Floats, spreads: Floats) -> Floats:
    return -((TAILS + 1) / 2 * np.log1p(((values - middles) / spreads) ** 2 / TAILS) + np.log(spreads)).sum(-1)


class TreeClassifier:
    def __init__(self, model: Model) -> None:
        self._view = PartViewer(model)
        self._tree = Tree(**model.arrays(TREE))
        self._fusion = Fusion(**model.settings["fusion"])
        self._temperature = float(model.settings["temperature"])

    def __call__(self, sketches: Sketches) -> Prediction:
        return Prediction(softmax(scores_of(self._tree, self._view(sketches), self._fusion) / self._temperature))


load = TreeClassifier
