"""Convex hulls, and polygons fitted to a cloud of points."""

import cmath
import math

from sketchwise.core.arrays import Floats
from sketchwise.geometry.tidy.plane import TINY, Spots, cross, dot, helper, norm, off_segment, turn_between, unit


@helper
def wrap_hull(cloud: Spots, hull: Spots) -> int:
    """Write the hull's corners, with the first again at the end, and return their number. This is Jarvis's march."""
    here = cloud[0]
    for spot in cloud:
        if spot.real < here.real or (spot.real == here.real and spot.imag < here.imag):
            here = spot
    hull[0] = here
    for corners in range(1, len(cloud) + 1):
        best = here
        for spot in cloud:
            side = cross(best - here, spot - here)
            if side < 0 or (side == 0 and dot(spot - here, spot - here) > dot(best - here, best - here)):
                best = spot
        hull[corners] = here = best
        if here == hull[0]:
            return corners
    return 0


@helper
def drop_corner(hull: Spots, corners: int) -> int:
    """Remove the corner whose loss costs the least area, and return how many are left."""
    least, chosen = math.inf, 0
    for at in range(corners):
        area = cross(hull[at] - hull[at - 1 if at else corners - 1], hull[at + 1] - hull[at])
        if area < least:
            least, chosen = area, at
    for at in range(chosen, corners - 1):
        hull[at] = hull[at + 1]
    hull[corners - 1] = hull[0]
    return corners - 1


@helper
def _nearest_sides(cloud: Spots, tangents: Spots, corners: Spots, headings: Spots, nearest: Spots) -> None:
    """Write each point's cost and side, as a real and an imaginary part.

    A point goes to a side that is near it and runs its way, so that overshoot stays with its own side.
    """
    for side in range(len(corners)):
        corner, heading = corners[side], headings[side]
        for at in range(len(cloud)):
            cost = abs(cross(heading, cloud[at] - corner)) + 0.1 * abs(cross(heading, tangents[at]))
            least, chosen = nearest[at].real, nearest[at].imag
            is_nearer = (cost < least) | (side == 0)
            nearest[at] = complex(cost if is_nearer else least, float(side) if is_nearer else chosen)


@helper
def fit_polygon(cloud: Spots, tangents: Spots, corners: Spots, work: Spots, counts: Floats, out: Floats) -> None:
    """Move the corners to where the lines through each side's ink cross. The cloud is about one unit in radius.

    `out` gets the mean and the greatest distance of the ink, its mean slant to its side, the least turn at a corner,
    the mean distance from a corner to the ink, and the least ink that a side has for its length.
    """
    sides = len(corners)
    headings, sums, squares, nearest = work[0], work[1], work[2], work[3]
    for _ in range(3):
        for side in range(sides):
            headings[side] = unit(corners[(side + 1) % sides] - corners[side])
            sums[side] = squares[side] = 0
            counts[side] = 0
        _nearest_sides(cloud, tangents, corners, headings, nearest)
        for at in range(len(cloud)):
            side = int(nearest[at].imag)
            weight = dot(headings[side], tangents[at]) ** 4 + 0.02  # hooks and rounded corners count for little
            counts[side] += weight
            sums[side] += cloud[at] * weight
            squares[side] += cloud[at] * cloud[at] * weight
        for side in range(sides):
            mean = sums[side] * (1 / counts[side]) if counts[side] > 0.5 else corners[side]
            if counts[side] > 1.5:
                spread = squares[side] - mean * sums[side]
                headings[side] = cmath.rect(1.0, math.atan2(spread.imag, spread.real) / 2)
            sums[side] = mean
        for side in range(sides):
            before = (side + sides - 1) % sides
            slant = cross(headings[before], headings[side])
            crossing = sums[before] + headings[before] * (
                cross(sums[side] - sums[before], headings[side]) / (slant + TINY)
            )
            if norm(crossing - corners[side]) < 0.8:
                corners[side] = crossing
    perimeter = TINY
    for side in range(sides):
        headings[side] = unit(corners[(side + 1) % sides] - corners[side])
        perimeter += norm(corners[(side + 1) % sides] - corners[side])
        counts[side] = 0
    _nearest_sides(cloud, tangents, corners, headings, nearest)
    for at in range(len(cloud)):
        side = int(nearest[at].imag)
        off = off_segment(cloud[at], corners[side], corners[side + 1 if side + 1 < sides else 0])
        counts[side] += 1 / len(cloud)
        out[0] += off / len(cloud)
        out[1] = max(out[1], off)
        out[2] += abs(cross(headings[side], tangents[at])) / len(cloud)
    out[3] = out[5] = math.pi
    for side in range(sides):
        bare = math.inf
        for spot in cloud:
            gap = dot(spot - corners[side], spot - corners[side])
            bare = gap if gap < bare else bare
        out[3] = min(out[3], abs(turn_between(headings[side], headings[(side + 1) % sides])))
        out[4] += math.sqrt(bare) / sides
        out[5] = min(out[5], counts[side] * perimeter / (norm(corners[(side + 1) % sides] - corners[side]) + 0.1))
