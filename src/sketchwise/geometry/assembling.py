"""From a method's cuts to fitted pieces that meet exactly."""

import math
from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Points
from sketchwise.core.jit import inner, kernel
from sketchwise.core.pieces import Arc, Circle, Dot, Ellipse, Line, Piece
from sketchwise.geometry.cuts import ARC, LINE, OPEN, SMOOTH, STOP, Codes, Cuts, Fitting
from sketchwise.geometry.least_squares import (
    TINY,
    Oval,
    arc_through_ends,
    best_oval,
    nearest_on_ellipse,
    norm,
    principal_axes,
)
from sketchwise.geometry.sampling import Samples

DOT, WHOLE = 0, 4  # kinds of piece, besides LINE and ARC
# The columns of the table of pieces. A line keeps its principal axes in the place of an oval.
KIND, FIRST, LAST, START, END, OVAL, SWEEP, COLUMNS = 0, 1, 2, 3, 5, 7, 12, 13
FIT_POINTS = 24  # a curve is fitted to about this many samples
SHORTEST_SPLIT = 8  # steps
PRECISION = 0.01


def assemble(samples: Samples, cuts: Cuts) -> list[tuple[Piece, ...]]:
    """Return each stroke's pieces, in drawing order and in the stroke's own coordinates."""
    room = np.count_nonzero(cuts.marks) + len(samples.points) // (SHORTEST_SPLIT // 2) + len(samples.sizes)
    table, starts = np.empty((room, COLUMNS)), np.zeros_like(samples.starts)
    _assemble(samples.points, samples.starts, samples.sources, samples.backward, *cuts, table, starts)

    table, counts = table[: starts[-1]], np.diff(starts)
    table[:, START : OVAL + 4] *= samples.sizes.repeat(counts)[:, None]
    table[:, START : OVAL + 2] += np.tile(samples.origins.repeat(counts, axis=0), 3)
    table[:, START:OVAL] = _rounded(table[:, START:OVAL], samples.sizes.repeat(counts)[:, None])
    table[:, OVAL + 4] = np.degrees(table[:, OVAL + 4]) % 180
    table[:, SWEEP] = np.degrees(table[:, SWEEP])
    pieces: list[Piece] = []
    for (kind, first, last), (x0, y0, x1, y1, x, y, a, b, angle, sweep) in zip(
        table[:, :START].astype(np.int64).tolist(), table[:, START:].tolist(), strict=True
    ):
        if kind == LINE:
            pieces.append(Line((x0, y0), (x1, y1), (first, last)))
        elif kind == ARC:
            pieces.append(Arc((x0, y0), (x1, y1), (x, y), (a, b), angle, sweep, (first, last)))
        elif kind == WHOLE:
            pieces.append((Circle if a == b else Ellipse)((x, y), (a, b), angle, (first, last)))
        else:
            pieces.append(Dot((x, y), (first, last)))
    return [tuple(pieces[first:last]) for first, last in pairwise(starts.tolist())]


def _rounded(vertices: Floats, sizes: Floats) -> Floats:
    """Round to a billionth of the stroke's size, so that an exact corner reads 80 and not 79.99999999899897."""
    scale = 10.0 ** (9 - np.ceil(np.log10(np.where(sizes > 0, sizes, 1e9))))
    return np.rint(vertices * scale) / scale + 0.0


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
            rows[0, LAST] = sources[first]
        else:
            path, order, kinds, rolled = _unrolled(points[first:stop], marks[first:stop], seams[stroke])
            count = _fit_pieces(path, kinds, seams[stroke] != OPEN, fitting, rows)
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
def _spread_out(path: Points, first: int, last: int) -> Points:
    count = min(last - first + 1, FIT_POINTS)
    chosen = np.empty((count, 2))
    for i in range(count):
        at = first + (last - first) * i // max(count - 1, 1)
        chosen[i, 0], chosen[i, 1] = path[at, 0], path[at, 1]
    return chosen


@inner
def _best_curve(points: Points, fitting: Fitting, whole: bool) -> tuple[Oval, float]:
    """Return a circle, or an ellipse if the circle leaves the ink and the ellipse does not, and its misfit."""
    extent = 4 * principal_axes(points)[2]
    # A plain True would have Numba compile the fit once more, for that constant.
    best, misfit = best_oval(points, np.bool_(True), 1.0, PRECISION)
    if len(points) >= 10 and misfit > fitting.off_circle * extent:
        oval, oval_misfit = best_oval(points, np.bool_(False), 1.0, PRECISION)
        better = oval[3] < fitting.roundness * oval[2] if whole else oval_misfit < 0.7 * misfit
        if better and oval[2] < 20 * extent:
            return oval, oval_misfit
    return best, misfit


@inner
def _fit_pieces(path: Points, kinds: Indexes, closed: bool, fitting: Fitting, rows: Floats) -> int:
    """Fill in a row for each piece, splitting any that would leave its ink, and return how many there are."""
    step = 0.0
    for i in range(len(path) - 1):
        step += norm(path[i + 1, 0] - path[i, 0], path[i + 1, 1] - path[i, 1]) / (len(path) - 1)
    allowed = fitting.stray * min(1.0, 60 * step)  # a long stroke of many pieces is judged on their scale
    count = first = 0
    while kinds[first] != STOP:
        last = first + 1
        while not kinds[last]:
            last += 1
        trim = min((last - first + 4) // 10 + 1, (last - first - 1) // 3)  # corners are rounded, or missed by a step
        whole = closed and last - first == len(path) - 1
        if kinds[first] == LINE:
            oval = principal_axes(path[first + trim : last + 1 - trim])
            misfit, closed = oval[3], closed and not whole
        else:
            trim = 0 if whole else min(trim, 2)
            chosen = _spread_out(path, first + trim, last - trim)
            oval, misfit = _best_curve(chosen, fitting, whole)
            if not whole and (last - first) * step > 2 * oval[3] and abs(arc_through_ends(chosen, oval)[1]) > math.tau:
                misfit = math.inf
        if misfit > allowed and last - first >= SHORTEST_SPLIT:
            if kinds[first] == ARC:
                kinds[(first + last) // 2] = ARC
            kinds[first] = ARC
            continue
        rows[count].fill(0.0)
        rows[count, KIND], rows[count, FIRST], rows[count, LAST] = kinds[first], first, last
        for i in range(5):
            rows[count, OVAL + i] = oval[i]
        count, first = count + 1, last
    if closed and count == 1:
        rows[0, KIND] = WHOLE
    else:
        _join(path, rows[:count], closed, step)
    return count


@inner
def _offset(row: Floats, x: float, y: float) -> tuple[float, float, float]:
    """Return how far a point is from a row's line or oval, and the direction in which that grows."""
    cos, sin = math.cos(row[OVAL + 4]), math.sin(row[OVAL + 4])
    dx, dy = x - row[OVAL], y - row[OVAL + 1]
    if row[KIND] == LINE:
        return dy * cos - dx * sin, -sin, cos
    gap, _, _, nx, ny = nearest_on_ellipse(dx * cos + dy * sin, dy * cos - dx * sin, row[OVAL + 2], row[OVAL + 3])
    return gap, nx * cos - ny * sin, nx * sin + ny * cos


@inner
def _meeting(before: Floats, after: Floats, ink_x: float, ink_y: float, reach: float) -> tuple[float, float]:
    """Return where two pieces cross, or come nearest, within `reach` of the ink's own vertex."""
    x, y, stiffness = ink_x, ink_y, 0.01  # which keeps the vertex of a smooth join from sliding along it
    for _ in range(4):
        gap, nx, ny = _offset(before, x, y)
        other_gap, mx, my = _offset(after, x, y)
        xx, xy, yy = nx * nx + mx * mx + stiffness, nx * ny + mx * my, ny * ny + my * my + stiffness
        pull_x, pull_y = gap * nx + other_gap * mx, gap * ny + other_gap * my
        x -= (yy * pull_x - xy * pull_y) / (xx * yy - xy * xy)
        y -= (xx * pull_y - xy * pull_x) / (xx * yy - xy * xy)
    share = min(1.0, reach / (norm(x - ink_x, y - ink_y) + TINY))
    return ink_x + share * (x - ink_x), ink_y + share * (y - ink_y)


@inner
def _join(path: Points, rows: Floats, closed: bool, step: float) -> None:
    """Give neighbours one shared vertex, and bend each arc to pass through both of its own."""
    count = len(rows)
    for vertex in range(count if closed else count + 1):
        before, after = rows[vertex - 1 if vertex or closed else 0], rows[min(vertex, count - 1)]
        here = int(after[FIRST]) if vertex < count else len(path) - 1
        there = len(path) - 1 if closed and vertex == 0 else here
        shorter = min(before[LAST] - before[FIRST], after[LAST] - after[FIRST])
        reach = step * (2.5 + (0.12 * shorter if before[KIND] == after[KIND] == LINE else 0.0))
        reach += norm(path[here, 0] - path[there, 0], path[here, 1] - path[there, 1])
        x, y = (path[here, 0] + path[there, 0]) / 2, (path[here, 1] + path[there, 1]) / 2
        x, y = _meeting(before, after, x, y, reach)
        for row in (before, after):
            first, last = int(row[FIRST]), int(row[LAST])
            chord = norm(path[last, 0] - path[first, 0], path[last, 1] - path[first, 1])
            if row[KIND] == ARC and chord < 0.12 * step * (last - first):  # a loop cannot bend to meet its vertices
                x, y = _meeting(row, row, x, y, math.inf)
        if vertex or closed:
            before[END], before[END + 1] = x, y
        if vertex < count:
            after[START], after[START + 1] = x, y
    for index in range(count):
        row = rows[index]
        if row[KIND] == ARC:
            chosen = _spread_out(path, int(row[FIRST]), int(row[LAST]))
            chosen[0, 0], chosen[0, 1] = row[START], row[START + 1]
            chosen[-1, 0], chosen[-1, 1] = row[END], row[END + 1]
            oval = best_oval(chosen, row[OVAL + 2] == row[OVAL + 3], 10.0 * len(chosen), PRECISION)[0]
            oval, sweep = arc_through_ends(chosen, oval)
            for i in range(5):
                row[OVAL + i] = oval[i]
            row[SWEEP] = sweep
            if abs(sweep) >= math.tau:  # it has passed its own start, which no arc can say
                row[SWEEP] = np.fmod(sweep, math.tau)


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
