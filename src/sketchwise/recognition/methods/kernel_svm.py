"""Bags of visual words under Gaussian kernels: one kind for `hog-svm`, several mixed for `mkl-svm`."""

from collections.abc import Mapping

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.descriptors import DESCRIPTORS, LOOK, inked
from sketchwise.imaging.render import render
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax

SVM = "svm.npz"
WORD_WIDTH = 0.2  # the spread of the Gaussian by which a unit-length descriptor is shared among words


def features(sketches: Sketches, kind: str, words: Floats | None) -> Floats:
    """Return one unit-length row a sketch: the roots of its soft word counts, or with no words its one descriptor."""
    described = (DESCRIPTORS[kind](picture) for picture in render(sketches, LOOK)[..., 0])
    if words is None:
        return np.stack([descriptor.ravel() for descriptor in described])
    # Descriptors have unit length, so the Gaussian of the distance is a softmax of these.
    slopes, offsets = words.T / WORD_WIDTH**2, -np.square(words).sum(1) / (2 * WORD_WIDTH**2)
    counts = []
    for descriptors in described:
        shares = inked(descriptors)[::2] @ slopes  # neighbours overlap so much that half of them will do
        np.exp(np.add(shares, offsets, out=shares), out=shares)
        counts.append((1 / shares.sum(1)) @ shares)
    return np.sqrt(counts / np.maximum(np.sum(counts, 1, keepdims=True), 1e-12))


def gaussian_kernel(rows: Floats, columns: Floats, gamma: float) -> Floats:
    """Return exp(-gamma * squared distance) between unit-length vectors."""
    kernel = rows @ columns.T
    kernel -= 1
    kernel *= 2 * gamma
    return np.exp(kernel, out=kernel)


class KernelClassifier:
    def __init__(self, model: Model) -> None:
        self._arrays = {name: array.astype(np.float32) for name, array in model.arrays(SVM).items()}
        self._kernels: Mapping[str, Mapping[str, float]] = model.settings["kernels"]
        self._temperature = float(model.settings["temperature"])

    def logits(self, sketches: Sketches) -> Floats:
        mixed = np.zeros((len(sketches), len(self._arrays["weights"])), np.float32)
        for kind, kernel in self._kernels.items():
            own = features(sketches, kind, self._arrays.get(f"{kind}_words"))
            mixed += kernel["share"] * gaussian_kernel(own, self._arrays[f"{kind}_support"], kernel["gamma"])
        return mixed @ self._arrays["weights"] + self._arrays["bias"]

    def __call__(self, sketches: Sketches) -> Prediction:
        return Prediction(softmax(self.logits(sketches) / self._temperature))


load = KernelClassifier
