"""From strands to figures: closed outlines first, then arrows, then handwriting, and last what lines remain."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from sketchwise.core.arrays import Flags
from sketchwise.geometry.tidy import outlines
from sketchwise.geometry.tidy.arrows import Found, find_arrows, without_arrows
from sketchwise.geometry.tidy.chains import enclose, ink_of, rings, runs_on
from sketchwise.geometry.tidy.doubts import SETTINGS as DOUBT
from sketchwise.geometry.tidy.doubts import Doubts
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.keeping import hook_on
from sketchwise.geometry.tidy.layout import Layout
from sketchwise.geometry.tidy.loops import loop_candidates
from sketchwise.geometry.tidy.paths import fit_chains
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.proving import prove
from sketchwise.geometry.tidy.sheet import Sheet, diagonals
from sketchwise.geometry.tidy.writing import Writing, find_writing


@dataclass(frozen=True)
class FindingSettings:
    retraced: float = 0.035  # ink this near a shape's, as a share of its size, is the same shape gone over again
    slant: float = 0.35  # unless it draws away by this share of its own size, as a tick does
    curled: float = 1.8  # or is this many times as long as its size, as a dot on a wire is
    slim: float = 0.12  # nor is such ink farther than this share of a slim shape's width
    thinnest: float = 0.005  # and this share of its size
    letter: float = 0.3  # or than this share of a letter's height
    own: float = 0.5  # or than this share of its own size
    beside: float = 0.4  # ink that never comes nearer than this share of its mean distance is a line of its own
    hair: float = 0.004  # unless that is under this share of the page
    speck: float = 0.2  # with this share of the limit added for a speck


SETTINGS = FindingSettings()


def find_figures(sheet: Sheet, least: float) -> list[Figure]:
    """Return the figures whose confidence is at least `least`, each regular in itself. No two share a strand."""
    free = sheet.strands.sizes > 0
    chains = {tuple(sorted(chain.members)): chain for chain in rings(sheet, free)}
    loops = list(dict.fromkeys([*loop_candidates(sheet), *chains]))
    candidates = outlines.scored(sheet, list(compress(loops, enclose(sheet, loops))), least)
    closed = {
        Figure(outline.kind, list(outline.members), outline.confidence, closed=True): outline
        for outline in outlines.chosen(sheet, outlines.with_rings(sheet, candidates, list(chains.values())), free)
    }
    closed = {figure: closed[figure] for figure in without_arrows(sheet, list(closed), free)}
    layout = Layout.of(sheet, list(closed))
    empty = [figure for figure, holds in zip(closed, layout.holds, strict=True) if not holds]
    writing = _writing(sheet, layout, free, empty)
    arrows = find_arrows(sheet, layout, free, writing, least)

    unsure, in_arrows = _unsure(layout, list(closed), arrows), _marked(sheet, [arrow.figure for arrow in arrows])
    for figure in empty:
        if in_arrows[figure.members].any():  # it was a head
            free[figure.members] = ~in_arrows[figure.members]
            unsure.discard(figure)
            del closed[figure]
    if arrows or unsure != set(empty):
        writing = _writing(sheet, layout, free, list(unsure))
    doubts = Doubts(sheet, layout, writing)
    doubts.weigh([*closed, *(arrow.figure for arrow in arrows)], unsure)

    figures, inks = [], {arrow.figure: arrow.shaft for arrow in arrows if arrow.figure.confidence >= least}
    for figure, outline in closed.items():
        if figure.confidence >= least and figure.kind == "path":
            inks[figure] = ink_of(sheet.strands, chains[outline.members])
        elif figure.confidence >= least:
            outlines.shape_up(sheet, figure, outline)
            if figure in unsure:
                doubts.weigh_oval(figure)
            figures.append(figure)
    figures = [figure for figure in figures if figure.confidence >= least]
    free = ~_marked(sheet, [*figures, *inks]) & (sheet.strands.sizes > 0)
    _absorb(sheet, [*figures, *inks], free, doubts.writing)
    hook = hook_on(sheet, doubts.writing.letter)
    figures += fit_chains(inks | _remaining(doubts, free, least), least, hook, sheet.pen_width, {})
    in_diagram = _in_diagram(layout, doubts.writing, arrows)
    figures, failed, missed = prove(sheet, figures, in_diagram, hook)
    if failed:  # what is not the figure that it seemed may yet be lines and paths
        inks = _remaining(doubts, _marked(sheet, failed), least)
        figures += prove(sheet, fit_chains(inks, least, hook, sheet.pen_width, missed), in_diagram, hook).sound
    return sorted(figures, key=lambda figure: min(figure.members))


def _in_diagram(layout: Layout, writing: Writing, arrows: list[Found]) -> Flags:
    """Mark all strands if an arrow links two outlines, or else those of the outlines that hold a word."""
    if any(len({*arrow.anchors}) > 1 for arrow in arrows):
        return np.ones(len(layout.around), bool)
    return layout.strands_of(np.bincount(layout.around + 1, writing.in_word, len(layout.holds) + 1)[1:] > 0)


def _marked(sheet: Sheet, figures: list[Figure]) -> Flags:
    marks = np.zeros(len(sheet), bool)
    marks[[strand for figure in figures for strand in figure.members]] = True
    return marks


def _writing(sheet: Sheet, layout: Layout, free: Flags, unsure: list[Figure]) -> Writing:
    shaped = _marked(sheet, unsure)
    angular = _marked(sheet, [figure for figure in unsure if figure.kind not in ("path", "ellipse", "arrow")])
    return find_writing(sheet, free | shaped, shaped, angular, layout.around)


def _unsure(layout: Layout, closed: list[Figure], arrows: list[Found]) -> set[Figure]:
    """Return the figures that may yet be letters: those that hold nothing and are joined to nothing."""
    unsure, anchors = (
        {arrow.figure for arrow in arrows if not arrow.anchors},
        {at for arrow in arrows for at in arrow.anchors},
    )
    for at, figure in enumerate(closed):
        if layout.around[figure.members[0]] >= 0:  # within a line of writing, brackets round a letter make an outline
            may_be_letter = not layout.holds[at] or len(figure.members) > 1
        else:
            may_be_letter = not layout.holds[at] and at not in anchors
        if may_be_letter:
            unsure.add(figure)
    return unsure


def _absorb(sheet: Sheet, figures: list[Figure], free: Flags, writing: Writing) -> None:
    """Give each figure the free strands that only go over its ink again."""
    strands = np.flatnonzero(free & ~writing.in_word)
    if not figures or not len(strands):
        return
    owner = np.full(len(sheet), -1)
    for at, figure in enumerate(figures):
        owner[figure.members] = at
    boxes = sheet.boxes_of([figure.members for figure in figures])
    sides = boxes[:, 2:] - boxes[:, :2]
    slack = np.minimum(
        SETTINGS.retraced * diagonals(boxes),
        SETTINGS.slim * sides.min(1, initial=np.inf) + SETTINGS.thinnest * diagonals(boxes),
    )
    slack = np.append(np.minimum(slack, SETTINGS.letter * writing.letter or np.inf) + sheet.pen_width, -1)
    spots = sheet.samples[strands, ::2]
    near, gaps = sheet.closest(spots.ravel(), np.full(spots.size, max(slack.max(), 0)), owner >= 0)
    owners, gaps = np.where(near < 0, -1, owner[near]).reshape(spots.shape), gaps.reshape(spots.shape)
    middle = owners[:, spots.shape[1] // 2]
    sizes = sheet.strands.sizes[strands]
    allowed = np.minimum(slack[middle], SETTINGS.own * sizes + SETTINGS.speck * slack[middle] + sheet.pen_width)
    finite = np.minimum(gaps, 2)
    spread = np.ptp(finite, axis=1)
    over = (
        (spread < SETTINGS.slant * sizes + 0.5 * sheet.pen_width)
        & (
            (sheet.strands.lengths[strands] < SETTINGS.curled * sizes)
            | (gaps.max(1) < SETTINGS.retraced * sizes + sheet.pen_width)
        )
        & (gaps.min(1) < np.maximum(SETTINGS.beside * finite.mean(1), SETTINGS.hair) + sheet.pen_width)
        & (gaps <= allowed[:, None]).all(1)
        & (sheet.pens[near.reshape(spots.shape)] == sheet.pens[strands, None]).all(1)
    )
    for strand, at in zip(strands[over].tolist(), middle[over].tolist(), strict=True):
        figures[at].members.append(strand)
        free[strand] = False


def _remaining(doubts: Doubts, free: Flags, least: float) -> dict[Figure, Spots]:
    """Return the free strands that may be lines, arcs or paths, with their ink."""
    sheet, drawn = doubts.sheet, free & (~doubts.writing.in_word | (least <= DOUBT.in_word))
    if not drawn.any():
        return {}
    chains = rings(sheet, drawn)
    drawn[[strand for chain in chains for strand in chain.members]] = False
    chains += runs_on(sheet, drawn)
    return {
        Figure("path", chain.members, trust, chain.closed): ink_of(sheet.strands, chain)
        for chain, trust in zip(chains, doubts.trust_in(chains).tolist() if chains else [], strict=True)
        if trust >= least
    }
