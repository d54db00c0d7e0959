"""What a group of strands is if it is no symbol: the page as it reads with no model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags
from sketchwise.geometry.tidy.finding import find_figures
from sketchwise.geometry.tidy.grouping import Group
from sketchwise.geometry.tidy.index import boxes_at, nearest
from sketchwise.geometry.tidy.layout import Layout
from sketchwise.geometry.tidy.sheet import Sheet, diagonals
from sketchwise.geometry.tidy.writing import find_writing


@dataclass(frozen=True)
class RivalSettings:
    least: float = 0.5  # the confidence that a rival figure needs
    letter: float = 2.0  # a group smaller than this many letters' heights is a letter
    touch: float = 0.15  # unless a longer line ends this near it, as a share of its size
    claimed: float = 0.5  # or this share of the page's writing is in such groups: it is then rows of symbols
    torn: float = 0.15  # the share of a named outline that a group has to take, and to leave, to tear it
    explained: float = 0.95  # the share of a group's ink that has to be arrows and named outlines


SETTINGS = RivalSettings()


class Rivals(NamedTuple):
    """One flag a group."""

    is_letter: Flags
    tears: Flags  # an outline
    is_diagram: Flags  # it is all arrows and outlines, with at least one arrow


def rivals_of(sheet: Sheet, groups: list[Group], are_likely: Flags) -> Rivals:
    figures, lengths = find_figures(sheet, SETTINGS.least), sheet.strands.lengths
    owner, none = np.full(len(sheet), -1), np.zeros(len(sheet), bool)
    for at, figure in enumerate(figures):
        owner[figure.members] = at
    layout = Layout.of(sheet, [figure for figure in figures if figure.closed])
    writing, claimed = find_writing(sheet, owner < 0, none, none, layout.around), none.copy()
    claimed[[strand for at in np.flatnonzero(are_likely) for strand in groups[at]]] = True
    words = lengths * writing.in_word
    letter = writing.letter if words[claimed].sum() < SETTINGS.claimed * words.sum() else 0.0

    # Figure -1, which is no figure, comes last.
    is_outline = np.array([figure.closed and figure.kind != "path" for figure in figures] + [False])
    is_arrow = np.array([figure.kind == "arrow" for figure in figures] + [False])
    wholes = np.array([lengths[figure.members].sum() for figure in figures] + [np.inf])
    tears, is_diagram = np.zeros((2, len(groups)), bool)
    for at, group in enumerate(groups):
        owners, own = owner[list(group)], lengths[list(group)]
        shares = (owners[:, None] == owners) @ own / wholes[owners]
        tears[at] = (is_outline[owners] & (np.minimum(shares, 1 - shares) > SETTINGS.torn)).any()
        named = own[is_outline[owners] | is_arrow[owners]].sum()
        is_diagram[at] = is_arrow[owners].any() and named > SETTINGS.explained * own.sum()
    boxes = sheet.boxes_of([list(group) for group in groups])
    sizes, is_open = diagonals(boxes), np.array([not figure.closed for figure in figures] + [False])
    wires = (is_open[owner] & (sheet.strands.sizes > SETTINGS.letter * letter)).repeat(2)
    is_wired = nearest(boxes, SETTINGS.touch * sizes, boxes_at(sheet.strands.ends[wires]), 1)[:, 0] >= 0
    return Rivals((sizes < SETTINGS.letter * letter) & ~is_wired, tears, is_diagram)
