"""The ready-made geometry of drawing programs, as points that a pen could have drawn."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from sketchwise.core.arrays import Floats, Indexes, Points, starts_of
from sketchwise.core.errors import LimitError
from sketchwise.core.limits import MAX_COORDINATE, MAX_POINTS

TOLERANCE = 1 / 4000  # how far a chord may stray from its curve, as a share of the whole line's size
_FIRST_POINT = np.array([[[1.0, 0, 0, 0]]])
_QUARTER = 24  # chords in a quarter turn


def check_points(count: int) -> None:
    if count > MAX_POINTS:
        raise LimitError(f"it is past the limit of {MAX_POINTS:,} points in one sketch")


def rotation(degrees: float) -> Floats:
    """Return the matrix by which rows of points are multiplied to turn them from +x toward +y."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def turned(points: Points, radians: float, center: Points | float) -> Points:
    return (points - center) @ rotation(math.degrees(radians % math.tau)) + center if radians else points


def middle_of(points: Points) -> Points:
    return (points.min(0) + points.max(0)) / 2


def distances_along(line: Points) -> Floats:
    return np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])


def sampled(line: Points, at: ArrayLike, along: Floats | None = None) -> Points:
    """Return the points at the given distances along a line."""
    along, at = distances_along(line) if along is None else along, np.asarray(at, np.float64)
    return np.column_stack([np.interp(at, along, line[:, 0]), np.interp(at, along, line[:, 1])])


def filled_in(line: Points, step: float) -> tuple[Points, Indexes]:
    """Return the line with points added, so that none are two steps apart, and where its own points now are."""
    own = starts_of(np.maximum(np.hypot(*np.diff(line, axis=0).T) // step, 1))
    return line if own[-1] < len(line) else sampled(line, np.arange(own[-1] + 1), own.astype(np.float64)), own


def flattened(cubics: ArrayLike) -> Points:
    """Return points along a chain of cubic Béziers, each four complex numbers. A straight one gives only its ends.

    >>> flattened([(0, 1j, 2j, 3j)]).tolist()
    [[0.0, 0.0], [0.0, 3.0]]
    """
    controls = np.asarray(cubics, np.complex128).reshape(-1, 4)
    size = abs(controls - controls[0, 0]).max()
    if not 0 < size < MAX_COORDINATE:  # a dot, or numbers that the caller will refuse
        return (controls.ravel() if size else controls[0, :2]).view(np.float64).reshape(-1, 2)
    bends = (abs(np.diff(controls, 2)).max(1) / size).tolist()
    counts = [math.ceil(math.sqrt(0.75 * bend / TOLERANCE)) or 1 for bend in bends]  # Wang's bound
    check_points(sum(counts))
    weights = np.concatenate([_FIRST_POINT, *map(_weights, counts)])
    counts[0] += 1
    return (weights @ controls.view(np.float64).reshape(-1, 4, 2).repeat(counts, 0))[:, 0]


@cache
def _weights(count: int) -> Floats:
    t = np.arange(1, count + 1)[:, None, None] / count
    return (1, 3, 3, 1) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1)


def spline(knots: Points) -> Points:
    """Return the Catmull-Rom curve through the knots, as Excalidraw and tldraw draw a curved line."""
    if len(knots) < 3:
        return knots
    padded = np.concatenate([knots[:1], knots, knots[-1:]])
    pulls = (padded[2:] - padded[:-2]) / 6
    return flattened(np.stack([knots[:-1], knots[:-1] + pulls[:-1], knots[1:] - pulls[1:], knots[1:]], 1) @ (1, 1j))


def polygon(*corners: ArrayLike) -> Points:
    return np.array([*corners, corners[0]], np.float64)


def oval(width: float, height: float) -> Points:
    """Return the ellipse that fills a box at the origin."""
    turn = np.linspace(0, 2 * np.pi, 4 * _QUARTER, endpoint=False)
    points = (np.column_stack([np.cos(turn), np.sin(turn)]) + 1) * (width / 2, height / 2)
    return np.concatenate([points, points[:1]])


def box(width: float, height: float, rx: float = 0, ry: float = 0) -> Points:
    """Return a rectangle at the origin, with round corners if it has radii."""
    if rx <= 0 or ry <= 0:
        return polygon((0, 0), (width, 0), (width, height), (0, height))
    rx, ry = min(rx, width / 2), min(ry, height / 2)
    ring = oval(2 * rx, 2 * ry)
    across, down = width - 2 * rx, height - 2 * ry
    shifts = {3: (across, 0), 0: (across, down), 1: (0, down), 2: (0, 0)}
    corners = [ring[at * _QUARTER : (at + 1) * _QUARTER + 1 : 2] + shift for at, shift in shifts.items()]
    return np.concatenate([corners[-1][-1:], *corners])


def arc_through(start: Points, middle: Points, end: Points) -> Points:
    """Return the circular arc through three points, or a straight line if they are in a row."""
    a, b, c = (complex(*point) for point in (start, middle, end))
    sweep = 2 * np.angle((c - b) / (b - a)) if len({a, b, c}) == 3 else 0
    if not 1e-6 < abs(sweep) < math.tau - 1e-6:
        return np.array([start, end])
    turn = np.linspace(0, sweep, max(8, math.ceil(abs(sweep) / (np.pi / 2) * _QUARTER)) + 1)
    points = a + (c - a) * np.expm1(1j * turn) / np.expm1(1j * sweep)
    return np.column_stack([points.real, points.imag])


def arrowhead(shaft: Points, kind: str, length: float, degrees: float) -> list[Points]:
    """Return the strokes of a head at the shaft's last point. An unknown kind is an open head."""
    along = distances_along(shaft)
    back = sampled(shaft, [along[-1] - length], along)[0] - shaft[-1]
    if not (reach := math.hypot(*back)):
        return []
    # Heads are laid out with the tip at the origin and the shaft along +x.
    x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    head = {
        "triangle": polygon((0, 0), (x, y), (x, -y)),
        "inverted": polygon((0, 0.5), (1, 0), (0, -0.5)),
        "diamond": polygon((0, 0), (0.5, y / 2), (1, 0), (0.5, -y / 2)),
        "square": box(0.85, 0.85) - (0, 0.425),
        "dot": oval(1, 1) - (0, 0.5),
        "bar": np.array([(0, y), (0, -y)]),
        "tick": np.array([(x, y), (x, -y)]),
        "fork": np.array([(0, y), (x, 0), (0, -y)]),
    }.get(kind, np.array([(x, y), (0, 0), (x, -y)]))
    return [head @ np.array([back, (-back[1], back[0])]) * (length / reach) + shaft[-1]]
