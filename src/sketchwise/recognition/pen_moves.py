"""A sketch as the stroke generator sees it: a short run of pen moves on a small grid."""

from dataclasses import replace

import numpy as np

from sketchwise.core.arrays import Indexes, Points
from sketchwise.core.ink import Ink
from sketchwise.core.simplify import SimplifySettings, simplified
from sketchwise.core.sketches import Sketches

GRID = 128  # places a side
MOST_MOVES = 128  # in one sketch, the closing STOP included
DRAW, JUMP, STOP = range(3)  # a move is (action, x, y): a line to there, a new stroke from there, or the end
CONTEXT = ("class", "position", "action", "x", "y", "dx", "dy")  # what the network is told of the move before
AS_QUICK_DRAW = SimplifySettings()


def thinned(sketches: Sketches, most: int, settings: SimplifySettings = AS_QUICK_DRAW) -> Ink:
    """Simplify as Quick, Draw! does, and more where needed to leave at most `most` points. The rest is cut off."""
    ink = simplified(sketches, settings).ink
    counts = point_counts(ink)
    if (long := counts > most).any() and settings.tolerance < settings.side / 16:
        coarser = thinned(sketches[long], most, replace(settings, tolerance=1.5 * settings.tolerance))
        return Ink.join([ink, coarser]).take(np.where(long, len(ink) + np.cumsum(long) - 1, np.arange(len(ink))))
    kept = places_in(counts) < most
    kept_before = np.r_[0, np.cumsum(kept)]
    strokes = np.flatnonzero(kept[ink.stroke_starts[:-1]])
    starts = np.r_[kept_before[ink.stroke_starts[strokes]], kept_before[-1]]
    return Ink(ink.points[kept], starts, strokes.searchsorted(ink.sketch_starts))


def point_counts(ink: Ink) -> Indexes:
    return np.diff(ink.stroke_starts[ink.sketch_starts])


def places_in(counts: Indexes) -> Indexes:
    """Number the members of each run from 0.

    >>> places_in(np.array([2, 3]))
    array([0, 1, 0, 1, 2])
    """
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def fitted(ink: Ink) -> Points:
    """Return the points with each sketch in the grid's top left corner, and as large as fits."""
    firsts, counts = ink.stroke_starts[ink.sketch_starts[:-1]], point_counts(ink)
    corners = np.minimum.reduceat(ink.points, firsts)
    sides = np.maximum((np.maximum.reduceat(ink.points, firsts) - corners).max(1), 1e-100)
    return (ink.points - np.repeat(corners, counts, 0)) * np.repeat((GRID - 1) / sides, counts)[:, None]


def moves_of(ink: Ink, on_grid: Points, classes: Indexes) -> tuple[Indexes, Indexes]:
    """Return every move, with a STOP after each sketch, and the `CONTEXT` in which each is made.

    >>> from sketchwise import Sketch
    >>> ink = Sketch([[(0, 0), (2, 1)]]).ink
    >>> moves_of(ink, fitted(ink), np.array([7]))[0].tolist()
    [[1, 0, 0], [0, 127, 64], [2, 0, 0]]
    """
    counts = point_counts(ink)
    drawn = np.c_[np.full(len(on_grid), DRAW), np.rint(on_grid).astype(np.int64)]
    drawn[ink.stroke_starts[:-1], 0] = JUMP
    moves = np.insert(drawn, np.cumsum(counts), (STOP, 0, 0), axis=0)
    before, positions = np.roll(moves, 1, 0), places_in(counts + 1)  # so a sketch begins after a STOP at (0, 0)
    steps = (before - np.roll(before, 1, 0))[:, 1:] * (positions > 0)[:, None]
    return moves, np.c_[np.repeat(classes, counts + 1), positions, before, steps]
