"""Ink that a fit has passed over, such as a foot, a barb or a wire's hop, and strands that a figure has swallowed.

An unsteady hand drifts away from the fit and back. What is drawn on purpose leaves it steeply.
"""

from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Flags, Floats
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.plane import TINY, Spots
from sketchwise.geometry.tidy.sheet import Sheet, diagonals
from sketchwise.geometry.tidy.strands import Strands

PROBES = 256  # points along a chain's ink
SPUR_PROBES = 128  # and along each strand of an outline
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
    in_head: float = 0.7  # a shaft may swerve by this share of its head's size, within twice that of the tip
    overshoot: float = 0.2  # the farthest that ink lies from its figure, as a share of the ink's size
    lopsided: float = 0.3  # and from an arrow, whose head is turned to its shaft
    beyond: float = 0.17  # and that a figure reaches past its ink
    spur: float = 0.055  # ink that goes this far off an outline, steeply and back, is drawn on purpose
    star_spur: float = 0.09  # a star's points are often drawn longer than they are made
    spur_steep: float = 0.7  # the sine of its angle to the outline
    spur_from: float = 0.04  # how far off it has to be to count at all
    minor: float = 0.2  # a strand with less than this share of a figure's ink may be given back to the page
    apart: float = 0.5  # if it lies this far off, as a share of its own size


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


def on_their_ink(sheet: Sheet, figures: list[Figure], hook: float) -> list[Figure]:
    """Take from each figure the small strands that lie off it, and drop those that are far from their ink."""
    if not figures:
        return []
    counts = [len(figure.members) for figure in figures]
    members, owners = np.concatenate([figure.members for figure in figures]), np.repeat(np.arange(len(counts)), counts)
    clean, spots = Strands.of_runs([figure.outline(heads=True) for figure in figures]), sheet.samples[members]
    gaps = clean.distances(spots.ravel(), owners.repeat(spots.shape[1])).reshape(spots.shape).max(1)
    drawn, lengths = sheet.boxes_of([figure.members for figure in figures]), sheet.strands.lengths[members]
    sizes = diagonals(drawn)
    is_minor = lengths < SETTINGS.minor * np.bincount(owners, lengths)[owners]
    is_apart = is_minor & (gaps > np.maximum(SETTINGS.apart * sheet.strands.sizes[members], hook) + sheet.pen_width)
    for at, strand in zip(owners[is_apart].tolist(), members[is_apart].tolist(), strict=True):
        figures[at].members.remove(strand)
    most = sizes * [SETTINGS.lopsided if figure.tip_head else SETTINGS.overshoot for figure in figures]
    strays = np.bincount(owners, ~is_apart & (gaps > most[owners] + sheet.pen_width)) > 0
    strays |= _have_spurs(sheet, figures, clean, sizes)
    beyond: Floats = ((np.array([figure.bounds() for figure in figures]) - drawn) * (-1, -1, 1, 1)).max(1)
    return [
        figure
        for figure, runs_off, reaches in zip(figures, strays, beyond >= SETTINGS.beyond * sizes, strict=True)
        if figure.members and not runs_off and (not reaches or (figure.oval and not figure.closed))
    ]


def _have_spurs(sheet: Sheet, figures: list[Figure], clean: Strands, sizes: Floats) -> Flags:
    """Say which outlines would drop a knob, a finger or a stalk. Overshoot does not come back, and drift is gentle."""
    pairs = [(at, strand) for at, figure in enumerate(figures) if figure.closed for strand in figure.members]
    if not pairs:
        return np.zeros(len(figures), bool)
    owners, members = np.array(pairs).T
    drawn = Strands.of_runs([sheet.strands.run(strand) for strand in members.tolist()])
    gaps = clean.distances(drawn.evenly(SPUR_PROBES).ravel(), owners.repeat(SPUR_PROBES)).reshape(-1, SPUR_PROBES)
    moves = gaps[:, 1:] - gaps[:, :-1]
    moves *= abs(moves) > SETTINGS.spur_steep * drawn.lengths[:, None] / (SPUR_PROBES - 1)
    moves *= np.maximum(gaps[:, 1:], gaps[:, :-1]) > SETTINGS.spur_from * sizes[owners, None] + sheet.pen_width
    out, back = moves.clip(0).cumsum(1), (-moves).clip(0)[:, ::-1].cumsum(1)[:, ::-1]
    most = sizes * [SETTINGS.star_spur if figure.kind == "star" else SETTINGS.spur for figure in figures]
    return np.bincount(owners, np.minimum(out, back).max(1) > most[owners], len(figures)) > 0
