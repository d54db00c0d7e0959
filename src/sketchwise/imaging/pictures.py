"""From a picture in memory to a sketch."""

from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sketchwise.core.arrays import Pixels
from sketchwise.core.errors import NoInkError
from sketchwise.core.sketch import Picture, Sketch
from sketchwise.core.sparse import SparseRaster
from sketchwise.imaging.decoding import Decoded, decode, image_of
from sketchwise.imaging.masks import HALF, square
from sketchwise.imaging.paper import Contrast, against_flat, against_lit, flat_color
from sketchwise.imaging.tracing import trace


def sketch_of_image(image: Image.Image | NDArray[Any], *, mm_per_pixel: float | None = None) -> Sketch:
    """Find the ink in a Pillow image, or in an array of grey, RGB or RGBA pixels. Raises `NoInkError` if blank."""
    return sketch_of_decoded(decode(image if isinstance(image, Image.Image) else image_of(image)), mm_per_pixel)


def sketch_of_raster(raster: Pixels) -> Sketch:
    """Wrap clean ink: 0 is paper and 255 is ink."""
    if raster.max() < 16:
        raise NoInkError("no ink in the picture")
    peak = np.maximum(cv2.dilate(raster, square(3)), raster.max() // 3)
    lines = SparseRaster.of(cv2.divide(raster, peak, scale=255))
    return Sketch.of_picture(Picture(SparseRaster.of(raster), partial(trace, lines, None, 1.0)))


def sketch_of_decoded(decoded: Decoded, mm_per_pixel: float | None) -> Sketch:
    pixels, alpha, pixel_size = decoded
    if alpha is not None:
        contrast = Contrast(alpha, 0, pixels)
    elif (color := flat_color(pixels)) is not None:
        contrast = against_flat(pixels, color)
    else:
        contrast = against_lit(pixels)
    strength = contrast.strength
    floor = int(max(4 * contrast.noise, 0.2 * strength.max(), 12))
    cover = cv2.divide(strength, np.maximum(cv2.dilate(strength, square(3)), min(2 * floor, 255)), scale=255)
    mask = (cover >= HALF).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    keep = stats[:, 4] >= (12 if contrast.noise else 1)
    keep[0] = False
    if not keep.any():
        raise NoInkError("no ink in the picture")
    lines = SparseRaster.of(cover * cv2.dilate(keep.view(np.uint8).take(labels), square(3)))
    colors = np.broadcast_to(pixels.reshape(cover.size, -1)[lines.places], (len(lines.places), 3))
    return Sketch.of_picture(Picture(lines, partial(trace, lines, colors, pixel_size), None, pixel_size), mm_per_pixel)
