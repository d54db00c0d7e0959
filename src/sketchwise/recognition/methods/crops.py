"""Networks that see ten crops of a large picture: `double-channel`, `single-channel` and `alexnet`."""

import numpy as np

from sketchwise.core.arrays import Floats, Pixels
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.contour import render_contours
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.recognition.methods.network import NETWORK
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax
from sketchwise.recognition.runtime import Network

CROPS = 10


def views(sketches: Sketches, look: RenderSettings, contour: bool) -> Pixels:
    """Return (sketches, channels, size, size): the ink and, if asked for, its contour."""
    ink = render(sketches, look)[..., 0]
    return np.stack([ink, render_contours(sketches, look)], axis=1) if contour else ink[:, None]


def crop(pictures: Pixels, which: int, side: int) -> Pixels:
    """Return the centre (0) or a corner (1 to 4) of square pictures, or the mirror image of one of those (5 to 9)."""
    spare = pictures.shape[-1] - side
    top, left = ((spare // 2, spare // 2), (0, 0), (spare, 0), (0, spare), (spare, spare))[which % 5]
    return pictures[..., top : top + side, left : left + side][..., :: 1 if which < 5 else -1]


class CropClassifier:
    def __init__(self, model: Model) -> None:
        self._network, self._look = Network(model.files[NETWORK]), RenderSettings(**model.settings["render"])
        self._contour, self._side = bool(model.settings["contour"]), int(model.settings["crop"])
        self._temperature = float(model.settings["temperature"])

    def logits(self, sketches: Sketches) -> Floats:
        whole = views(sketches, self._look, self._contour)
        crops = (np.ascontiguousarray(crop(whole, which, self._side)) for which in range(CROPS))
        return np.mean([self._network("logits", pixels=pixels)[0] for pixels in crops], axis=0)

    def __call__(self, sketches: Sketches) -> Prediction:
        return Prediction(softmax(self.logits(sketches) / self._temperature))


load = CropClassifier
