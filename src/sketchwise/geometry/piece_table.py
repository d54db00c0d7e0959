"""The pieces of many strokes as rows of numbers, which become objects when they are first read."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.pieces import Arc, Circle, Dot, Ellipse, Line, Piece, Point, Span
from sketchwise.geometry.cuts import ARC, LINE, WHOLE

# The columns: the kind, the span, the two ends, an oval (for a line, its principal axes), the sweep and the misfit.
KIND, FIRST, LAST, START, END, OVAL, SWEEP, MISFIT, COLUMNS = 0, 1, 2, 3, 5, 7, 12, 13, 14


@dataclass(frozen=True, eq=False)
class PieceTable:
    rows: Floats
    starts: Indexes  # stroke i has rows[starts[i] : starts[i + 1]]

    @cached_property
    def strokes(self) -> tuple[tuple[Piece, ...], ...]:
        """The pieces of each stroke."""
        kinds, *span = self.rows[:, :START].T.astype(np.int64).tolist()
        x0, y0, x1, y1 = self.rows[:, START:OVAL].T.tolist()
        curves = iter(self.rows[self.rows[:, KIND] != LINE, OVAL:MISFIT].tolist())
        pieces = tuple(
            Line(start, end, points) if kind == LINE else _curve(kind, start, end, points, *next(curves))
            for kind, start, end, points in zip(
                kinds, zip(x0, y0, strict=True), zip(x1, y1, strict=True), zip(*span, strict=True), strict=True
            )
        )
        return tuple(pieces[first:last] for first, last in pairwise(self.starts.tolist()))


def _curve(kind: int, start: Point, end: Point, span: Span, *numbers: float) -> Piece:
    x, y, a, b, angle, sweep = numbers
    if kind == ARC:
        return Arc(start, end, (x, y), (a, b), angle, sweep, span)
    if kind == WHOLE:
        return (Circle if a == b else Ellipse)((x, y), (a, b), angle, span)
    return Dot((x, y), span)
