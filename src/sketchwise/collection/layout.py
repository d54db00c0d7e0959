"""A map on which sketches that look alike lie together, each in a cell of its own."""

import math
from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Points
from sketchwise.core.jit import kernel
from sketchwise.learning.splitting import ranks_within
from sketchwise.recognition.embedding import unit_length


@dataclass(frozen=True)
class MapSettings:
    most: int = 1536  # sketches; a larger collection is sampled
    shape: float = 1.5  # width over height
    neighbours: int = 10
    rounds: int = 200
    pushes: int = 5  # from random sketches, for each pull by a neighbour


def sample_for_map(classes: Indexes, rng: np.random.Generator, settings: MapSettings = MapSettings()) -> Indexes:
    """Choose sketches, as many of each class as can be."""
    shuffled = rng.permutation(len(classes))
    turns = ranks_within(classes[shuffled])
    return np.sort(shuffled[np.argsort(turns, kind="stable")[: settings.most]])


def cells_of(features: Floats, rng: np.random.Generator, settings: MapSettings = MapSettings()) -> Indexes:
    """Return each sketch's column and row."""
    count, vectors = len(features), unit_length(features)
    likeness = vectors @ vectors.T
    places = rng.normal(size=(count, 2))
    for _ in range(20):  # toward the two principal axes, so that the broad layout is not left to chance
        places = np.linalg.qr(likeness @ places.astype(np.float32))[0] if count > 2 else places
    places = 3 * places / (places.std(0) + 1e-9) + rng.normal(0, 0.01, places.shape)
    np.fill_diagonal(likeness, -np.inf)
    if (near := min(settings.neighbours, count // 4)) > 0:
        neighbours = np.argpartition(-likeness, near, axis=1)[:, :near].copy()
        _settle(places, neighbours, rng.integers(count, size=100_003), settings.rounds, settings.pushes)
    columns = min(count, math.ceil(math.sqrt(count * settings.shape)))
    cells = np.c_[np.arange(count) % columns, np.arange(count) // columns]
    return _assigned(places, cells)


def _assigned(places: Points, cells: Indexes) -> Indexes:
    """Give each place a cell, by cutting both at the same rank again and again (Hilasaca and Paulovich, 2019)."""
    if len(cells) == 1:
        return cells
    axis = np.ptp(cells, axis=0).argmax()
    first = cells[:, axis] <= (cells[:, axis].min() + cells[:, axis].max()) // 2
    low, high = np.split(np.argsort(places[:, axis]), [first.sum()])
    given = np.empty_like(cells)
    given[low], given[high] = _assigned(places[low], cells[first]), _assigned(places[high], cells[~first])
    return given


@kernel
def _settle(places: Points, neighbours: Indexes, strangers: Indexes, rounds: int, pushes: int) -> None:
    """Neighbours pull and strangers push, as in UMAP (McInnes et al., 2018) with a Cauchy kernel."""
    drawn = 0
    for done in range(rounds):
        rate = 1 - done / rounds
        for sketch in range(len(places)):
            for neighbour in neighbours[sketch]:
                for push in range(pushes + 1):
                    drawn = (drawn + 1) % len(strangers)
                    other = strangers[drawn] if push else neighbour
                    dx, dy = places[sketch, 0] - places[other, 0], places[sketch, 1] - places[other, 1]
                    squared = dx * dx + dy * dy
                    force = rate * (1 / (0.1 + squared) if push else -1.0) / (1 + squared)
                    places[sketch, 0] += force * dx
                    places[sketch, 1] += force * dy
