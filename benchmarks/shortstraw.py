"""ShortStraw (Wolin, Eoff and Hammond, 2008) in plain NumPy: the usual corner finder, which knows only lines."""

from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Points
from sketchwise.core.pieces import Dot, Line, Piece

STEPS_PER_DIAGONAL = 40
WINDOW = 3  # samples to each side of a straw
SHORT = 0.95  # of the median straw
STRAIGHT = 0.95  # chord over path, above which a stretch is a line


def shortstraw(stroke: Points) -> list[Piece]:
    """Return a line between each corner and the next."""
    pen = stroke @ (1, 1j)
    along = np.concatenate([[0], np.abs(pen[1:] - pen[:-1]).cumsum()])
    if not along[-1]:
        return [Dot((pen[0].real, pen[0].imag))]
    spacing = np.hypot(*(stroke.max(0) - stroke.min(0))) / STEPS_PER_DIAGONAL
    points = np.interp(np.arange(0, along[-1], spacing), along, pen)
    straws = np.full(len(points), np.inf)
    straws[WINDOW:-WINDOW] = np.abs(points[2 * WINDOW :] - points[: -2 * WINDOW])
    short = straws < SHORT * np.median(straws[WINDOW:-WINDOW])
    runs = np.flatnonzero(short[1:] != short[:-1]).reshape(-1, 2) + 1
    corners = [0, *(first + int(straws[first:stop].argmin()) for first, stop in runs.tolist()), len(points) - 1]
    path = np.concatenate([[0], np.abs(points[1:] - points[:-1]).cumsum()])

    def is_line(first: int, last: int) -> bool:
        return abs(points[last] - points[first]) > STRAIGHT * (path[last] - path[first])

    at = 1
    while at < len(corners):  # a stretch that is no line gets a corner at the shortest straw of its middle half
        first, last = corners[at - 1], corners[at]
        if last - first >= 4 and not is_line(first, last):
            quarter = (last - first) // 4
            corners.insert(at, first + quarter + int(straws[first + quarter : last - quarter].argmin()))
        else:
            at += 1
    at = 1
    while at < len(corners) - 1:  # a corner on the line between its neighbours goes
        if is_line(corners[at - 1], corners[at + 1]):
            del corners[at]
        else:
            at += 1
    return [Line((a.real, a.imag), (b.real, b.imag)) for a, b in pairwise(points[corners].tolist())]
