"""What the classical baselines share: sampled descriptors, and one-against-all SVMs on a kernel matrix."""

import numpy as np
from sklearn.svm import SVC

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.errors import LimitError
from sketchwise.core.progress import tracked
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import ahead, thread_count
from sketchwise.imaging.descriptors import DESCRIPTORS, LOOK, inked
from sketchwise.imaging.render import render
from sketchwise.learning.fitting import with_symmetries
from sketchwise.learning.options import Options

MOST_EXAMPLES = 30_000  # their kernel matrix takes 3.6 GB
SAMPLED_SKETCHES, SAMPLED_DESCRIPTORS = 1000, 50_000  # from which a vocabulary is learnt
ADDED_A_ROUND = 400
TOLERANCE = 0.01  # of the margin
LOGITS_A_MARGIN = 6.0  # makes a temperature of 1 about right
BLOCK = 2048  # rows of a kernel matrix worked on at once


def examples_for(sketches: Sketches, options: Options) -> Sketches:
    """Return the sketches with their allowed copies, if a kernel matrix of them all is within reason."""
    examples = with_symmetries(sketches, options) if len(sketches) <= MOST_EXAMPLES else sketches
    if len(examples) > MOST_EXAMPLES:
        raise LimitError(
            f"{options.method} learns from at most {MOST_EXAMPLES:,} sketches, turned and mirrored copies included, "
            f"and these are {len(examples):,}: use fewer, or the method compact"
        )
    return examples


def sampled_descriptors(sketches: Sketches, kind: str, seed: int) -> Floats:
    rng = np.random.default_rng(seed)
    pictures = render(sketches[rng.permutation(len(sketches))[:SAMPLED_SKETCHES]], LOOK)[..., 0]
    found = (inked(DESCRIPTORS[kind](picture)) for picture in pictures)
    return np.concatenate([rows[rng.permutation(len(rows))[: SAMPLED_DESCRIPTORS // len(pictures)]] for rows in found])


def one_against_all(kernel: Floats, classes: Indexes, penalty: float) -> tuple[Floats, Floats]:
    """Return weights (examples, classes) and a bias, such that `kernel @ weights + bias` are logits.

    Each SVM is fitted to its class and the nearest others, and again with those that then break its margin, until none
    does. That gives the SVM of the whole set, many times sooner.
    """

    def machine(own: int) -> tuple[Floats, float]:
        signs = np.where(classes == own, 1, -1)
        inside, outside = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
        nearest = np.argsort(-kernel[inside[:ADDED_A_ROUND]].max(0)[outside])[:ADDED_A_ROUND]
        working = np.r_[inside[:ADDED_A_ROUND], outside[nearest]]
        for rounds in range(len(classes)):
            svm = SVC(C=penalty, kernel="precomputed", tol=TOLERANCE).fit(
                kernel[np.ix_(working, working)], signs[working]
            )
            support, dual = working[svm.support_], svm.dual_coef_[0].astype(np.float32)
            margins = signs * (dual @ kernel[support] + svm.intercept_[0])
            margins[working] = np.inf
            worst = np.argsort(margins)[: ADDED_A_ROUND << rounds]
            if not len(breaking := worst[margins[worst] < 1 - TOLERANCE]):
                break
            working = np.r_[working, breaking]
        weights = np.zeros(len(classes), np.float32)
        weights[support] = dual
        return weights, svm.intercept_[0]

    count = classes.max() + 1
    weights, bias = zip(*tracked(ahead(machine, range(count), thread_count()), "fitting SVMs", count), strict=True)
    return LOGITS_A_MARGIN * np.stack(weights, axis=1), LOGITS_A_MARGIN * np.array(bias, np.float32)
