"""From a method's cuts to fitted pieces that meet exactly."""

import math

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Points
from sketchwise.core.jit import inner, kernel
from sketchwise.geometry.cuts import ARC, DOT, LINE, OPEN, SMOOTH, STOP, WHOLE, Codes, Cuts, Fitting
from sketchwise.geometry.joining import PRECISION, bend, join, spread_out
from sketchwise.geometry.least_squares import (
    Oval,
    best_oval,
    norm,
    oval_distances,
    principal_axes,
)
from sketchwise.geometry.mending import mend, mend_loop, next_cut
from sketchwise.geometry.piece_table import COLUMNS, END, FIRST, KIND, LAST, MISFIT, OVAL, START, SWEEP, PieceTable
from sketchwise.geometry.sampling import MOST_STEPS, Samples

SHORTEST_SPLIT = 8  # steps


def assemble(samples: Samples, cuts: Cuts) -> PieceTable:
    """Return each stroke's pieces, in drawing order and in the stroke's own coordinates."""
    room = np.count_nonzero(cuts.marks) + len(samples.points) // (SHORTEST_SPLIT // 2) + len(samples.sizes)
    table, starts = np.empty((room, COLUMNS)), np.zeros_like(samples.starts)
    _assemble(samples.points, samples.starts, samples.sources, samples.backward, *cuts, table, starts)
    _put_back(table, starts, samples.origins, samples.sizes)
    return PieceTable(table[: starts[-1]].copy(), starts)


@kernel
def _put_back(table: Floats, starts: Indexes, origins: Points, sizes: Floats) -> None:
    """Give the pieces their stroke's place and size, and their angles in degrees."""
    for stroke in range(len(sizes)):
        # Vertices are rounded to a billionth of the size, so that an exact corner reads 80 and not 79.99999999899897.
        size = sizes[stroke]
        scale = math.pow(10.0, 9 - math.ceil(math.log10(size))) if size else 1.0
        for row in range(starts[stroke], starts[stroke + 1]):
            for column in range(START, OVAL + 2):
                value = table[row, column] * size + origins[stroke, (column - START) % 2]
                table[row, column] = np.rint(value * scale) / scale + 0.0 if column < OVAL else value
            table[row, OVAL + 2] *= size
            table[row, OVAL + 3] *= size
            table[row, OVAL + 4] = math.degrees(table[row, OVAL + 4]) % 180
            table[row, SWEEP] = math.degrees(table[row, SWEEP])


@kernel
def _assemble(
    points: Points, starts: Indexes, sources: Floats, backward: Flags,
    marks: Codes, seams: Codes, fitting: Fitting, table: Floats, row_starts: Indexes,
) -> None:  # fmt: skip
    for stroke in range(len(seams)):
        first, stop, rows = starts[stroke], starts[stroke + 1], table[row_starts[stroke] :]
        count = 1
        if stop - first == 1:
            rows[0].fill(0.0)
            rows[0, KIND], rows[0, LAST] = DOT, sources[first]
        else:
            path, order, kinds, rolled = _unrolled(points[first:stop], marks[first:stop], seams[stroke])
            count = _fit_pieces(path, kinds, seams[stroke] != OPEN, fitting, rows)
            if rolled and rows[0, KIND] == WHOLE:  # it has no vertex for its span to wrap at
                earliest = 1
                while order[earliest] > order[earliest - 1]:
                    earliest += 1
                rows[0, FIRST], rows[0, LAST] = earliest, earliest - 1
            for row in range(count):
                for column in range(FIRST, LAST + 1):
                    rows[row, column] = np.rint(sources[first + order[int(rows[row, column])]])
            if backward[stroke]:
                _reverse(rows[:count], rolled)
        row_starts[stroke + 1] = row_starts[stroke] + count


@inner
def _unrolled(points: Points, marks: Codes, seam: int) -> tuple[Points, Indexes, Indexes, bool]:
    """Return the samples without hooks, their indexes and their marks, and whether the last piece joined the first."""
    begin = latest = end = count = 0
    for i in range(len(marks)):
        if marks[i] == STOP:
            end = i
        elif marks[i]:
            begin, latest, count = begin if count else i, i, count + 1
    rolled = seam == SMOOTH and count > 1 and marks[begin] == marks[latest]
    length = end - begin + 1 + rolled
    path, order, kinds = np.empty((length, 2)), np.empty(length, np.int64), np.empty(length, np.int64)
    at = latest if rolled else begin
    for i in range(length):
        path[i, 0], path[i, 1], order[i] = points[at, 0], points[at, 1], at
        kinds[i] = 0 if at == end or (rolled and at == begin) else marks[at]
        at = begin if at == end else at + 1
    kinds[-1] = STOP
    return path, order, kinds, rolled


@inner
def _best_curve(points: Points, fitting: Fitting, whole: bool) -> tuple[Oval, float]:
    """Return a circle, or an ellipse if the circle leaves the ink and the ellipse does not, and its misfit."""
    extent = 4 * principal_axes(points)[2]
    best, misfit = best_oval(points, True, 1.0, PRECISION)
    if len(points) >= 10 and misfit > fitting.off_circle * extent / 4:
        oval, oval_misfit = best_oval(points, False, 1.0, PRECISION)
        gain = 0.7 if misfit > fitting.off_circle * extent else 0.25  # near a circle, only a far better ellipse will do
        better = oval[3] < fitting.roundness * oval[2] if whole else oval_misfit < gain * misfit
        if better and oval[2] < 20 * extent:
            return oval, oval_misfit
    return best, misfit


@inner
def _fit_pieces(path: Points, kinds: Indexes, closed: bool, fitting: Fitting, rows: Floats) -> int:
    """Fill in a row for each piece, splitting any that would leave its ink, and return how many there are."""
    step = 0.0
    for i in range(len(path) - 1):
        step += norm(path[i + 1, 0] - path[i, 0], path[i + 1, 1] - path[i, 1])
    step /= len(path) - 1
    allowed = fitting.stray * min(1.0, 60 * step)  # a long stroke of many pieces is judged on their scale
    if len(path) > MOST_STEPS // 2:  # the samples of so vast a scribble skip its detail, and no split would restore it
        allowed = math.inf
    if fitting.mend:
        mend(path, kinds, step)
        if closed:
            mend_loop(path, kinds)
    count, changed = 0, True
    while changed:  # each round cuts what is left to cut by a fifth at least
        count, changed = _fit_each(path, kinds, closed, fitting, rows), False
        whole = rows[0, KIND] == WHOLE
        if not whole:
            join(path, rows[:count], closed and count > 1, step)
        last = 0
        for row in range(count):
            first = last
            last = next_cut(kinds, first)
            misfit = bend(path, rows[row]) if rows[row, KIND] == ARC else rows[row, MISFIT]
            if misfit > allowed and last - first >= SHORTEST_SPLIT:
                if kinds[first] == ARC:
                    kinds[_worst_place(path, first, last, rows[row])] = ARC
                kinds[first], changed = ARC, True
        if whole and changed:  # a spiral's ends stay apart
            closed = norm(path[-1, 0] - path[0, 0], path[-1, 1] - path[0, 1]) < 4 * allowed
    return count


@inner
def _fit_each(path: Points, kinds: Indexes, closed: bool, fitting: Fitting, rows: Floats) -> int:
    count = first = 0
    while kinds[first] != STOP:
        last = next_cut(kinds, first)
        trim = min((last - first + 4) // 10 + 1, (last - first - 1) // 3)  # corners are rounded, or missed by a step
        whole = closed and last - first == len(path) - 1 and kinds[first] == ARC
        if kinds[first] == LINE:
            oval = principal_axes(path[first + trim : last + 1 - trim])
            misfit = oval[3]
        else:
            trim = 0 if whole else min(trim, 2)
            oval, misfit = _best_curve(spread_out(path, first + trim, last - trim), fitting, whole)
        rows[count].fill(0.0)
        rows[count, KIND], rows[count, MISFIT] = WHOLE if whole else kinds[first], misfit
        rows[count, FIRST], rows[count, LAST] = first, last
        for i in range(5):
            rows[count, OVAL + i] = oval[i]
        count, first = count + 1, last
    return count


@inner
def _worst_place(path: Points, first: int, last: int, row: Floats) -> int:
    """Return the sample, well away from an arc's ends, that is furthest from its oval."""
    margin = max((last - first) // 5, SHORTEST_SPLIT // 2)
    first, last = first + margin, last - margin
    gaps = oval_distances(
        path[first : last + 1], (row[OVAL], row[OVAL + 1], row[OVAL + 2], row[OVAL + 3], row[OVAL + 4])
    )
    worst = 0
    for i in range(len(gaps)):
        worst = i if abs(gaps[i]) > abs(gaps[worst]) else worst
    return first + worst


@inner
def _reverse(rows: Floats, keep_first: bool) -> None:
    """Turn the pieces round to run with the pen. The side in which it began may have to stay first."""
    for row in range(len(rows)):
        for one, other in ((FIRST, LAST), (START, END), (START + 1, END + 1)):
            rows[row, one], rows[row, other] = rows[row, other], rows[row, one]
        rows[row, SWEEP] = -rows[row, SWEEP]
    low, high = int(keep_first), len(rows) - 1
    while low < high:
        for column in range(COLUMNS):
            rows[low, column], rows[high, column] = rows[high, column], rows[low, column]
        low, high = low + 1, high - 1
