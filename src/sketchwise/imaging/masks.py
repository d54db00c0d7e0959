"""Small operations on rasters and masks that the steps from picture to strokes share."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Floats, Pixels

HALF = 128  # a pixel of a raster is ink from this level up


def square(side: float) -> Pixels:
    """Return a square kernel of about that side, and always with a middle pixel."""
    return np.ones((int(side) | 1,) * 2, np.uint8)


def depth_of(mask: Pixels) -> Floats:
    """Return each pixel's distance from the middle of the nearest one that is 0."""
    return cast(Floats, cv2.distanceTransform(mask, cv2.DIST_L2, 5))


def quantile(levels: Pixels, share: float, mask: Pixels | None = None) -> int:
    """Return the level that this share of the pixels do not exceed; 0 if there are none."""
    counts = cv2.calcHist([levels], [0], mask, [256], [0, 256]).ravel().cumsum()
    return int(np.searchsorted(counts, share * counts[-1]))


def strongest(channels: Pixels) -> Pixels:
    """Return the greatest of each pixel's channels."""
    if channels.ndim == 2:
        return channels
    red, green, blue = cv2.split(channels)
    return cast(Pixels, cv2.max(cv2.max(red, green), blue))


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def shrunk(pixels: NDArray[Any], side: int) -> tuple[NDArray[Any], int]:
    """Return the means of blocks of pixels, at most `side` of them each way, and the side of a block."""
    height, width = pixels.shape[:2]
    block = min(-(-max(height, width) // side), height, width)
    if block == 1:
        return pixels, 1
    padded = cv2.copyMakeBorder(pixels, 0, -height % block, 0, -width % block, cv2.BORDER_REPLICATE)
    return cv2.resize(padded, None, fx=1 / block, fy=1 / block, interpolation=cv2.INTER_AREA), block


def grown(small: NDArray[Any], block: int, shape: tuple[int, ...]) -> NDArray[Any]:
    """Undo `shrunk`, smoothly."""
    return cv2.resize(small, None, fx=block, fy=block, interpolation=cv2.INTER_LINEAR)[: shape[0], : shape[1]]


def rim(pixels: Pixels) -> Pixels:
    """Return the pixels at the picture's four edges."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
