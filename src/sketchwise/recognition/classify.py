"""`recognize`: what is this a sketch of?"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple, overload

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.errors import ModelError, UsageError
from sketchwise.core.results import Failure, answer
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.recognition.model import Model, ModelLike, load_model
from sketchwise.recognition.prediction import Classifier, Prediction, likeliest

CHUNK = 32  # sketches a call: enough to spread the overhead, few enough to stay in the processor's cache
PLAUSIBLE_FROM = 0.05  # with `labels`, the least probability that the sketch is any of them


class Guess(NamedTuple):
    label: str
    confidence: float


@dataclass(frozen=True)
class Recognition:
    """The best guesses for one sketch, likeliest first."""

    id: str | None
    guesses: tuple[Guess, ...]
    unsure: bool

    @property
    def label(self) -> str:
        return self.guesses[0].label

    @property
    def confidence(self) -> float:
        return self.guesses[0].confidence

    def to_json(self) -> dict[str, Any]:
        guesses = [{"label": label, "confidence": confidence} for label, confidence in self.guesses]
        return {"id": self.id, "guesses": guesses, "unsure": self.unsure}

    def _repr_html_(self) -> str:
        from html import escape

        rows = "".join(
            f'<tr><td>{escape(label)}</td><td><meter value="{confidence}"></meter> {confidence:.0%}</td></tr>'
            for label, confidence in self.guesses
        )
        return f"<table>{'<caption>unsure</caption>' * self.unsure}{rows}</table>"


@overload
def recognize(
    sketches: Sketch, model: ModelLike = None, *, top: int = 5, labels: Sequence[str] | None = None
) -> Recognition: ...
@overload
def recognize(
    sketches: Iterable[Sketch], model: ModelLike = None, *, top: int = 5, labels: Sequence[str] | None = None
) -> list[Recognition | Failure]: ...
def recognize(
    sketches: Sketch | Iterable[Sketch], model: ModelLike = None, *, top: int = 5, labels: Sequence[str] | None = None
) -> Recognition | list[Recognition | Failure]:
    """Name each sketch, with the shipped model or the one given. `labels` narrows the choice.

    >>> recognize(Sketch([[(0, 90), (50, 0), (100, 90), (0, 90)]])).label
    'triangle'
    """
    if not isinstance(top, int | np.integer) or top < 1:
        raise UsageError(f"top must be a whole number above 0, not {top!r}")
    classifier = load_model(model, "classify")
    allowed = None if labels is None else label_indexes(classifier, labels)
    return answer(sketches, partial(_recognitions, classifier, top, allowed))


def predict(model: Model, sketches: Sketches) -> Prediction:
    """Return the probability of each of the model's labels for each sketch."""
    parts: list[Prediction] = in_threads(_classifier_of(model), list(sketches.batches(CHUNK)))
    unfamiliar = [part.unfamiliar for part in parts if part.unfamiliar is not None]
    return Prediction(
        np.concatenate([part.probabilities for part in parts]), np.concatenate(unfamiliar) if unfamiliar else None
    )


def guesses_of(probabilities: Floats, labels: Sequence[str], top: int) -> list[tuple[Guess, ...]]:
    """Return the best guesses for each row."""
    best = likeliest(probabilities, top)
    confidences = probabilities[np.arange(len(best))[:, None], best].astype(np.float64).round(6)
    pairs = zip([labels[at] for at in best.ravel().tolist()], confidences.ravel().tolist(), strict=True)
    guesses = map(tuple.__new__, repeat(Guess), pairs)  # in half the time that calling `Guess` would take
    return list(zip(*[guesses] * best.shape[1], strict=True))


def label_indexes(model: Model, labels: Sequence[str]) -> Indexes:
    """Return the places of labels among the model's, or raise with a suggestion."""
    if isinstance(labels, str) or not (names := list(map(str, labels))):
        raise UsageError("labels must be a list of at least one name")
    found = list(map(label_finder(model.labels), names))
    if -1 in found:
        unknown, spelt = names[found.index(-1)], {_plain(label): label for label in model.labels}
        near = " or ".join(repr(spelt[name]) for name in get_close_matches(_plain(unknown), spelt))
        hint = f"did you mean {near}?" if near else "`sketchwise labels` lists those that it has"
        raise UsageError(f"the model has no label {unknown!r}; {hint}")
    return np.unique(found)


def label_finder(labels: Sequence[str]) -> Callable[[str], int]:
    """Return a function from a label to its place, or -1. Case, underscores and Unicode form only break ties."""
    places = {_plain(label): at for at, label in enumerate(labels)} | {label: at for at, label in enumerate(labels)}
    return lambda label: places.get(label, places.get(_plain(label), -1))


def _plain(label: str) -> str:
    return unicodedata.normalize("NFC", label).strip().casefold().replace("_", " ")


def _classifier_of(model: Model) -> Classifier:
    classifier = model.predictor

    def checked(chunk: Sketches) -> Prediction:
        prediction: Prediction = classifier(chunk)
        if (count := prediction.probabilities.shape[1]) != len(model.labels):  # or every name would be shifted
            raise ModelError(f"this model is damaged: it lists {len(model.labels)} labels for its {count} classes")
        return prediction

    return checked


def _recognitions(model: Model, top: int, allowed: Indexes | None, sketches: Sketches) -> list[Recognition]:
    names = model.labels if allowed is None else [model.labels[at] for at in allowed]
    classifier = _classifier_of(model)

    def of_chunk(chunk: Sketches) -> list[Recognition]:
        probabilities, unfamiliar = classifier(chunk)
        if allowed is not None:
            probabilities = probabilities[:, allowed] + np.finfo(np.float32).tiny
            share = probabilities.sum(1)
            probabilities /= share[:, None]
            unfamiliar = (share < PLAUSIBLE_FROM) | (False if unfamiliar is None else unfamiliar)
        unsure = Prediction(probabilities, unfamiliar).unsure
        return list(map(Recognition, chunk.ids, guesses_of(probabilities, names, top), unsure.tolist()))

    return [result for chunk in in_threads(of_chunk, list(sketches.batches(CHUNK))) for result in chunk]
