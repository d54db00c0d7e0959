"""How alike a class's sketches are, and the several ways in which it is drawn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.collection.looking import Looks, blurred_patterns, in_chunks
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


class Grouping(NamedTuple):
    consistency: float | None  # the mean correlation between two of the sketches, blurred; None for a lone sketch
    ways: list[Indexes]  # largest first, each from its most typical sketch to its least
    by_typicality: Indexes


def group(members: Indexes, looks: Looks, settings: WaySettings, rng: np.random.Generator) -> Grouping:
    def described(chosen: Indexes) -> tuple[Floats, Floats]:
        ink, meaning = blurred_patterns(looks.thumbnails[chosen]), unit_length(looks.features[chosen])
        return ink, np.hstack([ink * (1 - settings.meaning) ** 0.5, meaning * settings.meaning**0.5])

    members = rng.permutation(members)
    chunks = in_chunks(members, settings.sample)
    first = described(chunks[0])
    count = int(
        np.clip(np.sqrt(len(members) / 2), 1, min(settings.most, max(1, len(members) // settings.least_members)))
    )
    centres = _merged(
        max((_k_means(first[1], count, settings, rng) for _ in range(settings.tries)), key=_fit), settings
    )
    middle = looks.features[chunks[0]].mean(0) if settings is OF_A_CLASS else None
    ink_total, squares, closeness, typicality = np.zeros(first[0].shape[1]), 0.0, [], []
    for chosen in chunks:
        ink, vectors = first if chosen is chunks[0] else described(chosen)
        ink_total, squares = ink_total + ink.sum(0), squares + float(np.vdot(ink, ink))
        closeness.append(vectors @ centres.T)
        typicality.append(closeness[-1].max(1) if middle is None else unit_length(looks.features[chosen]) @ middle)
    scores, pairs = np.concatenate(closeness), len(members) * (len(members) - 1)
    order = np.argsort(-scores.max(1), kind="stable")
    ways = [members[order][scores.argmax(1)[order] == way] for way in range(len(centres))]
    return Grouping(
        round(float(ink_total @ ink_total - squares) / pairs, 4) if pairs else None,
        sorted((way for way in ways if len(way)), key=len, reverse=True),
        members[np.argsort(-np.concatenate(typicality), kind="stable")],
    )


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
