"""SegSGeo, from Fernández-Pacheco, Albert, Aleixos, Conesa and Contero (GRAPP 2011), under its 14 named parameters.

docs/segmentation.md says how each parameter is read.
"""

import math
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Points
from sketchwise.core.jit import inner, kernel
from sketchwise.geometry.cuts import ARC, CORNER, LINE, OPEN, SMOOTH, STOP, Codes, Cuts, Fitting, Method
from sketchwise.geometry.least_squares import TINY, norm
from sketchwise.geometry.sampling import Density, Samples
from sketchwise.geometry.signatures import PIXELS, Signatures, signatures_of

RANGES: dict[str, tuple[float, float]] = {
    "MIN_DISTANCE_ARCS": (0, 50),
    "MIN_DISTANCE_CENTRES": (0, 100),
    "TOL_VERTICES": (0, 30),
    "TOL_VERTICESTEMP": (1, 30),
    "TOL_CORNERS": (1, 20),
    "TOL_DEGREE_CORNERS": (1, 60),
    "TOL_HORIZONTAL": (0, 0.05),
    "TOL_RADIO": (200, 600),
    "TOL_DEGREES": (0, 30),
    "TOL_CIRCLE": (0.3, 0.8),
    "MIN_PERIMETER": (2, 10),
    "MIN_CONTOUR_CIRCLE": (30, 200),
    "THRESHOLD_CURVATURE": (0.1, 0.5),
    "DISTANCE_CORD": (20, 300),
}
LINE_CORRELATION = 0.97  # of a section's points with their regression line, below which it is no line


class Tolerances(NamedTuple):
    """The parameters, for the kernels. Lengths are pixels."""

    min_distance_arcs: float
    min_distance_centres: float
    tol_vertices: float
    tol_verticestemp: float
    tol_corners: float
    tol_degree_corners: float  # degrees
    tol_horizontal: float  # radians a pixel
    tol_radio: float
    tol_degrees: float  # degrees
    tol_circle: float  # short radius over long
    min_perimeter: float
    min_contour_circle: float
    threshold_curvature: float  # radians a step
    distance_cord: float


def cut(samples: Samples, signatures: Signatures, params: dict[str, float]) -> Cuts:
    """Find the vertices, refine them, class the sections between them, and merge neighbours that agree."""
    tolerances = Tolerances(**{name.lower(): float(value) for name, value in params.items()})
    marks, seams = np.zeros(len(samples.points), np.int8), np.zeros(len(samples.sizes), np.int8)
    _cut(samples.points, samples.starts, *signatures, tolerances, marks, seams)
    return Cuts(marks, seams, Fitting(roundness=tolerances.tol_circle, stray=math.inf, mend=False))


@kernel
def _cut(
    points: Points, starts: Indexes, steps: Floats, curvature: Floats, sums: Floats,
    given: Tolerances, marks: Codes, seams: Codes,
) -> None:  # fmt: skip
    vertices = np.empty(len(points) + 1, np.int64)
    for stroke in range(len(seams)):
        first, stop, step = starts[stroke], starts[stroke + 1], steps[stroke]
        if stop - first == 1:
            continue
        path, peaks = points[first:stop], curvature[first:stop]
        count = _find_vertices(path, peaks, step, given, vertices)
        closed = _pixels_between(path, vertices[0], vertices[count - 1]) < given.min_distance_arcs
        sharpest = 0.0
        for k in range(1, count - 1):
            sharpest = max(sharpest, peaks[vertices[k]])
        if closed and len(path) * step >= given.min_contour_circle and sharpest < given.threshold_curvature:
            marks[first + vertices[0]], marks[first + vertices[count - 1]], seams[stroke] = ARC, STOP, CORNER
        else:
            seams[stroke] = _class_and_merge(path, sums[first:stop], step, vertices[:count], given, marks[first:stop])


@inner
def _pixels_between(path: Points, one: int, other: int) -> float:
    return PIXELS * norm(path[other, 0] - path[one, 0], path[other, 1] - path[one, 1])


@inner
def _degrees_between(path: Points, a: int, b: int, c: int, d: int) -> float:
    """Return the angle between the chord from a to b and that from c to d."""
    ux, uy, vx, vy = path[b, 0] - path[a, 0], path[b, 1] - path[a, 1], path[d, 0] - path[c, 0], path[d, 1] - path[c, 1]
    return math.degrees(abs(math.atan2(ux * vy - uy * vx, ux * vx + uy * vy)))


@inner
def _find_vertices(path: Points, peaks: Floats, step: float, given: Tolerances, vertices: Indexes) -> int:
    """List the two ends and, between them, the peaks of curvature that are corners. Return how many that makes."""
    last = len(path) - 1
    window, arm = (
        max(1, round(min(given.tol_verticestemp / step, last))),
        max(1, round(min(given.tol_corners / step, last))),
    )
    vertices[0], count = 0, 1
    for i in range(1, last):
        if not peaks[i - 1] < peaks[i] >= peaks[i + 1]:
            continue
        highest = 0.0
        for j in range(max(i - window, 0), min(i + window, last) + 1):
            highest = max(highest, peaks[j])
        if peaks[i] < highest:
            continue
        if _degrees_between(path, max(i - arm, 0), i, i, min(i + arm, last)) < given.tol_degree_corners:
            continue
        if (i - vertices[count - 1]) * step >= given.tol_vertices:
            vertices[count], count = i, count + 1
        elif count == 1:  # a hook is measured from the pen's own start, or a fine zigzag would be one long hook
            vertices[0] = i if i * step < given.tol_vertices else vertices[0]
        elif peaks[i] > peaks[vertices[count - 1]]:  # two close vertices become the sharper one
            vertices[count - 1] = i
    if count == 1 or (last - vertices[count - 1]) * step >= given.tol_vertices:
        vertices[count], count = last, count + 1
    return count


@inner
def _circle_through(path: Points, first: int, last: int) -> tuple[float, float, float]:
    """Return in pixels the centre and the signed radius of the arc through a section's ends and middle."""
    x, y = path[(first + last) // 2, 0], path[(first + last) // 2, 1]
    ux, uy, vx, vy = path[first, 0] - x, path[first, 1] - y, path[last, 0] - x, path[last, 1] - y
    twice_area = 2 * (ux * vy - uy * vx) + TINY
    dx = (vy * (ux * ux + uy * uy) - uy * (vx * vx + vy * vy)) / twice_area
    dy = (ux * (vx * vx + vy * vy) - vx * (ux * ux + uy * uy)) / twice_area
    return PIXELS * (x + dx), PIXELS * (y + dy), math.copysign(PIXELS * norm(dx, dy), twice_area)


@inner
def _slope(sums: Floats, first: int, last: int) -> float:
    """Return the slope of the regression line through a section's unsmoothed direction, in radians a step."""
    after, before, count = sums[last], sums[first], last - first
    return (after[1] - before[1] - (first + last - 1) / 2 * (after[0] - before[0])) * 12 / (count**3 - count)


@inner
def _kind_of(path: Points, sums: Floats, step: float, first: int, last: int, given: Tolerances) -> int:
    """Class a section by the slope of its unsmoothed direction and the correlation of its points."""
    count = last - first
    if count < 3 or count * step < given.distance_cord:
        return LINE
    if abs(_circle_through(path, first, last)[2]) > given.tol_radio:
        return LINE
    after, before = sums[last], sums[first]
    x, y = (after[2] - before[2]) / count, (after[3] - before[3]) / count
    xx, yy = (after[4] - before[4]) / count - x * x, (after[6] - before[6]) / count - y * y
    xy = (after[5] - before[5]) / count - x * y
    correlation = norm(xx - yy, 2 * xy) / (xx + yy + TINY)  # as if the line ran at 45 degrees, so turning is harmless
    level = abs(_slope(sums, first, last)) / step <= given.tol_horizontal
    return LINE if level and correlation >= LINE_CORRELATION else ARC


@inner
def _agree(path: Points, kind: int, a: int, b: int, c: int, d: int, given: Tolerances) -> bool:
    """Whether the sections from a to b and from c to d, both of one kind, are one piece."""
    if kind == LINE:
        return _degrees_between(path, a, b, c, d) < given.tol_degrees
    x, y, radius = _circle_through(path, a, b)
    other_x, other_y, other_radius = _circle_through(path, c, d)
    return radius * other_radius > 0 and norm(x - other_x, y - other_y) < given.min_distance_centres


@inner
def _class_and_merge(
    path: Points, sums: Floats, step: float, vertices: Indexes, given: Tolerances, marks: Codes
) -> int:
    """Mark the pieces, and return the kind of seam."""
    begin, end = vertices[0], vertices[-1]
    latest, second, count = -1, end, 0
    for k in range(len(vertices) - 1):
        first, last = vertices[k], vertices[k + 1]
        if (last - first) * step < given.min_perimeter and (count or last < end):
            continue
        kind = _kind_of(path, sums, step, first, last, given)
        if count and kind == marks[latest] and _agree(path, kind, latest, first, first, last, given):
            continue
        begin, second = (first if count == 0 else begin), (first if count == 1 else second)
        marks[first], latest, count = kind, first, count + 1
    marks[end] = STOP
    turn = _slope(sums, begin, end) * (end - begin)
    passed_its_start = count == 1 and marks[begin] == ARC and abs(turn) > math.tau
    if _pixels_between(path, begin, end) >= given.min_distance_arcs and not passed_its_start:
        return OPEN
    if count == 1:
        return CORNER if marks[begin] == ARC and (end - begin) * step >= given.min_contour_circle else OPEN
    smooth = marks[begin] == marks[latest] and _agree(path, marks[begin], latest, end, begin, second, given)
    return SMOOTH if smooth else CORNER


METHOD = Method(
    "segsgeo",
    RANGES,
    (0, math.inf),
    Density(least_steps=32.0, steps_per_size=70.0, steps_per_bend=0.0),
    signatures_of,
    cut,
)
