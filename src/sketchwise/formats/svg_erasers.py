"""Drawing programs erase by painting in the paper's colour. This takes away the ink that lies under such paint."""

import numpy as np

from sketchwise.core.limits import MAX_POINTS
from sketchwise.formats import curves
from sketchwise.formats.figures import Stroke

ERASER = "eraser"  # in place of a colour
_SIDE = 1024  # pixels across the map of what was erased


def erased(strokes: list[Stroke]) -> list[Stroke]:
    """Return the strokes that are not erasers, cut where a later eraser covers them."""
    import cv2

    if not (ink := [stroke.points for stroke in strokes if stroke.color != ERASER]):
        return []
    points = np.concatenate(ink)
    corner, pixel = points.min(0), float(np.ptp(points, axis=0).max()) / _SIDE or 1
    last_eraser = np.full((_SIDE + 2, _SIDE + 2), -1, np.float32)
    for at, stroke in enumerate(strokes):
        if stroke.color == ERASER:
            line = np.rint((stroke.points[[0, *range(len(stroke.points))]] - corner) / pixel).clip(-30_000, 30_000)
            thickness = round(min(max((stroke.width or 0) / pixel, 1), _SIDE))
            cv2.polylines(last_eraser, [line.astype(np.int32)], False, (at,), thickness)

    kept, step = [], max(pixel, curves.distances_along(points)[-1] / MAX_POINTS)
    for at, stroke in enumerate(strokes):
        if stroke.color == ERASER:
            continue
        dense, own = curves.filled_in(stroke.points, step)
        columns, rows = np.rint((dense - corner) / pixel).astype(int).T
        erasers = last_eraser[rows, columns]
        seen = erasers < at
        for eraser in np.unique(erasers[~seen]):  # a thin pale line on a thick one is drawing, and erases nothing
            seen |= (erasers == eraser) & ((strokes[int(eraser)].width or 0) < (stroke.width or 0))
        for first, end in np.flatnonzero(np.diff(seen, prepend=False, append=False)).reshape(-1, 2):
            whole = end - first == len(dense)
            steps = np.union1d([first, end - 1], own[(own >= first) & (own < end)])
            kept.append(stroke if whole else Stroke(dense[steps], stroke.color, stroke.width))
    return kept
