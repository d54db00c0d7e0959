"""How often a method splits labelled strokes as their writers meant."""

import itertools
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from sketchwise.core.arrays import Points
from sketchwise.core.errors import InputError
from sketchwise.core.pieces import Ellipse, Piece
from sketchwise.core.results import batches_of
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers
from sketchwise.geometry.parameters import Params, choose
from sketchwise.geometry.segmenting import segment_strokes

NEAR = 0.05  # of the ink's diagonal: how far apart, on average and both ways, right pieces and their ink may lie
BATCH = 2048  # strokes that a worker scores in one go
Given = Sketch | Iterable[Sketch] | Iterable[Sketches]
Split = Callable[[Sequence[Points]], Sequence[Sequence[Piece]]]


class Label(NamedTuple):
    """What a stroke was meant to be."""

    pieces: str  # L for a line, A for an arc, O for a whole circle or ellipse, in drawing order
    closed: bool  # then any rotation of `pieces` is right

    @property
    def spellings(self) -> set[str]:
        return {self.pieces[at:] + self.pieces[:at] for at in range(len(self.pieces) if self.closed else 1)}


class Labelled(NamedTuple):
    sketches: Sketches
    labels: list[Label]

    def __str__(self) -> str:
        return f"the strokes from {self.sketches.ids[0]}"


class _Mark(NamedTuple):
    figure: str
    meant: str  # as in `Label.pieces`
    wrong: int  # pieces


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
    sketches: Given, method: str | None = None, params: Params = None, cluster: Workers | None = None
) -> PieceScore:
    """Segment the sketches that have a `pieces` field, and compare. A stream of batches takes flat memory."""
    chosen, values = choose(method, params)
    return score_segmenter(sketches, chosen.name, partial(segment_strokes, method=chosen.name, params=values), cluster)


def score_segmenter(sketches: Given, name: str, split: Split, cluster: Workers | None = None) -> PieceScore:
    """`score_pieces` for any function from strokes to their pieces."""
    marks, seconds = Counter[_Mark](), 0.0
    # Not in threads, which would be counted in each other's time.
    for found, took in (cluster.spread if cluster else map)(partial(_marks_of, split), _labelled_batches(sketches)):
        marks.update(found)
        seconds += took
    figures = defaultdict[str, Counter[_Mark]](Counter)
    for mark, count in marks.items():
        figures[mark.figure][mark] = count
    mixed = Counter({mark: count for mark, count in marks.items() if {"L", "A"} <= set(mark.meant)})
    wrong = sum(mark.wrong * count for mark, count in marks.items())
    meant = sum(len(mark.meant) * count for mark, count in marks.items())
    return PieceScore(
        method=name,
        count=marks.total(),
        accuracy=_share_right(marks),
        piece_accuracy=1 - wrong / meant,
        mixed_count=mixed.total(),
        mixed_accuracy=_share_right(mixed) if mixed else None,
        figures={figure: _share_right(figures[figure]) for figure in sorted(figures)},
        seconds=seconds,
    )


def _share_right(marks: Counter[_Mark]) -> float:
    return sum(count for mark, count in marks.items() if not mark.wrong) / marks.total()


def _marks_of(split: Split, job: Labelled) -> tuple[list[_Mark], float]:
    """Return each stroke's mark, and the seconds that segmenting took."""
    strokes = job.sketches.ink.by_stroke(job.sketches.ink.points)
    split(strokes[:1])  # loading and compiling are not timed
    began = time.process_time()
    found = split(strokes)
    seconds = time.process_time() - began
    marks = []
    for pieces, stroke, word, label in zip(found, strokes, job.sketches.labels, job.labels, strict=True):
        wrong = mistakes(spell(pieces), label) if follows(pieces, stroke) else len(label.pieces)
        marks.append(_Mark(word or label.pieces, label.pieces, wrong))
    return marks, seconds


def labelled(sketches: Given) -> Labelled:
    """Return the sketches that have a `pieces` field, and their labels. Raises `InputError` at one that is unusable."""
    batches, labels = zip(*_labelled_batches(sketches), strict=True)
    return Labelled(Sketches.join(batches), list(itertools.chain(*labels)))


def _labelled_batches(sketches: Given) -> Iterator[Labelled]:
    places = itertools.count()
    for whole in batches_of(sketches, BATCH):
        if batch := whole[np.array([info.fields.get("pieces") is not None for info in whole.infos], bool)]:
            strokes = np.diff(batch.ink.sketch_starts).tolist()
            yield Labelled(batch, list(map(_label_of, batch.infos, strokes, places)))
    if not next(places):
        raise InputError('no sketch has a "pieces" field, such as "pieces": "LLA" for two lines and an arc')


def _label_of(info: Info, stroke_count: int, at: int) -> Label:
    pieces, closed = info.fields["pieces"], info.fields.get("closed") or False
    place = ", ".join(filter(None, [info.source, f"sketch {info.id or at}"]))
    if not isinstance(pieces, str) or not re.fullmatch("O|[LA]{1,1000}", pieces):
        raise InputError(f'{place}: "pieces" must be "O", or up to 1,000 of L and A, not {str(pieces)[:40]!r}')
    if closed not in (True, False):
        raise InputError(f'{place}: "closed" must be true or false, not {str(closed)[:40]!r}')
    if stroke_count != 1:
        raise InputError(f'{place}: "pieces" describes one stroke, and this sketch has {stroke_count}')
    return Label(pieces, bool(closed))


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
