"""Give back to the page the small strands that a figure has swallowed: a letter by its side, a head, a tick."""

from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.figures import Figure, members_of
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.strands import Strands


@dataclass(frozen=True)
class ReleasingSettings:
    minor: float = 0.2  # a strand with less than this share of a figure's ink may be given back
    apart: float = 0.5  # if it lies this far off, as a share of its own size
    curled: float = 3.4  # or if it is in a head and turns this many radians one way
    off_head: float = 0.14  # and lies this far off on average, as a share of its own size
    across: float = 0.55  # or runs across an outline, at an angle with this sine
    wobbles: float = 3.0  # and gets this many times as far off as the outline's ink usually is
    spare: float = 0.2  # or if longer ink is this near the outline there, as a share of the strand's length
    hair: float = 0.005  # and yet is this share of the page from the strand


SETTINGS = ReleasingSettings()


def release(sheet: Sheet, figures: list[Figure], clean: Strands, hook: float) -> None:
    """Take from each figure the small strands that it does not draw.

    `clean` has the figures' outlines, and `hook` is the longest that a pen leaves.
    """
    if all(len(figure.members) == 1 for figure in figures):
        return
    members, owners = members_of(figures)
    lengths, spots = sheet.strands.lengths[members], sheet.samples[members]
    offsets = clean.offsets(spots.ravel(), owners.repeat(spots.shape[1])).reshape(spots.shape)
    gaps, wholes = abs(offsets), np.bincount(owners, lengths)[owners]
    farthest, usual = gaps.max(1) - sheet.pen_width, np.bincount(owners, lengths * gaps.mean(1))[owners] / wholes
    is_minor = lengths < SETTINGS.minor * wholes
    # What the pen ran into and out of, such as a traced tab or chamfer, is part of the figure, for better or worse.
    is_minor &= ~_are_links(sheet, members, owners)
    is_apart = is_minor & (farthest > np.maximum(SETTINGS.apart * sheet.strands.sizes[members], hook))
    # What curls is a letter or a ring, if it is well off the barbs; a fill would lie between them.
    is_loop = abs(sheet.turns[members].sum(1)) > SETTINGS.curled
    is_off = gaps.mean(1) > SETTINGS.off_head * sheet.strands.sizes[members]
    is_apart |= is_loop & is_off & np.array([bool(figure.tip_head) for figure in figures])[owners]

    is_minor &= np.array([figure.closed and figure.kind != "star" for figure in figures])[owners]
    is_across = abs(np.diff(gaps)).sum(1) > SETTINGS.across * lengths
    is_apart |= is_minor & is_across & (farthest > SETTINGS.wobbles * usual)
    pairs = [(row, other) for row in np.flatnonzero(is_minor).tolist() for other in figures[owners[row]].members]
    if pairs := [(row, other) for row, other in pairs if sheet.strands.lengths[other] > lengths[row]]:
        reach = SETTINGS.spare * lengths + usual / 2
        is_apart |= _are_beside(sheet, spots[:, 3:10:3], offsets[:, 3:10:3], reach, np.array(pairs))
    for at, strand in zip(owners[is_apart].tolist(), members[is_apart].tolist(), strict=True):
        if len(figures[at].members) > 1:
            figures[at].members.remove(strand)


def _are_links(sheet: Sheet, members: Indexes, owners: Indexes) -> Flags:
    """Say which strands go on from another of their figure, and into another. The first follows the last."""
    rows = np.arange(len(members))
    after = np.where(np.append(owners[1:] == owners[:-1], False), rows + 1, owners.searchsorted(owners))
    goes_on, is_reached = sheet.goes_on(members, members[after]), np.zeros(len(members), bool)
    is_reached[after] = goes_on
    return goes_on & is_reached


def _are_beside(sheet: Sheet, spots: Spots, offsets: Spots, reach: Floats, pairs: Indexes) -> Flags:
    """Say which rows of points lie by a stretch of outline that has its own ink, and do not go over that.

    `pairs` gives a row, and a strand whose ink counts for it.
    """
    (rows, others), places = pairs.T, np.stack([spots, spots - offsets], 1)
    gaps, asked = np.full(places.shape, np.inf), places[rows]
    np.minimum.at(gaps, rows, sheet.strands.distances(asked.ravel(), others.repeat(asked[0].size)).reshape(asked.shape))
    return (gaps[:, 1].max(1) < reach) & (gaps[:, 0].mean(1) > SETTINGS.hair + sheet.pen_width)
