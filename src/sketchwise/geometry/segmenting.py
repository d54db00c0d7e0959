"""`segment`: split every stroke into lines, arcs, circles and ellipses."""

from collections.abc import Iterable, Sequence
from itertools import count, pairwise, repeat, starmap
from os import PathLike
from typing import Any, overload

import numpy as np

from sketchwise.core.arrays import Points, starts_of
from sketchwise.core.ink import Ink
from sketchwise.core.pieces import Piece
from sketchwise.core.results import Failure, answer
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.geometry.assembling import assemble
from sketchwise.geometry.cuts import Method
from sketchwise.geometry.parameters import Params, choose
from sketchwise.geometry.piece_table import PieceTable
from sketchwise.geometry.sampling import sample

STROKES_AT_ONCE = 256  # so that the working arrays stay in the processor's cache


class Segmentation:
    """The pieces of each stroke of one sketch."""

    __slots__ = ("_batch", "_index", "_strokes", "_table")

    def __init__(self, batch: Sketches, index: int, table: PieceTable, strokes: slice) -> None:
        self._batch, self._index, self._table, self._strokes = batch, index, table, strokes

    @property
    def id(self) -> str | None:
        return self._batch.infos[self._index].id

    @property
    def strokes(self) -> tuple[tuple[Piece, ...], ...]:
        """For each stroke, its pieces in drawing order."""
        return self._table.strokes[self._strokes]

    @property
    def sketch(self) -> Sketch:
        """The ink that was segmented."""
        return self._batch[self._index]

    def to_json(self) -> dict[str, Any]:
        found = {"id": self.id, "strokes": self._table.to_json(self._strokes)}
        picture = self._batch.infos[self._index].picture
        return (
            found | {"homography": picture.homography.tolist()} if picture and picture.homography is not None else found
        )

    def to_svg(self, size: float = 800) -> str:
        """Return lines, arcs and vertices in colour over the ink, `size` pixels on the longer side."""
        from sketchwise.geometry.overlay import overlay_svg

        return overlay_svg(self.sketch, self.strokes, size)

    def save(self, path: str | PathLike[str]) -> None:
        """Write `to_svg` to a file."""
        from sketchwise.formats.writing import write_each

        write_each([(self.sketch, self.to_svg().encode())], path, ".svg")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Segmentation) and (self.id, self.strokes) == (other.id, other.strokes)

    def __repr__(self) -> str:
        return f"Segmentation(id={self.id!r}, strokes={self.strokes!r})"

    def _repr_svg_(self) -> str:
        return self.to_svg(320)


@overload
def segment(sketches: Sketch, method: str | None = None, params: Params = None) -> Segmentation: ...
@overload
def segment(
    sketches: Iterable[Sketch], method: str | None = None, params: Params = None
) -> list[Segmentation | Failure]: ...
def segment(
    sketches: Sketch | Iterable[Sketch], method: str | None = None, params: Params = None
) -> Segmentation | list[Segmentation | Failure]:
    """Split every stroke of one sketch, or of many, into pieces that meet exactly.

    `method` is "learned", the default, or "segsgeo". `params` is a file from `tune`, or values by name.

    >>> found = segment(Sketch([[(0, 0), (80, 0), (80, 50)], [(9, 9)]]))
    >>> [[piece.type for piece in pieces] for pieces in found.strokes]
    [['line', 'line'], ['dot']]
    """
    chosen, values = choose(method, params)

    def work(batch: Sketches) -> list[Segmentation]:
        results: list[Segmentation] = []
        for part, table in _tables(batch.ink, chosen, values):
            runs = starmap(slice, pairwise(part.sketch_starts.tolist()))
            results += map(Segmentation, repeat(batch), count(len(results)), repeat(table), runs)
        return results

    return answer(sketches, work)


def segment_strokes(
    strokes: Sequence[Points], method: str | None = None, params: Params = None
) -> list[tuple[Piece, ...]]:
    """Return the pieces of bare strokes, each judged alone. They are trusted to be finite and not empty."""
    if not len(strokes):
        return []
    points = np.concatenate(strokes, dtype=np.float64)
    ink = Ink(points, starts_of([len(stroke) for stroke in strokes]), np.arange(len(strokes) + 1))
    return [pieces for _, table in _tables(ink, *choose(method, params)) for pieces in table.strokes]


def _tables(ink: Ink, method: Method, params: dict[str, float]) -> list[tuple[Ink, PieceTable]]:
    """Segment a few hundred strokes at a time, on every core, and return each part of the ink with its pieces."""

    def work(part: Ink) -> tuple[Ink, PieceTable]:
        samples = sample(part, method.density)
        return part, assemble(samples, method.cut(samples, method.measure(samples), params))

    firsts = np.flatnonzero(np.diff(ink.sketch_starts[:-1] // STROKES_AT_ONCE, prepend=-1)).tolist()
    return in_threads(work, [ink.span(first, last) for first, last in pairwise([*firsts, len(ink)])])
