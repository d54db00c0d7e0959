"""The Sketch-Representation Algorithm: a sketch as a sparse sum of atoms, each of which is a named part."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError, ModelError
from sketchwise.core.ink import Ink
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.embedding import unit_length
from sketchwise.recognition.model import Model, ModelLike, load_model
from sketchwise.recognition.part_features import PartViewer, Seen
from sketchwise.recognition.prediction import Prediction, softmax

CODER, EXAMPLES = "coder.npz", "examples.npz"
CODING_STEPS = 80


class Coder(NamedTuple):
    mean: Floats  # of the CNN's features
    axes: Floats  # (width, dimensions): their principal components
    dictionary: Floats  # (atoms, dimensions), each of length 1
    sparsity: Floats  # one number: the lasso's penalty

    def reduced(self, features: Floats) -> Floats:
        return unit_length((features - self.mean) @ self.axes)

    def codes(self, seen: Seen) -> Floats:
        """Return (sketches, 2 * atoms): the whole sketch's code, then the mean of its parts' codes."""
        wholes, parts = (
            sparse_codes(self.reduced(features), self.dictionary, float(self.sparsity))
            for features in (seen.wholes, seen.features)
        )
        return np.hstack([wholes, np.add.reduceat(parts, seen.starts[:-1]) / np.diff(seen.starts)[:, None]])


class Atom(NamedTuple):
    label: str  # the class whose part it is
    part: str
    examples: Sketches  # the nearest such parts among those learnt from, each with its sketch's id


def sparse_codes(signals: Floats, dictionary: Floats, sparsity: float, steps: int = CODING_STEPS) -> Floats:
    """Solve the non-negative lasso by FISTA (Beck and Teboulle, 2009). An amount of a part is never below 0.

    >>> sparse_codes(np.array([[0.8, -0.6]]), np.eye(2), 0.1).round(3)
    array([[0.7, 0. ]])
    """
    rate = 1 / np.linalg.eigvalsh(dictionary.T @ dictionary)[-1]
    back, found = rate * dictionary.T, []
    for first in range(0, len(signals), 256):  # few enough to stay in the processor's cache
        pull = signals[first : first + 256] @ back - rate * sparsity
        codes = ahead = np.zeros_like(pull)
        for step in range(steps):
            before, codes = codes, np.maximum(ahead + pull - ahead @ dictionary @ back, 0)
            ahead = codes + step / (step + 3) * (codes - before)
        found.append(codes)
    return np.concatenate(found)


class SparseClassifier:
    def __init__(self, model: Model) -> None:
        self._view = PartViewer(model)
        arrays = model.arrays(CODER)
        self._weights, self._biases = arrays.pop("weights"), arrays.pop("biases")
        self._coder = Coder(**arrays)
        self._temperature = float(model.settings["temperature"])

    def features(self, sketches: Sketches) -> Floats:
        return self._coder.codes(self._view(sketches, wholes=True)).astype(np.float32)

    def outputs(self, sketches: Sketches, *names: str) -> list[Floats]:
        """Give `embed` and `search` the codes, as a network would give its features."""
        return [self.features(sketches)]

    def __call__(self, sketches: Sketches) -> Prediction:
        return Prediction(softmax((self.features(sketches) @ self._weights + self._biases) / self._temperature))


load = SparseClassifier


def codes(sketches: Sketch | Iterable[Sketch], model: ModelLike) -> Floats:
    """Return (sketches, 2, atoms): how much of each atom is in the whole sketch, and on average in its parts."""
    coder, batch = _sparse(model), as_batch(sketches)
    if errors := batch.errors:
        raise InputError(errors[0])
    count = len(coder.settings["atoms"])
    found = in_threads(coder.predictor.features, list(batch.batches(CHUNK)))
    return np.concatenate([np.empty((0, 2 * count), np.float32), *found]).reshape(-1, 2, count)


def atoms(model: ModelLike) -> list[Atom]:
    """Return what each place in a code stands for."""
    coder = _sparse(model)
    ink, found, first = Ink(**coder.arrays(EXAMPLES)), [], 0
    for atom in coder.settings["atoms"]:
        infos = [Info(id, atom["part"]) for id in atom["examples"]]
        found.append(Atom(atom["label"], atom["part"], Sketches.trusted(ink.span(first, first + len(infos)), infos)))
        first += len(infos)
    return found


def _sparse(model: ModelLike) -> Model:
    if CODER not in (found := load_model(model, "classify")).files:
        raise ModelError(f"this {found.method} model has no sparse codes: train one with the method sra")
    return found
