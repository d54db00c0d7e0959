"""Labels that are likely to be wrong.

Each sketch is classified by linear discriminant analysis of all the others, so any labels will do, not only those
that the recogniser knows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.collection.looking import in_chunks
from sketchwise.core.arrays import Floats, Indexes


@dataclass(frozen=True)
class SuspectSettings:
    least_members: int = 3  # a smaller class says too little about itself to be judged by
    shrinkage: float = 0.3  # added to every variance, as a share of their mean; more is added for a small collection
    sample: int = 20_000  # sketches from which the spread within a class is found
    calibrated_on: int = 1000
    most_share: float = 0.05  # of the collection that may be listed
    most_at_least: int = 20  # sketches that may be listed, however small the collection


class Doubt(NamedTuple):
    sketch: int
    rather: int  # the class that fits best
    probability: float  # of the class that it was given


def doubts(
    features: Floats, classes: Indexes, rng: np.random.Generator, settings: SuspectSettings = SuspectSettings()
) -> list[Doubt]:
    """Return the sketches that another class fits better, most doubtful first. A class of -1 is no label."""
    known, sizes = np.unique(classes[classes >= 0], return_counts=True)
    known, sizes = known[sizes >= settings.least_members], sizes[sizes >= settings.least_members]
    if len(known) < 2:
        return []
    judged = rng.permutation(np.flatnonzero(np.isin(classes, known)))
    own = known.searchsorted(classes)
    by_class = np.split(judged[np.argsort(own[judged], kind="stable")], np.cumsum(sizes)[:-1])
    means = np.stack([features[members].mean(0) for members in by_class])
    sample = judged[: settings.sample]
    offsets = features[sample] - means[own[sample]]
    spread = (offsets.T @ offsets).astype(np.float64) / len(sample)
    extra = (settings.shrinkage + 10 * len(spread) / len(sample)) * np.trace(spread) / len(spread) + 1e-9
    whiten = np.linalg.inv(np.linalg.cholesky(spread + extra * np.eye(len(spread)))).T.astype(np.float32)
    centres = means @ whiten
    lengths = np.square(centres).sum(1)

    def scores_of(chosen: Indexes) -> Floats:
        points = features[chosen] @ whiten
        gaps = np.square(points).sum(1, keepdims=True) + lengths - 2 * points @ centres.T
        # Its own class's mean would lie this much farther off without it.
        gaps[np.arange(len(chosen)), own[chosen]] *= np.square(sizes / (sizes - 1))[own[chosen]]
        return (gaps.min(1, keepdims=True) - gaps) / 2

    def surprise(scores: Floats, chosen: Indexes) -> Floats:
        return np.log(np.exp(scores.clip(-80)).sum(1)) - scores[np.arange(len(chosen)), own[chosen]]

    trial = scores_of(few := judged[: settings.calibrated_on])
    # Capped, so that the wrong labels themselves do not make every answer unsure.
    heat = min(np.geomspace(0.1, 100, 19).tolist(), key=lambda heat: surprise(trial / heat, few).clip(max=10).sum())
    surprises, best = [], []
    for chosen in in_chunks(judged):
        scores = scores_of(chosen)
        surprises.append(surprise(scores / heat, chosen))
        best.append(np.where(scores[np.arange(len(chosen)), own[chosen]] < -1e-3, scores.argmax(1), own[chosen]))
    doubt, rather = np.concatenate(surprises), np.concatenate(best)
    order = np.argsort(-doubt, kind="stable")
    listed = order[(rather != own[judged])[order]][
        : max(settings.most_at_least, int(settings.most_share * len(judged)))
    ]
    return [Doubt(int(judged[at]), int(known[rather[at]]), float(f"{np.exp(-doubt[at]):.3g}")) for at in listed]
