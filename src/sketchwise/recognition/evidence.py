"""How much each part speaks for or against a label, in nats, taken from the classifier that gave the label."""

import io
import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, starts_of
from sketchwise.core.jit import kernel
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches
from sketchwise.recognition.classify import CHUNK, predict
from sketchwise.recognition.familiarity import CENTRES
from sketchwise.recognition.methods.parts import Naming, Reading, cut, runs_of
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax
from sketchwise.recognition.stretches import SAMPLES, SLOTS

CELLS = "cells"  # the network's last feature map: (sketches, rows, columns, features)
REACH = 0.4  # how far a cell looks for the ink that it answers to: a standard deviation, in cells


class Activations:
    """A network that ends in a mean pool and one linear layer. Its score for a label is a sum over its last map's
    cells (Zhou et al., 2016), so sharing each cell among the parts near it shares out the score, at no further run.
    """

    def __init__(self, model: Model) -> None:
        self._classifier = model.predictor
        self._temperature = float(model.settings["temperature"])
        self._fitted = 1 - 2 * model.settings["render"]["margin"]
        head = np.load(io.BytesIO(model.files["weights.npz"]), allow_pickle=False)["head.weight"]
        self._head = head.astype(np.float32) / self._temperature

    def __call__(self, sketches: Sketches, choose: Callable[[Floats], Indexes]) -> tuple[Prediction, Floats]:
        """Return what `recognize` would, and (sketches, labels, cells): the scores of the labels that `choose` picks.

        A chunk's cells are large, so they are used while they are in the processor's cache.
        """
        probabilities, scores = [], []
        for chunk in sketches.batches(CHUNK) if len(sketches) > CHUNK else [sketches]:
            logits, cells = self._classifier.outputs(chunk, "logits", CELLS)
            probabilities.append(softmax(logits / self._temperature))
            features = cells.reshape(len(cells), -1, cells.shape[-1]).transpose(0, 2, 1)
            scores.append(self._head[choose(probabilities[-1])] @ features)
        return Prediction(np.concatenate(probabilities)), np.concatenate(scores)

    def evidence(self, scores: Floats, chances: Floats, reading: Reading, naming: Naming) -> Floats:
        """Return (sketches, labels, leaves): each part's share of a label's lead over the sketch's other labels.

        Those rivals count in proportion to their `chances`.
        """
        count, side = len(scores), math.isqrt(scores.shape[2])
        stretches, shares = reading.stretches, np.zeros((count, side * side, naming.ink.shape[1]))
        bounds, of_slots = stretches.starts[reading.ink.sketch_starts], naming.of_points[stretches.point_of_slot]
        _nearness(stretches.rows, stretches.lengths, bounds, of_slots, self._fitted, shares, np.empty(side))
        evidence = np.zeros((*chances.shape, shares.shape[2]))
        _share_out(scores, chances, shares, evidence)
        return evidence


@lru_cache(maxsize=4)
def activations_of(model: Model) -> Activations | None:
    """Return None unless the model is the compact network alone; a taught one also judges what is familiar."""
    return Activations(model) if model.method == "compact" and CENTRES not in model.files else None


def by_removal(
    model: Model, sketches: Sketches, labels: Indexes, chances: Floats, naming: Naming, wanted: Flags
) -> Floats:
    """Return (sketches, labels, leaves): how far each label's log odds fall when the part is rubbed out.

    A sketch's only part gets the whole rise from a blind guess.
    """
    ink, drawn = sketches.ink, (naming.ink > 0) & wanted[:, None]
    strokes, firsts, lasts = runs_of(ink, naming.of_points)
    bounds, run_leaves = strokes.searchsorted(ink.sketch_starts), naming.of_points[lasts]
    without = np.full((*drawn.shape, labels.shape[1]), 1 / len(model.labels))
    owners, leaves = np.nonzero(drawn & (drawn.sum(1, keepdims=True) > 1))
    if len(owners):
        kept = [
            bounds[owner] + np.flatnonzero(run_leaves[bounds[owner] : bounds[owner + 1]] != leaf)
            for owner, leaf in zip(owners, leaves, strict=True)
        ]
        runs = np.concatenate(kept)
        rest = cut(ink, firsts[runs], lasts[runs], starts_of([len(each) for each in kept]))
        found = predict(model, Sketches.trusted(rest, (Info(ordered=flag) for flag in sketches.ordered[owners])))
        without[owners, leaves] = np.take_along_axis(found.probabilities, labels[owners], 1)
    return (_log_odds(chances)[:, None] - _log_odds(without)).transpose(0, 2, 1) * drawn[:, None]


def _log_odds(chances: Floats) -> Floats:
    return np.log(chances + 1e-12) - np.log(np.maximum(1 - chances, 1e-7))


@kernel
def _nearness(
    rows: Floats, lengths: Floats, bounds: Indexes, of_slots: Indexes, fitted: float, shares: Floats, across: Floats
) -> None:
    """Add up each part's ink round each cell."""
    side = len(across)
    for sketch in range(len(shares)):
        for slot in range(SLOTS * bounds[sketch], SLOTS * bounds[sketch + 1]):
            stretch, middle = slot // SLOTS, 2 * (slot % SLOTS) + 1
            x = (rows[stretch, middle] * fitted + 1) / 2 * side - 0.5
            y = (rows[stretch, SAMPLES + middle] * fitted + 1) / 2 * side - 0.5
            for column in range(side):
                across[column] = math.exp(-min(((x - column) / REACH) ** 2 / 2, 300.0))
            for row in range(side):
                weight = (lengths[stretch] + 0.03) * math.exp(-min(((y - row) / REACH) ** 2 / 2, 300.0))
                for column in range(side):
                    shares[sketch, row * side + column, of_slots[slot]] += weight * across[column]


@kernel
def _share_out(scores: Floats, chances: Floats, shares: Floats, evidence: Floats) -> None:
    """Divide each label's lead in each cell among the parts, in proportion to their `shares` of the cell."""
    count, labels, cells = scores.shape
    for sketch in range(count):
        for cell in range(cells):
            ink = 0.0
            for leaf in range(shares.shape[2]):
                ink += shares[sketch, cell, leaf]
            inverse = 1 / ink
            for label in range(labels):
                lead, weights = 0.0, 1e-300
                for rival in range(labels):
                    weight = (chances[sketch, rival] + 1e-30) * (rival != label)
                    lead += weight * (scores[sketch, label, cell] - scores[sketch, rival, cell])
                    weights += weight
                lead /= weights * cells
                for leaf in range(shares.shape[2]):
                    evidence[sketch, label, leaf] += lead * (shares[sketch, cell, leaf] * inverse)
