"""The last word on each figure: does it draw its ink, and little else?"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress, zip_longest
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.figures import Figure, members_of
from sketchwise.geometry.tidy.kinks import Probes, kinks_in
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.releasing import release
from sketchwise.geometry.tidy.sheet import Sheet, diagonals
from sketchwise.geometry.tidy.strands import Strands

EVERY = 5  # of the probes, those whose distance from the figure is taken


@dataclass(frozen=True)
class ProvingSettings:
    """Distances are shares of the size of a figure's ink."""

    overshoot: float = 0.2  # the farthest that ink lies from its figure
    pieced: float = 0.15  # and from one of several strands, which may have been put together by mistake
    ring: float = 0.1  # and from a closed path or a shaft
    in_head: float = 0.5  # or this share of its head, which is turned to its shaft
    lopsided: float = 0.3  # but no more than this
    open_path: float = 0.06  # and from an open path, which has no form to excuse it
    in_picture: float = 0.05  # and from any part of a picture
    unseen: float = 0.025  # though this share of the page is always allowed
    touch: float = 0.03  # a figure this near other ink is such a part, unless it is in a diagram
    beyond: float = 0.17  # the most that a figure reaches past its ink
    spur: float = 0.055  # ink that goes this far off an outline, steeply and back, is drawn on purpose
    star_spur: float = 0.09  # a star's points are often drawn longer than they are made
    spur_steep: float = 0.7  # the sine of its angle to the outline
    spur_from: float = 0.04  # how far off it has to be to count at all


SETTINGS = ProvingSettings()


class Verdict(NamedTuple):
    sound: list[Figure]
    failed: list[Figure]
    missed: dict[int, list[Spots]]  # by strand, the two ends of each small feature that those passed over


def prove(sheet: Sheet, figures: list[Figure], in_diagram: Flags, hook: float) -> Verdict:
    """Say which figures draw their ink, once they have given back any small strand that they do not.

    `in_diagram` marks the strands whose place says that a shape was meant. `hook` is the longest that a pen leaves.
    """
    if not figures:
        return Verdict([], [], {})
    clean = Strands.of_runs([figure.outline(heads=True) for figure in figures])
    release(sheet, figures, clean, hook)
    members, owners = _past_the_start(sheet, *members_of(figures))
    drawn = sheet.boxes_of([figure.members for figure in figures])
    sizes = diagonals(drawn)
    probes = Probes.along(sheet.strands, members, sizes[owners])
    spots, rows = probes.spots[::EVERY], probes.rows[::EVERY]
    whose = owners[rows]
    gaps = clean.distances(spots, whose) - sheet.pen_width / 2
    farthest = np.zeros(len(figures))
    np.maximum.at(farthest, whose, gaps)
    fails = farthest > list(map(_leeway, figures, sizes.tolist()))
    is_loose = farthest > np.maximum(SETTINGS.in_picture * sizes, SETTINGS.unseen)
    if (is_loose := is_loose & ~fails & ~in_diagram[[figure.members[0] for figure in figures]]).any():
        asked = is_loose[whose]
        fails |= _are_touched(sheet, figures, sizes, spots[asked], whose[asked])
    fails |= _have_spurs(figures, sizes, owners, rows, gaps, EVERY * probes.steps)
    beyond = ((np.array([figure.bounds() for figure in figures]) - drawn) * (-1, -1, 1, 1)).max(1)
    fails |= (beyond >= SETTINGS.beyond * sizes) & [figure.closed or not figure.oval for figure in figures]

    runs = np.append(0, (~sheet.goes_on(members[:-1], members[1:])).cumsum()) + owners
    missed = defaultdict(list)
    for kink in kinks_in(probes, owners, runs, sheet.pen_width):
        if not kink.is_drawn_by(figures[at := owners[kink.row]], sizes[at]):
            fails[at] = True
            missed[int(members[kink.row])].append(kink.ends)
    return Verdict(list(compress(figures, ~fails)), list(compress(figures, fails)), missed)


def _past_the_start(sheet: Sheet, members: Indexes, owners: Indexes) -> tuple[Indexes, Indexes]:
    """A traced ring starts at its topmost point, which is on its tab if it has one. So go round it twice."""
    if not sheet.pen_width:
        return members, owners
    is_ring = sheet.goes_on(members[owners.searchsorted(owners, "right") - 1], members[owners.searchsorted(owners)])
    rows = np.append(np.arange(len(members)), np.flatnonzero(is_ring))
    rows = rows[owners[rows].argsort(kind="stable")]
    return members[rows], owners[rows]


def _leeway(figure: Figure, size: float) -> float:
    """Return how far from a figure its ink may lie."""
    if figure.tip_head:
        return min(max(SETTINGS.in_head * abs(figure.tip_head.left), SETTINGS.ring * size), SETTINGS.lopsided * size)
    if figure.kind == "path":
        return (SETTINGS.ring if figure.closed else SETTINGS.open_path) * size
    return (SETTINGS.overshoot if len(figure.members) == 1 else SETTINGS.pieced) * size


def _are_touched(sheet: Sheet, figures: list[Figure], sizes: Floats, spots: Spots, owners: Indexes) -> Flags:
    """A figure that stands free can only be a shape. One whose points touch other ink may be part of a picture."""
    own = np.array(list(zip_longest(*(figure.members for figure in figures), fillvalue=-1))).T
    near = sheet.closest(spots, SETTINGS.touch * sizes[owners], np.ones(len(sheet), bool), own[owners])[0]
    return np.bincount(owners, near >= 0, len(figures)) > 0


def _have_spurs(
    figures: list[Figure], sizes: Floats, owners: Indexes, rows: Indexes, gaps: Floats, steps: Floats
) -> Flags:
    """Say which outlines would drop a knob, a finger or a stalk. Overshoot does not come back, and drift is gentle."""
    moves, row = np.diff(gaps) * (rows[1:] == rows[:-1]), rows[1:]
    moves *= abs(moves) > SETTINGS.spur_steep * steps[row]
    moves *= np.maximum(gaps[1:], gaps[:-1]) > SETTINGS.spur_from * sizes[owners[row]]
    found = np.zeros(len(figures), bool)
    for strand in np.flatnonzero(np.bincount(row, -moves.clip(max=0), len(owners)) > SETTINGS.spur * sizes[owners]):
        own, figure = moves[slice(*row.searchsorted((strand, strand + 1)))], figures[at := owners[strand]]
        reach = np.minimum(own.clip(0).cumsum(), (-own).clip(0)[::-1].cumsum()[::-1]).max() / sizes[at]
        found[at] |= figure.closed and reach > (SETTINGS.star_spur if figure.kind == "star" else SETTINGS.spur)
    return found
