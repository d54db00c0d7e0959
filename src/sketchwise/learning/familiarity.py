"""Learning where classes lie, so that a model can tell ink that is unlike any of them."""

from collections.abc import Callable

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.sketches import Sketches
from sketchwise.learning.scribbles import scribbles
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.embedding import unit_length
from sketchwise.recognition.familiarity import CENTRES, TYPICAL, Centres
from sketchwise.recognition.model import packed

SCRIBBLES, KINDS_OF_SCRIBBLE = 256, 6
DOUBTED = 0.02  # the share of held-out sketches that may be called unfamiliar
# The least likeness asked for, on a scale from 0 (a scribble's) to 1 (the centre's own). Examples by one hand are far
# more alike than another's will be, so it never rises above the first; the second is for when none could be held out.
STRICTEST, UNMEASURED = 0.5, 0.3


def centres_of(means: Floats, held_likeness: Floats, describe: Callable[[Sketches], Floats]) -> Centres:
    """`means` are the classes' mean vectors; `held_likeness` is that of unseen sketches to their own class's."""
    nothings = np.concatenate(list(map(describe, scribbles(SCRIBBLES, np.random.default_rng(0)).batches(CHUNK))))
    kinds = nothings[:KINDS_OF_SCRIBBLE]
    for _ in range(8):  # k-means, on the sphere
        kinds = unit_length(np.eye(len(kinds), dtype=np.float32)[(nothings @ kinds.T).argmax(1)].T @ nothings)
    classes = unit_length(means).astype(np.float32)
    chance = float((nothings @ classes.T).mean())
    least = chance + (1 - chance) * (STRICTEST if len(held_likeness) else UNMEASURED)
    if len(held_likeness):
        least = min(least, float(np.quantile(held_likeness, DOUBTED, method="lower")))
    return Centres(classes, kinds, np.array(least, np.float32))


def class_files(centres: Centres, sketches: Sketches, classes: Indexes, vectors: Floats) -> dict[str, bytes]:
    """Return the files that hold the centres and, chosen from `sketches`, each class's most typical example."""
    order = np.lexsort((-centres.likeness(vectors, classes), classes))
    typical = sketches[order[classes[order].searchsorted(np.arange(len(centres.classes)))]]
    columns = {name: getattr(typical.ink, name) for name in ("points", "stroke_starts", "sketch_starts")}
    return {CENTRES: packed(**centres._asdict()), TYPICAL: packed(**columns, ordered=typical.ordered)}


def sums_by_class(vectors: Floats, classes: Indexes, count: int) -> Floats:
    sums = np.zeros((count, vectors.shape[1]), np.float32)
    order = np.argsort(classes, kind="stable")
    present, firsts = np.unique(classes[order], return_index=True)
    sums[present] = np.add.reduceat(vectors[order], firsts)
    return sums
