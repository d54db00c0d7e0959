"""Sharp turns that a figure does not draw: the sides of a small tab, notch or step, and the ends of a chamfer.

No distance tells these from an unsteady hand, which strays as far. But a hand strays smoothly, or else shakes all the
way, so a turn is judged against the others that the same hand made on the same figure.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.strands import Strands


@dataclass(frozen=True)
class KinkSettings:
    """Lengths are counts of probes, and turns are radians."""

    probes: int = 250  # to a figure's size
    arm: int = 6  # on either side of a turn
    sharp: float = 0.65  # the least turn that is a kink
    back: float = 0.65  # the share of that which the turn back has to be
    jog: int = 24  # the most from the one to the other
    usual: float = 0.75  # the share of a figure's turns that are less than its wobble
    shakiest: float = 0.24  # the most that a wobble counts for
    wobbles: float = 5.0  # how many times the wobble a kink is, if the ink jogs out and in again
    lone_wobbles: float = 7.5  # and if not
    across: tuple[int, int] = (10, 50)  # the shortest chamfer, and the longest chamfer or tab
    bevel: float = 1.1  # the most that a chamfer turns at one end; more is the corner itself
    weaker: float = 0.85  # and the least, as a share of a kink
    flat: float = 0.3  # the turn at its middle, as a share of that
    doubled: float = 0.7  # an arm whose chord is less than this share of it is a blot, and has no direction
    from_end: int = 24  # within which a pen hooks
    from_corner: int = 24  # and within which it steps aside to turn a corner


SETTINGS = KinkSettings()


class Probes(NamedTuple):
    """Points along some strands, one strand after another, at even steps that suit the figure that each is in."""

    spots: Spots
    rows: Indexes  # for each point, its strand's place in the list
    steps: Floats  # for each strand, the length between its points

    @classmethod
    def along(cls, strands: Strands, members: Indexes, sizes: Floats) -> "Probes":
        lengths = strands.lengths[members]
        counts = np.ceil(lengths / sizes * SETTINGS.probes).astype(np.int64) + 1
        starts, rows, steps = counts.cumsum() - counts, np.arange(len(members)).repeat(counts), lengths / (counts - 1)
        before = (strands.lengths + 1).cumsum() - strands.lengths  # so that all strands lie along one line
        places = (before[members] - starts * steps)[rows] + np.arange(len(rows)) * steps[rows]
        along = strands.along + before.repeat(np.diff(strands.starts))
        return cls(np.interp(places, along, strands.spots), rows, steps)


class Kink(NamedTuple):
    row: int  # its strand's place in the list
    turns: Spots  # two sharp ones, one after the other
    ends: Spots  # of the stretch that holds them, and any others close by
    is_jog: bool  # whether the two go opposite ways; else they are a chamfer's

    def is_drawn_by(self, figure: Figure, size: float) -> bool:
        if figure.kind in ("star", "arrow"):
            return True
        if not self.is_jog:
            return not figure.closed or bool(figure.oval) or figure.kind == "path"
        corners = [] if figure.kind == "rounded-rectangle" else figure.corners
        reach = SETTINGS.from_corner * size / SETTINGS.probes
        return any(abs(self.turns - corner).min() < reach for corner in corners)


def kinks_in(probes: Probes, owners: Indexes, runs: Indexes, blur: float) -> list[Kink]:
    """`owners` gives each strand's figure, and `runs` a number that rises wherever the pen was lifted.

    `blur` is the length within which traced ink cannot be trusted.
    """
    arm, spots, runs, owners = SETTINGS.arm, probes.spots, runs[probes.rows], owners[probes.rows]
    chords, turns = spots[arm:] - spots[:-arm], np.zeros(len(spots))
    turns[arm:-arm] = np.angle(chords[arm:] * chords[:-arm].conj()) * (runs[2 * arm :] == runs[: -2 * arm])
    amounts, least = abs(turns), SETTINGS.back * SETTINGS.sharp
    at = 1 + np.flatnonzero((amounts[1:-1] > np.maximum(amounts[2:], least)) & (amounts[1:-1] >= amounts[:-2]))
    arms = arm * probes.steps[probes.rows[at]]
    from_end = np.minimum(at - runs.searchsorted(runs[at]), runs.searchsorted(runs[at], "right") - at)
    is_clear = np.minimum(abs(chords[at]), abs(chords[at - arm])) > SETTINGS.doubled * arms
    at = at[is_clear & (arms > blur) & (from_end > (arm if blur else SETTINGS.from_end))]

    one, other = at[:-1], at[1:]
    apart, is_jog = np.where(runs[one] == runs[other], other - one, len(spots)), turns[one] * turns[other] < 0
    weaker, stronger = np.minimum(amounts[one], amounts[other]), np.maximum(amounts[one], amounts[other])
    is_close, is_near = apart <= SETTINGS.jog, apart <= SETTINGS.across[1]
    is_chamfer = is_near & (apart >= SETTINGS.across[0]) & (stronger < SETTINGS.bevel) & ~is_jog
    is_chamfer &= amounts[(one + other) // 2] < SETTINGS.flat * weaker
    jogs = np.minimum(stronger, weaker / SETTINGS.back) * (is_jog & is_close)
    strengths = jogs + is_chamfer * weaker / SETTINGS.weaker

    @cache
    def wobble(owner: int) -> float:
        own = np.sort(amounts[slice(*owners.searchsorted((owner, owner + 1)))])
        return min(float(own[int(SETTINGS.usual * len(own))]), SETTINGS.shakiest)

    kinks, bunches = [], np.append(0, (~is_close).cumsum())
    for pair in np.flatnonzero(strengths > SETTINGS.sharp).tolist():
        owner, again = int(owners[at[pair]]), (jogs[pair + 1 : pair + 3] * is_near[pair + 1 : pair + 2]).max(initial=0)
        is_tab = min(jogs[pair], again) > max(SETTINGS.wobbles * wobble(owner), SETTINGS.sharp)
        if is_tab or strengths[pair] > SETTINGS.lone_wobbles * wobble(owner):
            ends = at[[bunches.searchsorted(bunches[pair]), bunches.searchsorted(bunches[pair + 1], "right") - 1]]
            kinks.append(Kink(probes.rows.item(at[pair]), spots[at[pair : pair + 2]], spots[ends], bool(is_jog[pair])))
    return kinks
