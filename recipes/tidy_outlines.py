"""Generated outlines, drawn as a hand would draw them, and figures that are nearly outlines. Points are x + iy."""

import numpy as np
from numpy.random import Generator

from sketchwise.geometry.tidy.plane import Spots

SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])


def figure(kind: str, rng: Generator) -> list[Spots]:
    """Return the strokes of one figure of a kind in `networks.KINDS`."""
    if kind != "path":
        return drawn(*outline(kind, rng), rng)
    choice = rng.random()
    if choice < 0.55:
        return drawn(*odd_outline(rng), rng, care=0.5)
    spots, corners = outline(
        rng.choice(["ellipse", "triangle", "rectangle", "rectangle", "parallelogram", "diamond"]), rng
    )
    if choice < 0.75:  # a side, or a good part of the way round, is missing
        first = rng.choice(corners) if len(corners) and rng.random() < 0.7 else rng.integers(len(spots))
        kept = round(len(spots) * rng.uniform(0.6, 0.8))
        if first in corners and rng.random() < 0.7:
            kept = (corners[list(corners).index(first) - 1] - first) % len(spots)
        return [shaken(np.roll(spots, -first)[: kept + 1], rng, rng.uniform(0.3, 1))]
    # An outline together with ink that does not belong to it.
    reach = np.abs(spots - spots.mean()).mean() * rng.uniform(0.5, 1.6)
    heading = np.exp(1j * (rng.uniform(0, 7) + np.cumsum(rng.normal(0, rng.choice([0.02, 0.3]), 20))))
    return [*drawn(spots, corners, rng), rng.choice(spots) * rng.choice([1, 1, 0.5]) + np.cumsum(heading) * reach / 20]


def stretched(spots: Spots, aspect: float) -> Spots:
    return spots.real * aspect + 1j * spots.imag


def regular(sides: int, rng: Generator, jitter: float) -> Spots:
    turns = (np.arange(sides) + rng.normal(0, jitter, sides) + rng.choice([0, 0.25, 0.5, 0.75])) / sides
    return np.exp(2j * np.pi * turns) * (1 + rng.normal(0, jitter / 2, sides))


def outline(kind: str, rng: Generator) -> tuple[Spots, np.ndarray]:
    """Return points round an outline, and which of them are corners."""
    aspect = np.exp(rng.uniform(0, 1.7) if rng.random() < 0.9 else rng.uniform(1.7, 3.4))
    mild = np.exp(rng.uniform(-0.4, 0.9))
    tilt = rng.normal(0, 0.05) + (rng.random() < 0.2) * np.pi / 2 + (rng.random() < 0.15) * rng.uniform(0, 7)
    radii = None
    if kind == "ellipse":
        turns = np.linspace(0, 2 * np.pi, 160, endpoint=False)
        lumps = sum(rng.normal(0, 0.06 / k) * np.cos(k * turns + rng.uniform(0, 7)) for k in (2, 3, 4, 5))
        lumps -= rng.uniform(0, 0.05) * np.cos(4 * turns) * (aspect > 1.5)  # a long loop is drawn a little boxy
        spots = stretched(np.exp(1j * turns) * (1 + lumps), min(aspect, 8) ** rng.choice([0.3, 1]))
        return spots * np.exp(1j * tilt * rng.choice([1, 9])), np.array([], int)
    if kind == "triangle":
        corners = stretched(np.array([-1, 1, rng.uniform(-1.3, 1.3) - 1.6j]), np.exp(rng.normal(0, 0.6)))
        tilt += rng.choice([0, np.pi, rng.uniform(0, 7)])
    elif kind in ("rectangle", "rounded-rectangle"):
        corners = stretched(SQUARE, aspect)
        if kind == "rounded-rectangle" and rng.random() < 0.35:  # two lines, closed by brackets
            sweeps = np.outer(rng.uniform(0.85, 1.4) * rng.uniform(0.85, 1.15, 2), np.linspace(-1, 1, 12))
            caps = (np.exp(1j * sweeps) - np.cos(sweeps[:, :1])) / np.sin(sweeps[:, -1:]) + rng.uniform(0.8, 3)
            spots, knots = through(np.r_[caps[0], -caps[1]] * np.exp(1j * tilt))
            return spots, knots[[0, 11, 12, 23]]
        if kind == "rounded-rectangle":
            radii = np.full(
                4, 1.0 if aspect > 1.7 and rng.random() < 0.5 else rng.uniform(0.3, min(0.45 * aspect + 0.15, 1))
            )
            radii *= rng.uniform(0.85, 1.15, 4)
        elif aspect < 1.3 and abs(np.sin(2 * tilt)) > 0.8:  # that would be a diamond
            tilt = 0.0
        corners += rng.normal(0, 0.06) * corners.imag
    elif kind == "diamond":
        corners, tilt = stretched(np.array([1, 1j, -1, -1j]), np.exp(rng.uniform(-0.8, 1.3))), rng.normal(0, 0.08)
        corners += rng.normal(0, 0.07, 4) * np.abs(corners).max() * (np.abs(corners.real) < 0.1)
    elif kind == "parallelogram":
        corners = stretched(SQUARE, min(aspect * 1.2, 9))
        corners -= np.tan(rng.uniform(0.24, 0.85)) * corners.imag * rng.choice([1, 1, -1])
        corners += rng.normal(0, 0.12, 4)
    elif kind == "trapezoid":
        left, right = np.tan(rng.uniform(0.27, 0.85, 2))
        left, right = (0, right + 0.4) if rng.random() < 0.15 else (left, right)
        top = rng.uniform(0.5, 2.5)
        corners = np.array([-top - 1j, top - 1j, top + 2 * right + 1j, -top - 2 * left + 1j]) * rng.choice([1, 1, -1])
    elif kind == "pentagon":
        corners = stretched(regular(5, rng, 0.07), mild**0.6)
    elif kind == "hexagon":
        corners = stretched(regular(6, rng, 0.06), mild)
        if rng.random() < 0.25:
            corners = regular(6, rng, 0.0)
            corners += np.sign(corners.real.round(3)) * rng.uniform(0, 1.5)
    else:
        tips = stretched(regular(5, rng, 0.08), mild**0.4)
        notches = (tips + np.roll(tips, -1)) / 2 * rng.uniform(0.38, 0.7) * rng.uniform(0.85, 1.15, 5)
        corners = tips[[0, 2, 4, 1, 3]] if rng.random() < 0.4 else np.column_stack([tips, notches]).ravel()
    corners = corners + rng.normal(0, rng.uniform(0.01, 0.09), (len(corners), 2)) @ [1, 1j] * (
        0.5 if len(corners) > 4 else 1
    )
    return through(corners * np.exp(1j * tilt), radii)


def odd_outline(rng: Generator) -> tuple[Spots, np.ndarray]:
    """Return a closed figure that has no name: a plate with a notch, a D, a cloud, an octagon and the like."""
    aspect, choice, radii = rng.uniform(1, 3), rng.integers(10), None
    box = stretched(SQUARE, aspect)
    if choice <= 1:  # a slot or a tab
        at, half = rng.uniform(-0.5, 0.5) * aspect, rng.uniform(0.08, 0.4) * aspect
        depth = rng.uniform(0.3, 1.4) * rng.choice([1, 1, -1])
        notch = at - 1j + np.array([-half, -half + 1j * depth, half + 1j * depth, half])
        corners = np.r_[box[0], notch, box[1:]]
        radii = np.array([0, 0, half, half, 0, 0, 0, 0]) * rng.integers(2) + np.array(
            [1, 0, 0, 0, 0, 1, 1, 1]
        ) * rng.choice([0, 0.4])
    elif choice == 2:  # an L
        x, y = rng.uniform(0.4, 1.4) * aspect, rng.uniform(0.4, 1.4)
        corners = np.r_[box[0] + 1j * y, box[0] + x + 1j * y, box[0] + x, box[1:]]
    elif choice == 3:  # only some corners are round
        corners, radii = (
            box,
            np.array([[1, 1, 0, 0], [0, 1, 1, 0], [0, 1, 0, 0], [1, 0, 1, 0]][rng.integers(4)]) * rng.uniform(0.85, 1),
        )
    elif choice == 4:  # a slice of a disc, with or without its middle
        rim = np.exp(1j * np.linspace(0, sweep := rng.uniform(1.4, 4.6), 24))
        corners = (
            np.r_[rim, 0]
            if sweep < 2.6 or (sweep > 3.8 and rng.random() < 0.7)
            else np.exp(1j * np.linspace(0, rng.uniform(2.3, 3.7), 24))
        )
    elif choice == 5:  # lobes
        turns = np.linspace(0, 2 * np.pi, 80, endpoint=False)
        lobes = np.abs(np.cos(rng.choice([2, 3, 4, 6, 7, 8, 10]) * turns / 2))
        corners = stretched(np.exp(1j * turns) * (1 + rng.uniform(0.3, 0.8) * lobes), aspect**0.5)
    elif choice == 6:  # a wavy or stepped side
        x = np.linspace(1, -1, 20)
        wave = np.sin(x * rng.uniform(2, 4) + rng.normal(0, 0.5)) * rng.uniform(0.3, 0.7)
        corners = np.r_[box[:2], x * aspect + 1j * (1 + wave)]
    elif choice == 7:  # a dart, or a polygon with a dent
        corners = regular(rng.integers(4, 9), rng, 0.1)
        corners[0] *= rng.uniform(-0.4, 0.25) - 0.3 * (len(corners) == 4)
    elif choice == 8:
        corners = stretched(regular(8, rng, 0.02), rng.uniform(0.9, 1.2))
    else:  # cut corners
        cut = rng.uniform(0.45, 0.65)
        corners = np.column_stack(
            [box - cut * np.array([-1j, 1, 1j, -1]), box + cut * np.array([1, 1j, -1, -1j])]
        ).ravel()
    tilt = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.05) + (rng.random() < 0.2) * rng.uniform(0, 7)
    spots, sharp = through(corners * np.exp(1j * tilt), radii)
    return spots, sharp if len(sharp) < 12 else sharp[:0]


def through(corners: Spots, radii: np.ndarray | None = None) -> tuple[Spots, np.ndarray]:
    """Return even points round a polygon whose right angles may be rounded, and which of them are its corners."""
    knots = corners
    if radii is not None:
        before, after = np.roll(corners, 1) - corners, np.roll(corners, -1) - corners
        before, after = (side / abs(side) * np.minimum(radii, abs(side) / 2) for side in (before, after))
        turns = np.linspace(0, np.pi / 2, 8)
        knots = (corners[:, None] + np.outer(before, 1 - np.sin(turns)) + np.outer(after, 1 - np.cos(turns))).ravel()
    knots = np.r_[knots, knots[0]]
    along = np.r_[0, np.cumsum(abs(np.diff(knots)))]
    spots = np.interp(np.linspace(0, along[-1], 160, endpoint=False), along, knots)
    return spots, (along[:-1] / along[-1] * 160).round().astype(int) % 160 if radii is None else np.array([], int)


def shaken(spots: Spots, rng: Generator, sloppiness: float) -> Spots:
    """Add the hand's drift and tremor, its cutting of corners, and its hooks."""
    size = np.sqrt(np.ptp(spots.real) * np.ptp(spots.imag)) + 0.1 * abs(spots - spots[0]).max()
    steps = np.arange(len(spots))
    for period, amount in (30, 0.02), (10, 0.007), (2, 0.002):
        knots = rng.normal(0, amount * size * sloppiness, (len(spots) // period + 2, 2)) @ [1, 1j]
        spots = spots + np.interp(steps / period + rng.random(), np.arange(len(knots)), knots)
    if (window := int(rng.choice([1, 1, 3, 3, 5, 7]))) < len(spots) * sloppiness:
        spots = np.convolve(np.pad(spots, window // 2, "edge"), np.ones(window) / window, "valid")
    if rng.random() < 0.2:
        spots = np.r_[spots, spots[-1] + size * sloppiness * 0.07 * complex(*rng.normal(size=2))]
    return spots


def drawn(spots: Spots, corners: np.ndarray, rng: Generator, care: float = 1.0) -> list[Spots]:
    """Draw an outline in one stroke or several, with gaps and overshoot."""
    count, sloppiness = len(spots), rng.uniform(0.05, 1.1) * care
    slim = min(
        1,
        4
        * np.linalg.svd(np.c_[spots.real, spots.imag] - [spots.real.mean(), spots.imag.mean()], compute_uv=False)[1]
        / np.linalg.norm(spots - spots.mean()),
    )
    lifts = rng.choice([1, 1, 2, 3, 4, 5])
    places = corners if len(corners) and rng.random() < 0.85 else np.arange(0, count, 8)
    cuts = np.unique(rng.choice(places, min(lifts, len(places)), replace=False))
    strokes = []
    for first, last in zip(cuts, np.r_[cuts[1:], cuts[0] + count], strict=True):
        if len(cuts) == 1:  # the pen stops short, or goes on round
            last += round(rng.normal(0, 7) * sloppiness) + (
                rng.random() < (0.1 if len(corners) else 0.3)
            ) * rng.integers(55)
        stroke = spots[np.arange(first, last + 1) % count]
        if not len(corners) and rng.random() < 0.35:  # a quick loop starts inside itself, and ends outside
            steps = np.arange(len(stroke))
            stroke = stroke * (1 - rng.uniform(0, 0.4) * sloppiness * np.exp(-steps / rng.uniform(4, 25)))
            stroke = stroke * (1 + rng.normal(0.05, 0.12) * sloppiness * np.exp(-steps[::-1] / rng.uniform(4, 25)))
        for _ in range(2):
            extra = round(rng.normal(0, 2.6) * sloppiness * slim)
            if extra > 0:
                stroke = np.r_[stroke, stroke[-1] + (stroke[-1] - stroke[-2]) * np.arange(1, extra + 1)]
            elif len(stroke) > 4 - 2 * extra:
                stroke = stroke[: len(stroke) + extra]
            stroke = stroke[::-1]
        if len(cuts) == 1 and not len(corners) and rng.random() < 0.15:  # the pen lands inside, and runs out
            stroke = np.r_[np.linspace(stroke[0] * (1 - 0.45 * care * rng.random()), stroke[0], 6), stroke]
        strokes.append(shaken(stroke, rng, sloppiness * slim))
    if rng.random() < 0.08:  # gone over again
        strokes.append(shaken(np.roll(spots, rng.integers(count))[: rng.integers(10, 60)], rng, sloppiness * slim))
    return strokes
