"""The circle or ellipse that is nearest to some points, and their true distance from any piece."""

import math
from functools import reduce
from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.pieces import Circle, Dot, Ellipse, Line, Piece, Point
from sketchwise.geometry.least_squares import FLATTEST, Oval, best_oval, oval_distances, principal_axes

PRECISION = 1e-6  # a fit stops when a step gains less than this share of its squared error
ARC_CHORDS = 128  # stand for an elliptical arc when distances from it are measured


def fit_circle(points: Points) -> Circle:
    """Return the nearest circle. The points may be in any order, and cover any part of it.

    >>> round(fit_circle(np.array([(5, 0), (4, 3), (3, 4)])).radii[0], 6)
    5.0
    """
    unit, origin, size = _normalised(points)
    return Circle(*_placed(best_oval(unit, True, 1.0, PRECISION)[0], origin, size))


def fit_ellipse(points: Points) -> Ellipse:
    """Return the nearest ellipse, long radius first. The points may be in any order, and cover any part of it."""
    unit, origin, size = _normalised(points)
    _, _, along, across, _ = principal_axes(unit)  # points on a line fix no ellipse, and get the flattest circle
    return Ellipse(*_placed(best_oval(unit, across < along / FLATTEST, 1.0, PRECISION)[0], origin, size))


def distances(piece: Piece, points: Points) -> Floats:
    """Return how far each point is from the piece.

    >>> distances(Line((0, 0), (4, 0)), np.array([(2, 1), (7, 4)]))
    array([1., 5.])
    """
    if isinstance(piece, Dot):
        return np.hypot(*(points - piece.center).T)
    if isinstance(piece, Line):
        offsets, chord = points - piece.start, np.subtract(piece.end, piece.start)
        shares = np.clip(offsets @ chord / (chord @ chord or 1), 0, 1)
        return np.hypot(*(offsets - shares[:, None] * chord).T)
    size = max(piece.radii)
    oval = 0.0, 0.0, piece.radii[0] / size, piece.radii[1] / size, math.radians(piece.angle)
    gaps = size * np.abs(oval_distances(np.ascontiguousarray((points - piece.center) / size, np.float64), oval))
    if isinstance(piece, Ellipse):
        return gaps
    if piece.radii[0] == piece.radii[1]:
        beside = (piece.turns_of(points) - piece.start_turn) * np.sign(piece.sweep) % 360 <= abs(piece.sweep)
        return np.where(beside, gaps, np.minimum(*(distances(Dot(end), points) for end in (piece.start, piece.end))))
    # The nearest point of the whole ellipse may not be on the arc, and the next nearest need not be an end.
    corners = map(_point, piece.outline(ARC_CHORDS + 1))
    return reduce(np.minimum, (distances(Line(start, end), points) for start, end in pairwise(corners)))


def _normalised(points: Points) -> tuple[Points, Floats, float]:
    origin = points.mean(0, dtype=np.float64)
    size = float(np.abs(points - origin).max()) or 1.0
    return np.ascontiguousarray((points - origin) / size), origin, size


def _placed(oval: Oval, origin: Floats, size: float) -> tuple[Point, Point, float]:
    return _point(origin + np.multiply(oval[:2], size)), (oval[2] * size, oval[3] * size), math.degrees(oval[4]) % 180


def _point(xy: Floats) -> Point:
    return float(xy[0]), float(xy[1])
