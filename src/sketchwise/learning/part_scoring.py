"""How much of labelled sketches' ink `explain` puts in the right part."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError
from sketchwise.core.results import Failure, batches_of
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers, spread
from sketchwise.learning.part_labels import part_names, with_parts
from sketchwise.recognition.explaining import explain
from sketchwise.recognition.model import Model, ModelLike, load_model

BATCH = 512  # sketches that a thread or a worker explains in one go


@dataclass(frozen=True)
class PartScore:
    """Shares of 1. The model is not told the class, and a sketch that is given no part names counts as wrong."""

    count: int
    ink: float  # of a sketch's length that lies in strokes with the right name, averaged over the sketches
    strokes: float  # of all strokes
    named: float  # of the sketches, that were given part names
    per_class: dict[str, dict[str, Any]]  # "count", "ink" and "strokes"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return f"PartScore(ink={self.ink:.4f}, strokes={self.strokes:.4f}, count={self.count})"


def score_parts(
    sketches: Iterable[Sketch] | Iterable[Sketches], model: ModelLike = None, cluster: Workers | None = None
) -> PartScore:
    """Score a part model, by default the shipped one. Sketches that name no `parts` are passed over."""
    scored = filter(len, (batch[with_parts(batch)] for batch in batches_of(sketches, BATCH)))
    sums = defaultdict[str | None, Floats](lambda: np.zeros(5))
    for marks in spread(partial(_marks_of, load_model(model, "parts")), scored, cluster):
        for label, mark in marks:
            sums[label] += mark
    if not sums:
        raise InputError('there is no sketch to score: a row needs "parts", a name for each stroke')
    total = np.sum([*sums.values()], 0)
    per_class = {label: _figures(sums[label]) for label in sorted(filter(None, sums))}
    return PartScore(**_figures(total), named=float(total[-1] / total[0]), per_class=per_class)


def _marks_of(parts: Model, batch: Sketches) -> list[tuple[str | None, Floats]]:
    """Return each sketch's label, with: 1, the share of its ink that is right, right strokes, strokes, and if named."""
    rows = []
    for sketch, found in zip(batch, explain(batch, parts), strict=True):
        named = () if isinstance(found, Failure) else found.parts
        got = {stroke: part.label for part in named for stroke in part.strokes}
        right = np.array([got.get(at) == name for at, name in enumerate(part_names(sketch))])
        lengths = np.array([np.hypot(*np.diff(points, axis=0).T).sum() + 1e-9 for points in sketch.strokes])
        rows.append((1, lengths[right].sum() / lengths.sum(), right.sum(), len(right), bool(named)))
    return list(zip(batch.labels, np.array(rows, float), strict=True))


def _figures(sums: Floats) -> dict[str, Any]:
    count, ink, right, strokes, _ = sums.tolist()
    return {"count": int(count), "ink": ink / count, "strokes": right / strokes}
