"""Other ways in which the same sketch might have been drawn. All of it works on strokes, before rendering."""

import math
from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Points, starts_of
from sketchwise.core.ink import Ink
from sketchwise.core.jit import kernel


@dataclass(frozen=True)
class Augmentation:
    """Spreads are standard deviations; lengths are shares of the sketch's longer side."""

    turn: float = 7.0  # degrees
    stretch: float = 0.12  # log of the ratio of width to height
    shear: float = 0.08
    warp: float = 0.02  # height of the slow waves that bend the page
    shift: float = 0.008  # of each stroke on its own
    drop: float = 0.04  # chance that a stroke is left out; the longest never is
    mirror: float = 0.0  # chance of a flip from left to right
    spin: float = 0.0  # chance of a turn by any angle at all
    unfinished: float = 0.0  # chance that the pen stops early


def augment(ink: Ink, how: Augmentation, rng: np.random.Generator) -> Ink:
    """Return one variant of each sketch, about one unit across, as bare points."""
    ink = distort(ink, how, rng)
    if how.drop:
        lengths = np.add.reduceat(_steps(ink), ink.stroke_starts[:-1])
        longest = np.repeat(np.maximum.reduceat(lengths, ink.sketch_starts[:-1]), np.diff(ink.sketch_starts))
        kept = np.flatnonzero((rng.random(len(lengths)) >= how.drop) | (lengths == longest))
        ink = ink.regroup(kept, kept.searchsorted(ink.sketch_starts))
    if how.unfinished:
        ink = cut_short(ink, np.where(rng.random(len(ink)) < how.unfinished, rng.uniform(0.3, 0.95, len(ink)), 1.0))
    return ink


def distort(ink: Ink, how: Augmentation, rng: np.random.Generator) -> Ink:
    """The part of `augment` that only moves points, so that labels on strokes or points still fit."""
    count = len(ink)
    turn = np.radians(rng.normal(0, how.turn, count) + (rng.random(count) < how.spin) * rng.uniform(0, 360, count))
    width, shear = np.exp(rng.normal(0, how.stretch / 2, count)), rng.normal(0, how.shear, count)
    flip = np.where(rng.random(count) < how.mirror, -1.0, 1.0)
    turning = np.stack([np.cos(turn), -np.sin(turn), np.sin(turn), np.cos(turn)], 1).reshape(-1, 2, 2)
    shaping = np.stack([flip * width, shear, np.zeros(count), 1 / width], 1).reshape(-1, 2, 2)
    waves = rng.normal(0, (how.warp, 3.5, 3.5, 9), (count, 2, 2, 4))  # axis, wave: height, two frequencies, phase
    shifts = rng.normal(0, how.shift, (ink.stroke_count, 2))
    points = _moved(ink.points, ink.stroke_starts, ink.sketch_starts, turning @ shaping, waves, shifts)
    return Ink(points, ink.stroke_starts, ink.sketch_starts)


def cut_short(ink: Ink, shares: Floats) -> Ink:
    """Return each sketch as it stood when that share of its ink, by length, had been drawn.

    >>> from sketchwise import Sketch
    >>> cut_short(Sketch([[(0, 0), (8, 0)], [(0, 1), (2, 1)]]).ink, np.array([0.5])).points
    array([[0., 0.],
           [5., 0.]])
    """
    steps = _steps(ink)
    along, bounds = np.cumsum(steps), ink.stroke_starts[ink.sketch_starts]
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    stops = along[firsts] + shares * (along[lasts] - along[firsts])
    ends = np.where(shares < 1, np.clip(along.searchsorted(stops), firsts, lasts), lasts)
    points = ink.points.copy()
    beyond = np.divide(along[ends] - stops, steps[ends], out=np.zeros(len(ends)), where=steps[ends] > 0)
    points[ends] -= beyond[:, None] * (points[ends] - points[ends - 1])
    kept = np.arange(len(points)) <= np.repeat(ends, np.diff(bounds))
    counts = np.add.reduceat(kept, ink.stroke_starts[:-1], dtype=np.int64)
    strokes = np.flatnonzero(counts)
    return Ink(points[kept], starts_of(counts[strokes]), strokes.searchsorted(ink.sketch_starts))


def crossed(pairs: Ink, rng: np.random.Generator) -> Ink:
    """Make one sketch of each two in a row: the first's strokes on one side of a line, the second's on the other."""
    pairs = distort(pairs, Augmentation(turn=0, stretch=0, shear=0, warp=0, shift=0), rng)
    counts = np.diff(pairs.sketch_starts)
    sketch = np.repeat(np.arange(len(pairs)), counts)
    pair, is_second = np.divmod(sketch, 2)
    progress = (np.arange(pairs.stroke_count) - pairs.sketch_starts[sketch]) / counts[sketch]
    centres = np.add.reduceat(pairs.points, pairs.stroke_starts[:-1]) / np.diff(pairs.stroke_starts)[:, None]
    normals = rng.normal(size=(len(pairs) // 2, 2))
    beyond = (centres * normals[pair]).sum(1) > 0
    # The first stroke is usually the outline: keep the first sketch's, and never the second's.
    kept = np.flatnonzero(np.where(progress == 0, is_second == 0, beyond == is_second))
    kept = kept[np.lexsort((progress[kept], pair[kept]))]
    return pairs.regroup(kept, starts_of(np.bincount(pair[kept])))


def _steps(ink: Ink) -> Floats:
    """How far the pen drew to reach each point."""
    moves = np.diff(ink.points, axis=0, prepend=ink.points[:1])
    moves[ink.stroke_starts[:-1]] = 0
    return np.sqrt(moves[:, 0] ** 2 + moves[:, 1] ** 2)


@kernel
def _moved(
    points: Points, stroke_starts: Indexes, sketch_starts: Indexes, matrices: Floats, waves: Floats, shifts: Floats
) -> Points:
    moved = np.empty_like(points)
    for sketch in range(len(matrices)):
        own = points[stroke_starts[sketch_starts[sketch]] : stroke_starts[sketch_starts[sketch + 1]]]
        left, right, top, bottom = own[:, 0].min(), own[:, 0].max(), own[:, 1].min(), own[:, 1].max()
        side = max(right - left, bottom - top, 1e-150)
        for stroke in range(sketch_starts[sketch], sketch_starts[sketch + 1]):
            for i in range(stroke_starts[stroke], stroke_starts[stroke + 1]):
                x, y = (points[i, 0] - (left + right) / 2) / side, (points[i, 1] - (top + bottom) / 2) / side
                for axis in range(2):
                    place = matrices[sketch, axis, 0] * x + matrices[sketch, axis, 1] * y + shifts[stroke, axis]
                    for wave in waves[sketch, axis]:
                        place += wave[0] * math.sin(wave[1] * x + wave[2] * y + wave[3])
                    moved[i, axis] = place
    return moved
