"""Lines, arcs and paths: take a stroke's pieces, and decide whether they are clean."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sketchwise.core.pieces import Arc, Line, Piece
from sketchwise.geometry.segmenting import segment_strokes
from sketchwise.geometry.tidy.detail import detailed_legs, has_notch
from sketchwise.geometry.tidy.figures import Figure, Leg, Oval
from sketchwise.geometry.tidy.plane import Spots, as_point, as_points, as_spots
from sketchwise.geometry.tidy.rounding import as_lines_and_circles, straightened, with_fillets
from sketchwise.geometry.tidy.squaring import square_path
from sketchwise.geometry.tidy.strands import Strands


@dataclass(frozen=True)
class PathSettings:
    straight: float = 0.035  # a stroke that strays less than this from its chord, as a share of it, is a line
    misfit: float = 0.03  # mean distance of the ink from its pieces, as a share of its size, that gives even odds
    stray: float = 0.14  # and the greatest distance
    hook: float = 0.06  # an end that stands off its pieces by more than this share of the size is no hook
    crooked: float = 0.05  # unless it strays from its own chord by this share of it
    detail: float = 0.007  # the distance at which a closed path is looked at more closely
    most_pieces: int = 400  # more are a scribble, and would be slow to square
    most_arcs: float = 4.5  # that give even odds in an open path; a closed one may have four times as many
    most_reversals: float = 3.5  # hairpin turns that give even odds; more make a scribble


SETTINGS = PathSettings()


def fit_chains(inks: dict[Figure, Spots], least: float) -> list[Figure]:
    """Give shafts and paths their lines and arcs, and return those that are clean enough."""
    pieces: dict[Figure, tuple[Piece, ...]] = {}
    for figure, ink in inks.items():
        chord = ink[-1] - ink[0]
        seen = (ink - ink[0]) / (chord or np.inf)
        if chord and abs(seen.imag).max() < SETTINGS.straight and np.ptp(seen.real) < 1 + SETTINGS.straight:
            aside = 0.5j * chord * seen.imag.mean() * (figure.kind != "arrow")
            pieces[figure] = (Line(as_point(ink[0] + aside), as_point(ink[-1] + aside)),)
    bent = [figure for figure in inks if figure not in pieces]
    for figure, own in zip(bent, segment_strokes([as_points(inks[figure]) for figure in bent]), strict=True):
        pieces[figure] = _with_ends(own, inks[figure]) if figure.kind == "path" and not figure.closed else own
    figures = []
    for figure, own in pieces.items():
        if len(own) > SETTINGS.most_pieces:
            continue
        ink, is_ring = inks[figure], figure.closed
        is_chain = _take_pieces(figure, own, ink)
        # The segmenter may take a wheel with a keyway for a plain circle.
        if is_ring and (is_chain or has_notch(ink, ink[:1])) and (legs := _closer_fit(figure, ink, is_chain)):
            figure.closed = is_chain = True
            figure.through([leg.start for leg in legs], [leg.sweep for leg in legs])
        if is_chain:
            figures.append(figure)
    if not figures:
        return []
    chances = _cleanness(figures, [pieces[figure] for figure in figures], [inks[figure] for figure in figures])
    for figure, chance in zip(figures, chances, strict=True):
        figure.confidence *= 0 if figure.closed and figure.kind == "arrow" else chance
        only = pieces[figure][0] if len(pieces[figure]) == 1 and figure.kind == "path" and not figure.closed else None
        if only:
            figure.kind = "line" if isinstance(only, Line) else "arc"
        if isinstance(only, Arc) and only.radii[0] != only.radii[1]:
            _keep_elliptical(figure, only)
        elif figure.confidence >= least:
            square_path(figure)
            if figure.closed and _is_rectangle(figure):  # too slim to be known by its overall form
                figure.kind = "rectangle"
    return [figure for figure in figures if figure.confidence >= least]


def _with_ends(pieces: tuple[Piece, ...], ink: Spots) -> tuple[Piece, ...]:
    """Put back the short straight ends, such as a bracket's, that the segmenter has taken for hooks."""
    first, last = pieces[0], pieces[-1]
    if not isinstance(first, Line | Arc) or not isinstance(last, Line | Arc) or first.start == last.end:
        return pieces
    least, chain = SETTINGS.hook * math.hypot(np.ptp(ink.real), np.ptp(ink.imag)), list(pieces)
    for side, run in (0, ink), (-1, ink[::-1]):
        piece, joint = chain[side], first.start if side == 0 else last.end
        if abs(run[0] - complex(*joint)) < least:
            continue
        corner, way = (
            _straight_until(run[: len(run) // 2 + 1], complex(*joint)),
            np.diff(as_spots(piece.outline()))[side],
        )
        if corner is None or abs(((run[0] - corner) * way.conjugate()).imag) <= least * abs(way):
            continue  # it is crooked, or runs on or back along the piece
        if isinstance(piece, Line):  # which may stop short of the corner
            joint = as_point(corner)
            chain[side] = replace(piece, end=joint) if side else replace(piece, start=joint)
        chain = [*chain, Line(joint, as_point(run[0]))] if side else [Line(as_point(run[0]), joint), *chain]
    return tuple(chain)


def _straight_until(run: Spots, joint: complex) -> complex | None:
    """Return the corner at which a run turns toward the joint, or the joint itself, if it is straight that far."""
    steps = run[: abs(run - joint).argmin() + 1] - run[0]
    for last in len(steps) - 1, abs((steps * steps[-1].conjugate()).imag).argmax():
        is_most = abs(steps[last]) > 0.8 * abs(steps[-1])
        if is_most and abs((steps[:last] / steps[last]).imag).max() < SETTINGS.crooked:
            return complex(run[last])
    return None


def _is_rectangle(figure: Figure) -> bool:
    headings = [leg.heading(0) for leg in figure.legs()]
    return figure.sweeps == [0] * 4 and all(abs((one / other).real) < 1e-6 for one, other in pairwise(headings))


def _closer_fit(figure: Figure, ink: Spots, has_pieces: bool) -> list[Leg] | None:
    """Return a ring's legs in detail, if its pieces have missed something that those do not."""
    size, drawn = math.hypot(np.ptp(ink.real), np.ptp(ink.imag)), Strands.of_runs([ink])
    spots, first = drawn.evenly(200)[0, 6:-6], np.zeros(400, np.int64)

    def stray(chain: Figure) -> float:
        clean = Strands.of_runs([_outline_of(chain)])
        there, back = clean.distances(spots, first[: len(spots)]), drawn.distances(clean.evenly(400)[0], first)
        return float(max(there.max(), back.max() - abs(ink[0] - ink[-1]) / 2))

    if (rough := stray(figure) if has_pieces else math.inf) < SETTINGS.detail * size and figure.closed:
        return None
    legs, fine = straightened(detailed_legs(ink), True, size), Figure("path", [], 0, closed=True)
    fine.through([leg.start for leg in legs], [leg.sweep for leg in legs])
    is_sound = len(legs) > 1 and all(abs(leg.end - leg.start) > 1e-3 * size for leg in legs)
    return legs if is_sound and stray(fine) < max(1.5 * rough, 3 * SETTINGS.detail * size) else None


def _take_pieces(figure: Figure, pieces: tuple[Piece, ...], ink: Spots) -> bool:
    """Make the figure a chain of lines and circular arcs along the pieces. Say whether they are a chain at all."""
    legs: list[Leg] = []
    size = math.hypot(np.ptp(ink.real), np.ptp(ink.imag))
    for piece in pieces:
        if not isinstance(piece, Line | Arc):
            return False
        leg = Leg(
            complex(*piece.start), complex(*piece.end), math.radians(piece.sweep) if isinstance(piece, Arc) else 0.0
        )
        first, last = piece.span or (0, len(ink) - 1)
        own = ink[first : last + 1] if first < last else np.r_[ink[first:], ink[: last + 1]]
        is_oval = isinstance(piece, Arc) and piece.radii[0] != piece.radii[1]
        # A lone piece is the segmenter's to judge. In a path, an oval is often a line that runs into a bend.
        if len(pieces) > 1 and len(own) > 6 and is_oval:
            legs += as_lines_and_circles(np.r_[leg.start, own[1:-1], leg.end], size)
        else:
            legs += as_lines_and_circles(as_spots(piece.outline()), size) if is_oval else [leg]
    if not legs or any(leg.start == leg.end for leg in legs):
        return False
    figure.closed = len(legs) > 1 and abs(legs[-1].end - legs[0].start) < 1e-9 * size
    legs = straightened(legs, figure.closed, size)
    if figure.kind == "path":
        legs = with_fillets(legs, figure.closed, ink, size)
    figure.through([leg.start for leg in legs] + [legs[-1].end] * (not figure.closed), [leg.sweep for leg in legs])
    return True


def _keep_elliptical(figure: Figure, arc: Arc) -> None:
    figure.through([complex(*arc.start), complex(*arc.end)], [math.radians(arc.sweep)])
    figure.oval = Oval(complex(*arc.center), *arc.radii, math.radians(arc.angle))


def _outline_of(figure: Figure) -> Spots:
    """Return points along a chain."""
    spots = [leg.at(step / 8) for leg in figure.legs() for step in range(8 if leg.sweep else 1)]
    return np.array([*spots, figure.corners[0 if figure.closed else -1]])


def _cleanness(figures: list[Figure], pieces: list[tuple[Piece, ...]], inks: list[Spots]) -> list[float]:
    """Return the chance that each chain is what its ink meant, and is not writing or a scribble."""
    drawn, clean = Strands.of_runs(inks), Strands.of_runs([_outline_of(figure) for figure in figures])
    each = np.repeat(np.arange(len(inks)), 48)
    gaps = np.maximum(
        clean.distances(drawn.evenly(48).ravel(), each), 0.7 * drawn.distances(clean.evenly(48).ravel(), each)
    )
    gaps = gaps.reshape(-1, 48) / drawn.sizes[:, None]
    faults = np.maximum(gaps.mean(1) / SETTINGS.misfit, gaps.max(1) / SETTINGS.stray)
    chances = []
    for figure, own, fault, ink in zip(figures, pieces, faults.tolist(), drawn.lengths / clean.lengths, strict=True):
        legs = list(figure.legs())
        reversals = sum((after.heading(0) / before.heading(1)).real < -0.6 for before, after in pairwise(legs))
        arcs = sum(map(bool, figure.sweeps)) / 4 if figure.closed else sum(isinstance(piece, Arc) for piece in own)
        loops = _crossings(_outline_of(figure)) * (1.3 if arcs else 0.4) if len(own) > 1 else 0
        fault = max(fault, arcs / SETTINGS.most_arcs, reversals / SETTINGS.most_reversals, loops, (ink - 1) / 0.9)
        chances.append(1 / (1 + fault**5))
    return chances


def _crossings(spots: Spots) -> int:
    starts, steps = spots[:-1, None], np.diff(spots)[:, None]
    straddles = ((spots[:-1] - starts) * steps.conj()).imag * ((spots[1:] - starts) * steps.conj()).imag < -1e-18
    return int(np.triu(straddles & straddles.T, 2).sum())
