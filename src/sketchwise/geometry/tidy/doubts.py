"""Reasons to leave ink alone even though it makes a shape: it stands in a word, or is as small as a letter."""

from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Flags, Floats
from sketchwise.geometry.tidy.chains import Chain
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.index import nearest
from sketchwise.geometry.tidy.layout import Layout
from sketchwise.geometry.tidy.sheet import Sheet, diagonals
from sketchwise.geometry.tidy.writing import Writing


@dataclass(frozen=True)
class DoubtSettings:
    in_word: float = 0.1  # what is left of the confidence in a shape that stands in a word
    small: float = 0.3  # and in one that is as small as a letter, and touches nothing
    letter: float = 2.2  # the size below which it is, in letters' heights
    dwarfed: float = 0.13  # or as a share of a neighbour's size; half this on a page that has words to go by
    zero: float = 1.5  # an ellipse no longer than this many letters is a zero, as a hole would be round
    straight: float = 1.0  # radians that a plain line may turn, left and right together
    speck: float = 4.0  # traced ink smaller than this many pen widths is no shape
    part: float = 1.2  # a figure is part of a glyph that is this many times its size
    tiny: float = 0.5  # ink under this share of a letter's size is small whatever it touches
    bridge: float = 0.2  # the widest gap at the ends of a short wall, as a share of its size


SETTINGS = DoubtSettings()


@dataclass(frozen=True)
class Doubts:
    sheet: Sheet
    layout: Layout
    writing: Writing

    def weigh(self, figures: list[Figure], unsure: set[Figure]) -> None:
        """Lower the confidence in specks, and in those of the `unsure` figures that may be letters."""
        if not figures:
            return
        boxes, writing = self.sheet.boxes_of([figure.members for figure in figures]), self.writing
        for figure, size, floor in zip(figures, diagonals(boxes).tolist(), self._least_sizes(boxes), strict=True):
            is_part = writing.glyph_sizes[figure.members[0]] > SETTINGS.part * size
            # A small figure inside a large one may be a hole; outside, one with no name is likelier a label.
            is_label = (is_part or figure.kind in ("path", "arrow")) and self.layout.around[figure.members[0]] < 0
            is_small = size < (floor if is_label else SETTINGS.letter * writing.letter)
            is_paired = size < floor and writing.in_company[figure.members[0]]
            if size < SETTINGS.speck * self.sheet.pen_width:
                figure.confidence = 0
            elif figure in unsure and writing.in_word[figure.members].any():
                figure.confidence *= SETTINGS.in_word
            elif figure in unsure and ((is_small and (figure.kind != "ellipse" or is_part)) or is_paired):
                figure.confidence *= SETTINGS.small

    def weigh_oval(self, figure: Figure) -> None:
        if figure.kind == "ellipse" and figure.oval and 2 * figure.oval.long < SETTINGS.zero * self.writing.letter:
            figure.confidence *= SETTINGS.small

    def trust_in(self, chains: list[Chain]) -> Floats:
        """Return the chance that each chain is drawing, whatever its form."""
        boxes = self.sheet.boxes_of([chain.members for chain in chains])
        sizes, floor, first = diagonals(boxes), self._least_sizes(boxes), [chain.members[0] for chain in chains]
        is_small = (sizes < floor) & ((self.writing.glyph_sizes[first] < floor) | (sizes < SETTINGS.tiny * floor))
        # Where nothing is written, a straight line that stands alone may be smaller, as a stair or a short wall is.
        is_lone = ~self.writing.in_company[first] & (self.writing.glyph_sizes[first] <= sizes)
        if not self.writing.letter:
            is_small &= ~(is_lone & (self.sheet.turning[first] < SETTINGS.straight) & (sizes > SETTINGS.tiny * floor))
        if is_small.any():
            is_small &= ~self._bridges(chains, sizes, floor)
        trust = np.where(is_small, SETTINGS.small, 1.0)
        return np.where(self.writing.in_word[first], SETTINGS.in_word, trust) * (
            sizes > SETTINGS.speck * self.sheet.pen_width
        )

    def _least_sizes(self, boxes: Floats) -> Floats:
        """Return the size below which ink in each box is as small as a letter would be there."""
        strands, letter = self.sheet.strands, self.writing.letter
        wholes = np.maximum(np.append(strands.sizes, 0), np.append(self.layout.sizes, 0)[self.layout.owner])
        largest = wholes[nearest(boxes, 2 * diagonals(boxes), strands.boxes, 12)].max(1)
        return np.maximum(SETTINGS.letter * letter, SETTINGS.dwarfed * largest * (SETTINGS.tiny if letter else 1))

    def _bridges(self, chains: list[Chain], sizes: Floats, large: Floats) -> Flags:
        """Say which chains touch large ink at both ends, as a short wall or the mark of an angle does."""
        strands, ends = self.sheet.strands, np.array([(c.entries[0], c.entries[-1] ^ 1) for c in chains]).ravel()
        outlines = np.append(self.layout.sizes, 0)[self.layout.owner[:-1]]
        wholes, reach = (
            np.maximum(strands.sizes, outlines),
            np.repeat(SETTINGS.bridge * sizes, 2) + self.sheet.pen_width,
        )
        near = self.sheet.closest(strands.ends[ends], reach, wholes >= large.min(), ends[:, None] // 2)[0].reshape(
            -1, 2
        )
        return ((near >= 0) & (wholes[near] >= large[:, None])).all(1)
