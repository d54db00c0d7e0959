"""`hog-svm` (Eitz et al., 2012) and `mkl-svm` (Li et al., 2015)."""

import warnings
from functools import partial

import numpy as np
from scipy.optimize import nnls
from sklearn.cluster import MiniBatchKMeans

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.sketches import Sketches
from sketchwise.learning.fitting import calibrated, rows_of
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.svm import BLOCK, examples_for, one_against_all, sampled_descriptors
from sketchwise.recognition.methods.kernel_svm import SVM, features, gaussian_kernel
from sketchwise.recognition.model import Model, packed

KINDS = {"hog-svm": ("hog",), "mkl-svm": ("hog", "self_similarity", "daisy", "layout")}
WORDS = 500
PENALTY = 10.0
SHARPNESS = 1.5  # a kernel falls to exp(-this) at the mean distance between sketches
ALIGNED = 3000  # sketches on which the kernels' shares are learnt


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    examples, kinds = examples_for(sketches, options), KINDS[options.method]
    labels, classes = classes_of(examples)
    words = {kind: _vocabulary(examples, kind, options.seed) for kind in kinds if kind != "layout"}
    rows = [rows_of(partial(features, kind=kind, words=words.get(kind)), examples, kind) for kind in kinds]
    gammas = [SHARPNESS / max(2 * float(own.var(0).sum()), 1e-3) for own in rows]
    shares = _aligned_shares(rows, gammas, classes, options.seed) if len(kinds) > 1 else [1.0]
    kernel = np.zeros((len(examples),) * 2, np.float32)
    for own, gamma, share in zip(rows, gammas, shares, strict=True):
        for first in range(0, len(own), BLOCK):
            kernel[first : first + BLOCK] += share * gaussian_kernel(own[first : first + BLOCK], own, gamma)
    weights, bias = one_against_all(kernel, classes, PENALTY)
    support = weights.any(1)
    arrays = {f"{kind}_words": own for kind, own in words.items()}
    arrays |= {f"{kind}_support": own[support].astype(np.float16) for kind, own in zip(kinds, rows, strict=True)}
    kernels = {kind: {"gamma": gamma, "share": share} for kind, gamma, share in zip(kinds, gammas, shares, strict=True)}
    files = {SVM: packed(weights=weights[support], bias=bias, **arrays)}
    return calibrated(Model(options.method, labels, files, {"kernels": kernels, "temperature": 1.0}), valid)


def _vocabulary(sketches: Sketches, kind: str, seed: int) -> Floats:
    sample = sampled_descriptors(sketches, kind, seed)
    means = MiniBatchKMeans(min(WORDS, len(sample)), init="random", n_init=1, batch_size=4096, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # plain sketches have fewer different patches than there are words
        return means.fit(sample).cluster_centers_


def _aligned_shares(rows: list[Floats], gammas: list[float], classes: Indexes, seed: int) -> list[float]:
    """Mix the kernels so as best to match "same class", once all are centred (Cortes et al., 2012)."""
    chosen = np.random.default_rng(seed).permutation(len(classes))[:ALIGNED]
    kernels = [gaussian_kernel(own[chosen], own[chosen], gamma) for own, gamma in zip(rows, gammas, strict=True)]
    centred = []
    for kernel in (*kernels, (classes[chosen, None] == classes[chosen]).astype(np.float32)):
        kernel = kernel - kernel.mean(0) - kernel.mean(1, keepdims=True) + kernel.mean()
        centred.append(kernel[np.triu_indices(len(kernel), 1)])  # a sketch's likeness to itself says nothing
    shares = nnls(np.stack(centred[:-1], axis=1), centred[-1])[0]
    # Alignment tends to put all on one kernel, so half the weight is spread evenly.
    shares = shares / max(shares.sum(), 1e-12) + 1 / len(shares)
    return (shares / shares.sum()).round(4).tolist()
