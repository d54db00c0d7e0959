"""Strands: the runs of ink that shapes are made from. A strand is a stroke, part of a traced one, or a row of dashes.

Strand `s` has two ends: end `2s` where it starts, and end `2s + 1` where it stops.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.geometry.tidy.plane import TINY, Spots, dot, from_segment, helper, kernel, norm

FINEST = 1 / 300  # of a strand's size: points closer together than this say nothing but jitter
_EVEN = np.linspace(0, 1, 17)


class Strands(NamedTuple):
    spots: Spots
    along: Floats  # for each point, the length of its strand up to it
    starts: Indexes  # strand s is spots[starts[s] : starts[s + 1]]
    boxes: Floats  # left, top, right, bottom
    sizes: Floats  # the boxes' diagonals
    lengths: Floats
    ends: Spots

    @classmethod
    def of(cls, spots: Spots, starts: Indexes) -> "Strands":
        spots, starts, along, count = spots.copy(), starts.copy(), np.empty(len(spots)), len(starts) - 1
        boxes, sizes, ends = np.empty((count, 4)), np.empty(count), np.empty(2 * count, np.complex128)
        _thin(spots, starts, along, boxes, sizes, ends)
        return cls(spots[: starts[-1]], along[: starts[-1]], starts, boxes, sizes, along[starts[1:] - 1], ends)

    @classmethod
    def of_runs(cls, runs: Sequence[Spots]) -> "Strands":
        return cls.of(np.concatenate(runs), np.array([0, *accumulate(map(len, runs))]))

    def run(self, strand: int) -> Spots:
        return self.spots[self.starts[strand] : self.starts[strand + 1]]

    def run_from(self, end: int) -> Spots:
        """Return a strand's points, beginning at the given end."""
        return self.run(end // 2)[:: -1 if end % 2 else 1]

    def between(self, strand: int, first: float, last: float) -> Spots:
        """Return the part of a strand from one distance along it to another. Even a straight one has some points."""
        along, (low, high) = self.along[self.starts[strand] : self.starts[strand + 1]], sorted((first, last))
        places = np.concatenate([along[(low < along) & (along < high)], low + (high - low) * _EVEN])
        places.sort()
        return np.interp(places if first < last else places[::-1], along, self.run(strand))

    def evenly(self, count: int) -> Spots:
        """Return `count` evenly spaced points on each strand."""
        samples = np.empty((len(self.sizes), count), np.complex128)
        _sample(self, samples)
        return samples

    def offsets(self, spots: Spots, strands: Indexes) -> Spots:
        """Return the way to each point from the nearest place on the strand that is paired with it."""
        offsets = np.array(spots, np.complex128)
        _measure(self, offsets, np.array(strands))
        return offsets

    def distances(self, spots: Spots, strands: Indexes) -> Floats:
        return abs(self.offsets(spots, strands))


@helper
def spot_at(strands: Strands, strand: int, distance: float) -> complex:
    """Return the point at a distance along a strand, or the nearer end if it is past one."""
    low, high = strands.starts[strand], strands.starts[strand + 1] - 1
    while high - low > 1:
        middle = (low + high) // 2
        if strands.along[middle] <= distance:
            low = middle
        else:
            high = middle
    share = (distance - strands.along[low]) / (strands.along[high] - strands.along[low] + TINY)
    return strands.spots[low] + (strands.spots[high] - strands.spots[low]) * min(max(share, 0.0), 1.0)


@helper
def spot_from(strands: Strands, end: int, distance: float) -> complex:
    """Return the point at a distance in from an end."""
    return spot_at(strands, end // 2, strands.lengths[end // 2] - distance if end % 2 else distance)


@kernel
def _thin(spots: Spots, starts: Indexes, along: Floats, boxes: Floats, sizes: Floats, ends: Spots) -> None:
    """Measure each strand, drop in place the points that are too near the one before, and measure along the rest."""
    kept, first = 0, starts[0]
    for strand in range(len(sizes)):
        stop = starts[strand + 1]
        left = top = math.inf
        right = bottom = -math.inf
        for spot in spots[first:stop]:
            left, top = min(left, spot.real), min(top, spot.imag)
            right, bottom = max(right, spot.real), max(bottom, spot.imag)
        boxes[strand, 0], boxes[strand, 1], boxes[strand, 2], boxes[strand, 3] = left, top, right, bottom
        sizes[strand] = size = math.hypot(right - left, bottom - top)
        spots[kept] = ends[2 * strand] = spots[first]
        along[kept] = 0.0
        for at in range(first + 1, stop):
            step = norm(spots[at] - spots[kept])
            if step > FINEST * size or (at == stop - 1 and step > 0):
                kept += 1
                spots[kept], along[kept] = spots[at], along[kept - 1] + step
        ends[2 * strand + 1] = spots[kept]
        kept += 1
        starts[strand + 1], first = kept, stop


@kernel
def _sample(strands: Strands, samples: Spots) -> None:
    for strand in range(len(samples)):
        for at in range(samples.shape[1]):
            samples[strand, at] = spot_at(strands, strand, strands.lengths[strand] * at / (samples.shape[1] - 1))


@kernel
def _measure(strands: Strands, spots: Spots, paired: Indexes) -> None:
    """Replace each point by its offset."""
    for asked in range(len(spots)):
        first, stop = strands.starts[paired[asked]], strands.starts[paired[asked] + 1]
        least = spots[asked] - strands.spots[first]
        for at in range(first + 8, stop, 8):  # a first guess
            offset = spots[asked] - strands.spots[at]
            least = offset if dot(offset, offset) < dot(least, least) else least
        gap, clear = norm(least), 0.0
        for at in range(first + 1, stop):
            if strands.along[at] >= clear:  # up to there, the strand is too far off to have come nearer
                offset = from_segment(spots[asked], strands.spots[at - 1], strands.spots[at])
                distance = norm(offset)
                least = offset if distance < gap else least
                gap = min(distance, gap)
                clear = strands.along[at] + distance - gap
        spots[asked] = least
