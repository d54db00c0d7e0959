"""Lines, arcs and paths: take a stroke's pieces, and decide whether they are clean."""

import math
from dataclasses import dataclass

import numpy as np

from sketchwise.core.pieces import Arc, Line, Piece
from sketchwise.geometry.tidy.figures import Figure, Leg, Oval
from sketchwise.geometry.tidy.plane import Spots, as_spots
from sketchwise.geometry.tidy.rounding import as_lines_and_circles, straightened, with_fillets
from sketchwise.geometry.tidy.strands import Strands



@dataclass(frozen=True)
class PathSettings:
    misfit: float = 0.03  # mean distance of the ink from its pieces, as a share of its size, that gives even odds
    stray: float = 0.14  # and the greatest distance
    most_arcs: float = 4.5  # that give even odds in an open path; a closed one may have four times as many
    most_reversals: float = 3.5  # hairpin turns that give even odds; more make a scribble


SETTINGS = PathSettings()


def take_pieces(figure: Figure, pieces: tuple[Piece, ...], ink: Spots) -> bool:
    """Make the figure a chain of lines and circular arcs along the pieces. Say whether they are a chain at all."""
    legs: list[Leg] = []
    size = math.hypot(np.ptp(ink.real), np.ptp(ink.imag))
    for piece in pieces:
        if not isinstance(piece, Line | Arc):
            return False
        leg = Leg(complex(*piece.start), complex(*piece.end), math.radians(piece.sweep) if isinstance(piece, Arc) else 0.0)
        if isinstance(piece, Arc) and piece.radii[0] != piece.radii[1]:
            first, last = piece.span or (0, len(ink) - 1)
            own = ink[first : last + 1] if first < last else np.r_[ink[first:], ink[: last + 1]]
            # A lone arc is the segmenter's to judge; in a path, an oval is often a line that runs into a bend.
            own = np.r_[leg.start, own[1:-1], leg.end] if len(pieces) > 1 and len(own) > 6 else as_spots(piece.outline())
            legs += as_lines_and_circles(own, size)
        else:
            legs.append(leg)
    if not legs or any(leg.start == leg.end for leg in legs):
        return False
    figure.closed = len(legs) > 1 and abs(legs[-1].end - legs[0].start) < 1e-9 * size
    legs = straightened(legs, figure.closed, size)
    if figure.kind == "path":
        legs = with_fillets(legs, figure.closed, ink, size)
    figure.through([leg.start for leg in legs] + [legs[-1].end] * (not figure.closed), [leg.sweep for leg in legs])
    return True


def keep_elliptical(figure: Figure, arc: Arc) -> None:
    figure.through([complex(*arc.start), complex(*arc.end)], [math.radians(arc.sweep)])
    figure.oval = Oval(complex(*arc.center), *arc.radii, math.radians(arc.angle))


def outline_of(figure: Figure) -> Spots:
    """Return points along a chain."""
    spots = [leg.at(step / 8) for leg in figure.legs() for step in range(8 if leg.sweep else 1)]
    return np.array([*spots, figure.corners[0 if figure.closed else -1]])


def cleanness(figures: list[Figure], pieces: list[tuple[Piece, ...]], inks: list[Spots]) -> list[float]:
    """Return the chance that each chain is what its ink meant, and is not writing or a scribble."""
    drawn, clean = Strands.of_runs(inks), Strands.of_runs([outline_of(figure) for figure in figures])
    each = np.repeat(np.arange(len(inks)), 48)
    gaps = np.maximum(clean.distances(drawn.evenly(48).ravel(), each), 0.7 * drawn.distances(clean.evenly(48).ravel(), each))
    gaps = gaps.reshape(-1, 48) / drawn.sizes[:, None]
    faults = np.maximum(gaps.mean(1) / SETTINGS.misfit, gaps.max(1) / SETTINGS.stray)
    chances = []
    for figure, own, fault, ink in zip(figures, pieces, faults.tolist(), drawn.lengths / clean.lengths, strict=True):
        legs = list(figure.legs())
        reversals = sum((after.heading(0) / before.heading(1)).real < -0.6 for before, after in zip(legs, legs[1:], strict=False))
        arcs = sum(isinstance(piece, Arc) for piece in own) / (4 if figure.closed else 1)
        loops = _crossings(outline_of(figure)) * (1.3 if arcs else 0.4) if len(own) > 1 else 0
        fault = max(fault, arcs / SETTINGS.most_arcs, reversals / SETTINGS.most_reversals, loops, (ink - 1) / 0.9)
        chances.append(1 / (1 + fault**5))
    return chances


def _crossings(spots: Spots) -> int:
    starts, steps = spots[:-1, None], np.diff(spots)[:, None]
    straddles = ((spots[:-1] - starts) * steps.conj()).imag * ((spots[1:] - starts) * steps.conj()).imag < -1e-18
    return int(np.triu(straddles & straddles.T, 2).sum())
