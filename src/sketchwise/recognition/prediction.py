"""What every classifying method returns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats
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


def softmax(logits: Floats) -> Floats:
    """Turn each row of scores into probabilities.

    >>> softmax(np.array([[900.0, 900.0]]))
    array([[0.5, 0.5]])
    """
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)
