"""What `semantic-tree` and `sra` share: take a sketch apart, and show each part to a retrained image CNN."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.ink import Ink
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render_ink
from sketchwise.recognition.methods import parts
from sketchwise.recognition.model import Model
from sketchwise.recognition.runtime import Network

CNN = "cnn.onnx"
PICTURES_A_CALL = 64


class Seen(NamedTuple):
    """Some sketches and their parts, as the CNN saw them."""

    starts: Indexes  # sketch i has the parts from starts[i] up to starts[i + 1]
    boxes: Floats  # (parts, 4): see `boxes_of`
    logits: Floats  # (parts, leaves), from each part's own shape alone
    features: Floats  # (parts, width)
    wholes: Floats  # (sketches, width), or empty if they were not asked for


@lru_cache(maxsize=4)
def divider_of(model: Model) -> Model:
    """Return the part model that lies within one of these."""
    settings = model.settings["divider"]
    return Model("parts", tuple(settings["parts"]), {parts.NETWORK: model.files[parts.NETWORK]}, settings)


class PartViewer:
    """The model holds its own part network, which only divides the ink here: the names that it gives are dropped."""

    def __init__(self, model: Model) -> None:
        self._namer: parts.PartNamer = divider_of(model).predictor
        self._cnn = Network(model.files[CNN])
        self._look = RenderSettings(**model.settings["render"])

    def __call__(self, sketches: Sketches, wholes: bool = False) -> Seen:
        naming = self._namer.name(self._namer.read(sketches.ink, sketches.ordered))
        split = parts.split(sketches.ink, naming.of_points)
        logits, features = self._shown(split.ink)
        return Seen(
            split.starts, boxes_of(split), logits, features, self._shown(sketches.ink)[1] if wholes else features[:0]
        )

    def _shown(self, ink: Ink) -> list[Floats]:
        pixels = render_ink(ink, np.zeros(len(ink), bool), self._look)
        calls = [self._cnn(pixels=pixels[at : at + PICTURES_A_CALL]) for at in range(0, len(ink), PICTURES_A_CALL)]
        return [np.concatenate(output) for output in zip(*calls, strict=True)]


def boxes_of(split: parts.Split) -> Floats:
    """Return each part's centre, from its sketch's centre and in units of its longer side, and log width and height."""
    firsts = split.ink.stroke_starts[split.ink.sketch_starts[:-1]]
    lows, highs = np.minimum.reduceat(split.ink.points, firsts), np.maximum.reduceat(split.ink.points, firsts)
    low, high = (
        np.repeat(extreme.reduceat(corners, split.starts[:-1]), np.diff(split.starts), 0)
        for extreme, corners in ((np.minimum, lows), (np.maximum, highs))
    )
    side = np.maximum((high - low).max(1, keepdims=True), 1e-150)
    return np.hstack([(lows + highs - low - high) / 2 / side, np.log((highs - lows) / side + 0.05)])
