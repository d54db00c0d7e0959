"""Pen strokes that a program stored as filled outlines, brought back to centrelines."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Flags, Points
from sketchwise.core.errors import NoInkError
from sketchwise.formats import curves
from sketchwise.formats.svg_geometry import Contour

Centreline = tuple[Points, float]  # with the pen's width


@dataclass(frozen=True)
class FillSettings:
    """What tells a pen's mark from a filled shape. Slimness is length over width."""

    widest_pen: float = 0.1  # as a share of the drawing's longer side
    widest_dot: float = 0.05  # the same, for a mark too short to be slim
    least_slimness: float = 3
    least_polygon_slimness: float = 15  # for a bar of a few straight sides, which is more often a box
    polygon_corners: int = 8
    step: float = 0.4  # between the points of a centreline, in pen widths
    widest_rung: float = 3.5  # across a stroke, in pen widths; past this, its two sides were paired wrongly
    traced_pen: float = 7  # pixels that a pen is wide when its marks are traced as a picture
    traced_side: int = 3000  # pixels at most


SETTINGS = FillSettings()
_MOST_STEPS = 20_000  # round one outline
_MOST_APART = 400  # subpaths that are compared with each other


def centrelines(contours: list[Contour], even_odd: bool, side: float, rim: float) -> tuple[list[Centreline], int]:
    """Return the pen strokes that left a filled shape, or none if it is a solid, and the pixels spent on tracing.

    `side` is the drawing's longer side, and `rim` is the width of any line drawn round the shape.
    """
    holes = _holes(contours, even_odd)
    if not (width := _pen_width(contours, holes, side)) or width < rim:
        return [], 0
    lines = None if holes.any() else _paired(contours)
    lines, pixels = (lines, 0) if lines else _traced(contours, width, even_odd or bool(holes.any()))
    return [(line, wide + rim) for line, wide in lines], pixels


def _pen_width(contours: list[Contour], holes: Flags, side: float) -> float | None:
    areas = np.abs([_signed_area(line) for line, _ in contours])
    area = float(np.where(holes, -areas, areas).sum())
    length = float(sum(curves.distances_along(line)[-1] + math.dist(line[0], line[-1]) for line, _ in contours))
    if area <= 1e-9 * length * length:
        return None
    # A round pen of width w, moved a distance d, leaves a perimeter of 2d + πw and an area of dw + πw²/4.
    travel = math.sqrt(max(length * length / len(contours) ** 2 - 4 * math.pi * area / len(contours), 0)) / 2
    width = 4 * area / (length + 2 * travel * len(contours))
    if len(contours) == 1 and not contours[0].curved and len(contours[0].points) <= SETTINGS.polygon_corners + 1:
        return width if travel >= SETTINGS.least_polygon_slimness * width else None
    widest = SETTINGS.widest_pen if travel >= SETTINGS.least_slimness * width else SETTINGS.widest_dot
    return width if width <= widest * side else None


def _paired(contours: list[Contour]) -> list[Centreline] | None:
    """Return the centrelines, if each outline runs up one side of a stroke and down the other."""
    if len(contours) > _MOST_APART:
        return None
    found: list[Centreline] = []
    for contour in contours:
        if not (width := _pen_width([contour._replace(curved=True)], np.zeros(1, bool), math.inf)):
            continue
        if (line := _between_sides(contour.points, width)) is None:
            return None
        if found and math.dist(found[-1][0][-1], line[0]) < width:  # tldraw starts a new outline at each sharp turn
            before, wide = found.pop()
            line, width = np.concatenate([before, line]), wide if len(before) > len(line) else width
        found.append((line, width))
    return found


def _traced(contours: list[Contour], width: float, even_odd: bool) -> tuple[list[Centreline], int]:
    """Return the centrelines of any filled shape by tracing a picture of it, and how many pixels that took."""
    import cv2

    from sketchwise.imaging.pictures import sketch_of_raster

    points = np.concatenate([contour.points for contour in contours])
    corner, size = points.min(0) - width, np.ptp(points, axis=0) + 2 * width
    scale = min(SETTINGS.traced_pen / width, SETTINGS.traced_side / size.max())
    raster = np.zeros(np.ceil(size[::-1] * scale).astype(int) + 1, np.uint8)
    polygons = [np.rint(((line - corner) * scale - 0.5) * 16).astype(np.int32) for line, _ in contours]
    if even_odd:
        cv2.fillPoly(raster, polygons, (255,), cv2.LINE_8, 4)
    else:  # where outlines overlap, both are ink
        for polygon in polygons:
            cv2.fillPoly(raster, [polygon], (255,), cv2.LINE_8, 4)
    try:
        sketch = sketch_of_raster(raster)
    except NoInkError:
        return [], raster.size
    # OpenCV fills the edge's pixels too, which adds one to a width.
    lines = zip(sketch.strokes, sketch.widths, strict=True)
    return [(line / scale + corner, max((wide or 0) - 1, 1) / scale) for line, wide in lines], raster.size


def _signed_area(points: Points) -> float:
    x, y = (points - points[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _holes(contours: list[Contour], even_odd: bool) -> Flags:
    """Flag the outlines that lie inside an odd number of others, and that the fill rule leaves empty."""
    if len(contours) == 1:
        return np.zeros(1, bool)
    areas = np.array([_signed_area(line) for line, _ in contours])
    contrary = areas * areas[np.abs(areas).argmax()] < 0
    # With too many to compare, the way they turn decides, as it does for nearly every program.
    if len(contours) > _MOST_APART or not (even_odd or contrary.any()):
        return contrary
    lows, highs = (np.array([bound(line, 0) for line, _ in contours]) for bound in (np.min, np.max))
    holes = np.zeros(len(contours), bool)
    for at, (line, _) in enumerate(contours):
        if len(within := np.flatnonzero(((lows > lows[at]) & (highs < highs[at])).all(1))):
            ring = np.concatenate([line, line[:1]]) @ (1, 1j)
            for other in within:
                spokes = ring - complex(*contours[other].points[0])
                holes[other] ^= abs(np.angle(spokes[1:] * spokes[:-1].conj()).sum()) > np.pi
    return holes


def _between_sides(outline: Points, width: float) -> Points | None:
    """Pair the two sides like the rungs of a ladder, so that a stroke that crosses itself stays one stroke."""
    closed = np.concatenate([outline, outline[:1]])
    along = curves.distances_along(closed)
    count = max(16, math.ceil(min(along[-1] / (SETTINGS.step * width), _MOST_STEPS)))
    ring = curves.sampled(closed, np.linspace(0, along[-1], count, endpoint=False), along) @ (1, 1j)
    if along[-1] < 1.15 * math.pi * width:
        return curves.middle_of(outline)[None]
    heading = np.roll(ring, -1) - np.roll(ring, 1)
    heading /= np.maximum(np.abs(heading), 1e-300)
    facing = ring + heading * 1j * math.copysign(width, _signed_area(outline))
    for seed in count // 4, count // 8, 3 * count // 8, 0:
        # Across the stroke lies a point a pen's width inward, whose side runs the other way.
        misfit = np.abs(ring - facing[seed]) + width * np.abs(heading + heading[seed])
        if (partner := int(misfit.argmin())) == seed:
            continue
        first, last = sorted((seed, partner))
        points, limit = np.tile(ring, 2).tolist(), SETTINGS.widest_rung * width
        ahead, behind = _rungs(points, first, last, limit), _rungs(points, last, first + count, limit)
        if ahead and behind:
            return _middles(np.array(behind[:0:-1] + ahead), ring[0], width)
    return None


def _rungs(ring: list[complex], up: int, down: int, limit: float) -> list[tuple[complex, complex]] | None:
    """Walk both sides toward one end of the stroke, always by the move that keeps the rung shortest."""
    rungs = [(ring[up], ring[down])]
    while down - up > 1:
        if (left := abs(ring[up + 1] - ring[down])) < (right := abs(ring[up] - ring[down - 1])):
            up += 1
        else:
            down -= 1
        if left > limit and right > limit:
            return None
        rungs.append((ring[up], ring[down]))
    return rungs


def _middles(rungs: NDArray[np.complex128], start: complex, width: float) -> Points:
    middles, lengths = rungs.mean(1), np.abs(rungs[:, 0] - rungs[:, 1])
    line = np.column_stack([middles.real, middles.imag])
    along = curves.distances_along(line)
    # The pen stopped short of each tip by the radius of its cap.
    near_tips = lengths[along <= width].max(), lengths[along >= along[-1] - width].max()
    first, last = min(near_tips[0] / 2, along[-1] / 2), max(along[-1] - near_tips[1] / 2, along[-1] / 2)
    at = np.linspace(first, last, math.ceil(min((last - first) / (SETTINGS.step * width), len(line))) + 1)
    line = curves.sampled(line, at, along)
    line[1:-1] = (line[:-2] + 2 * line[1:-1] + line[2:]) / 4
    # Outlines begin where the pen came down.
    return line if abs(middles[0] - start) <= abs(middles[-1] - start) else line[::-1]
