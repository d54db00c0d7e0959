"""Models that turn a short code into a small picture: the autoencoders and the GAN."""

from functools import cached_property

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.pictures import sketch_of_raster
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.recognition.model import Model
from sketchwise.recognition.runtime import Network

ENCODER, DECODER, CODES = "encoder.onnx", "decoder.onnx", "codes.npz"
LOOK = RenderSettings(size=32, pen=0.035, margin=0.04, pixels=True)


class Decoder:
    temperature = 1.0

    def __init__(self, model: Model) -> None:
        self._decoder = Network(model.files[DECODER])
        self._files = model.files
        self.look = RenderSettings(**model.settings["render"])
        codes = model.arrays(CODES)  # a Gaussian for each class, all of one shape; the last centre is for any class
        self._centres, self._spread = codes["centres"], codes["spread"]

    @cached_property
    def _encoder(self) -> Network:
        """Only an autoencoder has one, and drawing does not need it."""
        return Network(self._files[ENCODER])

    def draw(self, classes: Indexes, temperature: float, rng: np.random.Generator) -> list[Sketch]:
        noise = rng.normal(0, temperature, (len(classes), len(self._spread)))
        return pictures_of(self.decode(self._centres[classes] + noise @ self._spread))

    def encode(self, sketches: Sketches) -> Floats:
        return self._encoder(pictures=thumbnails(sketches, self.look))[0]

    def decode(self, codes: Floats) -> Floats:
        """Return (codes, size, size), from 0 for paper to 1 for ink."""
        return self._decoder(codes=codes.astype(np.float32))[0]


def thumbnails(sketches: Sketches, look: RenderSettings = LOOK) -> Floats:
    """Return (sketches, size, size), each scaled so that its darkest pixel is 1: shrinking makes thin lines faint."""
    pixels = render(sketches, look)[..., 0].astype(np.float32)
    return pixels / np.maximum(pixels.max((1, 2), keepdims=True), 1)


def pictures_of(levels: Floats) -> list[Sketch]:
    """Wrap a decoder's output, at full contrast."""
    peaks = np.maximum(levels.max((1, 2), keepdims=True), 1e-30)
    return [sketch_of_raster(raster) for raster in np.rint(255 * levels / peaks).astype(np.uint8)]


load = Decoder
