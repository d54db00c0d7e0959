"""Which strands belong to which closed outline, and which lie inside one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.index import boxes_at, nearest, pairs_in
from sketchwise.geometry.tidy.plane import as_spots
from sketchwise.geometry.tidy.sheet import Sheet, diagonals


@dataclass(frozen=True)
class LayoutSettings:
    rim: int = 48  # points round an outline
    holder: float = 20.0  # pen widths: what lies inside a traced outline smaller than this is the tracing's own doing
    inside: float = 0.95  # of the way out to an outline's ink
    in_triangle: float = 0.4  # the largest ink that a triangle holds, as a share of its size


SETTINGS = LayoutSettings()


class Layout(NamedTuple):
    """Outlines are numbered by their place in a list, and -1 is none. `owner` answers for strand -1 too."""

    owner: Indexes  # for each strand, the outline that it is part of
    around: Indexes  # for each strand, the smallest outline that it is inside
    holds: Flags  # for each outline, whether it has ink inside, and so is neither a letter nor an arrowhead
    is_triangle: Flags
    sizes: Floats

    @classmethod
    def of(cls, sheet: Sheet, outlines: list[Figure]) -> "Layout":
        owner, around = np.full(len(sheet) + 1, -1), np.full(len(sheet), -1)
        if not outlines:
            return cls(owner, around, np.empty(0, bool), np.empty(0, bool), np.empty(0))
        for at, figure in enumerate(outlines):
            owner[figure.members] = at
        boxes, own, middles = sheet.boxes_of([f.members for f in outlines]), sheet.strands.boxes, sheet.samples[:, 6]
        sizes = diagonals(boxes)
        strand, outline = pairs_in(nearest(boxes_at(middles), np.zeros(len(sheet)), boxes, 6))
        centres = as_spots(boxes[:, :2] + boxes[:, 2:]) / 2
        # A point is inside if it is nearer the centre than is the outline's ink in its direction.
        rims = np.zeros((len(outlines), SETTINGS.rim), complex)
        for at, figure in enumerate(outlines):
            rims[at] = (spots := sheet.samples[figure.members].ravel())[
                np.arange(SETTINGS.rim) * len(spots) // SETTINGS.rim
            ]
        stretch = np.maximum(boxes[:, 2:] - boxes[:, :2], 1e-12)[outline]
        seen = np.column_stack([middles[strand], rims[outline]]) - centres[outline, None]
        seen = seen.real / stretch[:, :1] + 1j * seen.imag / stretch[:, 1:]
        toward = abs(np.angle(seen[:, 1:] * seen[:, :1].conj())).argmin(1) + 1
        inside = abs(seen[:, 0]) < SETTINGS.inside * abs(seen[np.arange(len(seen)), toward])
        inside &= (owner[strand] != outline) & (sheet.strands.sizes[strand] < sizes[outline])
        order = np.flatnonzero(inside)[np.argsort(-sizes[outline[inside]])]
        around[strand[order]] = outline[order]
        inside &= ((own[strand, :2] > boxes[outline, :2]) & (own[strand, 2:] < boxes[outline, 2:])).all(1)
        is_triangle = np.array([figure.kind == "triangle" for figure in outlines], bool)
        inside &= ~is_triangle[outline] | (
            sheet.strands.sizes[strand] < SETTINGS.in_triangle * sizes[outline]
        )  # or it is a shaft's end
        holds = (np.bincount(outline[inside], minlength=len(outlines)) > 0) & (
            sizes > SETTINGS.holder * sheet.pen_width
        )
        return cls(owner, around, holds, is_triangle, sizes)

    def strands_of(self, outlines: Flags) -> Flags:
        return np.append(outlines, False)[self.owner[:-1]]
