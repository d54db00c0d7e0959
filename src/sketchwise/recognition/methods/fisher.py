"""Fisher vectors of dense SIFT under a linear SVM: `sift-fisher`, and with a spatial pyramid `fv-sp`."""

from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.descriptors import GRID, LOOK, inked, sift
from sketchwise.imaging.render import render
from sketchwise.recognition.methods.kernel_svm import SVM
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax


class Mixture(NamedTuple):
    """Gaussians with diagonal covariances, over the principal components of SIFT."""

    centre: Floats
    components: Floats  # (128, dimensions)
    priors: Floats
    means: Floats  # (Gaussians, dimensions)
    variances: Floats


def fisher_vectors(sketches: Sketches, mixture: Mixture, pyramid: bool) -> Floats:
    """Return one unit-length row a sketch (Perronnin et al., 2010). A pyramid adds a vector for each quarter."""
    centre, components, priors, means, variances = mixture
    slopes = np.c_[means / variances, -0.5 / variances].T
    offsets = np.log(priors) - 0.5 * (np.square(means) / variances + np.log(variances)).sum(1)
    halves = slice(GRID // 2), slice(GRID // 2, GRID)

    def sums_over(descriptors: Floats) -> Floats:
        """Each Gaussian's share of the descriptors' count, values and squares."""
        values = (inked(descriptors) - centre) @ components
        powers = np.concatenate([np.ones((len(values), 1), np.float32), values, np.square(values)], axis=1)
        scores = powers[:, 1:] @ slopes + offsets
        return softmax(np.maximum(scores, scores.max(1, keepdims=True) - 30)).T @ powers  # tinier numbers are slow

    vectors = []
    for picture in render(sketches, LOOK)[..., 0]:
        descriptors = sift(picture)
        regions = [sums_over(descriptors[down, across]) for down in halves for across in halves] if pyramid else []
        sums = np.stack([sum(regions) if pyramid else sums_over(descriptors), *regions])
        count, values, squares = np.split(sums, [1, 1 + means.shape[1]], axis=2)
        by_mean = (values - count * means) / np.sqrt(variances)
        by_spread = ((squares - 2 * means * values + count * np.square(means)) / variances - count) * 0.5**0.5
        gradient = (np.concatenate([by_mean, by_spread], axis=2) / np.sqrt(priors)[:, None]).reshape(len(sums), -1)
        roots = np.copysign(np.sqrt(np.abs(gradient)), gradient)
        vectors.append((roots / (np.linalg.norm(roots, axis=1, keepdims=True) * len(sums) ** 0.5 + 1e-12)).ravel())
    return np.stack(vectors)


class FisherClassifier:
    def __init__(self, model: Model) -> None:
        arrays = {name: array.astype(np.float32) for name, array in model.arrays(SVM).items()}
        self._mixture = Mixture(*(arrays[name] for name in Mixture._fields))
        self._weights, self._bias = arrays["weights"], arrays["bias"]
        self._pyramid, self._temperature = bool(model.settings["pyramid"]), float(model.settings["temperature"])

    def logits(self, sketches: Sketches) -> Floats:
        return fisher_vectors(sketches, self._mixture, self._pyramid) @ self._weights + self._bias

    def __call__(self, sketches: Sketches) -> Prediction:
        return Prediction(softmax(self.logits(sketches) / self._temperature))


load = FisherClassifier
