"""Pixel n-grams: each pixel is ink or paper by the odds that were counted after the same pixels before it."""

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Pixels
from sketchwise.core.errors import ModelError
from sketchwise.core.jit import inner, kernel
from sketchwise.core.sketch import Sketch
from sketchwise.imaging.pictures import sketch_of_raster
from sketchwise.recognition.model import Model

COUNTS = "counts.npz"
SIDE = 256
REACH = 12  # pixels to the left and, in 2D, as many above
BACK_OFF = (REACH, 6, 3, 1, 0)  # a context that was never seen is shortened to these in turn
TRIES = 20  # at a picture that is not blank
_ARM = (1 << REACH) - 1  # a context is the pixels above, then those to the left; the nearest is each arm's lowest bit


class NgramDrawer:
    temperature = 1.0

    def __init__(self, model: Model) -> None:
        stored, self._flat = model.arrays(COUNTS), model.method == "ngram-1d"
        contexts, paper, ink = stored["contexts"].astype(np.int64), stored["paper"], stored["ink"]
        self._masks = np.array([((1 << reach) - 1) * (1 + (1 << REACH)) for reach in BACK_OFF])
        keys = np.concatenate([level << 2 * REACH | contexts & mask for level, mask in enumerate(self._masks)])
        self._keys, places = np.unique(keys, return_inverse=True)
        paper, ink = (np.bincount(places, np.tile(counts, len(BACK_OFF))) for counts in (paper, ink))
        self._log_odds = np.log(ink + 1e-9) - np.log(paper + 1e-9)

    def draw(self, classes: Indexes, temperature: float, rng: np.random.Generator) -> list[Sketch]:
        chances = 0.5 + 0.5 * np.tanh(self._log_odds / max(2 * temperature, 1e-9))
        return [sketch_of_raster(self._picture(chances, rng)) for _ in classes]

    def _picture(self, chances: Floats, rng: np.random.Generator) -> Pixels:
        for _ in range(TRIES):
            if (ink := _drawn(self._keys, chances, self._masks, self._flat, rng.random((SIDE, SIDE)))).any():
                return ink * np.uint8(255)
        raise ModelError("the n-gram model draws only blank paper at this temperature: try one nearer to 1")


@kernel
def count_contexts(pictures: Pixels, flat: bool, counts: Indexes) -> None:
    """Add to counts[context, pixel]. Pixels are 0 or 1."""
    for picture in pictures:
        above, left = np.zeros(SIDE, np.int64), 0
        for row in range(SIDE):
            for column in range(SIDE):
                pixel = picture[row, column]
                counts[above[column] << REACH | left, pixel] += 1
                left = _moved_on(above, left, column, pixel, flat)


@kernel
def _drawn(keys: Indexes, chances: Floats, masks: Indexes, flat: bool, dice: Floats) -> Pixels:
    picture, above, left = np.zeros((SIDE, SIDE), np.uint8), np.zeros(SIDE, np.int64), 0
    for row in range(SIDE):
        for column in range(SIDE):
            for level in range(len(masks)):
                key = level << 2 * REACH | (above[column] << REACH | left) & masks[level]
                at = 0 if key == 0 else np.searchsorted(keys, key)  # most of a picture is blank
                if at < len(keys) and keys[at] == key:
                    picture[row, column] = dice[row, column] < chances[at]
                    break
            left = _moved_on(above, left, column, picture[row, column], flat)
    return picture


@inner
def _moved_on(above: Indexes, left: int, column: int, pixel: int, flat: bool) -> int:
    """Take a pixel into the contexts. In 1D the picture is one long row; in 2D there is paper beyond its edges."""
    if not flat:
        above[column] = (above[column] << 1 | pixel) & _ARM
    return (left << 1 | pixel) & _ARM if flat or column < SIDE - 1 else 0


load = NgramDrawer
