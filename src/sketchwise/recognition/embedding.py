"""`embed`: sketches as vectors that lie close together when the sketches look alike."""

from collections.abc import Iterable

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError, ModelError
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.model import ModelLike, load_model
from sketchwise.recognition.prediction import softmax


def embed(sketches: Sketch | Iterable[Sketch], model: ModelLike = None, *, guesses: float = 0) -> Floats:
    """Return the recogniser's last features at unit length: a row for each sketch, or one vector for one sketch.

    The dot product of two is their similarity. A place in a stream that holds an error gets a row of NaN.
    `guesses` appends, with that weight, the square roots of a compact model's probabilities, which bring sketches of
    one class closer together however they are drawn.

    >>> tick = Sketch([[(0, 5), (3, 9), (9, 0)]])
    >>> round(float(embed(tick) @ embed(tick)), 3)
    1.0
    """
    source, batch = load_model(model, "classify"), as_batch(sketches)
    if isinstance(sketches, Sketch) and sketches.error:
        raise InputError(sketches.error)
    if not hasattr(network := source.predictor, "outputs"):
        raise ModelError(f"this {source.method} model has no network whose features could be compared")

    def of_chunk(chunk: Sketches) -> Floats:
        if not guesses or source.method != "compact":
            return unit_length(network.outputs(chunk, "features")[0])
        features, logits = network.outputs(chunk, "features", "logits")
        odds = softmax(logits / source.settings["temperature"])
        return unit_length(np.hstack([unit_length(features), guesses * np.sqrt(odds)]))

    sound = batch.sound
    chunks = list(batch.without_errors().batches(CHUNK))
    if not chunks:
        return np.full((len(batch), len(embed(Sketch([[(0, 0)]]), source, guesses=guesses))), np.nan, np.float32)
    vectors = np.concatenate(in_threads(of_chunk, chunks))
    if isinstance(sketches, Sketch):
        return vectors[0]
    if sound.all():
        return vectors
    placed = np.full((len(batch), vectors.shape[1]), np.nan, np.float32)
    placed[sound] = vectors
    return placed


def unit_length(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is.

    >>> unit_length(np.array([[3.0, 4.0], [0.0, 0.0]])).tolist()
    [[0.6, 0.8], [0.0, 0.0]]
    """
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None], 1e-12)
