"""Training examples: sampled strokes, each with the readings that count as right."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from figures import Figure, random_figure
from hand import altered, draw
from lattice import HEADER
from numpy.random import Generator

from sketchwise.core.arrays import Indexes, Points, starts_of
from sketchwise.core.ink import Ink
from sketchwise.geometry.cuts import CORNER, OPEN, SMOOTH
from sketchwise.geometry.learned import METHOD
from sketchwise.geometry.piece_scoring import Label
from sketchwise.geometry.sampling import Samples, sample

MOST_PIECES = 60
Window = tuple[float, float]  # the first and the last cell before which something may happen


@dataclass
class Examples:
    points: Points
    starts: Indexes
    readings: np.ndarray  # as `lattice` reads them
    reading_starts: Indexes

    @classmethod
    def of(cls, samples: Samples, readings: list[list[list[float]]]) -> "Examples":
        table = np.zeros((sum(map(len, readings)), HEADER + 3 * MOST_PIECES + 3), np.int16)
        for row, reading in zip(table, (reading for some in readings for reading in some), strict=True):
            row[: len(reading)] = reading
        return cls(samples.points, samples.starts, table, starts_of(list(map(len, readings))))


def generated(count: int, rng: Generator) -> Examples:
    figures = [random_figure(rng) for _ in range(count)]
    strokes, places = zip(*(draw(figure, rng) for figure in figures), strict=True)
    samples, readings = _sampled(strokes), []
    for at, (first, stop) in enumerate(pairwise(samples.starts)):
        at_cells = np.interp(samples.sources[first + 1 : stop : 2], np.arange(len(places[at])), places[at])
        readings.append(_known_reading(figures[at], at_cells, bool(samples.backward[at])))
    return Examples.of(samples, readings)


def from_people(strokes: list[Points], labels: list[Label], copies: int, rng: Generator) -> Examples:
    """Labels say which pieces there are, but not where: training puts them where the network likes them best."""
    counts = Counter(labels)
    shares = np.array([counts[label] ** -0.5 for label in labels])  # rare figures are seen more than their share
    chosen = rng.choice(len(labels), copies * len(labels), p=shares / shares.sum())
    samples = _sampled([altered(strokes[at] @ (1, 1j), rng) for at in chosen])
    readings = []
    for at, steps, backward in zip(chosen, np.diff(samples.starts), samples.backward, strict=True):
        label, cells, some = labels[at], steps // 2, []
        for spelling in sorted(label.spellings):
            kinds = spelling[::-1] if backward else spelling
            ways = [(kinds, SMOOTH if kinds == "O" else CORNER if label.closed else OPEN)]
            ways += [(kinds + kinds[0], SMOOTH)] if label.closed and kinds != "O" else []
            for kinds, seam in ways:
                end = cells * (0.7 if label.closed and kinds != "O" else 0.88), cells
                some.append(_reading(kinds, seam, [(0, cells * 0.12), *[(1, cells)] * (len(kinds) - 1), end]))
        readings.append(some)
    return Examples.of(samples, readings)


def _sampled(strokes: list[np.ndarray]) -> Samples:
    points = np.concatenate(strokes, dtype=complex).view(float).reshape(-1, 2)
    return sample(Ink(points, starts_of(list(map(len, strokes))), np.arange(len(strokes) + 1)), METHOD.density)


def _reading(kinds: str, seam: int, windows: list[Window]) -> list[float]:
    plan = [(kind != "L", *window) for kind, window in zip(kinds + "L", windows, strict=True)]
    return [len(kinds), seam, *(value for row in plan for value in row)]


def _known_reading(figure: Figure, places: np.ndarray, backward: bool) -> list[list[float]]:
    """Return the reading of a generated stroke, from the place on the figure of each of its cells."""
    kinds, count, cells = figure.kinds, len(figure.kinds), len(places)
    if backward:
        kinds, places = kinds[::-1], count - places
    body = np.flatnonzero(np.isfinite(places))
    if len(body) < max(cells / 2, 3 * count):  # sampled too coarsely to be read
        return []
    begin, end, places = body[0], body[-1] + 1, places[body]
    opening, closing = (begin - 1, begin + 1) if begin else (0, 0), (end - 1, end + 1) if end < cells else (end, end)
    if kinds == "O":
        return [_reading("A", SMOOTH, [opening, closing])]

    def cell_of(place: float) -> int:
        return begin + int(places.searchsorted(place))

    first, pieces, seam = 0, count, OPEN
    if figure.closed:
        first, seam = int(places[0] // 1), CORNER
        if cell_of(first + 1) - begin <= 3 and places[0] % 1 > 0.7:  # the pen came down just before a corner
            first += 1
            opening = cell_of(first) - 1, cell_of(first) + 1
        elif places[0] % 1 > 0.15 and end - cell_of(first + count) > 1:
            pieces, seam = count + 1, SMOOTH
        if (stop := cell_of(first + pieces)) < end or seam == SMOOTH:
            closing = min(cell_of(places[0] + count), stop) - 1, stop + 1
    windows = [opening]
    for vertex in range(first + 1, first + pieces):
        slack = 1 if kinds[vertex % count] + kinds[(vertex - 1) % count] == "LL" else 2
        windows.append((cell_of(vertex) - slack, cell_of(vertex) + slack))
    return [_reading("".join(kinds[at % count] for at in range(first, first + pieces)), seam, [*windows, closing])]
