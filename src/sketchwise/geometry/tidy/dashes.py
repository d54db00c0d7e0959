"""Find rows of dashes: short plain strokes of like length, each pointing at the next across a like gap."""

from dataclasses import dataclass

import numpy as np

from sketchwise.geometry.tidy.chains import Chain, follow, mutual
from sketchwise.geometry.tidy.index import boxes_at, nearest
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.sheet import Sheet


@dataclass(frozen=True)
class DashSettings:
    curliest: float = 2.4  # radians that a dash may turn, as round a corner
    unlike: float = 3.0  # the most that one dash is, times the next
    least_gap: float = 0.15  # as a share of a dash; less is a line drawn in several strokes
    widest_gap: float = 2.2
    aim: float = 0.6  # radians between a dash and the way to the next, where the line runs straight on
    corner: float = 2.3  # radians that the line may turn between two dashes
    straight: float = 0.55  # the least share of the gaps at which it runs straight on
    crowded: float = 0.55  # the share of the gaps that may have other ink by them
    fewest: int = 4
    turn_cost: float = 0.3  # the gap, in dashes, that a radian's turn is as bad as
    room: float = 0.4  # ink this near a gap, as a share of it, crowds it
    uneven: float = 0.6  # the most that the gaps vary, as a share of their mean


SETTINGS = DashSettings()


def dashed_chains(sheet: Sheet) -> list[Chain]:
    strands = sheet.strands
    is_dash = (sheet.turning < SETTINGS.curliest) & (strands.sizes > 0)
    if is_dash.sum() < SETTINGS.fewest:
        return []
    ends, lengths, headings = np.flatnonzero(is_dash.repeat(2)), strands.lengths.repeat(2), sheet.headings
    spots, links = boxes_at(strands.ends[ends]), np.full((len(lengths), 6), -1)
    links[ends] = np.append(ends, -1)[nearest(spots, SETTINGS.widest_gap * 1.5 * lengths[ends], spots, 6)]
    own = np.arange(len(links))[:, None]
    steps = strands.ends[links] - strands.ends[own]
    gaps, shorter, longer = (
        abs(steps),
        np.minimum(lengths[own], lengths[links]),
        np.maximum(lengths[own], lengths[links]),
    )
    leaving, arriving = abs(np.angle(steps * headings[own].conj())), abs(np.angle(-steps * headings[links].conj()))
    usable = (links >= 0) & (links // 2 != own // 2) & (sheet.pens[links // 2] == sheet.pens[own // 2])
    usable &= (longer < SETTINGS.unlike * shorter) & (gaps < SETTINGS.widest_gap * (shorter + longer) / 2)
    is_wide = gaps > SETTINGS.least_gap * shorter + sheet.pen_width
    is_straight = usable & is_wide & (np.maximum(leaving, arriving) < SETTINGS.aim)
    # A corner joins only dashes that run straight on at their other ends, which keeps out an arrow's barbs.
    runs_on = is_straight.any(1)
    turns = np.where(is_wide, leaving + arriving, abs(np.angle(-headings[own] * headings[links].conj())))
    usable &= is_straight | ((turns < SETTINGS.corner) & runs_on[own ^ 1] & runs_on[links ^ 1])
    partners = mutual(links, np.where(usable, gaps * (1 + turns) + SETTINGS.turn_cost * turns * shorter, np.inf))
    straight = (is_straight & (links == partners[:, None])).any(1)

    chains = []
    for chain in follow(partners, np.flatnonzero(straight.reshape(-1, 2).any(1))):
        entered = [end for end in chain.entries[1:] if straight[end]]
        if len(entered) >= max(SETTINGS.straight * (len(chain.entries) - 1), SETTINGS.fewest - 1):
            spaces = np.array([strands.ends[entered], strands.ends[partners[entered]]])
            if _are_even_and_empty(sheet, chain, spaces):
                chains.append(chain)
    return chains


def _are_even_and_empty(sheet: Sheet, chain: Chain, spaces: Spots) -> bool:
    """Arrows in a column, and the bars of letters in a word, line up too; but there is other ink between them."""
    widths, others = abs(spaces[0] - spaces[1]), np.ones(len(sheet), bool)
    others[chain.members] = False
    near = sheet.closest(np.r_[spaces[0], spaces.mean(0), spaces[1]], np.tile(SETTINGS.room * widths, 3), others)[0]
    return bool(
        widths.std() < SETTINGS.uneven * widths.mean() and (near.reshape(3, -1) >= 0).any(0).mean() < SETTINGS.crowded
    )
