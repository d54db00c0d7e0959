"""The ragged arrays behind every sketch and batch. Kernels take these."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Floats, Indexes, Points, starts_of, take_runs


@dataclass(frozen=True, eq=False)
class Ink:
    """The strokes of any number of sketches, end to end. Trusted, read-only, and never checked here.

    Every stroke has at least one point. An optional column is None if nobody has it, and holds NaN (None for a
    colour) for those that lack it.
    """

    points: Points
    stroke_starts: Indexes  # stroke i is points[stroke_starts[i] : stroke_starts[i + 1]]
    sketch_starts: Indexes  # sketch j has the strokes from sketch_starts[j] up to sketch_starts[j + 1]
    times: Floats | None = None  # per point, in milliseconds
    pressures: Floats | None = None  # per point, 0 to 1
    colors: NDArray[np.object_] | None = None  # per stroke, "#rrggbb" or "#rrggbbaa"
    widths: Floats | None = None  # per stroke, in the points' unit

    def __post_init__(self) -> None:
        for column in vars(self).values():
            if column is not None:
                column.setflags(write=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy in another process is read-only too, so kernels are not compiled again for it."""
        return Ink, tuple(vars(self).values())

    def __len__(self) -> int:
        return len(self.sketch_starts) - 1

    @property
    def stroke_count(self) -> int:
        return len(self.stroke_starts) - 1

    def by_stroke(self, column: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Cut a per-point column into one view a stroke."""
        return tuple(column[first:last] for first, last in pairwise(self.stroke_starts.tolist()))

    def take(self, sketches: Indexes) -> Ink:
        """Return the chosen sketches, in the order given."""
        return self.regroup(*take_runs(self.sketch_starts, sketches))

    def regroup(self, strokes: Indexes, sketch_starts: Indexes) -> Ink:
        """Return new sketches made of the chosen strokes; `sketch_starts` indexes into `strokes`."""
        points, stroke_starts = take_runs(self.stroke_starts, strokes)
        return Ink(
            self.points.take(points, axis=0),
            stroke_starts,
            sketch_starts,
            _picked(self.times, points),
            _picked(self.pressures, points),
            _picked(self.colors, strokes),
            _picked(self.widths, strokes),
        )

    def span(self, first: int, last: int) -> Ink:
        """Return the sketches from `first` up to `last`, sharing their memory."""
        strokes = slice(self.sketch_starts[first], self.sketch_starts[last])
        points = slice(self.stroke_starts[strokes.start], self.stroke_starts[strokes.stop])
        return Ink(
            self.points[points],
            self.stroke_starts[strokes.start : strokes.stop + 1] - points.start,
            self.sketch_starts[first : last + 1] - strokes.start,
            _picked(self.times, points),
            _picked(self.pressures, points),
            _picked(self.colors, strokes),
            _picked(self.widths, strokes),
        )

    @staticmethod
    def join(parts: Sequence[Ink]) -> Ink:
        """Return the sketches of all the parts, one after another."""
        if len(parts) == 1:
            return parts[0]
        parts = parts or [NO_INK.span(0, 0)]
        point_counts, stroke_counts = [len(part.points) for part in parts], [part.stroke_count for part in parts]
        return Ink(
            np.concatenate([part.points for part in parts]),
            starts_of(np.concatenate([np.diff(part.stroke_starts) for part in parts])),
            starts_of(np.concatenate([np.diff(part.sketch_starts) for part in parts])),
            _joined([part.times for part in parts], point_counts, np.nan),
            _joined([part.pressures for part in parts], point_counts, np.nan),
            _joined([part.colors for part in parts], stroke_counts, None),
            _joined([part.widths for part in parts], stroke_counts, np.nan),
        )


NO_INK = Ink(np.empty((0, 2)), np.zeros(1, np.int64), np.zeros(2, np.int64))  # one sketch, with no strokes


def _picked(column: NDArray[Any] | None, index: Indexes | slice) -> NDArray[Any] | None:
    return None if column is None else column[index]


def _joined(columns: list[NDArray[Any] | None], counts: list[int], missing: float | None) -> NDArray[Any] | None:
    if all(column is None for column in columns):
        return None
    return np.concatenate(
        [np.full(count, missing) if column is None else column for column, count in zip(columns, counts, strict=True)]
    )
