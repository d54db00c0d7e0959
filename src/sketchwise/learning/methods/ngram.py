"""Counting pixel n-grams, over all the sketches whatever their class."""

import numpy as np

from sketchwise.core.progress import tracked
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.learning.options import Options
from sketchwise.recognition.methods.ngram import COUNTS, REACH, SIDE, count_contexts
from sketchwise.recognition.model import Model, packed

LOOK = RenderSettings(size=SIDE, pen=0.009, pixels=True)
CHUNK = 64


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    flat = options.method == "ngram-1d"
    counts = np.zeros((1 << (REACH if flat else 2 * REACH), 2), np.int64)  # only the pages that are touched take memory
    for chunk in tracked(sketches.batches(CHUNK), "counting", -(-len(sketches) // CHUNK)):
        pixels = render(chunk, LOOK)[..., 0]
        count_contexts((pixels > pixels.max((1, 2), keepdims=True) // 2).view(np.uint8), flat, counts)
    seen = np.unique(np.flatnonzero(counts) // 2)
    files = {COUNTS: packed(contexts=seen, paper=counts[seen, 0], ink=counts[seen, 1])}
    return Model(options.method, (), files, training={"contexts": len(seen)})
