"""Making confidences mean what they say."""

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.recognition.prediction import softmax


def best_temperature(logits: Floats, classes: Indexes) -> float:
    """Return the number to divide logits by (Guo et al., 2017) that best foretells when the top guess is right.

    The usual likelihood of all classes spends its effort on the long tail, and leaves the top guess too confident.
    """
    right = logits.argmax(1) == classes

    def surprise(temperature: float) -> float:
        confidence = softmax(logits.astype(np.float64) / temperature).max(1)
        likelihood = np.where(right, confidence, 1 - confidence)
        # The second term keeps a handful of examples, all of them right, from making the model certain of everything.
        return float(-np.log(likelihood + 1e-12).sum() + np.log(temperature) ** 2)

    return round(float(min(np.geomspace(0.1, 10, 200), key=surprise)), 3)


def calibration_error(confidences: Floats, right: Flags) -> float:
    """Return the mean gap between confidence and accuracy, over ten bins of equal count.

    >>> calibration_error(np.full(20, 0.75), np.ones(20, bool))
    0.25
    """
    bins = np.array_split(np.argsort(confidences), 10)
    return float(sum(abs((confidences - right)[members].sum()) for members in bins) / len(right))
