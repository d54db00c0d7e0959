"""Correcting cuts where the geometry leaves no doubt. `kinds` holds a mark for each sample of `path`."""

import math

from sketchwise.core.arrays import Indexes, Points
from sketchwise.core.jit import inner
from sketchwise.geometry.cuts import ARC, LINE, STOP
from sketchwise.geometry.joining import PRECISION, spread_out
from sketchwise.geometry.least_squares import best_oval, inlined, norm, principal_axes

# Deviation across a piece over that along it: no arc is flatter, and a line this bent is suspect.
FLAT, BENT = 0.04, 0.09
THINNEST = 0.02  # by the same measure, a flatter loop is a line drawn there and back
LONGEST_RADIUS = 1.9  # deviations along a loop: a whole ellipse has 1.7, and one fitted to a slim box far more
SMALL = 0.12  # of the stroke: the network seldom misses a corner in a longer piece, and knows a mere kink better
CLEARLY = 0.15  # two lines replace one, or an ellipse two, if they are this share as far from the ink
STUB, SNUG = 6, 0.25  # steps: a piece this short goes if all its ink is this near the lines on each side


@inlined
def next_cut(kinds: Indexes, first: int) -> int:
    last = first + 1
    while not kinds[last]:
        last += 1
    return last


@inner
def mend(path: Points, kinds: Indexes, step: float) -> None:
    """Straighten flat arcs, put in a corner that a line has missed, and take out a stub that only cuts a corner."""
    before, first = -1, 0
    while kinds[first] != STOP:
        last = next_cut(kinds, first)
        _, _, along, across, _ = principal_axes(path[first : last + 1])
        if last - first <= STUB and before >= 0 and kinds[before] == kinds[last] == LINE:
            after, middle = next_cut(kinds, last), (first + last) // 2
            if _on_either(path[first : last + 1], path[before + 1 : first + 1], path[last:after], SNUG * step):
                kinds[first], kinds[last], kinds[middle] = 0, 0, LINE
                first = middle
                continue
        if kinds[first] == ARC and across < FLAT * along:
            kinds[first] = LINE
        elif kinds[first] == LINE and across > BENT * along and 2 * STUB < last - first < SMALL * len(path):
            corner = _farthest_from_chord(path, first, last)
            if first + 3 < corner < last - 3:
                misfit = max(principal_axes(path[first + 1 : corner])[3], principal_axes(path[corner + 1 : last])[3])
                if misfit < CLEARLY * across:
                    kinds[corner], last = LINE, corner
        before, first = first, last


@inner
def mend_loop(path: Points, kinds: Indexes) -> None:
    """Read a closed path of two lines, which enclose nothing, as a thin ellipse or as a line drawn there and back."""
    turn, end = next_cut(kinds, 0), len(path) - 1
    if not (kinds[0] == kinds[turn] == LINE and next_cut(kinds, turn) == end):
        return
    ink = spread_out(path, 0, end)
    _, _, along, across, _ = principal_axes(ink)
    if across < THINNEST * along:  # lines that lie on each other cross nowhere, so the cut itself must be the tip
        kinds[turn], most = 0, 0.0
        for i in range(1, end):
            reach = norm(path[i, 0] - path[0, 0], path[i, 1] - path[0, 1])
            if reach > most:
                turn, most = i, reach
        kinds[turn] = LINE
        return
    oval, misfit = best_oval(ink, False, 1.0, PRECISION)
    if misfit < CLEARLY * across and oval[2] < LONGEST_RADIUS * along:
        kinds[0], kinds[turn] = ARC, 0


@inner
def _on_either(points: Points, one: Points, other: Points, tolerance: float) -> bool:
    if min(len(one), len(other)) < len(points):
        return False
    x0, y0, _, _, angle0 = principal_axes(one)
    x1, y1, _, _, angle1 = principal_axes(other)
    for i in range(len(points)):
        gap0 = (points[i, 1] - y0) * math.cos(angle0) - (points[i, 0] - x0) * math.sin(angle0)
        gap1 = (points[i, 1] - y1) * math.cos(angle1) - (points[i, 0] - x1) * math.sin(angle1)
        if min(abs(gap0), abs(gap1)) > tolerance:
            return False
    return abs(math.sin(angle0 - angle1)) > 0.2  # parallel lines make no corner


@inlined
def _farthest_from_chord(path: Points, first: int, last: int) -> int:
    farthest, most = first, 0.0
    dx, dy = path[last, 0] - path[first, 0], path[last, 1] - path[first, 1]
    for i in range(first, last):
        gap = abs((path[i, 0] - path[first, 0]) * dy - (path[i, 1] - path[first, 1]) * dx)
        if gap > most:
            farthest, most = i, gap
    return farthest
