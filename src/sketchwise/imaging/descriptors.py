"""Hand-made local descriptors, taken densely over a rendered sketch. Each returns (rows, columns, length)."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sketchwise.core.arrays import Floats, Pixels
from sketchwise.core.jit import kernel
from sketchwise.imaging.render import RenderSettings

LOOK = RenderSettings(size=128, pen=0.012, margin=0.06)
GRID = 32  # places a side at which descriptors are taken; lengths below are in steps of that grid
FAINT = 0.02  # a patch with less edge than this share of the picture's strongest is blank


def hog(picture: Pixels) -> Floats:
    """4x4 cells of 4 orientations (Eitz et al., 2012), as square roots."""
    return _unit(np.sqrt(_cells(_orientations(picture, 4, np.pi), step=3)))


def sift(picture: Pixels) -> Floats:
    """4x4 cells of 8 directions, with strong edges clipped (Lowe, 2004), as square roots."""
    return _unit(np.sqrt(np.minimum(_unit(_cells(_orientations(picture, 8, 2 * np.pi), step=3)), 0.2)))


def daisy(picture: Pixels) -> Floats:
    """Orientations at a centre and on two rings of 8, smoothed the more the farther out (Tola et al., 2010)."""
    maps, petals = _orientations(picture, 6, np.pi), []
    for radius, spread, count in (0, 1.0, 1), (3, 1.3, 8), (7, 2.2, 8):
        smooth = cv2.GaussianBlur(_padded(maps, 7), (0, 0), spread)
        petals += [smooth[7 + y :, 7 + x :][:GRID, :GRID] for x, y in _ring(radius, count)]
    return _unit(np.sqrt(_unit(np.concatenate(petals, axis=2))))


def self_similarity(picture: Pixels) -> Floats:
    """How like each patch is to those round it, at 4 distances in 12 directions (Shechtman and Irani, 2007)."""
    side, reach = 2 * GRID, 14
    ink = cv2.GaussianBlur(
        cv2.resize(picture.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA), (0, 0), 1
    )
    wide = np.pad(ink, reach)
    offsets = [offset for radius in (3, 6, 10, reach) for offset in _ring(radius, 12)]
    differences = np.stack([ink - wide[reach + y :, reach + x :][:side, :side] for x, y in offsets], axis=2)
    distances = cv2.blur(np.square(differences), (5, 5))[::2, ::2]
    energy = cv2.blur(np.square(ink), (5, 5))[::2, ::2, None]
    likeness = np.exp(-2 * np.maximum(distances, 0) / (np.abs(energy) + 1))
    return _unit((likeness - likeness.min(2, keepdims=True)) * (energy > 5 * FAINT * energy.max()))


def layout(picture: Pixels) -> Floats:
    """Orientations in an 8x8 grid over the whole sketch: where things are, which a bag of words forgets."""
    cells = cv2.GaussianBlur(_orientations(picture, 8, np.pi), (0, 0), 1.8)[2::4, 2::4]
    return _unit(np.sqrt(cells).reshape(1, 1, -1))


DESCRIPTORS: dict[str, Callable[[Pixels], Floats]] = {
    "hog": hog, "sift": sift, "daisy": daisy, "self_similarity": self_similarity, "layout": layout,
}  # fmt: skip


def inked(descriptors: Floats) -> Floats:
    """Return the descriptors that are not blank, as rows."""
    rows = descriptors.reshape(-1, descriptors.shape[-1])
    return rows[np.einsum("ij,ij->i", rows, rows) > 0]


def _orientations(picture: Pixels, bins: int, period: float) -> Floats:
    """Return (GRID, GRID, bins): how much edge faces each way."""
    smooth = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 0.8)
    strength, angle = cv2.cartToPolar(cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1))
    return _binned(np.asarray(strength, np.float32), np.asarray(angle * (bins / period), np.float32), bins)


@kernel
def _binned(strength: Floats, place: Floats, bins: int) -> Floats:
    maps, step = np.zeros((GRID, GRID, bins), np.float32), len(strength) // GRID
    for row, column in np.ndindex(strength.shape):
        if strength[row, column] > 0:
            lower = int(place[row, column])
            upper_share = place[row, column] - lower
            maps[row // step, column // step, lower % bins] += strength[row, column] * (1 - upper_share)
            maps[row // step, column // step, (lower + 1) % bins] += strength[row, column] * upper_share
    return maps


def _cells(maps: Floats, step: int) -> Floats:
    """Gather 4x4 cells, `step` apart, round each place. An edge is shared among the nearest cells."""
    tent = (1 - np.abs(np.arange(1 - step, step)) / step).astype(np.float32)
    smooth = np.asarray(cv2.sepFilter2D(_padded(maps, (3 * step + 1) // 2), -1, tent, tent), np.float32)
    windows = sliding_window_view(smooth, (3 * step + 1,) * 2, (0, 1))[:GRID, :GRID, :, ::step, ::step]
    return windows.reshape(GRID, GRID, -1)


def _padded(maps: Floats, width: int) -> Floats:
    return np.asarray(cv2.copyMakeBorder(maps, width, width, width, width, cv2.BORDER_CONSTANT), np.float32)


def _ring(radius: float, count: int) -> list[list[int]]:
    angles = np.arange(count) * 2 * np.pi / count
    return np.round(radius * np.c_[np.cos(angles), np.sin(angles)]).astype(int).tolist()


def _unit(descriptors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ijk,ijk->ij", descriptors, descriptors))[..., None]
    return descriptors * ((lengths > FAINT * lengths.max()) / np.maximum(lengths, 1e-12))
