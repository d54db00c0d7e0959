"""Making fitted pieces meet: one shared vertex between neighbours, and arcs that pass through theirs."""

import math

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.jit import inner
from sketchwise.geometry.cuts import ARC, LINE
from sketchwise.geometry.least_squares import (
    TINY,
    Oval,
    arc_through_ends,
    best_oval,
    inlined,
    nearest_on_circle,
    nearest_on_ellipse,
    norm,
    principal_axes,
)
from sketchwise.geometry.piece_table import END, FIRST, KIND, LAST, OVAL, START, SWEEP

FIT_POINTS = 32  # a curve is fitted to at most this many samples
GAP_POINTS = FIT_POINTS // 2  # room for every third of those, in whole vectors
PRECISION = 0.02  # a fit stops when a step gains less than this share of its squared error
SNUG = 0.08  # an arc this near its ink, as a share of the ink's deviation along its axis, needs no other attempt

Curve = tuple[float, float, float, float, float, float]  # centre, radii (0 for a line), and its angle's cosine and sine


@inner
def spread_out(path: Points, first: int, last: int) -> Points:
    count = min(last - first + 1, FIT_POINTS)
    chosen = np.empty((count, 2))
    for i in range(count):
        at = first + (last - first) * i // max(count - 1, 1)
        chosen[i, 0], chosen[i, 1] = path[at, 0], path[at, 1]
    return chosen


@inlined
def _curve_of(rows: Floats, row: int) -> Curve:
    a, b = (0.0, 0.0) if rows[row, KIND] == LINE else (rows[row, OVAL + 2], rows[row, OVAL + 3])
    return rows[row, OVAL], rows[row, OVAL + 1], a, b, math.cos(rows[row, OVAL + 4]), math.sin(rows[row, OVAL + 4])


@inner
def _offset(curve: Curve, x: float, y: float) -> tuple[float, float, float]:
    """Return how far a point is from a curve, and the direction in which that grows."""
    dx, dy, a, b, cos, sin = x - curve[0], y - curve[1], curve[2], curve[3], curve[4], curve[5]
    if a == 0:
        return dy * cos - dx * sin, -sin, cos
    if a == b:
        return nearest_on_circle(dx, dy, a)
    gap, _, _, nx, ny = nearest_on_ellipse(dx * cos + dy * sin, dy * cos - dx * sin, a, b)
    return gap, nx * cos - ny * sin, nx * sin + ny * cos


@inner
def _meeting(before: Curve, after: Curve, ink_x: float, ink_y: float, reach: float) -> tuple[float, float]:
    """Return where two pieces cross, or come nearest, within `reach` of the ink's own vertex."""
    x, y, stiffness = ink_x, ink_y, 0.01  # which keeps the vertex of a smooth join from sliding along it
    for _ in range(4):
        gap, nx, ny = _offset(before, x, y)
        other_gap, mx, my = _offset(after, x, y)
        xx, xy, yy = nx * nx + mx * mx + stiffness, nx * ny + mx * my, ny * ny + my * my + stiffness
        pull_x, pull_y = gap * nx + other_gap * mx, gap * ny + other_gap * my
        inverse = 1 / (xx * yy - xy * xy)
        x, y = x - (yy * pull_x - xy * pull_y) * inverse, y - (xx * pull_y - xy * pull_x) * inverse
    share = min(1.0, reach / (norm(x - ink_x, y - ink_y) + TINY))
    return ink_x + share * (x - ink_x), ink_y + share * (y - ink_y)


@inlined
def _nearest_sample(path: Points, near: int, x: float, y: float) -> int:
    best, least = near, math.inf
    for at in range(near - 2, near + 3):
        squared = (path[at, 0] - x) ** 2 + (path[at, 1] - y) ** 2
        if squared < least:
            best, least = at, squared
    return best


@inner
def join(path: Points, rows: Floats, closed: bool, step: float) -> None:
    """Give neighbours one shared vertex."""
    count = len(rows)
    for vertex in range(count if closed else count + 1):
        before, after = vertex - 1 if vertex or closed else 0, min(vertex, count - 1)
        here = int(rows[after, FIRST]) if vertex < count else len(path) - 1
        there = len(path) - 1 if closed and vertex == 0 else here
        shorter = min(rows[before, LAST] - rows[before, FIRST], rows[after, LAST] - rows[after, FIRST])
        reach = step * (2.5 + (0.05 * shorter if rows[before, KIND] == rows[after, KIND] == LINE else 0.0))
        reach += norm(path[here, 0] - path[there, 0], path[here, 1] - path[there, 1])
        x, y = (path[here, 0] + path[there, 0]) / 2, (path[here, 1] + path[there, 1]) / 2
        one, other = _curve_of(rows, before), _curve_of(rows, after)
        x, y = _meeting(one, other, x, y, reach)
        for row, curve in ((before, one), (after, other)):
            first, last = int(rows[row, FIRST]), int(rows[row, LAST])
            chord = norm(path[last, 0] - path[first, 0], path[last, 1] - path[first, 1])
            if rows[row, KIND] == ARC and chord < 0.12 * step * (last - first):  # a loop cannot bend to its vertices
                x, y = _meeting(curve, curve, x, y, math.inf)
        if 0 < vertex < count and shorter > 4:  # a method's cut may be a little off the vertex
            rows[before, LAST] = rows[after, FIRST] = _nearest_sample(path, here, x, y)
        if vertex or closed:
            rows[before, END], rows[before, END + 1] = x, y
        if vertex < count:
            rows[after, START], rows[after, START + 1] = x, y


@inner
def bend(path: Points, row: Floats) -> float:
    """Fit a row's arc again, now through both of its vertices, and return how far it is from its ink."""
    ink = spread_out(path, int(row[FIRST]), int(row[LAST]))
    ink[0, 0], ink[0, 1], ink[-1, 0], ink[-1, 1] = row[START], row[START + 1], row[END], row[END + 1]
    oval = row[OVAL], row[OVAL + 1], row[OVAL + 2], row[OVAL + 3], row[OVAL + 4]
    circular, least, snug = oval[2] == oval[3], math.inf, SNUG * principal_axes(ink)[2]
    for attempt in range(3):  # a new fit; the old one, nudged; and a new fit of the other kind
        trial = oval if attempt == 1 else best_oval(ink, circular == (attempt == 0), 10.0 * len(ink), PRECISION)[0]
        trial, sweep = arc_through_ends(ink, trial)
        sweep = np.fmod(sweep, math.tau)  # no arc can say that it passed its own start
        outline = _outline(trial, ink[0, 0], ink[0, 1], sweep)
        misfit = max(_gap(ink, outline), _gap(outline, ink))
        if misfit < 0.8 * least:
            least, row[SWEEP] = misfit, sweep
            for i in range(5):
                row[OVAL + i] = trial[i]
        if least < snug:
            break
    return least


@inner
def _outline(oval: Oval, x: float, y: float, sweep: float) -> Points:
    cos, sin, dx, dy = math.cos(oval[4]), math.sin(oval[4]), x - oval[0], y - oval[1]
    u, v = (dx * cos + dy * sin) / oval[2], (dy * cos - dx * sin) / oval[3]
    on_cos, on_sin = math.cos(sweep / (FIT_POINTS - 1)), math.sin(sweep / (FIT_POINTS - 1))
    outline = np.empty((FIT_POINTS, 2))
    for i in range(FIT_POINTS):
        dx, dy, u, v = oval[2] * u, oval[3] * v, u * on_cos - v * on_sin, u * on_sin + v * on_cos
        outline[i, 0], outline[i, 1] = oval[0] + dx * cos - dy * sin, oval[1] + dx * sin + dy * cos
    return outline


@inner
def _gap(points: Points, polyline: Points) -> float:
    """Return the root mean square distance from every third point to a polyline."""
    count = (len(points) + 1) // 3
    each = np.empty((3, GAP_POINTS))  # x, y and the least squared distance, by rows so that the loop vectorises
    for i in range(GAP_POINTS):
        at = min(3 * i + 1, len(points) - 1)
        each[0, i], each[1, i], each[2, i] = points[at, 0], points[at, 1], math.inf
    for j in range(len(polyline) - 1):
        x, y = polyline[j, 0], polyline[j, 1]
        ux, uy = polyline[j + 1, 0] - x, polyline[j + 1, 1] - y
        per_length = 1 / (ux * ux + uy * uy + TINY * TINY)
        for i in range(GAP_POINTS):
            dx, dy = each[0, i] - x, each[1, i] - y
            share = min(max((dx * ux + dy * uy) * per_length, 0.0), 1.0)
            each[2, i] = min(each[2, i], (dx - share * ux) ** 2 + (dy - share * uy) ** 2)
    total = 0.0
    for i in range(count):
        total += each[2, i]
    return math.sqrt(total / count)
