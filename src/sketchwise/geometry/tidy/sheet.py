"""A page's strands, with what every stage wants to know about them."""

from dataclasses import dataclass
from itertools import accumulate, chain
from statistics import median

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.core.lazy import cached_property
from sketchwise.geometry.tidy.index import boxes_at, nearest, pairs_in
from sketchwise.geometry.tidy.plane import TINY, Spots
from sketchwise.geometry.tidy.strands import Strands

SAMPLES = 13  # even points on each strand


@dataclass(frozen=True)
class SheetSettings:
    reach: float = 0.6  # how far an end looks for others: this share of its strand's size, the rest of the usual one
    links: int = 9  # the most that it finds
    traced_links: int = 12


SETTINGS = SheetSettings()


@dataclass(frozen=True, eq=False)
class Sheet:
    strands: Strands
    pens: Indexes  # strands of different pens never make one shape
    ordered: bool  # whether the strands are in drawing order
    pen_width: float  # of traced ink, within which nothing can be told apart; zero for pen strokes

    def __len__(self) -> int:
        return len(self.pens)

    @cached_property
    def samples(self) -> Spots:
        return self.strands.evenly(SAMPLES)

    @cached_property
    def turns(self) -> Floats:
        """Each strand's turns from one sample to the next. Hooks at its ends do not count."""
        return turns_along(self.samples[:, 1:-1])

    @cached_property
    def turning(self) -> Floats:
        """How far each strand turns, left and right together, in radians."""
        return abs(self.turns).sum(1)

    @cached_property
    def links(self) -> Indexes:
        """For each end, the ends of other strands that the pen may have meant to join, nearest first."""
        ends, sizes = boxes_at(self.strands.ends), self.strands.sizes
        reach = SETTINGS.reach * sizes + (1 - SETTINGS.reach) * median(sizes.tolist())
        found = nearest(ends, reach.repeat(2), ends, SETTINGS.traced_links if self.pen_width else SETTINGS.links)
        own = np.arange(len(ends))[:, None] // 2
        found[(found // 2 == own) | (self.pens[found // 2] != self.pens[own])] = -1
        return packed(found)

    @cached_property
    def link_gaps(self) -> Floats:
        return np.where(self.links < 0, np.inf, abs(self.strands.ends[self.links] - self.strands.ends[:, None]))

    @cached_property
    def headings(self) -> Spots:
        """For each end, the unit direction in which the strand runs out of it."""
        outward = (self.samples[:, [0, -1]] - self.samples[:, [3, -4]]).ravel()
        return outward / (abs(outward) + TINY)

    def goes_on(self, strands: Indexes, others: Indexes) -> Flags:
        """Say which strands stop just where the others start: a traced stroke is cut, but the pen was not lifted."""
        return (self.strands.ends[2 * strands + 1] == self.strands.ends[2 * others]) & (self.pen_width > 0)

    def boxes_of(self, groups: list[list[int]]) -> Floats:
        """Return the box round each group of strands."""
        if not groups:
            return np.empty((0, 4))
        boxes, starts = self.strands.boxes[list(chain(*groups))], [0, *accumulate(map(len, groups[:-1]))]
        return np.concatenate([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)], 1)

    def closest(self, spots: Spots, reach: Floats, among: Flags, but: Indexes | None = None) -> tuple[Indexes, Floats]:
        """Return the strand of `among` that is closest to each point, and its distance: -1 and infinity if none is in
        reach. `but` has a row for each point, of the strands that do not count."""
        chosen, closest, least = among.nonzero()[0], np.full(len(spots), -1), np.full(len(spots), np.inf)
        if not len(chosen) or not len(spots):
            return closest, least
        askers, near = pairs_in(nearest(boxes_at(spots), reach, self.strands.boxes[chosen], 8))
        near = chosen[near]
        gaps = self.strands.distances(spots[askers], near)
        order = np.flatnonzero(
            (gaps <= reach[askers]) & (True if but is None else (near[:, None] != but[askers]).all(1))
        )
        order = order[(-gaps[order]).argsort()]  # the last write, which is the closest, stands
        closest[askers[order]], least[askers[order]] = near[order], gaps[order]
        return closest, least


def packed(links: Indexes) -> Indexes:
    """Return each row with its -1s moved to the end."""
    return links[np.arange(len(links))[:, None], (links < 0).argsort(axis=1, kind="stable")]


def turns_along(rows: Spots) -> Floats:
    steps = rows[:, 1:] - rows[:, :-1]
    return np.angle(steps[:, 1:] * steps[:, :-1].conj())


def diagonals(boxes: Floats) -> Floats:
    return np.hypot(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
