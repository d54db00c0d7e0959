"""Steps that several methods share. Nothing here imports PyTorch."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.ink import Ink
from sketchwise.core.progress import tracked
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import ahead, thread_count
from sketchwise.learning.calibration import best_temperature
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.scoring import Tally
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax

TURNS = 8  # copies of each example under `rotate`, for methods that do not vary their examples as they go


class Trial(NamedTuple):
    """A classifier that has not been exported, and still runs where it was trained."""

    logits: Callable[[Sketches], Floats]
    facts: dict[str, Any]


def rows_of(work: Callable[[Sketches], Any], sketches: Sketches, doing: str, into: Any = None) -> Any:
    """Return `work`'s rows for all the sketches as one array, made a chunk at a time on every core."""
    chunks = -(-len(sketches) // CHUNK)
    for at, rows in enumerate(tracked(ahead(work, sketches.batches(CHUNK), thread_count()), doing, chunks)):
        into = np.empty((len(sketches), *rows.shape[1:]), rows.dtype) if into is None else into
        into[at * CHUNK : (at + 1) * CHUNK] = rows
    return into


def calibrated(model: Model, valid: Sketches, logits: Callable[[Sketches], Floats] | None = None) -> Model:
    """Set a model's temperature, and its accuracy, from one pass over `valid`."""
    if not len(valid):
        return model
    found = logits(valid) if logits else rows_of(model.predictor.logits, valid, "scoring")
    classes = classes_of(valid, model.labels)[1]
    temperature, tally = best_temperature(found, classes), Tally(model.labels)
    tally.add(Prediction(softmax(found / temperature)), classes)
    accuracy = {"measured_on": "held-out sketches", **tally.score().to_json()}
    return replace(model, settings={**model.settings, "temperature": temperature}, accuracy=accuracy)


def layer_of(regression: Any) -> tuple[Floats, Floats]:
    """Return a fitted logistic regression's weights, (features, classes), and its biases."""
    if len(regression.coef_) == 1:  # of two classes, scikit-learn scores only the second
        return regression.coef_.T * [-0.5, 0.5], regression.intercept_ * [-0.5, 0.5]
    return regression.coef_.T, regression.intercept_


def with_symmetries(sketches: Sketches, options: Options) -> Sketches:
    """Add the turned and mirrored copies that the options allow."""
    if not (options.rotate or options.mirror):
        return sketches
    ink, infos, copies = sketches.ink, [info._replace(picture=None) for info in sketches.infos], []
    for flip in (1, -1)[: 1 + options.mirror]:
        for turn in np.arange(TURNS if options.rotate else 1) * 2 * np.pi / TURNS:
            matrix = np.array([[flip * np.cos(turn), flip * np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
            copies.append(Sketches.trusted(Ink(ink.points @ matrix, ink.stroke_starts, ink.sketch_starts), infos))
    return Sketches.join(copies)
