"""How alike a class's sketches are, and the several ways in which it is drawn."""

import math
from dataclasses import dataclass

import numpy as np

from sketchwise.collection.looking import Looks, blurred_patterns, in_chunks, line_patterns
from sketchwise.core.arrays import Floats, Indexes
from sketchwise.recognition.embedding import unit_length


@dataclass(frozen=True)
class WaySettings:
    most: int = 8  # ways of one class
    meaning: float = 0.25  # the weight of the recogniser's features; the rest is where the ink lies
    same: float = 0.9  # two ways whose centres have this cosine are one
    least_members: int = 8  # for each way that is looked for
    sample: int = 4096  # sketches from which the ways are found; the rest join the nearest
    tries: int = 3
    rounds: int = 12


OF_A_CLASS = WaySettings()
OF_A_MIXTURE = WaySettings(most=24, meaning=0.6)  # with no classes, what is drawn matters more than its pose


def consistency(members: Indexes, looks: Looks) -> float | None:
    """Return the mean correlation between the lines of two of the sketches; None for a lone sketch."""
    total, squares, pairs = np.zeros(looks.thumbnails[0].size), 0.0, len(members) * (len(members) - 1)
    for chosen in in_chunks(members):
        lines = line_patterns(looks.thumbnails[chosen])
        total, squares = total + lines.sum(0), squares + float(np.square(lines).sum())
    return round(float(total @ total - squares) / pairs, 4) if pairs else None


def by_typicality(members: Indexes, looks: Looks) -> Indexes:
    """Put first the sketches that have most of what sets the class apart; if it is all there is, the most middling."""
    if len(members) == len(looks.features):
        scores = -np.einsum("ij,ij->i", looks.features, looks.features)[members]
    else:
        features = looks.features[members]
        scores = unit_length(features) @ features.mean(0)
    return members[np.argsort(-scores, kind="stable")]


def ways_of(members: Indexes, looks: Looks, settings: WaySettings, rng: np.random.Generator) -> list[Indexes]:
    """Return clusters, the largest first, each from its most typical sketch to its least."""

    def described(chosen: Indexes) -> Floats:
        ink, meaning = blurred_patterns(looks.thumbnails[chosen]), unit_length(looks.features[chosen])
        return np.hstack([ink * (1 - settings.meaning) ** 0.5, meaning * settings.meaning**0.5])

    members = rng.permutation(members)
    first, *rest = in_chunks(members, settings.sample)
    sample = described(first)
    count = max(1, min(settings.most, len(members) // settings.least_members, math.isqrt(len(members) // 2)))
    centres = _merged(max((_k_means(sample, count, settings, rng) for _ in range(settings.tries)), key=_fit), settings)
    closeness = np.concatenate([sample @ centres.T, *(described(chosen) @ centres.T for chosen in rest)])
    order = np.argsort(-closeness.max(1), kind="stable")
    members, nearest = members[order], closeness.argmax(1)[order]
    return sorted((members[nearest == way] for way in np.unique(nearest)), key=len, reverse=True)


def _k_means(vectors: Floats, count: int, settings: WaySettings, rng: np.random.Generator) -> Floats:
    """Spherical k-means, seeded as in k-means++. Return the sum of each cluster."""
    sums = vectors[[rng.integers(len(vectors))]]
    gaps = np.full(len(vectors), np.inf)
    for _ in range(count - 1):
        gaps = np.minimum(gaps, (1 - vectors @ sums[-1]).clip(1e-9))
        sums = np.vstack([sums, vectors[(gaps / rng.exponential(size=len(gaps))).argmax()]])
    for _ in range(settings.rounds):
        nearest = (vectors @ unit_length(sums).T).argmax(1)
        before, sums = sums, (nearest == np.arange(count)[:, None]).astype(np.float32) @ vectors
        if np.array_equal(before, sums):
            break
    return sums


def _fit(sums: Floats) -> float:
    """The cosines of all the sketches with their centres, added up."""
    return float(np.linalg.norm(sums, axis=1).sum())


def _merged(sums: Floats, settings: WaySettings) -> Floats:
    while True:
        centres = unit_length(sums)
        alike = np.triu(centres @ centres.T, 1)
        if alike.max() < settings.same:
            return centres
        kept, gone = np.unravel_index(alike.argmax(), alike.shape)
        sums[kept] += sums[gone]
        sums = np.delete(sums, gone, 0)
