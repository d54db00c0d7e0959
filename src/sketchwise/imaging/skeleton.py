"""From a mask of ink to chains of points along its middle. These are the tracer's only compiled loops."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Floats, Indexes, Pixels
from sketchwise.core.jit import kernel

Track = NDArray[np.complex128]  # points as x + iy, where (0, 0) is the middle of the first pixel


class Chains(NamedTuple):
    """A skeleton, cut at every junction. Chains that meet there share the pixel."""

    places: Indexes  # row * width + column of each point's pixel
    starts: Indexes  # chain i is places[starts[i] : starts[i + 1]]
    points: Track  # smoothed, and centred on the ink to a fraction of a pixel
    widths: Floats  # of the ink, across each point


def _tables() -> tuple[Pixels, Pixels]:
    """Return two tables over a pixel's eight neighbours, as bits anticlockwise from the east.

    The first says whether each of the two passes of Guo and Hall's thinning (CACM 32(3), 1989, algorithm A1)
    removes the pixel. The second drops each diagonal neighbour that can be reached through a side one.
    """
    x = [(np.arange(256) >> (bit % 8) & 1).astype(bool) for bit in range(10)]
    sides = (0, 2, 4, 6)
    runs = np.sum([~x[i] & (x[i + 1] | x[i + 2]) for i in sides], axis=0)
    pairs = np.minimum(*(np.sum([x[i + shift] | x[i + shift + 1] for i in sides], axis=0) for shift in (0, 1)))
    simple = (runs == 1) & (pairs >= 2) & (pairs <= 3)
    removable = [simple & ~((x[i + 1] | x[i + 2] | ~x[(i + 7) % 8]) & x[i]) for i in (0, 4)]
    links = np.sum([(x[i] << i) + ((x[i + 1] & ~x[i] & ~x[i + 2]) << (i + 1)) for i in sides], axis=0)
    return np.array(removable, np.uint8), links.astype(np.uint8)


_REMOVABLE, _LINKS = _tables()
_LINK_COUNTS = np.bitwise_count(np.arange(256, dtype=np.uint8))


def chains_of(mask: Pixels, cover: Pixels, depth: Floats) -> Chains:
    """Thin `mask` (1 for ink, with a blank border) and follow what is left.

    `cover` is the same ink with soft edges, and `depth` each pixel's distance from the paper.
    """
    width = mask.shape[1]
    steps = np.array([1, 1 - width, -width, -1 - width, -1, width - 1, width, width + 1])
    pixels, alive = mask.flatten(), np.flatnonzero(mask.view(bool))
    codes = np.empty(len(alive), np.uint8)
    count = _thin(pixels, alive, codes, steps, _REMOVABLE)
    alive, links = alive[:count], _LINKS[codes[:count]]
    pixels[alive] = links
    is_node = np.zeros(mask.size, np.uint8)
    nodes = alive[_LINK_COUNTS[links] != 2]
    is_node[nodes] = 1
    room = 2 * count + 4 * len(nodes) + 1
    places, starts = np.empty(room, np.int64), np.zeros(room, np.int64)
    starts = starts[: _follow(pixels, is_node, np.concatenate([nodes, alive]), len(nodes), steps, places, starts) + 1]
    places = places[: starts[-1]]
    rows, columns = np.divmod(places, width)
    centred, widths = np.empty((len(places), 2)), np.empty(len(places))
    _centre(columns, rows, starts, cover, depth, centred, widths)
    smooth = centred.copy()
    _smooth(centred, starts, smooth)
    return Chains(places, starts, smooth.view(np.complex128)[:, 0], widths)


@kernel
def _thin(pixels: Pixels, alive: Indexes, codes: Pixels, steps: Indexes, removable: Pixels) -> int:
    """Peel `pixels` in place. Return how many are left at the front of `alive`, with their neighbours in `codes`."""
    count, idle, turn = len(alive), 0, 0
    while idle < 2:
        for i in range(count):
            code = 0
            for bit in range(8):
                code |= pixels[alive[i] + steps[bit]] << bit
            codes[i] = code
        kept = 0
        for i in range(count):
            if removable[turn, codes[i]]:
                pixels[alive[i]] = 0
            else:
                alive[kept] = alive[i]
                kept += 1
        idle = idle + 1 if kept == count else 0
        count, turn = kept, 1 - turn
    return count


@kernel
def _follow(
    links: Pixels, is_node: Pixels, seeds: Indexes, node_count: int, steps: Indexes, places: Indexes, starts: Indexes
) -> int:
    """Walk and use up every link: from the nodes, which lead `seeds`, and then round the rings. Count the chains."""
    chains = filled = 0
    for i in range(node_count):
        if links[seeds[i]] == 0:  # a dot
            places[filled] = seeds[i]
            filled += 1
            chains += 1
            starts[chains] = filled
    for i in range(len(seeds)):
        while links[seeds[i]]:
            at = places[filled] = seeds[i]
            filled += 1
            while links[at]:
                bit = 0
                while not links[at] >> bit & 1:
                    bit += 1
                links[at] ^= 1 << bit
                at += steps[bit]
                links[at] ^= 1 << (bit ^ 4)
                places[filled] = at
                filled += 1
                if is_node[at]:
                    break
            chains += 1
            starts[chains] = filled
    return chains


@kernel
def _centre(
    xs: Indexes, ys: Indexes, starts: Indexes, cover: Pixels, depth: Floats, centred: Floats, widths: Floats
) -> None:
    """Measure the ink across the chain at each pixel, and move the point to the middle of it."""
    for chain in range(len(starts) - 1):
        first, last = starts[chain], starts[chain + 1] - 1
        for i in range(first, last + 1):
            radius = depth[ys[i], xs[i]]
            span = 3 + int(radius)
            before, after = i - span if i - span > first else first, i + span if i + span < last else last
            dx, dy = xs[after] - xs[before], ys[after] - ys[before]
            norm = math.sqrt(dx * dx + dy * dy)
            across_x, across_y = (-dy / norm, dx / norm) if norm else (1.0, 0.0)
            total = moment = 0.0
            reach = int(2 * radius) + 3  # in half pixels
            for side in range(-1, 2, 2):
                for step in range(side > 0, reach + 1):
                    x, y = xs[i] + side * step * across_x / 2, ys[i] + side * step * across_y / 2
                    column, row = int(x), int(y)
                    if x < 0 or y < 0 or column + 1 >= cover.shape[1] or row + 1 >= cover.shape[0]:
                        break
                    x, y = x - column, y - row
                    level = (cover[row, column] * (1 - x) + cover[row, column + 1] * x) * (1 - y)
                    level += (cover[row + 1, column] * (1 - x) + cover[row + 1, column + 1] * x) * y
                    total += level
                    moment += level * side * step / 2
                    if level < 32:  # the paper: whatever lies beyond is another line
                        break
            shift = moment / (total + 1e-9)
            centred[i, 0], centred[i, 1] = xs[i] + shift * across_x, ys[i] + shift * across_y
            widths[i] = total / 510


@kernel
def _smooth(points: Floats, starts: Indexes, smooth: Floats) -> None:
    """Take the pixel steps out with a triangular window of five points. The two at each end stay."""
    for chain in range(len(starts) - 1):
        for i in range(starts[chain] + 2, starts[chain + 1] - 2):
            for axis in range(2):
                near, far = points[i - 1, axis] + points[i + 1, axis], points[i - 2, axis] + points[i + 2, axis]
                smooth[i, axis] = (3 * points[i, axis] + 2 * near + far) / 9
