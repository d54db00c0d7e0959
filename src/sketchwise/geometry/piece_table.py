"""The pieces of many strokes as rows of numbers, which become objects when they are first read."""

from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.lazy import cached_property
from sketchwise.core.pieces import Arc, Circle, Dot, Ellipse, Line, Piece, Point, Span
from sketchwise.geometry.cuts import ARC, DOT, LINE, WHOLE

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

    def to_json(self, strokes: slice) -> list[dict[str, Any]]:
        """Return those strokes as `Piece.to_json` would spell their pieces, which is twice as quick without them."""
        starts = self.starts[strokes.start : strokes.stop + 1].tolist()
        pieces = map(_spelled, self.rows[starts[0] : starts[-1], :MISFIT].tolist())
        return [{"pieces": list(islice(pieces, last - first))} for first, last in pairwise(starts)]


def _spelled(row: list[float]) -> dict[str, Any]:
    kind, first, last, x0, y0, x1, y1, x, y, a, b, angle, sweep = row
    span = [int(first), int(last)]
    if kind == LINE:
        return {"type": "line", "start": [x0, y0], "end": [x1, y1], "span": span}
    if kind == DOT:
        return {"type": "dot", "center": [x, y], "span": span}
    oval = {"center": [x, y], "radii": [a, b], "angle": angle}
    if kind == ARC:
        return {"type": "arc", "start": [x0, y0], "end": [x1, y1], **oval, "sweep": sweep, "span": span}
    return {"type": "circle" if a == b else "ellipse", **oval, "span": span}


def _curve(kind: int, start: Point, end: Point, span: Span, *numbers: float) -> Piece:
    x, y, a, b, angle, sweep = numbers
    if kind == ARC:
        return Arc(start, end, (x, y), (a, b), angle, sweep, span)
    if kind == WHOLE:
        return (Circle if a == b else Ellipse)((x, y), (a, b), angle, span)
    return Dot((x, y), span)
