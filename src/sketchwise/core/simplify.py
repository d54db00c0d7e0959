"""Quick, Draw!'s normalisation: move to the top left, scale to 0..255, and drop the points that add no shape."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Points, starts_of
from sketchwise.core.ink import Ink
from sketchwise.core.jit import kernel
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches


@dataclass(frozen=True)
class SimplifySettings:
    side: float = 255  # what the longer side of a sketch becomes
    tolerance: float = 2  # how far a dropped point may lie from the stroke, in the same unit
    longest_run: int = 2048  # points; longer strokes are thinned in runs, since the worst case is quadratic


def simplified(sketches: Sketches, settings: SimplifySettings = SimplifySettings()) -> Sketches:
    """Return the sketches as Quick, Draw!'s simplified files hold them: whole numbers, no times, no pressures.

    Pen widths, real size and a picture's homography follow the new scale.

    >>> from sketchwise.core.sketch import Sketch
    >>> simplified(Sketches([Sketch([[(10, 10), (15, 10), (20, 10), (20, 14)]])]))[0].strokes[0].tolist()
    [[0.0, 0.0], [255.0, 0.0], [255.0, 102.0]]
    """
    ink = sketches.ink
    point_starts = ink.stroke_starts[ink.sketch_starts]
    point_counts = np.diff(point_starts)
    drawn = point_counts > 0  # a failure has no points
    corners, sides = np.zeros((len(ink), 2)), np.zeros(len(ink))
    corners[drawn] = np.minimum.reduceat(ink.points, point_starts[:-1][drawn])
    sides[drawn] = (np.maximum.reduceat(ink.points, point_starts[:-1][drawn]) - corners[drawn]).max(1)
    scales = settings.side / np.where(sides > 1e-100, sides, settings.side)
    points = (ink.points - np.repeat(corners, point_counts, 0)) * np.repeat(scales, point_counts)[:, None]
    kept = _corners_of(points, ink.stroke_starts, float(settings.tolerance), settings.longest_run)
    widths = None if ink.widths is None else ink.widths * np.repeat(scales, np.diff(ink.sketch_starts))
    starts = starts_of(kept)[ink.stroke_starts]
    thinned = Ink(np.rint(points[kept]), starts, ink.sketch_starts, colors=ink.colors, widths=widths)
    return Sketches.trusted(thinned, map(_rescaled, sketches.infos, corners, scales.tolist()))


def _rescaled(info: Info, corner: Floats, scale: float) -> Info:
    homography = info.picture.homography if info.picture else info.fields.get("homography")
    if isinstance(homography, np.ndarray | list):
        undo = np.array([[1 / scale, 0, corner[0]], [0, 1 / scale, corner[1]], [0, 0, 1]])
        with suppress(ValueError, TypeError, OverflowError):  # some other thing of that name
            info = info._replace(fields={**info.fields, "homography": (np.array(homography, float) @ undo).tolist()})
    return info._replace(picture=None, mm_per_unit=info.mm_per_unit and info.mm_per_unit / scale)


@kernel
def _corners_of(points: Points, stroke_starts: Indexes, tolerance: float, longest_run: int) -> Flags:
    """Ramer-Douglas-Peucker. Resampling first, as Google's recipe does, would only move corners by half a unit."""
    kept = np.zeros(len(points), np.bool_)
    for stroke in range(len(stroke_starts) - 1):
        first, end = stroke_starts[stroke], stroke_starts[stroke + 1] - 1
        kept[end] = True
        for i in range(first, end, longest_run):
            kept[i] = True
        while first < end:  # always work on the first unfinished span, so that no stack is needed
            last = first + 1
            while not kept[last]:
                last += 1
            dx, dy = points[last, 0] - points[first, 0], points[last, 1] - points[first, 1]
            inverse = 1 / max(dx * dx + dy * dy, 1e-12)
            farthest, most = first, tolerance**2
            for i in range(first + 1, last):
                x, y = points[i, 0] - points[first, 0], points[i, 1] - points[first, 1]
                along = min(max((x * dx + y * dy) * inverse, 0.0), 1.0)
                squared = (x - along * dx) ** 2 + (y - along * dy) ** 2
                if squared > most:
                    farthest, most = i, squared
            kept[farthest] = True
            if farthest == first:
                first = last
    return kept
