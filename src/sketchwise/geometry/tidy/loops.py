"""Candidates for closed outlines: groups of strands that might go round something together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.geometry.tidy.plane import Spots, cross, helper, kernel, norm
from sketchwise.geometry.tidy.sheet import Sheet


class LoopSettings(NamedTuple):
    gap: float = 0.4  # the widest gap between two strands, as a share of the longest strand's size
    all_gaps: float = 0.25  # all the gaps together, as a share of the ink
    detour: float = 0.2  # how much wider than the narrowest gap on offer another may be, as a share of that size
    dent: float = 0.1  # how far ink may lie outside a convex outline, as a share of that size
    shortest: float = 0.07  # strand that is worth following, as a share of that size
    most_strands: int = 7
    steps: int = 150  # tried from one strand in one sense of rotation
    loops: int = 6  # kept from one strand


DRAWN = LoopSettings()
TRACED = LoopSettings(
    detour=0.06, shortest=0.0, most_strands=20, steps=400, loops=12
)  # junctions cut an outline small, but leave no gaps


@dataclass(frozen=True)
class CandidateSettings:
    winding: float = 3.6  # radians that a strand turns one way and back again, beyond which it is in no group
    longest_run: int = 6  # strokes drawn one after another that are tried together wherever their ends are
    alone: float = 1.5  # the least length of a strand that is an outline by itself, in its sizes
    least_ink: float = 1.6  # the least length of a run, likewise
    most_ink: float = 3.3  # and the most
    run_gap: float = 0.3  # the widest gap in a run, as a share of its size
    least_stroke: float = 0.02  # its shortest stroke, as a share of its ink


SETTINGS = CandidateSettings()


def loop_candidates(sheet: Sheet) -> list[tuple[int, ...]]:
    """Return groups of strands, each sorted and given once."""
    strands, settings = sheet.strands, TRACED if sheet.pen_width else DRAWN
    found = np.full((len(sheet), settings.loops, settings.most_strands), -1)
    keys = np.ascontiguousarray(sheet.samples[:, ::3])
    state = np.empty((2, settings.most_strands + 1), np.int64), np.empty((3, settings.most_strands + 1))
    _search(keys, strands.sizes, strands.lengths, sheet.links, sheet.link_gaps, settings, found, *state)
    groups: list[tuple[int, ...]]
    groups = [(strand,) for strand in np.flatnonzero(strands.lengths > SETTINGS.alone * strands.sizes).tolist()]
    groups += [tuple(sorted(s for s in loop if s >= 0)) for loop in found[found[..., 0] >= 0].tolist()]
    groups += _runs(sheet) if sheet.ordered else []
    # The parts of an outline turn one way, and letters mostly do not.
    winding = set(np.flatnonzero(sheet.turning - abs(sheet.turns.sum(1)) > SETTINGS.winding).tolist())
    return [group for group in dict.fromkeys(groups) if len(group) == 1 or winding.isdisjoint(group)]


def _runs(sheet: Sheet) -> list[tuple[int, ...]]:
    """Return runs of consecutive strokes in which every end is near another."""
    count, most = len(sheet), min(SETTINGS.longest_run, len(sheet))
    if most < 2:
        return []
    # Row f is the longest run from stroke f, and column c the part of it that has c + 1 strokes.
    places = np.arange(count)[:, None] + np.arange(most)
    strokes, ends = places.clip(max=count - 1), sheet.strands.ends.reshape(-1, 2)
    lengths = sheet.strands.lengths[strokes]
    around = np.maximum.accumulate((sheet.strands.boxes * (-1, -1, 1, 1))[strokes], 1)
    ink, sizes = lengths.cumsum(1), np.hypot(around[..., 0] + around[..., 2], around[..., 1] + around[..., 3])
    sound = (places < count) & (ink > SETTINGS.least_ink * sizes) & (ink < SETTINGS.most_ink * sizes)
    sound &= np.minimum.accumulate(lengths, 1) > SETTINGS.least_stroke * ink
    sound &= np.logical_and.accumulate(sheet.pens[strokes] == sheet.pens[:, None], 1)
    # The first stroke's start has to be near some other end, which few runs of letters pass.
    closing = np.minimum.accumulate(abs(ends[strokes[:, 1:]] - ends[:, :1, None]).min(2), 1)
    lasts, firsts = (sound[:, 1:] & (closing < SETTINGS.run_gap * sizes[:, 1:])).T.nonzero()
    lasts, theirs, own = lasts + 1, ends[strokes[firsts]].reshape(-1, 2 * most), np.arange(2 * most) // 2
    is_in = own <= lasts[:, None]
    gaps = np.where(is_in[:, None] & (own != own[:, None]), abs(theirs[:, :, None] - theirs[:, None]), np.inf)
    closes = np.where(is_in, gaps.min(2), 0).max(1) < SETTINGS.run_gap * sizes[firsts, lasts]
    return [tuple(range(f, f + c + 1)) for f, c in zip(firsts[closes].tolist(), lasts[closes].tolist(), strict=True)]


@helper
def _keeps_inside(keys: Spots, end: int, other: int, sense: int, slack: float) -> bool:
    """Say whether strand `other` lies on the inner side of the strand that is entered at `end`."""
    forward = -sense if end % 2 else sense
    for at in range(keys.shape[1] - 1):
        start, chord = keys[end // 2, at], keys[end // 2, at + 1] - keys[end // 2, at]
        length = norm(chord)
        if length > 0.25 * slack:
            for spot in keys[other]:
                if forward * cross(chord, spot - start) < -length * (slack + 0.35 * norm(spot - start)):
                    return False
    return True


@kernel
def _search(
    keys: Spots, sizes: Floats, lengths: Floats, links: Indexes, link_gaps: Floats, settings: LoopSettings,
    found: Indexes, counters: Indexes, sums: Floats,
) -> None:  # fmt: skip
    """Walk depth first from end to end, always turning one way. A loop is found from its longest strand."""
    entered, tried, ink, gaps, narrowest = counters[0], counters[1], sums[0], sums[1], sums[2]
    for seed in range(len(keys)):
        count, size = 0, sizes[seed]
        for sense in range(-1, 2, 2):
            depth, steps = 0, 0
            entered[0], tried[0], ink[0], gaps[0], narrowest[0] = 2 * seed, 0, lengths[seed], 0.0, size
            while depth >= 0 and steps < settings.steps and count < settings.loops:
                leaving, link = entered[depth] ^ 1, tried[depth]
                widest = min(settings.gap * size, narrowest[depth] + settings.detour * size)
                if link == links.shape[1] or link_gaps[leaving, link] > widest:
                    depth -= 1
                    continue
                tried[depth] += 1
                end, gap = links[leaving, link], link_gaps[leaving, link]
                fits = max(gap / 1.5, settings.shortest * size) < lengths[end // 2] <= lengths[seed]
                for earlier in range(depth + 1):
                    before, slack = entered[earlier], settings.dent * size
                    fits = fits and before // 2 != end // 2 and _keeps_inside(keys, before, end // 2, sense, slack)
                    fits = fits and _keeps_inside(keys, end, before // 2, sense, slack)
                if not fits:
                    continue
                steps += 1
                if lengths[end // 2] > settings.dent * size:  # a stub fits anywhere, and proves nothing
                    narrowest[depth] = min(narrowest[depth], gap)
                depth += 1
                entered[depth], tried[depth] = end, 0
                ink[depth], gaps[depth] = ink[depth - 1] + lengths[end // 2], gaps[depth - 1] + gap
                # Once the loop could close, the gap that closes it is the one to beat.
                narrowest[depth] = closing = norm(keys[end // 2, 0 if end % 2 else -1] - keys[seed, 0])
                if closing < settings.gap * size and gaps[depth] + closing < settings.all_gaps * ink[depth]:
                    for earlier in range(depth + 1):
                        found[seed, count, earlier] = entered[earlier] // 2
                    count += 1
                if depth + 1 == settings.most_strands:
                    depth -= 1
