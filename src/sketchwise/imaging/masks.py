"""Small operations on rasters and masks that the steps from picture to strokes share."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Floats, Indexes, Pixels, Points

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


def weakest(channels: Pixels) -> Pixels:
    return ~strongest(~channels)


def like(plane: Pixels, pixels: Pixels) -> Pixels:
    """Repeat a plane for each of the picture's channels. It is many times faster than broadcasting."""
    return plane if pixels.ndim == 2 else cast(Pixels, cv2.merge([plane] * pixels.shape[2]))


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


def opened(pixels: Pixels, side: float) -> Pixels:
    """Remove what is brighter than its surroundings and narrower than `side`."""
    return cast(Pixels, cv2.morphologyEx(pixels, cv2.MORPH_OPEN, square(side)))


def closed(pixels: Pixels, side: float) -> Pixels:
    """Remove what is darker than its surroundings and narrower than `side`."""
    return cast(Pixels, cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, square(side)))


def sampled(pixels: NDArray[Any], points: Floats) -> NDArray[Any]:
    """Return the pixel nearest to each (x, y)."""
    columns, rows = np.rint(points).astype(np.intp).T
    return pixels[rows.clip(0, pixels.shape[0] - 1), columns.clip(0, pixels.shape[1] - 1)]


def mapped(points: Floats, homography: Floats) -> Points:
    """Apply a 3x3 matrix to an array of any shape whose last axis is (x, y)."""
    return (points @ homography[:2, :2].T + homography[:2, 2]) / (points @ homography[2, :2] + homography[2, 2])[
        ..., None
    ]


def between_corners(homography: Floats, pixel_size: float, *, undo: bool = False) -> Floats:
    """Restate a map between OpenCV's pixel middles in a sketch's coordinates, which start at a pixel's corner."""
    units = np.array([[pixel_size, 0, pixel_size / 2], [0, pixel_size, pixel_size / 2], [0, 0, 1]])
    if undo:
        units = np.linalg.inv(units)
    restated = units @ homography @ np.linalg.inv(units)
    return restated / restated[2, 2]


def scaled(levels: Pixels, factor: float) -> Pixels:
    """Multiply, stopping at 255."""
    return cast(Pixels, cv2.convertScaleAbs(levels, alpha=factor).reshape(levels.shape))


def labels_at(mask: Pixels, places: Indexes) -> Indexes:
    """Number the mask's connected parts from 1, and return the numbers of the pixels at these flat indexes."""
    left, top, width, height = cv2.boundingRect(mask)
    rows, columns = np.divmod(places, mask.shape[1])
    labels = cv2.connectedComponents(mask[top : top + height, left : left + width])[1]
    return cast(Indexes, labels.take((rows - top) * width + columns - left))


def pinholes(mask: Pixels, largest: float) -> Pixels:
    """Return a mask of the holes of up to about that many pixels."""
    contours, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = np.zeros_like(mask)
    for contour, parent in zip(contours, links[0, :, 3].tolist(), strict=True):
        # The contour runs through the ink round the hole, which adds half its length.
        if parent >= 0 and cv2.contourArea(contour) - cv2.arcLength(contour, True) / 2 + 1 <= largest:
            cv2.drawContours(holes, [contour], 0, 1, cv2.FILLED)
    return cast(Pixels, cv2.subtract(holes, mask))
