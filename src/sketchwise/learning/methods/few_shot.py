"""A linear discriminant on the shipped network's features. It has a closed form, and needs no PyTorch.

Varied copies of each example show which ways a class may change without becoming another; the head learns to look
past those. It is made of sums over the examples, so leaving a fold out to score the model costs a subtraction.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.progress import tracked
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import ahead, thread_count
from sketchwise.learning.augment import Augmentation, distort
from sketchwise.learning.calibration import best_temperature
from sketchwise.learning.familiarity import centres_of, class_files, sums_by_class
from sketchwise.learning.fitting import rows_of
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.scoring import Tally
from sketchwise.learning.splitting import ranks_within, sample_of_each
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.embedding import unit_length
from sketchwise.recognition.methods.few_shot import HEAD
from sketchwise.recognition.methods.network import NETWORK, NetworkClassifier
from sketchwise.recognition.model import Model, load_model, packed
from sketchwise.recognition.prediction import Prediction, softmax

VARIATION = Augmentation(turn=8, stretch=0.18, shear=0.12, warp=0.025, shift=0.015)
MOST_COPIES, COPIES_IN_ALL = 24, 12_000  # of an example; fewer when there are many. Symmetries multiply both
WITHOUT_ORDER = 0.5  # the share of copies shown with no motion, so that the model reads pictures too
SHRINKAGE = 2.0  # added to the covariance in every direction, as a multiple of its mean
RIVAL_GAP = 12.0  # the logits between a class's mean and its nearest rival, typically, before calibration
FOLDS = 5
SCORED = 6000  # sketches at most, or two a class


@dataclass(frozen=True)
class _Sums:
    counts: Indexes  # (labels,)
    vectors: Floats  # (labels, length)
    products: Floats  # (length, length)

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(self.counts + other.counts, self.vectors + other.vectors, self.products + other.products)

    def __sub__(self, other: "_Sums") -> "_Sums":
        return _Sums(self.counts - other.counts, self.vectors - other.vectors, self.products - other.products)


class _Head(NamedTuple):
    weights: Floats
    bias: Floats
    means: Floats


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    began, base, (labels, classes) = time.monotonic(), load_model(), classes_of(sketches)
    network: NetworkClassifier = base.predictor
    ranks = ranks_within(classes, np.random.default_rng(options.seed).permutation(len(classes)))
    # A class's only example is never left out: its fold is one more, which is not scored.
    folds = np.where(np.bincount(classes)[classes] > 1, ranks % FOLDS, FOLDS)
    parts = {
        fold: _summed(_varied(network, sketches, np.flatnonzero(folds == fold), options), classes, len(labels))
        for fold in tracked(np.unique(folds).tolist(), "learning")
    }
    whole = reduce(add, parts.values())
    head = _solved(whole)

    sample = np.flatnonzero(sample_of_each(classes, SCORED, options.seed))
    vectors = rows_of(network.vectors, sketches[sample], "scoring")
    if len(valid):
        trials = [(head, rows_of(network.vectors, valid, "scoring"), classes_of(valid, labels)[1])]
    else:
        scored = vectors
        if options.rotate or options.mirror:  # the model will meet them turned, so it is scored on them turned
            scored = rows_of(network.vectors, _turned(sketches[sample], options), "scoring")
        trials = [
            (_solved(whole - part), scored[own], classes[sample][own])
            for fold, part in parts.items()
            if fold < FOLDS and (own := folds[sample] == fold).any()
        ]
    likeness = [np.einsum("ij,ij->i", held, unit_length(own.means)[wanted]) for own, held, wanted in trials]
    centres = centres_of(head.means, np.concatenate([[], *likeness]), network.vectors)

    temperature, accuracy = 1.0, {}
    if trials:
        logits = [held @ own.weights + own.bias for own, held, _ in trials]
        temperature = best_temperature(np.concatenate(logits), np.concatenate([wanted for _, _, wanted in trials]))
        tally = Tally(labels)
        for (own, held, wanted), found in zip(trials, logits, strict=True):
            unfamiliar = centres._replace(classes=unit_length(own.means)).unfamiliar(held, found.argmax(1))
            tally.add(Prediction(softmax(found / temperature), unfamiliar), wanted)
        measured_on = "held-out sketches" if len(valid) else "sketches, each held out in turn"
        accuracy = {"measured_on": measured_on, **tally.score().to_json()}
    files = {NETWORK: base.files[NETWORK], HEAD: packed(weights=head.weights, bias=head.bias)}
    files |= class_files(centres, sketches[sample], classes[sample], vectors)
    settings = {"render": base.settings["render"], "temperature": temperature}
    facts = {"seconds": round(time.monotonic() - began, 1), "on": "CPU"}
    return Model("few-shot", labels, files, settings, accuracy=accuracy, training=facts)


def _varied(
    network: NetworkClassifier, sketches: Sketches, members: Indexes, options: Options
) -> Iterator[tuple[Indexes, Floats]]:
    """Yield the vectors of varied copies of the members, a batch at a time, each with the example that it came from."""
    copies = int(np.clip(COPIES_IN_ALL // len(sketches), 1, MOST_COPIES)) * 2**options.mirror * 4**options.rotate
    variation = replace(VARIATION, mirror=0.5 * options.mirror, spin=float(options.rotate))
    sources, ink = np.repeat(members, copies), sketches.ink

    def chunk_from(first: int) -> Floats:
        chosen, rng = sources[first : first + CHUNK], np.random.default_rng([options.seed, members[0], first])
        infos = [sketches.infos[at] for at in chosen]
        infos = [info._replace(picture=None, ordered=info.ordered and rng.random() >= WITHOUT_ORDER) for info in infos]
        return network.vectors(Sketches.trusted(distort(ink.take(chosen), variation, rng), infos))

    for first in range(0, len(sources), step := 64 * CHUNK):
        chunks = ahead(chunk_from, range(first, min(first + step, len(sources)), CHUNK), thread_count())
        yield sources[first : first + step], np.concatenate(list(chunks))


def _turned(sketches: Sketches, options: Options) -> Sketches:
    how = Augmentation(0, 0, 0, 0, 0, mirror=0.5 * options.mirror, spin=float(options.rotate))
    ink = distort(sketches.ink, how, np.random.default_rng(options.seed))
    return Sketches.trusted(ink, (info._replace(picture=None) for info in sketches.infos))


def _summed(batches: Iterator[tuple[Indexes, Floats]], classes: Indexes, count: int) -> _Sums:
    def sums_of(own: Indexes, vectors: Floats) -> _Sums:
        return _Sums(np.bincount(own, minlength=count), sums_by_class(vectors, own, count), vectors.T @ vectors)

    return reduce(add, (sums_of(classes[sources], vectors) for sources, vectors in batches))


def _solved(sums: _Sums) -> _Head:
    """Model the classes as Gaussians that share one covariance, and are all as likely."""
    means = (sums.vectors / sums.counts[:, None]).astype(np.float32)
    covariance = sums.products - means.T @ sums.vectors
    # The floor is for examples that no variation changes, such as dots, and outweighs rounding.
    ridge = max(SHRINKAGE * covariance.diagonal().mean(), 1e-6 * sums.counts.sum())
    covariance[np.diag_indices_from(covariance)] += ridge
    centre = means.mean(0)
    factor = cho_factor(covariance.T, overwrite_a=True, check_finite=False)
    weights = cho_solve(factor, (means - centre).T, check_finite=False)
    bias = -np.einsum("kd,dk->k", means + centre, weights) / 2
    at_means = means @ weights + bias
    gaps = at_means.diagonal() - np.partition(at_means, -2)[:, -2]
    # Classes that cannot be told apart must not have their differences blown up into confidence.
    scale = np.float32(min(RIVAL_GAP / max(np.median(gaps), 1e-12), sums.counts.sum()))
    return _Head(weights * scale, bias * scale, means)
