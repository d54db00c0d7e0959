"""A star, and a rounded rectangle, fitted to a cloud of points."""

import cmath
import math

from sketchwise.core.arrays import Floats
from sketchwise.geometry.tidy.plane import (
    TINY,
    Spots,
    cross,
    dot,
    helper,
    norm,
    off_level,
    squared_off_segment,
    stretch,
    unit,
)


@helper
def fit_star(cloud: Spots, tips: Spots, fit: Spots, notches: Spots, out: Floats) -> None:
    """Measure the ink against a pentagram and against a star's outline. The best outline's waist goes in `fit`."""
    middle = (tips[0] + tips[1] + tips[2] + tips[3] + tips[4]) * 0.2
    for tip in range(5):
        fit[tip] = tips[tip]
        for spot in cloud:
            if cross(tips[tip] - middle, spot - middle) > 0 > cross(tips[(tip + 1) % 5] - middle, spot - middle):
                out[2] += norm(spot - middle) / len(cloud)
    fit[5] = 0
    for trial in range(6):
        waist = 0.0 if trial == 0 else 0.25 + 0.1 * trial  # how far out the notches are, toward the hull
        for tip in range(5):
            notches[tip] = middle + ((tips[tip] + tips[(tip + 1) % 5]) * 0.5 - middle) * waist
        misfit = 0.0
        for spot in cloud:
            off = math.inf
            for tip in range(5):
                if trial:
                    one = squared_off_segment(spot, tips[tip], notches[tip])
                    other = squared_off_segment(spot, tips[tip + 1 if tip < 4 else 0], notches[tip])
                else:
                    one = other = squared_off_segment(spot, tips[tip], tips[tip + 2 if tip < 3 else tip - 3])
                off = one if one < off else off
                off = other if other < off else off
            misfit += math.sqrt(off) / len(cloud)
        if trial == 0:
            out[0] = out[1] = misfit
            if misfit > 0.2:  # nothing like a star of either kind
                return
        elif trial == 1 or misfit < out[1]:
            out[1] = misfit
            fit[5] = waist


@helper
def _off_rounded(spot: complex, half: complex, radius: float) -> float:
    """Return the signed distance to an upright rounded rectangle about the origin."""
    x, y = abs(spot.real) - half.real + radius, abs(spot.imag) - half.imag + radius
    return (math.sqrt(x * x + y * y) if x > 0 and y > 0 else max(x, y)) - radius


@helper
def _normal_of_rounded(spot: complex, half: complex, radius: float) -> complex:
    x, y = abs(spot.real) - half.real + radius, abs(spot.imag) - half.imag + radius
    outward = unit(complex(x, y)) if x > 0 and y > 0 else (1 + 0j if x > y else 1j)
    return complex(math.copysign(outward.real, spot.real), math.copysign(outward.imag, spot.imag))


@helper
def fit_rounded(cloud: Spots, tangents: Spots, middle: complex, fit: Spots, out: Floats) -> None:
    fourfold = 0j
    for at in range(len(cloud)):
        fourfold += tangents[at] * tangents[at] * tangents[at] * tangents[at]
    axis = cmath.rect(1.0, math.atan2(fourfold.imag, fourfold.real) / 4)
    back, half, radius = axis.conjugate(), 0j, 0.0
    for spot in cloud:
        local = (spot - middle) * back
        half = complex(max(half.real, abs(local.real)), max(half.imag, abs(local.imag)))
    for turn in range(4):  # move each side to its ink, and every other turn try each radius
        shift, growth, weight = 0j, 0j, complex(1e-9, 1e-9)
        for spot in cloud:
            local, guess = (spot - middle) * back, radius or 0.5 * min(half.real, half.imag)
            off, normal = _off_rounded(local, half, guess), _normal_of_rounded(local, half, guess)
            shift += normal * off
            growth += complex(abs(normal.real), abs(normal.imag)) * off
            weight += complex(abs(normal.real), abs(normal.imag))
        middle += stretch(shift, 1 / weight.real, 1 / weight.imag) * axis
        half += stretch(growth, 1 / weight.real, 1 / weight.imag)
        short, least = max(min(half.real, half.imag), TINY), math.inf
        for tenths in range(1, 11 if turn % 2 else 0):
            misfit = 0.0
            for spot in cloud:
                misfit += abs(_off_rounded((spot - middle) * back, half, short * tenths / 10))
            if misfit < least:
                least, radius = misfit, short * tenths / 10
    for at in range(len(cloud)):
        local = (cloud[at] - middle) * back
        off, normal = _off_rounded(local, half, radius), _normal_of_rounded(local, half, radius)
        out[0] += abs(off) / short / len(cloud)
        out[1] = max(out[1], abs(off) / short)
        out[2] += abs(dot(normal * axis, tangents[at])) / len(cloud)
    out[3], out[4], out[5] = radius / short, off_level(axis), norm(fourfold) / len(cloud)
    fit[0], fit[1], fit[2], fit[3] = middle, axis, half, radius
