"""`explain`: name a sketch's parts, and say how they support its label."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import overload

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.core.errors import UsageError
from sketchwise.core.ink import Ink
from sketchwise.core.results import Failure, answer
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.recognition.classify import guesses_of, label_finder, label_indexes, predict
from sketchwise.recognition.evidence import activations_of, by_removal
from sketchwise.recognition.explanation import Branch, EvidenceKind, Explanation, Part
from sketchwise.recognition.methods.parts import Naming, PartNamer, Reading, runs_of
from sketchwise.recognition.model import Model, ModelLike, load_model
from sketchwise.recognition.part_features import divider_of
from sketchwise.recognition.prediction import Prediction, likeliest, softmax


@dataclass(frozen=True)
class ExplainSettings:
    guesses: int = 5
    branches: int = 3  # labels in the tree
    chunk: int = 256  # sketches a job: enough that many are of one length, for the part network
    # A class's support is the part network's probability for it, times the classifier's as a share of its best
    # guess's. A sketch has part names if some class has this much.
    known_from: float = 0.03
    alone_from: float = 0.1  # the part network's probability that is needed for a class that no classifier knows


SETTINGS = ExplainSettings()


@overload
def explain(
    sketches: Sketch, model: ModelLike = None, *, label: str | None = None, parts: ModelLike = None,
    removal: bool = False,
) -> Explanation: ...  # fmt: skip
@overload
def explain(
    sketches: Iterable[Sketch], model: ModelLike = None, *, label: str | None = None, parts: ModelLike = None,
    removal: bool = False,
) -> list[Explanation | Failure]: ...  # fmt: skip
def explain(
    sketches: Sketch | Iterable[Sketch], model: ModelLike = None, *, label: str | None = None, parts: ModelLike = None,
    removal: bool = False,
) -> Explanation | list[Explanation | Failure]:  # fmt: skip
    """Name each sketch and its parts, and weigh each part for and against the likeliest labels.

    `model` is a classifier or a part model; give `parts` too for both. `label` is explained in place of the best
    guess, and if it has part names they are used. `removal` weighs each part by rubbing it out, at one more
    recognition a part.

    >>> explain(Sketch([[(0, 90), (50, 0), (100, 90), (0, 90)]])).parts
    ()
    """
    explainer = _explainer(*_models(model, parts))
    asked = None if label is None else int(label_indexes(explainer.classifier, [label])[0])
    of_chunk = partial(explainer.explanations, asked, removal)

    def work(batch: Sketches) -> list[Explanation]:
        chunks = [batch] if len(batch) <= SETTINGS.chunk else list(batch.batches(SETTINGS.chunk))
        return [result for results in in_threads(of_chunk, chunks) for result in results]

    return answer(sketches, work)


def _models(model: ModelLike, parts: ModelLike) -> tuple[Model | None, Model]:
    """Return the classifier, if one was given, and the part model."""
    given = None if model is None else load_model(model)
    if given and given.job == "parts":
        if parts is not None:
            raise UsageError("model and parts are both part models: with parts, model must be a classifier")
        return None, given
    if given and parts is None and "divider" in given.settings:
        return given, divider_of(given)
    return given and load_model(given, "classify"), load_model(parts, "parts")


class _Explainer:
    def __init__(self, classifier: Model | None, parts: Model) -> None:
        self._namer: PartNamer = parts.predictor
        # The part network can classify too, and has to for classes that the shipped recogniser never learnt.
        self._fallback = shipped if _places(shipped := load_model(), parts).min() >= 0 else parts
        self.classifier = classifier or self._fallback
        self._places, self._fallback_places = _places(self.classifier, parts), _places(self._fallback, parts)
        self._class_names = [
            self.classifier.labels[place] if place >= 0 else label
            for label, place in zip(parts.labels, self._places, strict=True)
        ]
        self._activations = activations_of(self.classifier)

    def explanations(self, asked: int | None, removal: bool, sketches: Sketches) -> list[Explanation]:
        activations = None if removal else self._activations
        choose = partial(_subjects, asked)
        prediction, scores = (
            activations(sketches, choose) if activations else (predict(self.classifier, sketches), None)
        )
        reading = self._namer.read(sketches.ink, sketches.ordered)
        classes, known = self._classes(sketches, prediction, reading, asked)
        naming = self._namer.name(reading, classes)

        labels = choose(prediction.probabilities)
        chances = prediction.probabilities[np.arange(len(labels))[:, None], labels].astype(np.float64)
        if activations and scores is not None:
            evidence = activations.evidence(scores, chances, reading, naming)
        else:
            evidence = by_removal(self.classifier, sketches, labels, chances, naming, known)
        evidence = evidence[:, : SETTINGS.branches].round(3) + 0.0  # never -0.0

        kind: EvidenceKind = "activation" if activations else "removal"
        names, results = self.classifier.labels, []
        subjects = zip(labels.tolist(), chances.round(6).tolist(), evidence, strict=True)
        for sketch, guesses, unsure, parts, its_class, (its_labels, its_chances, nats) in zip(
            sketches, guesses_of(prediction.probabilities, names, SETTINGS.guesses), prediction.unsure.tolist(),
            self._parts(sketches.ink, naming, known), classes.tolist(), subjects, strict=True,
        ):  # fmt: skip
            part_names, weights = [part.label for part in parts.values()], nats.take(list(parts), 1).tolist()
            tree = tuple(
                Branch(names[label], chance, dict(sorted(zip(part_names, row, strict=True), key=lambda pair: -pair[1])))
                for label, chance, row in zip(its_labels, its_chances, weights, strict=False)
            )
            parts_of = self._class_names[its_class] if parts else None
            results.append(Explanation(sketch.id, guesses, unsure, tuple(parts.values()), parts_of, tree, kind, sketch))
        return results

    def _classes(
        self, sketches: Sketches, prediction: Prediction, reading: Reading, asked: int | None
    ) -> tuple[Indexes, Flags]:
        """Return the class whose part names fit each sketch best, and whether they fit at all."""
        count = len(reading.class_logits)
        if asked is not None and asked in self._places:
            return np.full(count, self._places.tolist().index(asked)), np.ones(count, bool)
        chances = softmax(reading.class_logits)[:, :-1]
        beliefs = np.where(chances >= SETTINGS.alone_from, 1.0, 0.0)
        lacking = self._places < 0
        if lacking.any() and self._fallback.job == "classify":  # a face has parts, though the classifier says "happy"
            beliefs = _beliefs(predict(self._fallback, sketches), self._fallback_places)
        if self.classifier.job == "classify":
            beliefs = np.where(lacking, beliefs, _beliefs(prediction, self._places))
        support = beliefs * chances
        return support.argmax(1), support.max(1) >= SETTINGS.known_from

    def _parts(self, ink: Ink, naming: Naming, known: Flags) -> list[dict[int, Part]]:
        """Return each sketch's parts by their leaves, in the order in which they were begun."""
        strokes, firsts, lasts = runs_of(ink, naming.of_points)
        bounds, offsets = strokes.searchsorted(ink.sketch_starts).tolist(), ink.stroke_starts[strokes]
        runs = np.array([naming.of_points[lasts], strokes, firsts - offsets, lasts - offsets]).T.tolist()
        starts, holders = ink.sketch_starts.tolist(), naming.of_strokes.tolist()
        found: list[dict[int, Part]] = [{} for _ in range(len(ink))]
        for at in known.nonzero()[0].tolist():
            spans: dict[int, list[tuple[int, int, int]]] = {}
            for leaf, stroke, first, last in runs[bounds[at] : bounds[at + 1]]:
                spans.setdefault(leaf, []).append((stroke - starts[at], first, last))
            own = holders[starts[at] : starts[at + 1]]
            for leaf, its in spans.items():
                held = tuple(stroke for stroke, holder in enumerate(own) if holder == leaf)
                confidence = round(float(naming.confidences[at, leaf]), 3)
                found[at][leaf] = Part(self._namer.leaves[leaf][1], held, tuple(its), confidence)
        return found


_explainer = lru_cache(maxsize=4)(_Explainer)


def _subjects(asked: int | None, probabilities: Floats) -> Indexes:
    """Return the labels to weigh for each sketch: the one asked for, if any, and then the likeliest."""
    ranked = likeliest(probabilities, SETTINGS.guesses)
    return ranked if asked is None else np.array([[asked, *row[row != asked]][: len(row)] for row in ranked])


def _places(classifier: Model, parts: Model) -> Indexes:
    """Return the place of each class that has part names among the classifier's labels, or -1."""
    return np.array(list(map(label_finder(classifier.labels), parts.labels)))


def _beliefs(prediction: Prediction, places: Indexes) -> Floats:
    """Return each part class's probability as a share of the best guess's; 0 for ink unlike any class."""
    probabilities, unfamiliar = prediction
    beliefs, best = probabilities[:, places] * (places >= 0), probabilities.max(1)
    if unfamiliar is not None:
        beliefs[unfamiliar] = 0
    return beliefs / best[:, None]
