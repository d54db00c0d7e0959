"""Join strands end to end where there is no doubt which goes with which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Indexes
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.strands import Strands


@dataclass(frozen=True)
class ChainSettings:
    gap: float = 0.25  # between two ends, as a share of the smaller strand's size
    long_gap: float = 0.04  # or as a share of the larger one's
    ring_gap: float = 0.13  # between the ends of one strand that closes, as a share of its size
    spur: float = 8.0  # the longest overshoot, in pen widths
    hairpin: float = 0.95  # the cosine between two ends that run the same way
    apart: float = 0.45  # two strands that never come nearer than this, times their mean distance, do not meet
    straight_on: float = 0.35  # radians: the most that a line turns where one strand carries on from another
    straight_gap: float = 0.06  # and the gap there, as a share of the smaller strand's size; more is a doorway
    hairpin_gap: float = 0.2  # the share of the usual gap that is allowed at a hairpin
    overshoot: float = 1.5  # how far back from a gap, in gaps, two strands may cross


SETTINGS = ChainSettings()


class Chain(NamedTuple):
    entries: list[int]  # the end by which each strand is entered
    closed: bool

    @property
    def members(self) -> list[int]:
        return [end // 2 for end in self.entries]


def follow(partners: Indexes, strands: Indexes) -> Iterator[Chain]:
    """Yield the chains through the given strands. `partners` gives each end the end that it joins, or -1."""
    partner, seen = partners.tolist(), set[int]()
    for strand in strands.tolist():
        if strand in seen:
            continue
        first = 2 * strand
        while partner[first] >= 0 and partner[first] // 2 != strand:
            first = partner[first] ^ 1
        entries = [first]
        while partner[entries[-1] ^ 1] not in (-1, first):
            entries.append(partner[entries[-1] ^ 1])
        seen.update(end // 2 for end in entries)
        yield Chain(entries, partner[first] >= 0)


def mutual(links: Indexes, costs: np.ndarray) -> Indexes:
    """Pair the ends that are each other's cheapest link."""
    ends, best = np.arange(len(links)), costs.argmin(1)
    choice = np.where(np.isfinite(costs[ends, best]), links[ends, best], -1)
    return np.where((choice >= 0) & (choice[choice] == ends), choice, -1)


def rings(sheet: Sheet, free: Flags) -> list[Chain]:
    """Return the closed chains among the free strands, of whatever shape."""
    strands, links, gaps = sheet.strands, sheet.links, sheet.link_gaps
    # Tracing makes a strand of its own of each overshoot, which leads nowhere.
    free = free & (
        (strands.sizes > SETTINGS.spur * sheet.pen_width) | (gaps[:, 0].reshape(-1, 2).max(1) <= sheet.pen_width)
    )
    own, other = strands.sizes.repeat(2)[:, None], strands.sizes[links // 2]
    reach = np.maximum(SETTINGS.gap * np.minimum(own, other), SETTINGS.long_gap * np.maximum(own, other))
    across = abs(strands.ends[::2] - strands.ends[1::2]).repeat(2)[:, None]
    closes = (across < SETTINGS.ring_gap * own) & free.repeat(2)[:, None]
    is_hairpin = (sheet.headings[links] * sheet.headings[:, None].conj()).real > SETTINGS.hairpin
    reach[is_hairpin] *= SETTINGS.hairpin_gap  # two lines side by side enclose nothing
    usable = (gaps <= reach + sheet.pen_width) & free[links // 2] & free.repeat(2)[:, None]
    if not closes.any() and usable.any(1).reshape(-1, 2).all(1).sum() < 2:
        return []
    links = np.hstack([np.arange(len(links))[:, None] ^ 1, links])
    partners = mutual(links, np.hstack([np.where(closes, across, np.inf), np.where(usable, gaps, np.inf)]))
    found = [chain for chain in follow(partners, np.flatnonzero(partners.reshape(-1, 2).min(1) >= 0)) if chain.closed]
    return list(compress(found, enclose(sheet, [chain.members for chain in found])))


def enclose(sheet: Sheet, loops: Sequence[Sequence[int]]) -> Flags:
    """Say which loops are more than two strands side by side, such as the faces of a wall, that meet nowhere."""
    sound, pairs = np.ones(len(loops), bool), [at for at, loop in enumerate(loops) if len(loop) == 2]
    if pairs:
        both, count = np.array([loops[at] for at in pairs]), sheet.samples.shape[1]
        gaps = sheet.strands.distances(sheet.samples[both].ravel(), np.repeat(both[:, ::-1], count))
        gaps = gaps.reshape(len(pairs), -1)
        sound[pairs] = gaps.min(1) - sheet.pen_width <= SETTINGS.apart * gaps.mean(1)
    return sound


def runs_on(sheet: Sheet, free: Flags) -> list[Chain]:
    """Return all the free strands, with those that carry straight on from one another joined."""
    if free.sum() == 1:
        return [Chain([2 * int(free.argmax())], False)]
    links, gaps, sizes = sheet.links, sheet.link_gaps, sheet.strands.sizes
    bends = abs(np.angle(-sheet.headings[links] * sheet.headings[:, None].conj()))
    reach = SETTINGS.straight_gap * np.minimum(sizes.repeat(2)[:, None], sizes[links // 2]) + 2 * sheet.pen_width
    usable = (gaps <= reach) & free[links // 2] & free.repeat(2)[:, None]
    # A traced line was cut only by what touched it; where nothing else is left there, it goes on round any corner.
    alone = (usable.sum(1, keepdims=True) == 1) & (sheet.pen_width > 0)
    is_beside = (np.cos(bends) < -SETTINGS.hairpin) & (gaps > 2 * sheet.pen_width)
    usable &= (bends < SETTINGS.straight_on) | (alone & ~is_beside)
    return list(follow(mutual(links, np.where(usable, bends, np.inf)), np.flatnonzero(free)))


def joined(runs: list[Spots]) -> Spots:
    """Return the runs as one, without the ink by which each overshoots the start of the next."""
    runs = list(runs)
    for at in range(len(runs) - 1):
        before, after = runs[at], runs[at + 1]
        gap = abs(before[-1] - after[0])
        near = [
            np.argmax(np.append(abs(run - run[0])[: len(run) // 2] > SETTINGS.overshoot * gap, True))
            for run in (before[::-1], after)
        ]
        apart = abs(before[::-1][: near[0] + 1, None] - after[: near[1] + 1])
        back, ahead = divmod(int(apart.argmin()), apart.shape[1])
        runs[at], runs[at + 1] = before[: len(before) - back], after[ahead:]
    return np.concatenate(runs)


def ink_of(strands: Strands, chain: Chain) -> Spots:
    return joined([strands.run_from(end) for end in chain.entries])
