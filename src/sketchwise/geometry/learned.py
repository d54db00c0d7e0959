"""The default method: a dynamic programme finds the run of lines and arcs that a small network scores highest."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Indexes, Points
from sketchwise.core.jit import inner, kernel
from sketchwise.geometry.cuts import LINE, OPEN, SMOOTH, STOP, Codes, Cuts, Fitting, Method
from sketchwise.geometry.features import Table, cell_starts
from sketchwise.geometry.least_squares import norm
from sketchwise.geometry.network import BEGIN, END, INSIDE, VERTEX, Weights, scores_of
from sketchwise.geometry.parameters import SHIPPED
from sketchwise.geometry.sampling import Density, Samples

LONGEST_HOOK = 0.22  # of the stroke's size: ink that is further than this from all that is kept may not be left out
WIDEST_GAP = 0.6  # of the stroke's size: ends that are further apart never close
SAME, FIRST = -1, -2


class Costs(NamedTuple):
    """What is taken off the network's scores, which are log odds. At 0 the network has its way."""

    corner_cost: float  # for a vertex between two lines
    join_cost: float  # for a vertex beside an arc
    arc_cost: float  # for each arc
    hook_cost: float  # for each cell left out
    closing_cost: float  # for joining the two ends


@cache
def shipped_weights() -> Weights:
    with np.load(SHIPPED / "network.npz", allow_pickle=False) as arrays:
        return Weights(*(np.ascontiguousarray(arrays[name], np.float32) for name in Weights._fields))


def measure(samples: Samples) -> Table:
    return scores_of(samples, shipped_weights())


def cut(samples: Samples, scores: Table, params: dict[str, float]) -> Cuts:
    costs = Costs(**{name.lower(): float(value) for name, value in params.items()})
    marks, seams = np.zeros(len(samples.points), np.int8), np.zeros(len(samples.sizes), np.int8)
    _cut(samples.points, samples.starts, scores, cell_starts(samples.starts), costs, marks, seams)
    return Cuts(marks, seams, Fitting())


@kernel
def _cut(
    points: Points, starts: Indexes, scores: Table, cells: Indexes, costs: Costs, marks: Codes, seams: Codes
) -> None:
    for stroke in range(len(seams)):
        path, own = points[starts[stroke] : starts[stroke + 1]], marks[starts[stroke] : starts[stroke + 1]]
        if len(path) == 1:
            continue
        longest = len(path)
        for _ in range(2):
            begin, end, seam = _best_run(scores[cells[stroke] : cells[stroke + 1]], costs, longest, own)
            if not _strays(path, begin, end):
                break
            longest = 2
        gap = norm(path[end, 0] - path[begin, 0], path[end, 1] - path[begin, 1])
        seams[stroke] = seam if gap < WIDEST_GAP or seam == SMOOTH else OPEN


@inner
def _best_run(scores: Table, costs: Costs, longest_hook: int, marks: Codes) -> tuple[int, int, int]:
    """Mark the best run of pieces (Viterbi); return the samples at which it begins and ends, and its seam."""
    cells = len(scores)
    totals = np.empty((cells + 1, 2))  # the best score before each cell, in a line and in an arc
    totals[0, 0] = totals[0, 1] = -math.inf
    came_from = np.empty((cells, 2), np.int64)  # SAME, FIRST, or the kind of piece that ends before the cell
    best, best_cell, best_kind, best_seam = -math.inf, cells - 1, 0, OPEN
    for cell in range(cells):
        row, left = scores[cell], cells - 1 - cell
        for kind in range(2):
            opening = row[BEGIN] - cell * costs.hook_cost if cell <= longest_hook else -math.inf
            after_line = totals[cell, 0] + row[VERTEX + kind] - (costs.join_cost if kind else costs.corner_cost)
            after_arc = totals[cell, 1] + row[VERTEX + 2 + kind] - costs.join_cost
            fresh = max(opening, max(after_line, after_arc))
            came_from[cell, kind] = SAME
            if fresh - kind * costs.arc_cost > totals[cell, kind]:
                came_from[cell, kind] = FIRST if fresh == opening else 0 if fresh == after_line else 1
            totals[cell + 1, kind] = max(fresh - kind * costs.arc_cost, totals[cell, kind]) + row[INSIDE + kind]
            for seam in range(SMOOTH + 1):
                ending = row[END + seam] - left * costs.hook_cost - (seam != OPEN) * costs.closing_cost
                if left <= longest_hook and totals[cell + 1, kind] + ending > best:
                    best, best_cell, best_kind, best_seam = totals[cell + 1, kind] + ending, cell, kind, seam
    marks.fill(0)
    marks[2 * best_cell + 2] = STOP
    cell, kind = best_cell, best_kind
    while cell > 0 and came_from[cell, kind] != FIRST:
        if came_from[cell, kind] >= 0:
            marks[2 * cell], kind = LINE + kind, came_from[cell, kind]
        cell -= 1
    marks[2 * cell] = LINE + kind
    return 2 * cell, 2 * best_cell + 2, best_seam


@inner
def _strays(path: Points, begin: int, end: int) -> bool:
    """Whether some of the ink that is left out lies too far from the rest to be a hook or a retracing."""
    reach = LONGEST_HOOK * min(1.0, 128 / (len(path) - 1))
    for first, last in ((0, begin), (end + 1, len(path))):
        for i in range(first, last, 1 + (last - first) // 16):
            for j in range(begin, end + 1):
                at = j if first == 0 else begin + end - j  # from the nearer end, where a hook is answered at once
                if (path[i, 0] - path[at, 0]) ** 2 + (path[i, 1] - path[at, 1]) ** 2 <= reach * reach:
                    break
            else:
                return True
    return False


# The middles are the shipped values. People's arcs are more uneven than generated ones, so joins cost a little.
RANGES: dict[str, tuple[float, float]] = {
    "CORNER_COST": (-4, 4),
    "JOIN_COST": (-3, 5),
    "ARC_COST": (-4, 4),
    "HOOK_COST": (-1, 1),
    "CLOSING_COST": (-4, 4),
}
METHOD = Method("learned", RANGES, (-1000, 1000), Density(), measure, cut)
