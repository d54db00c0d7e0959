"""The ready-made geometry of drawing programs, as points that a pen could have drawn."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sketchwise.core.arrays import Floats, Points

TOLERANCE = 1 / 4000  # how far a chord may stray from its curve, as a share of the whole line's size
_QUARTER = 24  # chords in a quarter turn


def rotation(degrees: float) -> Floats:
    """Return the matrix by which rows of points are multiplied to turn them from +x toward +y."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def turned(points: Points, radians: float, center: ArrayLike) -> Points:
    return (points - center) @ rotation(math.degrees(radians)) + center if radians else points


def middle_of(points: Points) -> Points:
    return (points.min(0) + points.max(0)) / 2


def distances_along(line: Points) -> Floats:
    return np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])


def sampled(line: Points, at: ArrayLike, along: Floats | None = None) -> Points:
    """Return the points at the given distances along a line."""
    along, at = distances_along(line) if along is None else along, np.asarray(at, np.float64)
    return np.column_stack([np.interp(at, along, line[:, 0]), np.interp(at, along, line[:, 1])])


def flattened(cubics: Points) -> Points:
    """Return points along a chain of cubic Béziers, shaped (n, 4, 2). A straight one gives only its ends.

    >>> flattened(np.array([[(0, 0), (1, 0), (2, 0), (3, 0)]])).tolist()
    [[0.0, 0.0], [3.0, 0.0]]
    """
    flat = cubics.reshape(-1, 2)
    size = float((flat.max(0) - flat.min(0)).max())
    bend = np.abs(cubics[:, :2] - 2 * cubics[:, 1:3] + cubics[:, 2:]).max((1, 2))
    if not 0 < size + bend.max() < math.inf:  # a dot, or numbers that the caller will refuse
        return flat[[0, -1]] if size == 0 else flat
    counts = np.maximum(np.ceil(np.sqrt(bend / size / TOLERANCE)), 1).astype(np.int64)  # Wang's bound
    ends = counts.cumsum()
    t = ((np.arange(1, ends[-1] + 1) - (ends - counts).repeat(counts)) / counts.repeat(counts))[:, None]
    s, (a, b, c, d) = 1 - t, cubics.repeat(counts, 0).swapaxes(0, 1)
    return np.concatenate([flat[:1], s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d)])


def spline(knots: Points) -> Points:
    """Return the Catmull-Rom curve through the knots, as Excalidraw and tldraw draw a curved line."""
    if len(knots) < 3:
        return knots
    padded = np.concatenate([knots[:1], knots, knots[-1:]])
    pulls = (padded[2:] - padded[:-2]) / 6
    return flattened(np.stack([knots[:-1], knots[:-1] + pulls[:-1], knots[1:] - pulls[1:], knots[1:]], 1))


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
    if len({a, b, c}) < 3 or abs(((c - b) / (b - a)).imag) < 1e-6 * abs((c - b) / (b - a)):
        return np.array([start, end])
    sweep = 2 * np.angle((c - b) / (b - a))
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
