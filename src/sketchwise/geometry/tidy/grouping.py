"""Groups of strands that may each be one symbol, found by where they lie and never by when they were drawn."""

from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.geometry.tidy.index import components, nearest
from sketchwise.geometry.tidy.sheet import Sheet, diagonals


@dataclass(frozen=True)
class GroupingSettings:
    neighbours: int = 64  # of a strand, among which its groups grow
    most_strokes: int = 14  # in a group
    most_traced: int = 40  # likewise, where strokes are cut at every junction
    gap: float = 0.45  # the widest between a group's box and a strand that joins it, as a share of the larger
    growth: float = 5.0  # the largest group, in sizes of the strand that it grew from
    slack: float = 0.04  # by which a strand may stick out of a group's box and be inside, as a share of its size
    longest: float = 6.0  # a group's length over its breadth
    close: float = 0.2  # a mark this near a group's box crowds it, as a share of the group's size
    largest_mark: float = 1.5  # likewise
    wire: float = 1.5  # the length of a wire, which may have right angles, at most, over the distance between its ends


SETTINGS = GroupingSettings()
Group = tuple[int, ...]


def groups_on(sheet: Sheet) -> list[Group]:
    """Grow a box from each strand, always by the neighbour that enlarges it least, and list what it holds each time.

    A wire that touches a symbol leads away from it, so the symbol is whole before the wire is taken in.
    """
    boxes, sizes = sheet.strands.boxes, sheet.strands.sizes
    most = SETTINGS.most_traced if sheet.pen_width else SETTINGS.most_strokes
    around = nearest(boxes, 2 * sizes, boxes, SETTINGS.neighbours)
    # With its top left corner negated, a box that holds another is the greater in every column.
    outward = boxes * (-1, -1, 1, 1)
    found: dict[Group, None] = {}
    for seed in np.argsort(-sizes, kind="stable").tolist():
        near = np.union1d(around[seed][around[seed] >= 0], [seed])
        own, box = outward[near], outward[seed]
        if sizes[seed] > 0 and not _is_thin(box):
            found[seed,] = None
        while 0 < (size := float(np.hypot(*(box[:2] + box[2:])))) <= SETTINGS.growth * sizes[seed]:
            inside = (own <= box + SETTINGS.slack * size).all(1)
            if inside.sum() > most:
                break
            if not _is_thin(box):
                found[tuple(near[inside].tolist())] = None
            gaps = np.hypot(*np.maximum(-np.minimum(own[:, :2] + box[2:], own[:, 2:] + box[:2]), 0).T)
            joined = np.maximum(own, box)
            grown = diagonals(joined * (-1, -1, 1, 1))
            grown[inside | (gaps > SETTINGS.gap * np.maximum(size, sizes[near]))] = np.inf
            if not np.isfinite(grown.min()):
                break
            box = joined[grown.argmin()]
    return list(found)


def crowding(sheet: Sheet, groups: list[Group]) -> Floats:
    """Return how much other ink lies hard by each group, as a share of its own, up to 1. Wires do not count."""
    strands, boxes = sheet.strands, sheet.boxes_of([list(group) for group in groups])
    sizes, shares = diagonals(boxes), np.zeros(len(groups))
    is_bent = strands.lengths > SETTINGS.wire * abs(strands.ends[::2] - strands.ends[1::2])
    for at, near in enumerate(nearest(boxes, SETTINGS.close * sizes, strands.boxes, SETTINGS.neighbours)):
        near = np.setdiff1d(near[near >= 0], groups[at])
        own = strands.sizes[near] / sizes[at]
        beyond = np.maximum(strands.boxes[near, 2:] - boxes[at, 2:], boxes[at, :2] - strands.boxes[near, :2]).max(1)
        is_mark = (own < SETTINGS.largest_mark) & (is_bent[near] | (beyond < SETTINGS.close * sizes[at]))
        shares[at] = strands.lengths[near[is_mark]].sum() / strands.lengths[list(groups[at])].sum()
    return np.minimum(shares, 1)


def marks_in(sheet: Sheet, group: Group) -> list[Group]:
    """Return a group's separate marks, shortest first: pen strokes, or traced strands joined where they meet."""
    members = np.array(group)
    ends = sheet.strands.ends.reshape(-1, 2)[members]
    meet = abs(ends[:, None, :, None] - ends[None, :, None, :]).min((2, 3)) < sheet.pen_width
    one, other = np.argwhere(meet).T.copy()
    mark_of = components(len(members), one, other)
    marks = [tuple(members[mark_of == mark].tolist()) for mark in np.unique(mark_of)]
    return sorted(marks, key=lambda mark: sheet.strands.lengths[list(mark)].sum())


def _is_thin(outward: Floats) -> bool:
    short, long = sorted(outward[:2] + outward[2:])
    return bool(long > SETTINGS.longest * short)
