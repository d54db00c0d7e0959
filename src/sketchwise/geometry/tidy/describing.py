"""Fit every kind of closed outline to a group of strands, and measure how well each fits.

The ink is treated as a cloud of points with tangents, so the order and number of strokes do not matter. Most measures
are taken after stretching the cloud until its hull is round: an ellipse is then a circle, a parallelogram a square, and
a slim shape as easy to tell as a fat one.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.models import fit_rounded, fit_star
from sketchwise.geometry.tidy.plane import (
    TINY,
    Spots,
    cross,
    dot,
    helper,
    kernel,
    norm,
    off_level,
    stretch,
    turn_between,
    unit,
)
from sketchwise.geometry.tidy.polygons import drop_corner, fit_polygon, wrap_hull
from sketchwise.geometry.tidy.strands import Strands, spot_at

CLOUD = 72  # points
MEASURES = 62
# Among the measures: the logarithm of length over width, and the share of the way round with no ink. Then the mean
# distance from each form, with the greatest next: a circle, a pentagram (a star's outline next), a rounded box.
SLIMNESS, UNINKED, OFF_CIRCLE, OFF_STAR, OFF_ROUNDED = 0, 5, 6, 17, 56
OFF_POLYGON = (0, 0, 0, 20, 26, 32, 38)  # by number of sides
SIDE_INK, RADIUS = 5, OFF_ROUNDED + 3  # the first is counted from a polygon's place
FIRST_CORNER = (0, 0, 0, 0, 3, 7, 12)  # by number of sides, where a polygon's corners begin in a row of `fits`
STAR, ROUNDED, FITS = 18, 24, 28  # five tips and the waist; centre, direction, half sides and radius

# Ink outside these bounds is no outline of any kind, and is not measured further.
LEAST_INK, MOST_INK = 0.72, 3.2  # its length, as a share of its hull's
WIDEST_GAP = 1.7  # radians round the middle with no ink
SLIMMEST = 70.0  # length over width
DEEPEST = 0.42  # mean distance in from the hull, in radii
HOLLOW, CORE = 0.22, 0.65  # the mean and the greatest such distance for anything but a star
JOINT_CORE = 0.52  # the greatest if it is of several strands, as many a pair of letters is
SLANT, BARE = 0.56, 0.22  # at half that depth: the ink's mean slant to the way round, and the share with no ink
SPIKY = 0.07  # and the least for a star
STARRY = 0.11  # mean distance from the nearest star, in radii


class Descriptions(NamedTuple):
    plausible: Flags
    measures: Floats
    fits: Spots
    clouds: Spots


def describe(strands: Strands, members: Indexes, starts: Indexes) -> Descriptions:
    """Describe each group `members[starts[g] : starts[g + 1]]`."""
    count = len(starts) - 1
    found = Descriptions(
        np.zeros(count, bool),
        np.zeros((count, MEASURES)),
        np.zeros((count, FITS), np.complex128),
        np.zeros((count, CLOUD), np.complex128),
    )
    _describe(strands, members, starts, found, np.empty((8, CLOUD + 1), np.complex128), np.empty(CLOUD))
    return found


@kernel
def _describe(
    strands: Strands, members: Indexes, starts: Indexes, found: Descriptions, work: Spots, counts: Floats
) -> None:
    tangents, round_cloud, round_tangents, hull = work[0], work[1], work[2], work[3]
    for group in range(len(starts) - 1):
        cloud, measures, fits = found.clouds[group], found.measures[group], found.fits[group]
        length = _scatter(strands, members[starts[group] : starts[group + 1]], cloud, tangents)
        corners = wrap_hull(cloud, hull)
        if corners < 3:
            continue
        perimeter = 0.0
        for at in range(corners):
            perimeter += norm(hull[at + 1] - hull[at])
        middle, axis, long, short = _spread(hull, corners)
        if not (LEAST_INK < length / perimeter < MOST_INK and long < SLIMMEST * short):
            continue
        for at in range(CLOUD):
            round_cloud[at] = stretch((cloud[at] - middle) * axis.conjugate(), 1 / long, 1 / short)
            round_tangents[at] = unit(stretch(tangents[at] * axis.conjugate(), 1 / long, 1 / short))
        for at in range(corners + 1):
            hull[at] = stretch((hull[at] - middle) * axis.conjugate(), 1 / long, 1 / short)
        measures[0], measures[1] = math.log(long / short), length / perimeter
        _measure_roundness(
            round_cloud[:CLOUD], round_tangents, hull, work[4, :corners], work[5], counts, measures[2:17]
        )
        if measures[2] > DEEPEST or measures[4] > WIDEST_GAP:
            continue
        for sides in range(6, 2, -1):
            while corners > sides:
                corners = drop_corner(hull, corners)
            for at in range(sides):
                fits[FIRST_CORNER[sides] + at] = hull[min(at, corners - 1)]
        measures[17] = measures[18] = 1.0
        if measures[2] > SPIKY:
            fit_star(round_cloud[:CLOUD:2], fits[FIRST_CORNER[5] :], fits[STAR:], work[4], measures[17:20])
        is_ragged = measures[2] > HOLLOW / 2 and (measures[8] > SLANT or measures[5] > BARE)
        core = JOINT_CORE if starts[group + 1] - starts[group] > 1 else CORE
        if (measures[2] > HOLLOW or measures[3] > core or is_ragged) and min(measures[17], measures[18]) > STARRY:
            continue
        found.plausible[group] = True
        for sides in range(3, 7):
            polygon = fits[FIRST_CORNER[sides] : FIRST_CORNER[sides] + sides]
            fit_polygon(round_cloud[:CLOUD], round_tangents, polygon, work[4:], counts, measures[OFF_POLYGON[sides] :])
        for at in range(STAR + 5):
            fits[at] = stretch(fits[at], long, short) * axis + middle
        _measure_four_sides(fits[FIRST_CORNER[4] :], measures[44:56])
        fit_rounded(cloud, tangents, middle, fits[ROUNDED:], measures[OFF_ROUNDED:])


@helper
def _scatter(strands: Strands, members: Indexes, cloud: Spots, tangents: Spots) -> float:
    """Spread the cloud evenly over the strands, and return their length."""
    length = 0.0
    for strand in members:
        length += strands.lengths[strand]
    step, member, passed = length / CLOUD, 0, 0.0
    for at in range(CLOUD):
        while member < len(members) - 1 and (at + 0.5) * step > passed + strands.lengths[members[member]]:
            passed += strands.lengths[members[member]]
            member += 1
        strand, distance = members[member], (at + 0.5) * step - passed
        cloud[at] = spot_at(strands, strand, distance)
        ahead, behind = spot_at(strands, strand, distance + step / 2), spot_at(strands, strand, distance - step / 2)
        tangents[at] = unit(ahead - behind)
    return length


@helper
def _spread(hull: Spots, corners: int) -> tuple[complex, complex, float, float]:
    """Return the centre, long axis and radii of the ellipse that has the same moments as the filled hull."""
    area, first, squared, skewed = TINY, 0j, 0.0, 0j
    for at in range(1, corners - 1):
        a, b = hull[at] - hull[0], hull[at + 1] - hull[0]
        weight = cross(a, b)
        area += weight
        first += (a + b) * (weight / 3)
        squared += (dot(a, a) + dot(a, b) + dot(b, b)) * weight / 6
        skewed += (a * a + a * b + b * b) * (weight / 6)
    middle = first * (1 / area)
    squared, skewed = squared / area - dot(middle, middle), skewed * (1 / area) - middle * middle
    axis = cmath.rect(1.0, math.atan2(skewed.imag, skewed.real) / 2)
    return (
        middle + hull[0],
        axis,
        math.sqrt(2 * (squared + norm(skewed))),
        math.sqrt(2 * max(squared - norm(skewed), 0.0)),
    )


@helper
def _measure_roundness(
    cloud: Spots, tangents: Spots, hull: Spots, sides: Spots, totals: Spots, sectors: Floats, out: Floats
) -> None:
    """Measure depth inside the hull, gaps, departure from a circle, and the harmonics of the tangents."""
    for sector in range(CLOUD):
        sectors[sector] = 0
    mean, corners = 0.0, len(sides)
    for corner in range(corners):
        sides[corner] = unit(hull[corner + 1] - hull[corner])
    for spot in cloud:
        mean += norm(spot) / CLOUD
    for at in range(CLOUD):
        depth = math.inf
        for corner in range(corners):
            inside = cross(sides[corner], cloud[at] - hull[corner])
            depth = inside if inside < depth else depth
        off = abs(norm(cloud[at]) - mean)
        out[0] += depth / CLOUD
        out[1] = max(out[1], depth)
        out[4] += off / CLOUD
        out[5] = max(out[5], off)
        out[6] += abs(dot(unit(cloud[at]), tangents[at])) / CLOUD
        sectors[int((math.atan2(cloud[at].imag, cloud[at].real) / math.tau + 1) * CLOUD) % CLOUD] = 1
    empty = 0
    for sector in range(2 * CLOUD):
        empty = 0 if sectors[sector % CLOUD] else empty + 1
        out[2] = max(out[2], empty * math.tau / CLOUD)
        out[3] += (empty > 2) / CLOUD
    for harmonic in range(8):
        totals[harmonic] = 0
    for at in range(CLOUD):
        power = heading = tangents[at] if cross(cloud[at], tangents[at]) > 0 else -tangents[at]
        for harmonic in range(8):
            totals[harmonic] += power
            power *= heading
    for harmonic in range(8):
        out[7 + harmonic] = norm(totals[harmonic]) / CLOUD


@helper
def _measure_four_sides(corners: Spots, out: Floats) -> None:
    """Measure what tells rectangles, diamonds, parallelograms and trapezoids apart."""
    a, b, c, d = corners[1] - corners[0], corners[2] - corners[1], corners[2] - corners[3], corners[3] - corners[0]
    if norm(a + c) < norm(b + d):
        a, b, c, d = b, c, d, a
    long, short, across, down = a + c, b + d, corners[2] - corners[0], corners[3] - corners[1]
    out[0], out[1] = abs(turn_between(a, c)), abs(turn_between(b, d))
    out[2] = abs(dot(unit(long), unit(short)))
    out[3], out[4] = off_level(long), off_level(short)
    out[5], out[6] = min(off_level(across), off_level(down)), max(off_level(across), off_level(down))
    out[7] = abs(dot(unit(across), unit(down)))
    out[8] = norm(short) / (norm(long) + TINY)
    out[9] = min(abs(dot(unit(long), unit(b))), abs(dot(unit(long), unit(d))))
    out[10] = abs(norm(a) - norm(c)) / (norm(long) + TINY)
    out[11] = abs(norm(b) - norm(d)) / (norm(short) + TINY)
