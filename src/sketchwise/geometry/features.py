"""What the segmentation network sees of a stroke: numbers for each cell of two steps, blind to place, size and turn."""

import math

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Indexes, Points
from sketchwise.core.jit import inner, kernel
from sketchwise.geometry.least_squares import inlined

Table = NDArray[np.float32]  # a row for each cell

FEATURES = 32
TURN_ARMS = (1, 2, 4, 8, 16)  # steps to each side over which the turn is measured
BOW_SPANS = (10, 28)  # steps before and after over which the bow is measured
END_CELLS = 28  # how much of each end a cell is compared with, to see that it retraces it
MARGIN = 32  # steps; at least the longest arm or span

ONE, SOFT = np.float32(1), np.float32(1e-4)  # plain numbers would widen the loops below to 64 bits


def cell_starts(sample_starts: Indexes) -> Indexes:
    """Return where each stroke's cells begin. A dot has none."""
    return (sample_starts - np.arange(len(sample_starts))) // 2


def features_of(points: Points, starts: Indexes) -> Table:
    """Return the features of the strokes points[starts[i] : starts[i + 1]]. A mirrored stroke has the same."""
    cells = cell_starts(starts)
    table = np.empty((cells[-1], FEATURES), np.float32)
    _describe_each(points, starts, cells, table)
    return table


@kernel
def _describe_each(points: Points, starts: Indexes, cells: Indexes, table: Table) -> None:
    for stroke in range(len(starts) - 1):
        if cells[stroke + 1] > cells[stroke]:
            describe(points[starts[stroke] : starts[stroke + 1]], table[cells[stroke] : cells[stroke + 1]])


@inner
def describe(path: Points, table: Table) -> None:
    """Fill in the features of one stroke."""
    grid, step = _in_steps(path)
    columns = np.empty((FEATURES, len(table)), np.float32)
    _shape_nearby(grid, columns)
    _ties_to_ends(grid, step, columns)
    for cell in range(len(table)):
        for feature in range(FEATURES):
            table[cell, feature] = columns[feature, cell]


@inner
def _in_steps(path: Points) -> tuple[Table, float]:
    """Return x and y in units of one step, mirrored to go round clockwise, with the ends repeated; and the step.

    Even and odd samples are kept apart, as [parity, axis, cell], so that every loop over cells reads straight on.
    """
    length = area = 0.0
    for i in range(len(path) - 1):
        length += math.sqrt((path[i + 1, 0] - path[i, 0]) ** 2 + (path[i + 1, 1] - path[i, 1]) ** 2)
        area += (path[i, 0] - path[0, 0]) * (path[i + 1, 1] - path[0, 1])
        area -= (path[i, 1] - path[0, 1]) * (path[i + 1, 0] - path[0, 0])
    step = max(length / (len(path) - 1), 1e-9)
    # Measured along the first chord, so that a turned stroke is rounded to 32 bits in the same way.
    angle = math.atan2(path[8, 1] - path[0, 1], path[8, 0] - path[0, 0])
    cos, sin, mirror = math.cos(angle) / step, math.sin(angle) / step, -1.0 if area < -1e-9 else 1.0
    grid = np.empty((2, 2, len(path) // 2 + MARGIN + 1), np.float32)
    for i in range(2 * grid.shape[2]):
        at = min(max(i - MARGIN, 0), len(path) - 1)
        grid[i & 1, 0, i >> 1] = path[at, 0] * cos + path[at, 1] * sin
        grid[i & 1, 1, i >> 1] = (path[at, 1] * cos - path[at, 0] * sin) * mirror
    return grid, step


@inlined
def _shifted(grid: Table, steps: int) -> tuple[Table, Table]:
    """Return x and y of the sample that lies so many steps after the middle of each cell."""
    at = MARGIN + 1 + steps
    return grid[at & 1, 0, at >> 1 :], grid[at & 1, 1, at >> 1 :]


@inner
def _turns(grid: Table, back: int, middle: int, ahead: int, sines: Table, folds: Table) -> None:
    """Fill in the turn between two chords: its sine, and how nearly it folds back."""
    (x0, y0), (x1, y1), (x2, y2) = _shifted(grid, back), _shifted(grid, middle), _shifted(grid, ahead)
    for i in range(len(sines)):
        ux, uy, vx, vy = x1[i] - x0[i], y1[i] - y0[i], x2[i] - x1[i], y2[i] - y1[i]
        lengths = np.sqrt((ux * ux + uy * uy) * (vx * vx + vy * vy))
        sine = (ux * vy - uy * vx) / (lengths + SOFT)
        sines[i] = sine / (abs(sine) + np.float32(0.4)) * np.float32(2.5)  # shallow bends matter most
        folds[i] = (lengths - ux * vx - uy * vy) / (lengths + SOFT)


@inner
def _shape_nearby(grid: Table, columns: Table) -> None:
    """Fill in columns 0 to 15."""
    for k in range(len(BOW_SPANS)):
        span = BOW_SPANS[k]
        _turns(grid, -span, -span // 2, 0, columns[12 + 2 * k], columns[0])
        _turns(grid, 0, span // 2, span, columns[13 + 2 * k], columns[0])
    for k in range(len(TURN_ARMS)):
        arm = TURN_ARMS[k]
        _turns(grid, -arm, 0, arm, columns[2 * k], columns[2 * k + 1])
    _turns(grid, -2, -1, 0, columns[10], columns[11])  # where the cell meets the one before


@inner
def _ties_to_ends(grid: Table, step: float, columns: Table) -> None:
    """Fill in columns 16 to 31: where each end lies as seen from the cell, which way it runs, and what is retraced."""
    cells = columns.shape[1]
    xs, ys = grid[1, 0, MARGIN // 2 :], grid[1, 1, MARGIN // 2 :]
    tx, ty = np.empty(cells, np.float32), np.empty(cells, np.float32)
    for i in range(cells):
        dx, dy = xs[i + 1] - grid[1, 0, MARGIN // 2 + i - 1], ys[i + 1] - grid[1, 1, MARGIN // 2 + i - 1]
        length = np.sqrt(dx * dx + dy * dy) + SOFT
        tx[i], ty[i] = dx / length, dy / length
    near = np.float32(5)  # steps
    for side in range(2):
        out, inward = columns[16 + 7 * side :], 1 - 2 * side
        tip, inner = side * (cells + 1), side * (cells - 1) + 2 * inward
        x, y = grid[0, 0, MARGIN // 2 + tip], grid[0, 1, MARGIN // 2 + tip]
        for i in range(cells):
            dx, dy = x - xs[i], y - ys[i]
            distance, from_end = np.sqrt(dx * dx + dy * dy), np.float32(abs(i - side * (cells - 1)))
            closeness = near / (distance + near)
            out[0, i] = (dx * tx[i] + dy * ty[i]) / (distance + near)
            out[1, i] = (dy * tx[i] - dx * ty[i]) / (distance + near)
            out[2, i] = closeness + closeness
            out[3, i] = (tx[inner] * tx[i] + ty[inner] * ty[i]) * (closeness + closeness)
            out[4, i] = (ty[inner] * tx[i] - tx[inner] * ty[i]) * (closeness + closeness)
            out[5, i] = np.float32(6) / (from_end + np.float32(3))
            out[6, i] = np.float32(1e9)
        for k in range(min(END_CELLS, cells - 8)):
            j = side * (cells - 1) + k * inward
            others = slice(j + 8, cells) if side == 0 else slice(0, j - 7)
            _lower_gaps(xs[others], ys[others], tx[others], ty[others], xs[j], ys[j], tx[j], ty[j], out[6, others])
        for i in range(cells):
            out[6, i] = np.float32(32) / (out[6, i] + np.float32(16))
    gap = math.sqrt((xs[cells - 1] - xs[0]) ** 2 + (ys[cells - 1] - ys[0]) ** 2)
    for i in range(cells):
        columns[30, i], columns[31, i] = 40 * step - 1, 20 / (gap + 10)


@inlined
def _lower_gaps(
    xs: Table, ys: Table, tx: Table, ty: Table, x: float, y: float, ux: float, uy: float, gaps: Table
) -> None:
    """Lower each cell's squared gap to that from one other cell. Running another way counts as being further off."""
    for i in range(len(gaps)):
        dx, dy, unlike = xs[i] - x, ys[i] - y, ONE - tx[i] * ux - ty[i] * uy
        gaps[i] = min(gaps[i], dx * dx + dy * dy + np.float32(40) * unlike)
