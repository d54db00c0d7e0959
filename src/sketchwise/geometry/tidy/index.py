"""The spatial index: which boxes lie nearest to which. Every stage asks it, so none looks at the whole page."""

import math

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.geometry.tidy.plane import Spots, as_points, helper, kernel

UNSORTED = 128  # so few boxes are searched sooner than they are sorted
_SPREAD_BITS = ((np.arange(1024)[:, None] >> np.arange(10)) & 1) @ 4 ** np.arange(10)


def boxes_at(spots: Spots) -> Floats:
    """Return points as boxes of no size: left, top, right, bottom."""
    points = as_points(spots)
    return np.concatenate([points, points], axis=1)


def nearest(boxes: Floats, reach: Floats, among: Floats, count: int) -> Indexes:
    """For each box, return up to `count` of `among` that are within its reach, nearest first, padded with -1.

    >>> nearest(boxes_at(np.array([0j])), np.array([5.0]), boxes_at(np.array([9, 4j, 1])), 3)
    array([[ 2,  1, -1]])
    """
    found = np.empty((len(boxes), count), np.int64)
    found.fill(-1)
    if len(among) and len(boxes):
        order = _z_order(among) if len(among) > UNSORTED else np.arange(len(among))
        tree = np.empty((2 << (len(among) - 1).bit_length(), 4))
        _search(np.array(among), order, tree, np.array(boxes), reach**2, found, np.empty(count), np.empty(64, np.int64))
    return found


def _z_order(boxes: Floats) -> Indexes:
    """Along a Z-curve, neighbours in the list are neighbours on the page, so halving it makes a tree."""
    middles = boxes[:, :2] + boxes[:, 2:]
    middles -= middles.min(0)
    bits = _SPREAD_BITS[(middles * (1023 / (middles.max() or 1))).astype(np.int64)]
    return (bits[:, 0] * 2 + bits[:, 1]).argsort(kind="stable")


def pairs_in(found: Indexes) -> tuple[Indexes, Indexes]:
    """Return what `nearest` found as two lists: who asked, and who was near."""
    askers, places = (found >= 0).nonzero()
    return askers, found[askers, places]


def components(count: int, first: Indexes, second: Indexes) -> Indexes:
    """Give things that the pairs join, however indirectly, the least of their numbers.

    >>> components(4, np.array([3, 1]), np.array([1, 0]))
    array([0, 0, 2, 0])
    """
    roots = np.arange(count)
    _unite(roots, np.array(first, np.int64), np.array(second, np.int64))
    return roots


@kernel
def _unite(roots: Indexes, first: Indexes, second: Indexes) -> None:
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        while roots[a] != a:
            roots[a] = roots[roots[a]]
            a = roots[a]
        while roots[b] != b:
            roots[b] = roots[roots[b]]
            b = roots[b]
        roots[max(a, b)] = min(a, b)
    for thing in range(len(roots)):
        roots[thing] = roots[roots[thing]]


@helper
def _squared_gap(boxes: Floats, box: int, tree: Floats, node: int) -> float:
    across = max(max(boxes[box, 0] - tree[node, 2], tree[node, 0] - boxes[box, 2]), 0.0)
    down = max(max(boxes[box, 1] - tree[node, 3], tree[node, 1] - boxes[box, 3]), 0.0)
    return across * across + down * down


@kernel
def _search(
    among: Floats, order: Indexes, tree: Floats, boxes: Floats, limits: Floats, found: Indexes, gaps: Floats,
    stack: Indexes,
) -> None:  # fmt: skip
    leaves, last = len(tree) // 2, len(gaps) - 1
    for leaf in range(leaves):
        for side in range(4):
            tree[leaves + leaf, side] = among[order[leaf], side] if leaf < len(order) else math.inf * (1.5 - side)
    for node in range(leaves - 1, 0, -1):
        for axis in range(2):
            tree[node, axis] = min(tree[2 * node, axis], tree[2 * node + 1, axis])
            tree[node, axis + 2] = max(tree[2 * node, axis + 2], tree[2 * node + 1, axis + 2])
    for box in range(len(boxes)):
        for place in range(len(gaps)):
            gaps[place] = math.inf
        stack[0], waiting = 1, 1
        while waiting:
            waiting -= 1
            node = stack[waiting]
            gap = _squared_gap(boxes, box, tree, node)
            if gap > limits[box] or gap >= gaps[last]:
                continue
            if node < leaves:
                nearer = _squared_gap(boxes, box, tree, 2 * node + 1) < _squared_gap(boxes, box, tree, 2 * node)
                stack[waiting], stack[waiting + 1] = 2 * node + 1 - nearer, 2 * node + nearer
                waiting += 2
                continue
            place = last
            while place and gaps[place - 1] > gap:
                gaps[place], found[box, place] = gaps[place - 1], found[box, place - 1]
                place -= 1
            gaps[place], found[box, place] = gap, order[node - leaves]
