"""Ruled and squared paper: find the printed lines, so that they are not taken for ink."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Flags, Floats, Pixels
from sketchwise.imaging.masks import grown, labels_at, quantile, rim, sampled, shrunk, square, strongest
from sketchwise.imaging.paper import Contrast


@dataclass(frozen=True)
class RuledSettings:
    side: int = 1000  # pixels; the ruling is looked for at no more than this size
    least_lines: int = 6  # in one direction
    piece: float = 0.2  # the shortest straight piece of a line, as a share of the picture's shorter side
    span: float = 0.55  # the share of the picture that a line must run across, and that the lines must spread over
    fan: float = math.radians(20)  # how far perspective may turn a line from the usual direction of its kind
    fainter: float = 0.72  # ruling has at most this share of the ink's contrast
    darkest: int = 120  # and at most this contrast, of 255, on a page with nothing else
    margin_span: float = 0.75  # the share of the page that a margin line must run across
    spot: float = 0.025  # a faint mark smaller than this share of the picture is where two ruled lines cross
    headroom: float = 1.2  # ink is what is this many times as strong as the ruling, in some channel
    spare: float = 0.55  # and stronger still, if this share of the usual pen line leaves room for that


SETTINGS = RuledSettings()


def find_ruling(contrast: Contrast) -> tuple[Floats, Pixels] | None:
    """Return straight pieces of the ruling, as (n, 2 ends, x and y), and `contrast.strength` without it."""
    if min(contrast.strength.shape) < 100:
        return None
    ink = int(contrast.strength.max())
    if contrast.noise is None and _ring_crossings(contrast.strength, 0.08, 0.02 * ink) < SETTINGS.least_lines:
        return None
    strength, block = shrunk(contrast.strength, SETTINGS.side)
    all_pale = _ring_crossings(strength, 0.03, 0.4 * ink) < 2 * SETTINGS.least_lines  # no dark lines run off the page
    if all_pale and contrast.noise is None and not _has_enough_pale(strength, ink):
        return None
    grain = 0 if contrast.noise is None else quantile(contrast.noise[::8, ::8].copy(), 0.5)
    faint = crests = _crests(strength, min(max(1.3 * grain / math.sqrt(block), 2.5), 12))
    if all_pale:
        faint = crests & (strength < max(SETTINGS.fainter * quantile(strength, 0.995, crests), SETTINGS.darkest))
    if not _has_enough_line(faint):
        return None
    shortest = SETTINGS.piece * min(strength.shape)
    found = cv2.HoughLinesP(faint, 1, math.pi / 360, int(0.5 * shortest), None, shortest, 0.12 * shortest)
    if found is None or len(found) < SETTINGS.least_lines:
        return None
    pieces = found.reshape(-1, 2, 2).astype(np.float64)
    along = pieces[:, :1] + np.linspace(0, 1, 48)[:, None] * (pieces[:, 1:] - pieces[:, :1])
    is_solid = sampled(cv2.dilate(faint, square(3)), along.reshape(-1, 2)).reshape(len(pieces), -1).mean(1) > 0.75
    pieces, along = pieces[is_solid], along[is_solid]
    if not any(_is_ruling(pieces[family], strength.shape) for family in families_of(pieces)):
        return None

    channels = contrast.channels
    spots = (along.reshape(-1, 2) + 0.5) * block - 0.5
    levels = sampled(cv2.dilate(channels, square(2 * block + 1)), spots).reshape(*along.shape[:2], -1)
    own = np.median(levels, axis=1)
    usual = np.median(own, axis=0)
    is_alike = (own <= usual + 0.5 * usual.max() + grain).all(1)
    ceiling = np.empty((*strength.shape, len(usual)), np.uint8)
    top = SETTINGS.headroom * np.quantile(levels[is_alike | ~is_alike.any()], 0.75, axis=(0, 1)) + 2 * grain
    pen = quantile(strength, 0.6, crests & (strength > top.max()))
    ceiling[:] = np.minimum(top * np.clip(SETTINGS.spare * pen / max(top.max(), 1), 1, SETTINGS.headroom**2), 255)
    is_pale = own.max(1) < max(SETTINGS.fainter * ink, SETTINGS.darkest)
    _raise_for_margins(ceiling, pieces[is_pale], own[is_pale], channels, block)
    ceiling = grown(ceiling, block, channels.shape)
    is_ink = _without_crossings(strongest(cv2.subtract(channels, ceiling)), usual.max())
    if not _is_printed(usual.max(), contrast.strength[is_ink.view(bool)], pieces, strength.shape):
        return None
    return (pieces + 0.5) * block, contrast.strength * is_ink


def _ring_crossings(strength: Pixels, inset: float, level: float) -> int:
    """Count the lines that cross a frame set in from the picture's edge by that share of it."""
    margin = max(round(inset * min(strength.shape)), 1)
    frames = (rim(strength[at:-at, at:-at]) > int(level) for at in (margin, margin + 4))  # one may lie on a line
    return max(int(np.count_nonzero(frame[1:] != frame[:-1])) for frame in frames) // 2


def _without_crossings(excess: Pixels, level: float) -> Pixels:
    """Return where there is more than ruling, bar the small spots where two ruled lines add up."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((excess > 0).view(np.uint8))
    is_ink = (stats[:, 2:4].max(1) > SETTINGS.spot * max(excess.shape)).astype(np.uint8)
    is_ink[labels[excess > min(0.6 * level, 60)]] = 1
    is_ink[0] = 0
    return is_ink.take(labels)


def _has_enough_pale(strength: Pixels, ink: int) -> bool:
    """Rule out a clean drawing cheaply: its only pale pixels are the edges of dark lines."""
    is_pale = cv2.dilate(strength, square(3)) < max(round(SETTINGS.fainter * ink), SETTINGS.darkest)
    needed = SETTINGS.least_lines * SETTINGS.span * min(strength.shape)
    return bool(np.count_nonzero(is_pale & (strength > 0)) >= needed / 2)


def _has_enough_line(crests: Pixels) -> bool:
    """Rule out plain paper cheaply: the crests of its grain are all short."""
    needed = SETTINGS.least_lines * SETTINGS.span * min(crests.shape)
    if cv2.countNonZero(crests) < needed:
        return False
    lengths = np.bincount(labels_at(crests, np.flatnonzero(crests.view(bool))))
    return bool(lengths[lengths > 24].sum() >= needed)


def _crests(strength: Pixels, least: float) -> Pixels:
    """Return the middles of thin lines, found across rows and across columns."""
    crests = np.zeros(strength.shape, bool)
    for along, across in ((5, 1), (7, 1)), ((1, 5), (1, 7)):
        smooth, kernel = cv2.blur(strength, along), np.ones(across, np.uint8)
        crests |= (cv2.morphologyEx(smooth, cv2.MORPH_TOPHAT, kernel) > least) & (smooth == cv2.dilate(smooth, kernel))
    return crests.view(np.uint8)


def families_of(pieces: Floats) -> list[Flags]:
    """Return which pieces run in the commonest direction, and which in the commonest across that."""
    if not len(pieces):
        return []
    steps = pieces[:, 1] - pieces[:, 0]
    lengths, angles = np.hypot(*steps.T), np.arctan2(steps[:, 1], steps[:, 0])
    sines = np.abs(np.sin(angles[:, None] - angles))
    votes = np.maximum(1 - sines / math.sin(SETTINGS.fan), 0) @ lengths
    first = votes.argmax()
    second = (votes * (sines[first] > math.sin(2.5 * SETTINGS.fan))).argmax()
    firsts = sines[first] < math.sin(SETTINGS.fan)
    return [firsts, (sines[second] < math.sin(SETTINGS.fan)) & ~firsts]


def _is_ruling(pieces: Floats, shape: tuple[int, ...]) -> bool:
    """Say whether these pieces are many long lines, spread over the page."""
    if len(pieces) < SETTINGS.least_lines:
        return False
    steps = (pieces[:, 1] - pieces[:, 0]) @ [1, 1j]
    way = np.exp(0.5j * np.angle((steps**2).sum()))
    length, breadth = (
        np.abs([[way.real, way.imag], [way.imag, way.real]]) @ shape[::-1] / (abs(way.real) + abs(way.imag))
    )
    offsets = np.sort((pieces.mean(1) @ [1, 1j] / way).imag)
    return bool(
        np.abs(steps).sum() >= SETTINGS.least_lines * SETTINGS.span * length
        and offsets[-1] - offsets[0] >= SETTINGS.span * breadth
        and np.count_nonzero(np.diff(offsets) > 0.01 * breadth) + 1 >= SETTINGS.least_lines
        and np.diff(offsets).max() < 0.3 * breadth
    )


def _is_printed(level: float, ink: Pixels, pieces: Floats, shape: tuple[int, ...]) -> bool:
    """Tell ruling from a drawn grid, given the levels of what else is on the page.

    Either that is clearly darker, or the lines run off the page and are pale or of another colour.
    """
    has_ink = len(ink) > min(shape) / 2
    if has_ink and level < SETTINGS.fainter * quantile(ink, 0.8):
        return True
    gaps = np.minimum(pieces, np.array(shape[::-1]) - pieces).min(2)
    runs_off = np.count_nonzero(gaps < 0.04 * min(shape)) >= 2 * SETTINGS.least_lines
    return bool(runs_off and (has_ink or level < SETTINGS.darkest))


def _raise_for_margins(ceiling: Pixels, pieces: Floats, levels: Floats, channels: Pixels, block: int) -> None:
    """A margin or heading line is darker than the rest, or of another colour. It runs right across the page."""
    shape, usual = np.array(ceiling.shape[1::-1]), ceiling[0, 0].copy()
    for piece, level in zip(pieces, levels, strict=True):
        if (SETTINGS.headroom * level <= usual).all():
            continue
        way = (piece[1] - piece[0]) / np.linalg.norm(piece[1] - piece[0])
        line = piece[0] + np.outer(np.linspace(-1.5, 1.5, 600) * shape.max(), way)
        line = line[((line >= 0) & (line < shape)).all(1)]
        aside = np.arange(-3 * block, 3 * block + 1)[:, None, None] * [-way[1], way[0]]
        seen = sampled(channels, ((line + 0.5) * block - 0.5 + aside).reshape(-1, 2)).reshape(len(aside), len(line), -1)
        telling = (level - usual).argmax()
        if np.mean(seen[..., telling].max(0) > 0.55 * level[telling]) > SETTINGS.margin_span:
            raised = np.clip(SETTINGS.headroom**2 * level + 8, usual, 255)
            cv2.line(ceiling, line[0].round().astype(int), line[-1].round().astype(int), raised.tolist(), 7)
