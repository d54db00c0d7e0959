"""The direction and curvature signatures of strokes, smoothed by mean shift in their joint space."""

import math
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Points
from sketchwise.core.jit import kernel
from sketchwise.geometry.least_squares import TINY, norm
from sketchwise.geometry.sampling import Samples

PIXELS = 200.0  # the size to which every stroke is brought, since SegSGeo's ranges are in pixels
DIRECTION_BANDWIDTH = 0.3  # radians
CURVATURE_BANDWIDTH = 0.15  # radians a step
NEIGHBOURS = 4  # steps on each side that take part, so that far parts of a stroke that run alike do not mix
MOST_SHIFTS = 5
SETTLED = 0.002  # radians


class Signatures(NamedTuple):
    """What SegSGeo reads from a batch of strokes."""

    steps: Floats  # for each stroke, in pixels
    curvature: Floats  # for each sample: smoothed, unsigned, in radians a step
    sums: Floats  # over the samples before each: unsmoothed direction, that times its index, x, y, xx, xy and yy


def signatures_of(samples: Samples) -> Signatures:
    found = Signatures(np.zeros(len(samples.sizes)), np.zeros(len(samples.points)), np.zeros((len(samples.points), 7)))
    _measure(samples.points, samples.starts, *found)
    return found


@kernel
def _measure(points: Points, starts: Indexes, steps: Floats, smoothed: Floats, sums: Floats) -> None:
    for stroke in range(len(steps)):
        first, count = starts[stroke], starts[stroke + 1] - starts[stroke]
        heading, direction, curvature = np.zeros(count), np.zeros(count), np.zeros(count)
        for i in range(count - 1):
            x, y = points[first + i, 0], points[first + i, 1]
            dx, dy = points[first + i + 1, 0] - x, points[first + i + 1, 1] - y
            steps[stroke] += PIXELS * norm(dx, dy) / (count - 1) + TINY
            heading[i] = math.atan2(dy, dx)
            if i:
                heading[i] += math.tau * np.rint((heading[i - 1] - heading[i]) / math.tau)
            heading[i + 1] = heading[i]
            terms = heading[i], heading[i] * i, x, y, x * x, x * y, y * y
            for column in range(7):
                sums[first + i + 1, column] = sums[first + i, column] + terms[column]
        for i in range(count):
            # Over three steps, so that a corner's height does not depend on where between two samples it falls.
            curvature[i] = (heading[min(i + 1, count - 1)] - heading[max(i - 2, 0)]) / 3
            direction[i] = (heading[i] + heading[max(i - 1, 0)]) / 2
        for i in range(count):
            # Rounded, so that an even curve is a plateau and not a field of peaks made by rounding errors.
            smoothed[first + i] = np.rint(abs(mean_shift(direction, curvature, i)[1]) * 1e6) / 1e6


@kernel
def mean_shift(direction: Floats, curvature: Floats, at: int) -> tuple[float, float]:
    """Return the mode that a sample climbs to in the direction-curvature plane, under a Gaussian kernel."""
    d, c = direction[at], curvature[at]
    for _ in range(MOST_SHIFTS):
        total = shift_d = shift_c = 0.0
        for i in range(max(at - NEIGHBOURS, 0), min(at + NEIGHBOURS + 1, len(direction))):
            off_d, off_c = direction[i] - d, curvature[i] - c
            weight = math.exp(-((off_d / DIRECTION_BANDWIDTH) ** 2 + (off_c / CURVATURE_BANDWIDTH) ** 2) / 2)
            total, shift_d, shift_c = total + weight, shift_d + weight * off_d, shift_c + weight * off_c
        d, c = d + shift_d / total, c + shift_c / total
        if abs(shift_d) + abs(shift_c) < SETTLED * total:
            break
    return d, c
