"""Candidates for arrowheads: at each end of each strand, the sets of ink that might be one, and their measures.

A head is judged as a cloud of points, so it may be one stroke or several, and part of the shaft's own stroke or not.
A rough score steers the search; the network in `networks` has the last word.
"""

import math
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.index import boxes_at, nearest
from sketchwise.geometry.tidy.plane import TINY, Spots, as_points, dot, helper, kernel, norm, off_segment, unit
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.strands import Strands, spot_from

NEIGHBOURS = 8  # strands round an end that may be part of its head
OWN = 20  # points taken from the part of a head that is in the shaft's stroke
KEPT = 12  # candidates an end: those with the best rough scores
CELLS = 5  # a side of the coarse picture of a head
MEASURES = 20 + CELLS * CELLS
# Among the measures: mean distance from the ink, how far the shaft runs in, size over shaft, ink over two barbs.
MISFIT, DEPTH, SHARE, INK = 0, 7, 8, 15
BARE = 9  # and the distance from the middle of a barb to the ink
BEND, ASIDE, DETOUR = 3, 4, 18  # of the shaft within the head, of the tip from the shaft, and of the whole shaft
ROUGHEST = 22.0  # the most faults that a candidate may have


class Heads(NamedTuple):
    """One row a candidate."""

    ends: Indexes
    parts: Indexes  # the other strands in the head, padded with -1
    cuts: Floats  # how much of the end's own strand is head
    shapes: Spots  # the tip, the two barbs as `figures.Head` has them, and 1 if it is closed
    measures: Floats
    faults: Floats

    def take(self, rows: Indexes | Flags) -> "Heads":
        return Heads._make(column[rows] for column in self)


def head_candidates(sheet: Sheet, ends: Indexes, shafts: Floats, usable: Flags, wary: Flags) -> Heads:
    """`shafts` is the length behind each end, and `usable` says which strands may be in a head.

    Those that seem to be letters, and are `wary`, have to be right at the end.
    """
    strands, among, count = sheet.strands, np.flatnonzero(usable), len(ends) * KEPT
    reach = 0.4 * np.minimum(shafts, 3 * strands.sizes[ends // 2])
    near = np.append(among, -1)[nearest(boxes_at(strands.ends[ends]), reach, strands.boxes[among], NEIGHBOURS)]
    unfit = (near == ends[:, None] // 2) | (strands.sizes[near] > 1.8 * shafts[:, None])
    spots, boxes = as_points(strands.ends[ends])[:, None], strands.boxes[near]
    gaps = np.maximum(boxes[..., :2] - spots, spots - boxes[..., 2:]).max(2)
    unfit |= gaps > np.where(wary[near], 0.4, 4) * strands.sizes[near] + 2 * sheet.pen_width
    near[unfit | (sheet.pens[near] != sheet.pens[ends // 2, None])] = -1
    heads = Heads(
        ends.repeat(KEPT), np.empty((count, NEIGHBOURS), np.int64), np.empty(count), np.empty((count, 4), complex),
        np.empty((count, MEASURES)), np.full(count, ROUGHEST),
    )  # fmt: skip
    clouds = np.empty((2, OWN + NEIGHBOURS * sheet.samples.shape[1]), complex)
    _search(strands, sheet.samples, near, shafts, heads, clouds, np.empty(8))
    return heads.take(heads.faults < ROUGHEST)


@kernel
def _search(
    strands: Strands, samples: Spots, nears: Indexes, shafts: Floats, heads: Heads, clouds: Spots, cuts: Floats
) -> None:
    own, cloud = clouds[0], clouds[1]
    for asked in range(len(nears)):
        end, near = heads.ends[asked * KEPT], nears[asked]
        pair = found = 0  # the two nearest strands, which are often the barbs
        for trial in range(NEIGHBOURS):
            if near[trial] >= 0 and found < 2:
                pair, found = pair | (1 << trial), found + 1
        for cut in cuts[: _sharp_turns(strands, end, cuts)]:
            for at in range(OWN):
                own[at] = spot_from(strands, end, cut * at / OWN)
            # Grow the head a strand at a time. One barb alone scores badly, so a bad first step is still taken.
            parts, reached = 0, math.inf
            for size in range(0 if cut else 1, NEIGHBOURS):
                least, best_parts = math.inf, parts
                for trial in range(NEIGHBOURS if size else 1):
                    tried = parts | (1 << trial) if size else 0
                    if size == 2 and tried == parts and not parts & pair:
                        tried = pair
                    if size and (near[trial] < 0 or tried == parts):
                        continue
                    row = asked * KEPT  # the worst so far makes room
                    for other in range(asked * KEPT, (asked + 1) * KEPT):
                        row = other if heads.faults[other] > heads.faults[row] else row
                    count, ink, gap = OWN if cut else 0, cut, 0.0
                    for at in range(count):
                        cloud[at] = own[at]
                    for part in range(NEIGHBOURS):
                        heads.parts[row, part] = near[part] if tried >> part & 1 else -1
                        if tried >> part & 1:
                            ink += strands.lengths[near[part]]
                            for spot in samples[near[part]]:
                                cloud[count] = spot
                                count += 1
                    shaft, measures = shafts[asked] - cut, heads.measures[row]
                    faults = _measure(strands, end, cut, shaft, ink, cloud[:count], heads.shapes[row], measures)
                    if faults < ROUGHEST:
                        gap = _loosest(cloud[:count], OWN if cut else 0, samples.shape[1])
                    measures[19] = gap
                    heads.faults[row] = faults = faults + (gap / 0.3) ** 2 - 0.4 * size
                    heads.cuts[row] = cut
                    # Of sets that score alike, grow the one nearest the end.
                    if faults + 0.5 * trial < least:
                        least, best_parts = faults + 0.5 * trial, tried
                if size and (best_parts == parts or (least > reached + 4 and size > 2) or least > 4 * ROUGHEST):
                    break
                parts, reached = best_parts, least


@helper
def _sharp_turns(strands: Strands, end: int, cuts: Floats) -> int:
    """List the distances from an end at which a head in the same stroke might begin: zero, and each sharp turn."""
    length, size = strands.lengths[end // 2], strands.sizes[end // 2]
    cuts[0], count, sharpest, where = 0.0, 1, 0.0, 0.0
    distance = 0.012 * size
    while distance < 0.8 * length and count < len(cuts):
        arm = min(0.006 * size + 0.12 * distance, 0.06 * size)
        here = spot_from(strands, end, distance)
        before, after = spot_from(strands, end, distance - arm), spot_from(strands, end, distance + arm)
        turn = 1 + dot(unit(before - here), unit(after - here))
        if turn > max(sharpest, 0.6):
            sharpest, where = turn, distance
        elif sharpest and turn < 0.6:
            cuts[count], sharpest = where, 0.0
            count += 1
        distance += arm / 3 + TINY
    return count


@helper
def _loosest(cloud: Spots, first: int, each: int) -> float:
    """Return the widest gap between one strand of a placed head and all the rest of the arrow."""
    widest = 0.0
    for start in range(first, len(cloud), each):
        gap = math.inf
        for spot in cloud[start : start + each]:
            gap = min(gap, off_segment(spot, 0j, -1 + 0j))
            for at in range(len(cloud)):
                if not start <= at < start + each:
                    gap = min(gap, norm(spot - cloud[at]))
        widest = max(widest, gap)
    return widest


@helper
def _over(value: float, free: float, allowance: float) -> float:
    return (max(value - free, 0.0) / allowance) ** 2


@helper
def _bare(cloud: Spots, place: complex) -> float:
    least = math.inf
    for spot in cloud:
        least = min(least, dot(spot - place, spot - place))
    return math.sqrt(least)


@helper
def _measure(
    strands: Strands, end: int, cut: float, shaft: float, ink: float, cloud: Spots, shape: Spots, out: Floats
) -> float:
    """Measure a cloud as the head of the shaft that stops `cut` short of `end`, and return its rough faults.

    The cloud is left placed: the shaft comes along +x to the origin, and the head is one unit in size.
    """
    origin, radius = spot_from(strands, end, cut), TINY
    for spot in cloud:
        radius = max(radius, norm(spot - origin))
    arm = min(max(1.3 * radius, 0.04 * shaft), strands.lengths[end // 2] - cut)
    behind = spot_from(strands, end, cut + arm)
    heading = unit(origin - behind)
    tip, rear = 0j, math.inf
    left = right = (cloud[0] - origin) * heading.conjugate()
    for at in range(len(cloud)):
        cloud[at] = spot = (cloud[at] - origin) * heading.conjugate()
        rear = min(rear, spot.real)
        if spot.real - 0.4 * abs(spot.imag) > tip.real - 0.4 * abs(tip.imag):
            tip = spot
        if dot(spot - left, -0.4 + 1j) > 0:
            left = spot
        if dot(spot - right, -0.4 - 1j) > 0:
            right = spot
    size = max(norm(left - tip), norm(right - tip)) + TINY
    if radius > 3 * size or size > 2 * shaft:
        return 9 * ROUGHEST
    shape[0], shape[1], shape[2], shape[3] = origin + tip * heading, left - tip, right - tip, 0
    tip, left, right = tip * (1 / size), left * (1 / size), right * (1 / size)
    for at in range(MEASURES):
        out[at] = 0
    for at in range(len(cloud)):
        cloud[at] = spot = cloud[at] * (1 / size)
        off_barbs = min(off_segment(spot, tip, left), off_segment(spot, tip, right))
        off = min(off_barbs, off_segment(spot, left, right), off_segment(spot, tip.real + 0j, tip.real - 1 + 0j))
        out[0] += off / len(cloud)
        out[1] = max(out[1], off)
        out[2] += off_barbs / len(cloud)
        back = min(max(int((tip - spot).real * CELLS), 0), CELLS - 1)
        aside = (spot - tip).imag * (1 if (left + right - 2 * tip).imag > 0 else -1)  # the wider side comes last
        out[20 + CELLS * back + min(max(int((aside / 1.5 + 0.5) * CELLS), 0), CELLS - 1)] += 1 / len(cloud)
    bare_left, bare_right = _bare(cloud, (tip + left) * 0.5), _bare(cloud, (tip + right) * 0.5)
    bare_base = max(_bare(cloud, left * 0.7 + right * 0.3), _bare(cloud, left * 0.3 + right * 0.7))
    left, right = left - tip, right - tip
    left_angle, right_angle = math.atan2(left.imag, -left.real), math.atan2(-right.imag, -right.real)
    wide, narrow, shorter = max(left_angle, right_angle), min(left_angle, right_angle), min(norm(left), norm(right))
    out[3] = off_segment(spot_from(strands, end, cut + arm / 2), behind, origin) / (arm + TINY)
    out[4], out[5], out[6], out[7] = abs(tip.imag), max(tip.real, 0), max(rear / size, 0), max(-rear / size, 0)
    out[8], out[9], out[10], out[11] = size / shaft, max(bare_left, bare_right), bare_base, shorter
    out[12], out[13], out[14] = wide, narrow + 0.5, min(abs(left.imag), abs(right.imag))
    out[15], out[16], out[17] = ink / size / 2, cut / ink if ink else 0.0, radius / size
    out[18] = 1 - norm(origin - strands.ends[end ^ 1]) / (strands.lengths[end // 2] - cut)

    whole = _over(out[9], 0.0, 0.2) + _over(wide - narrow, 0.0, 0.8) + _over(0.4, shorter, 0.12)
    whole += _over((wide + narrow) / 2, 1.05, 0.15) + _over(0.4, wide + narrow, 0.08) + _over(0.08, narrow, 0.1)
    is_left = left.imag > -right.imag
    lone = left_angle if is_left else right_angle  # of half a head; its other side is a speck, at any angle
    half = 3 + _over(lone, 0.9, 0.12) + _over(0.25, lone, 0.08) + _over(out[14], 0.08, 0.08)
    if half < whole:
        shape[1], shape[2] = shape[1 if is_left else 2], 0
    elif bare_base < 0.2 * min(norm(left - right), -(left + right).real / 2) + 0.03:
        shape[3] = 1
    faults = _over(out[0], 0.0, 0.085) + _over(out[1], 0.25, 0.15) + _over(out[3], 0.08, 0.08) + _over(out[4], 0.0, 0.3)
    return faults + min(whole, half) + _over(out[6], 0.0, 0.45) + _over(out[8], 0.8, 0.3) + _over(0.012, out[8], 0.002)
