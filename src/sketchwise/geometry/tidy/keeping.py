"""Ink that a fit has passed over, such as a foot, a barb or a wire's hop.

An unsteady hand drifts away from the fit and back. What is drawn on purpose leaves it steeply.
"""

from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Flags
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.plane import TINY, Spots
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.strands import Strands

PROBES = 256  # points along a chain's ink
Stretch = tuple[float, float]  # from where along the ink, to where


@dataclass(frozen=True)
class KeepingSettings:
    hook: float = 0.13  # the longest hook that a pen leaves, as a share of the page, times the number of its strands
    page_hook: float = 0.02  # but on no page less than this, unless its writing or its pen says so
    letter_hook: float = 0.3  # the same as a share of a letter's height
    pen_hook: float = 3.0  # and in pen widths, where a photo shows those
    slip: float = 0.02  # the longest slip between a stroke's ends, there and back, as a share of the page
    own: tuple[float, float] = (0.008, 0.11)  # the least and the most that either is, as a share of the chain's size
    blur: float = 2.0  # pen widths, within which tracing cannot be trusted
    crisp: float = 0.05  # an end that strays less than this from its own chord, as a share of it, is drawn with care
    careful: float = 0.35  # and is kept from this share of a hook's length
    barbs: float = 0.3  # as is one that goes this share of a slip to both sides, as a head does
    jitter: float = 0.3  # a smaller swerve, as a share of a slip, is part of nothing
    steep: float = 0.5  # the sine of the angle at which ink leaves a fit, if it is no drift
    plateau: float = 0.12  # kinks this near one another, as a share of the chain's size, are one feature
    in_head: float = 0.7  # a shaft may swerve by this share of its head's size, within twice that of the tip


SETTINGS = KeepingSettings()


def hook_on(sheet: Sheet, letter: float) -> float:
    """Return the length below which ink may be the pen's own doing. A lone stroke has only its own size to go by."""
    by_page = max(SETTINGS.hook / len(sheet), SETTINGS.page_hook)
    return min(by_page, SETTINGS.letter_hook * letter or by_page, SETTINGS.pen_hook * sheet.pen_width or by_page)


def passed_over(figures: list[Figure], drawn: Strands, hook: float, pen_width: float) -> dict[int, list[Stretch]]:
    """Return, by a chain's place in the list, the stretches of its ink that it leaves out."""
    spots, clean = drawn.evenly(PROBES), Strands.of_runs(list(map(_carried_on, figures, drawn.sizes)))
    offsets = clean.offsets(spots.ravel(), np.repeat(np.arange(len(figures)), PROBES)).reshape(spots.shape)
    steps, moves = drawn.lengths / (PROBES - 1), abs(offsets[:, 1:] - offsets[:, :-1])
    shortest, longest = (np.maximum(share * drawn.sizes, SETTINGS.blur * pen_width) for share in SETTINGS.own)
    hooks, slips = (np.minimum(np.maximum(length, shortest), longest) for length in (hook, min(hook, SETTINGS.slip)))
    # An offset changes by more than a step only where another part of the chain has become the nearest.
    is_steep, missed = (moves > SETTINGS.steep * steps[:, None]) & (moves < 1.1 * steps[:, None]), {}
    for at in np.flatnonzero((moves * is_steep).sum(1) > slips).tolist():
        stretches, near = [], hooks[at] / steps[at]
        for first, last, travel in _steep_runs(offsets[at], is_steep[at], slips[at], steps[at], near):
            own, aside = spots[at, first : last + 1], offsets[at, first : last + 1]
            if first == 0 or last == PROBES - 1:
                way = 1 if first else -1
                is_meant = not figures[at].closed and _is_no_hook(own[::way], aside[::way], hooks[at], slips[at])
            else:
                is_meant = travel > slips[at] and not _is_at_corner(figures[at], own, slips[at])
            if is_meant and not _is_in_head(figures[at], own, aside):
                stretches.append((first * steps[at], last * steps[at]))
        if stretches:
            missed[at] = stretches
    return missed


def between_kinks(drawn: Strands, kinks: list[list[Spots]]) -> dict[int, list[Stretch]]:
    """Return likewise the stretches between each chain's pairs of points. Those close together are one."""
    found: dict[int, list[Stretch]] = {}
    for at in (at for at, pairs in enumerate(kinks) if pairs):
        spots = Strands.of_runs([drawn.run(at)]).evenly(4 * PROBES)[0]
        gaps, step = abs(np.array(kinks[at])[..., None] - spots), drawn.lengths[at] / (len(spots) - 1)
        for first, last in sorted((np.sort(gaps.argmin(2)) * step)[gaps.min(2).max(1) < step].tolist()):
            stretches = found.setdefault(at, [])
            joins = stretches and first < stretches[-1][1] + SETTINGS.plateau * drawn.sizes[at]
            stretches.append((stretches.pop()[0] if joins else first, last))
    return found


def _carried_on(figure: Figure, size: float) -> Spots:
    """Return a chain's outline with its ends run on, so that overshoot does not count as leaving it."""
    spots = figure.outline()
    if figure.closed:
        return spots
    ways = spots[[0, -1]] - spots[[1, -2]]
    ends = spots[[0, -1]] + ways * (SETTINGS.own[1] * size / (abs(ways) + TINY))
    return np.concatenate([ends[:1], spots, ends[1:]])


def _steep_runs(offsets: Spots, is_steep: Flags, slip: float, step: float, near: float) -> list[tuple[int, int, float]]:
    """Return the first and last probe of each steep stretch, and how far it goes aside and back.

    One that is `near` an end, in probes, runs on to it.
    """
    edges = np.flatnonzero(np.diff(np.concatenate([[False], is_steep, [False]]))).tolist()
    runs, end = list[tuple[int, int, float]](), len(is_steep)
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        own = offsets[first : last + 1]
        peak = abs(own - own[0]).argmax()
        travel = abs(own[peak] - own[0]) + abs(own[peak:] - own[peak]).max()
        if travel > SETTINGS.jitter * slip:
            if runs and first - runs[-1][1] <= max(slip / step, 2 * (last - first)):
                first, _, before = runs.pop()
                travel += before
            runs.append((first, last, travel))
    if runs and runs[0][0] < near:
        runs[0] = 0, *runs[0][1:]
    if runs and runs[-1][1] > end - near:
        runs[-1] = runs[-1][0], end, runs[-1][2]
    return runs


def _is_no_hook(spots: Spots, offsets: Spots, hook: float, slip: float) -> bool:
    """The points lead out to a stroke's end."""
    aside = offsets - offsets[0]
    farthest = aside[abs(aside).argmax()]
    if abs(farthest) > hook or (aside / farthest).real.min() * abs(farthest) < -SETTINGS.barbs * slip:
        return True
    seen = (spots[1:] - spots[1]) / (spots[-1] - spots[1] or np.inf)  # the first step may be round the corner
    return bool(abs(farthest) > SETTINGS.careful * hook and abs(seen - seen.real.clip(0, 1)).max() < SETTINGS.crisp)


def _is_at_corner(figure: Figure, spots: Spots, slip: float) -> bool:
    """A pen may cut a corner, or overshoot it."""
    corners = np.array(figure.corners if figure.closed else figure.corners[1:-1])
    return bool((abs(spots - corners[:, None]).min(1) < abs(spots - spots[0]).max() + slip).sum() == 1)


def _is_in_head(figure: Figure, spots: Spots, offsets: Spots) -> bool:
    heads = (figure.tail_head, figure.corners[0]), (figure.tip_head, figure.corners[-1])
    return any(
        head and max(abs(offsets - offsets[0]).max(), abs(spots - tip).min() / 2) < SETTINGS.in_head * abs(head.left)
        for head, tip in heads
    )
