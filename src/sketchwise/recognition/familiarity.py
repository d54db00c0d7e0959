"""What a taught model keeps of its classes: where each lies among the network's features, and its typical example."""

from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.core.errors import ModelError
from sketchwise.core.ink import Ink
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches
from sketchwise.recognition.embedding import unit_length
from sketchwise.recognition.model import ModelLike, load_model

CENTRES, TYPICAL = "centres.npz", "typical.npz"
CELLS = 4  # a side, over which the middle features are summed


def described(features: Floats, middle: Floats) -> Floats:
    """Join the compact network's last features, which say what a sketch shows, with its middle ones, which say where.

    The square roots of each are scaled to the same length, and the whole has length 1.
    """
    count, side, _, width = middle.shape
    step = side // CELLS
    first = (side - CELLS * step) // 2
    kept = middle[:, first : first + CELLS * step, first : first + CELLS * step]
    cells = kept.reshape(count, CELLS, step, CELLS, step, width).sum(2).sum(3).reshape(count, -1)
    return np.concatenate([unit_length(np.sqrt(np.maximum(part, 0))) for part in (features, cells)], 1) * 0.5**0.5


class Centres(NamedTuple):
    """Unit vectors, so that a dot product with a `described` sketch is a likeness."""

    classes: Floats  # (labels, length)
    scribbles: Floats  # (kinds of scribble, length)
    least_likeness: Floats  # one number

    def likeness(self, vectors: Floats, classes: Indexes) -> Floats:
        return np.einsum("ij,ij->i", vectors, self.classes[classes])

    def unfamiliar(self, vectors: Floats, guesses: Indexes) -> Flags:
        """Which sketches are far from the class guessed for them, or nearer to a scribble."""
        return self.likeness(vectors, guesses) < np.maximum((vectors @ self.scribbles.T).max(1), self.least_likeness)


def typical_examples(model: ModelLike) -> Sketches:
    """Return the training sketch nearest to each class's centre, in the order of the model's labels."""
    source = load_model(model, "classify")
    if TYPICAL not in source.files:
        raise ModelError(f"this {source.method} model keeps no examples; those that train makes with no method do")
    arrays = source.arrays(TYPICAL)
    infos = (Info(label=label, ordered=bool(own)) for label, own in zip(source.labels, arrays["ordered"], strict=True))
    return Sketches.trusted(Ink(arrays["points"], arrays["stroke_starts"], arrays["sketch_starts"]), infos)
