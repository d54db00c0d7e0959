"""What every classifying method returns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.core.sketches import Sketches

SURE_FROM = 0.5  # below this confidence the best guess is more likely wrong than right


class Prediction(NamedTuple):
    probabilities: Floats  # (sketches, labels), calibrated
    unfamiliar: Flags | None = None  # ink that is unlike any class, where the method can tell

    @property
    def unsure(self) -> Flags:
        doubtful = self.probabilities.max(1) < SURE_FROM
        return doubtful if self.unfamiliar is None else doubtful | self.unfamiliar


Classifier = Callable[[Sketches], Prediction]  # is given a few dozen sketches at a time, from several threads


def likeliest(probabilities: Floats, top: int) -> Indexes:
    """Return the columns of each row's `top` greatest values, greatest first; of equals, the first comes first.

    >>> likeliest(np.array([[0.2, 0.1, 0.5, 0.2]]), 2)
    array([[2, 0]])
    """
    at = max(probabilities.shape[1] - top, 0)
    least = np.partition(probabilities, at)[:, at, None]
    # With the rest made equal, the sort takes an eighth of the time.
    return np.argsort(np.where(probabilities < least, 1, -probabilities), kind="stable")[:, :top]


def softmax(logits: Floats) -> Floats:
    """Turn each row of scores into probabilities.

    >>> softmax(np.array([[900.0, 900.0]]))
    array([[0.5, 0.5]])
    """
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)
