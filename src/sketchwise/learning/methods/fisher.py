"""`sift-fisher` and `fv-sp` (Schneider and Tuytelaars, 2014)."""

import warnings
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.learning.fitting import calibrated, rows_of
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.svm import examples_for, one_against_all, sampled_descriptors
from sketchwise.recognition.methods.fisher import Mixture, fisher_vectors
from sketchwise.recognition.methods.kernel_svm import SVM
from sketchwise.recognition.model import Model, packed

DIMENSIONS = 48
GAUSSIANS = 64
PENALTY = 10.0


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    examples, pyramid = examples_for(sketches, options), options.method == "fv-sp"
    labels, classes = classes_of(examples)
    mixture = _mixture(sampled_descriptors(examples, "sift", options.seed), options.seed)
    vectors = rows_of(partial(fisher_vectors, mixture=mixture, pyramid=pyramid), examples, "Fisher vectors")
    # The vectors are longer than the data set, so the linear SVM is cheapest in its dual.
    weights, bias = one_against_all(vectors @ vectors.T, classes, PENALTY)
    files = {SVM: packed(weights=(vectors.T @ weights).astype(np.float16), bias=bias, **mixture._asdict())}
    return calibrated(Model(options.method, labels, files, {"pyramid": pyramid, "temperature": 1.0}), valid)


def _mixture(sample: Floats, seed: int) -> Mixture:
    with warnings.catch_warnings(action="ignore"):  # a few rounds of EM will do, and scikit-learn would like more
        pca = PCA(min(DIMENSIONS, len(sample)), svd_solver="covariance_eigh").fit(sample)
        gaussians = GaussianMixture(
            min(GAUSSIANS, len(sample)), covariance_type="diag", reg_covar=1e-3, max_iter=25, random_state=seed
        ).fit(pca.transform(sample))
    parts = pca.mean_, pca.components_.T, np.maximum(gaussians.weights_, 1e-4), gaussians.means_, gaussians.covariances_
    return Mixture(*(part.astype(np.float32) for part in parts))
