"""How well a classifier names labelled sketches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.core.errors import InputError
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers, spread
from sketchwise.learning.calibration import calibration_error
from sketchwise.recognition.classify import label_finder, predict
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, likeliest

CONFUSIONS_LISTED = 10
BATCH = 1024  # sketches that a thread or a worker scores in one go


@dataclass(frozen=True)
class ClassScore:
    """Accuracies are shares of 1, over the sketches whose label the model has."""

    answers: Mapping[tuple[str, str], int]  # how often each label got each best guess: the confusion matrix
    top5: float
    calibration_error: float  # the mean gap between confidence and accuracy
    unsure: float  # the share on which the model said so
    top1_when_sure: float | None
    unknown_labels: Mapping[str, int]  # labels that the model lacks, and how many sketches had each
    unlabelled: int

    @property
    def count(self) -> int:
        return sum(self.answers.values())

    @property
    def top1(self) -> float:
        return sum(count for (label, guess), count in self.answers.items() if label == guess) / self.count

    @property
    def per_class(self) -> dict[str, dict[str, Any]]:
        """Each label's "count" and "top1"."""
        counts: Counter[str] = Counter()
        for (label, _), count in self.answers.items():
            counts[label] += count
        return {
            label: {"count": count, "top1": self.answers.get((label, label), 0) / count}
            for label, count in sorted(counts.items())
        }

    @property
    def confusions(self) -> list[dict[str, Any]]:
        """The commonest mistakes: a "label", the "guess" that it got, and the "count"."""
        wrong = sorted((-count, label, guess) for (label, guess), count in self.answers.items() if label != guess)
        return [{"label": label, "guess": guess, "count": -less} for less, label, guess in wrong[:CONFUSIONS_LISTED]]

    def to_json(self) -> dict[str, Any]:
        names = ("count", "top1", "top5", "calibration_error", "unsure", "top1_when_sure", "unlabelled")
        return {name: getattr(self, name) for name in names} | {
            "unknown_labels": dict(self.unknown_labels),
            "confusions": self.confusions,
            "per_class": self.per_class,
        }

    def __repr__(self) -> str:
        return f"ClassScore(top1={self.top1:.4f}, top5={self.top5:.4f}, count={self.count})"


class Marks(NamedTuple):
    """All that scoring needs of some predictions."""

    classes: Indexes
    guesses: Indexes
    confidences: Floats
    in_top5: Flags
    unsure: Flags

    @classmethod
    def of(cls, prediction: Prediction, classes: Indexes) -> "Marks":
        ranking = likeliest(prediction.probabilities, 5)
        confidences, in_top5 = prediction.probabilities.max(1).astype(np.float32), (ranking == classes[:, None]).any(1)
        return cls(classes, ranking[:, 0].copy(), confidences, in_top5, prediction.unsure)


class Tally:
    """Gathers predictions batch by batch, keeping a few bytes of each."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels, self._find = labels, label_finder(labels)
        self._answers: Counter[tuple[int, int]] = Counter()
        self._columns: list[tuple[Floats, Flags, Flags, Flags]] = []
        self._passed_over: Counter[str | None] = Counter()

    def classes_of(self, sketches: Sketches) -> Indexes:
        """Return each sketch's class, or -1 for one that cannot be scored, which is noted as passed over."""
        classes = [-1 if label is None else self._find(label) for label in sketches.labels]
        self._passed_over.update(label for label, own in zip(sketches.labels, classes, strict=True) if own < 0)
        return np.array(classes, np.int64)

    def add(self, prediction: Prediction, classes: Indexes) -> None:
        self.add_marks(Marks.of(prediction, classes))

    def add_marks(self, marks: Marks) -> None:
        self._answers.update(zip(marks.classes.tolist(), marks.guesses.tolist(), strict=True))
        self._columns.append((marks.confidences, marks.guesses == marks.classes, marks.in_top5, marks.unsure))

    def score(self) -> ClassScore:
        unknown = {label: count for label, count in self._passed_over.most_common() if label is not None}
        if not self._columns:
            if unknown:
                raise InputError(f"the model has none of these sketches' labels, such as {next(iter(unknown))!r}")
            raise InputError("there is no labelled sketch to score: a label is a row's \"word\", or a file's folder")
        confidences, right, in_top5, unsure = map(np.concatenate, zip(*self._columns, strict=True))
        return ClassScore(
            {(self._labels[label], self._labels[guess]): count for (label, guess), count in self._answers.items()},
            float(in_top5.mean()),
            calibration_error(confidences, right),
            float(unsure.mean()),
            None if unsure.all() else float(right[~unsure].mean()),
            unknown,
            self._passed_over[None],
        )


def score_classes(model: Model, batches: Iterable[Sketches], cluster: Workers | None = None) -> ClassScore:
    """Compare the model's guesses with the labels of sound sketches."""
    tally = Tally(model.labels)

    def jobs() -> Iterator[_Job]:
        for batch in (part for whole in batches for part in whole.batches(BATCH)):
            classes = tally.classes_of(batch)
            if (known := classes >= 0).any():
                yield _Job(batch if known.all() else batch[known], classes[known])

    for marks in spread(partial(_marks_of, model), jobs(), cluster):
        tally.add_marks(marks)
    return tally.score()


class _Job(NamedTuple):
    sketches: Sketches
    classes: Indexes

    def __str__(self) -> str:
        return f"the sketches from {self.sketches.ids[0]}"


def _marks_of(model: Model, job: _Job) -> Marks:
    return Marks.of(predict(model, job.sketches), job.classes)
