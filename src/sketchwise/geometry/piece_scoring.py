"""How often a method splits labelled strokes as their writers meant."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from sketchwise.core.arrays import Points
from sketchwise.core.errors import InputError
from sketchwise.core.pieces import Ellipse, Piece
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers
from sketchwise.geometry.parameters import Params, choose
from sketchwise.geometry.segmenting import segment_strokes

NEAR = 0.05  # of the ink's diagonal: how far apart, on average and both ways, right pieces and their ink may lie
BATCH = 2048  # strokes that a worker scores in one go
Split = Callable[[Sequence[Points]], Sequence[Sequence[Piece]]]


class Label(NamedTuple):
    """What a stroke was meant to be."""

    pieces: str  # L for a line, A for an arc, O for a whole circle or ellipse, in drawing order
    closed: bool  # then any rotation of `pieces` is right

    @property
    def spellings(self) -> set[str]:
        return {self.pieces[at:] + self.pieces[:at] for at in range(len(self.pieces) if self.closed else 1)}


@dataclass(frozen=True)
class PieceScore:
    """Accuracies are shares of 1."""

    method: str
    count: int  # of labelled strokes
    accuracy: float  # strokes wholly right
    piece_accuracy: float  # 1 - pieces to add, drop or change / pieces meant
    mixed_count: int  # of strokes that have both lines and arcs
    mixed_accuracy: float | None
    figures: dict[str, float]  # `accuracy` for each label
    seconds: float  # of processor time spent segmenting

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def score_pieces(
    sketches: Sketch | Iterable[Sketch], method: str | None = None, params: Params = None,
    cluster: Workers | None = None,
) -> PieceScore:  # fmt: skip
    """Segment the sketches that have a `pieces` field, and compare."""
    chosen, values = choose(method, params)
    return score_segmenter(sketches, chosen.name, partial(segment_strokes, method=chosen.name, params=values), cluster)


def score_segmenter(
    sketches: Sketch | Iterable[Sketch], name: str, split: Split, cluster: Workers | None = None
) -> PieceScore:
    """`score_pieces` for any function from strokes to their pieces."""
    batch, labels = labelled(sketches)
    # Not in threads, which would be counted in each other's time.
    marks = list((cluster.spread if cluster else map)(partial(_mistakes_of, split), batch.batches(BATCH)))
    wrong, seconds = np.concatenate([counts for counts, _ in marks]), sum(took for _, took in marks)
    meant = np.array([len(label.pieces) for label in labels])
    right, mixed = wrong == 0, np.array([{"L", "A"} <= set(label.pieces) for label in labels])
    by_figure = defaultdict(list)
    for word, label, hit in zip(batch.labels, labels, right.tolist(), strict=True):
        by_figure[word or label.pieces].append(hit)
    return PieceScore(
        method=name,
        count=len(labels),
        accuracy=float(right.mean()),
        piece_accuracy=float(1 - wrong.sum() / meant.sum()),
        mixed_count=int(mixed.sum()),
        mixed_accuracy=float(right[mixed].mean()) if mixed.any() else None,
        figures={word: sum(hits) / len(hits) for word, hits in sorted(by_figure.items())},
        seconds=seconds,
    )


def _mistakes_of(split: Split, batch: Sketches) -> tuple[list[int], float]:
    """Return how many pieces of each stroke are wrong, and the seconds that segmenting took."""
    strokes = batch.ink.by_stroke(batch.ink.points)
    split(strokes[:1])  # loading and compiling are not timed
    began = time.process_time()
    found = split(strokes)
    seconds = time.process_time() - began
    return [
        mistakes(spell(pieces), label) if follows(pieces, stroke) else len(label.pieces)
        for pieces, stroke, label in zip(found, strokes, labelled(batch)[1], strict=True)
    ], seconds


def labelled(sketches: Sketch | Iterable[Sketch]) -> tuple[Sketches, list[Label]]:
    """Return the sketches that have a `pieces` field, and their labels. Raises `InputError` at one that is unusable."""
    batch = as_batch(sketches)
    batch = batch[np.array([info.fields.get("pieces") is not None for info in batch.infos], bool)]
    if not len(batch):
        raise InputError('no sketch has a "pieces" field, such as "pieces": "LLA" for two lines and an arc')
    labels: list[Label] = []
    for info, stroke_count in zip(batch.infos, np.diff(batch.ink.sketch_starts).tolist(), strict=True):
        pieces, closed = info.fields["pieces"], info.fields.get("closed") or False
        place = ", ".join(filter(None, [info.source, f"sketch {info.id or len(labels)}"]))
        if not isinstance(pieces, str) or not re.fullmatch("O|[LA]{1,1000}", pieces):
            raise InputError(f'{place}: "pieces" must be "O", or up to 1,000 of L and A, not {str(pieces)[:40]!r}')
        if closed not in (True, False):
            raise InputError(f'{place}: "closed" must be true or false, not {str(closed)[:40]!r}')
        if stroke_count != 1:
            raise InputError(f'{place}: "pieces" describes one stroke, and this sketch has {stroke_count}')
        labels.append(Label(pieces, bool(closed)))
    return batch, labels


def spell(pieces: Sequence[Piece]) -> str:
    """Return a letter for each piece, as in a label, and D for a dot."""
    return "".join("O" if isinstance(piece, Ellipse) else piece.type[0].upper() for piece in pieces)


@cache
def mistakes(found: str, label: Label) -> int:
    """Return how many pieces must be added, dropped or changed, up to the number meant.

    >>> mistakes("LLA", Label("ALL", closed=True)), mistakes("LLA", Label("ALL", closed=False))
    (0, 2)
    """
    fewest, letters, places = len(label.pieces), np.array(list(found), "U1"), np.arange(len(found) + 1)
    for meant in label.spellings:
        edits = places
        for row, letter in enumerate(meant, 1):
            edits = np.append(row, np.minimum(edits[1:] + 1, edits[:-1] + (letters != letter)))
            edits = np.minimum.accumulate(edits - places) + places
        fewest = min(fewest, int(edits[-1]))
    return fewest


def follows(pieces: Sequence[Piece], stroke: Points) -> bool:
    """Whether the pieces lie on the ink, and the ink on the pieces."""
    along = np.append(0, np.hypot(*np.diff(stroke, axis=0).T).cumsum())
    ink = np.interp(np.linspace(0, along[-1], 200), along, stroke @ (1, 1j))
    gaps = np.abs(ink[:, None] - np.concatenate([piece.outline() for piece in pieces]) @ (1, 1j))
    return bool(max(gaps.min(0).mean(), gaps.min(1).mean()) <= NEAR * np.hypot(*np.ptp(stroke, axis=0)))
