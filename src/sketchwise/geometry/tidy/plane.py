"""Points as complex numbers, x + iy, which makes turning and scaling one multiplication.

The segmenter's kernels keep x and y apart, so they have helpers of their own.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sketchwise.core import jit
from sketchwise.core.arrays import Points
from sketchwise.core.pieces import Point

Spots = NDArray[np.complex128]
TINY = 1e-30  # keeps a divisor above zero; pages are scaled to about one unit across


# No kernel here allocates, so none needs reference counting, which would otherwise be much of their time.
def kernel(function: jit.F) -> jit.F:
    return jit.kernel(function, _nrt=False)


def helper(function: jit.F) -> jit.F:
    return jit.inner(function, _nrt=False)


def as_spots(points: Points) -> Spots:
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[:, 0]


def as_points(spots: Spots) -> Points:
    return np.ascontiguousarray(spots, np.complex128).view(np.float64).reshape(-1, 2)


def as_point(spot: complex) -> Point:
    return float(spot.real), float(spot.imag)


@helper
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@helper
def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@helper
def norm(a: complex) -> float:
    return math.sqrt(a.real * a.real + a.imag * a.imag)  # `abs` guards against overflow, and is five times slower


@helper
def unit(a: complex) -> complex:
    return a * (1 / (norm(a) + TINY))


@helper
def turn_between(a: complex, b: complex) -> float:
    """Return the angle from one direction to another, in radians."""
    return math.atan2(cross(a, b), dot(a, b))


@helper
def from_segment(spot: complex, start: complex, end: complex) -> complex:
    """Return the way to a point from the nearest place on a segment."""
    side = end - start
    share = dot(spot - start, side) / (dot(side, side) + TINY)
    return spot - start - side * (0.0 if share < 0 else 1.0 if share > 1 else share)  # `min` minds NaN, and is slower


@helper
def squared_off_segment(spot: complex, start: complex, end: complex) -> float:
    offset = from_segment(spot, start, end)
    return dot(offset, offset)


@helper
def off_segment(spot: complex, start: complex, end: complex) -> float:
    """Return the distance from a point to a segment."""
    return math.sqrt(squared_off_segment(spot, start, end))


@helper
def stretch(spot: complex, across: float, down: float) -> complex:
    return complex(spot.real * across, spot.imag * down)


@helper
def off_level(direction: complex) -> float:
    """Return the angle to the nearer of level and plumb, in radians."""
    across, down = abs(direction.real), abs(direction.imag)
    return math.atan2(min(across, down), max(across, down))
