"""A raster that stores only its ink, so that a whole collection of pictures fits in memory."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Pixels


class SparseRaster(NamedTuple):
    """The pixels of a raster that are not 0.

    >>> SparseRaster.of(np.array([[0, 9], [0, 0]], np.uint8)).dense().tolist()
    [[0, 9], [0, 0]]
    """

    shape: tuple[int, int]
    places: NDArray[np.int32]  # row * width + column, ascending
    levels: Pixels

    @classmethod
    def of(cls, raster: Pixels) -> SparseRaster:
        places = np.flatnonzero(raster > 0)
        return cls((raster.shape[0], raster.shape[1]), places.astype(np.int32), raster.take(places))

    def dense(self) -> Pixels:
        raster = np.zeros(self.shape, np.uint8)
        raster.put(self.places, self.levels)
        return raster
