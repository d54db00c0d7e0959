"""Random exact figures of lines and arcs. Points are complex numbers, and angles radians."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

ALONG = np.linspace(0, 1, 33)
DEGREE = np.pi / 180


@dataclass
class Figure:
    kinds: str  # L or A for each piece; or O
    pieces: list[np.ndarray]  # each begins where the last ends
    closed: bool


def random_figure(rng: Generator) -> Figure:
    """Return a figure in which every vertex can be seen."""
    makers, shares = zip(*FAMILIES.items(), strict=True)
    make = makers[np.searchsorted(np.cumsum(shares), rng.random() * sum(shares))]
    while True:
        figure = make(rng)
        if figure.kinds != "O" and rng.random() < 0.4:  # squeezing makes the arcs elliptical
            axis, squeeze = np.exp(2j * np.pi * rng.random()), rng.uniform(0, 0.3)
            figure.pieces = [piece + squeeze * axis * piece.conj() for piece in figure.pieces]
        if figure.closed and len(figure.kinds) > 2 and rng.random() < 0.12:
            figure = _opened(figure, rng)
        if _is_clear(figure):
            return figure


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def _sign(rng: Generator, positive: float = 0.5) -> int:
    return 1 if rng.random() < positive else -1


def _between(start: complex, end: complex, sweep: float = 0) -> np.ndarray:
    shares = np.expm1(1j * sweep * ALONG) / np.expm1(1j * sweep) if sweep else ALONG
    return start + (end - start) * shares


def _uneven_arc(sweep: float, rng: Generator) -> np.ndarray:
    """Return an arc of length 1 from 0 along +x. As in most that people draw, its curvature may rise and fall."""
    middles = (ALONG[1:] + ALONG[:-1]) / 2
    trend, swell = rng.uniform(-1.5, 1.5), rng.uniform(0, 1.05)
    waves = max(0.8, abs(sweep) / np.pi) * rng.uniform(0.75, 1.2)  # an ellipse has one in each half turn
    bends = np.exp(
        (trend * middles + swell * np.cos(2 * np.pi * (waves * middles + rng.random()))) * (rng.random() < 0.7)
    )
    headings = sweep * (bends.cumsum() - bends / 2) / bends.sum()
    return np.append(0, np.exp(1j * headings).cumsum() / len(middles))


def _polygon(corners: np.ndarray, sweeps: np.ndarray | None = None) -> Figure:
    sweeps = np.zeros(len(corners)) if sweeps is None else sweeps
    pieces = list(map(_between, corners, np.roll(corners, -1), sweeps))
    return Figure("".join("A" if sweep else "L" for sweep in sweeps), pieces, True)


def _opened(figure: Figure, rng: Generator) -> Figure:
    count = len(figure.kinds)
    kept = (rng.integers(count) + np.arange(count - 1)) % count
    return Figure("".join(figure.kinds[at] for at in kept), [figure.pieces[at] for at in kept], False)


def _is_clear(figure: Figure) -> bool:
    if figure.kinds == "O":
        return True
    points = np.array(figure.pieces)
    moves = np.diff(points)
    lengths, sweeps = np.abs(moves).sum(1), np.angle(moves[:, 1:] / moves[:, :-1]).sum(1)
    size = 2 * np.abs(points - points.mean()).max()
    if lengths.min() < min(0.035, 0.3 / len(lengths)) * lengths.sum():
        return False
    if not figure.closed and abs(points[0, 0] - points[-1, -1]) < min(0.2 * size, 0.14 * lengths.sum()):
        return False
    for after in range(0 if figure.closed else 1, len(lengths)):
        before, pair = after - 1, figure.kinds[after - 1] + figure.kinds[after]
        turn = abs(np.angle(moves[after, 0] / moves[before, -1]) - (sweeps[before] + sweeps[after]) / 62)
        if turn > (28 if pair == "LL" else 38) * DEGREE:
            continue
        # A smooth join shows only where the curvature changes a good deal.
        bends = [abs(sweeps[at]) for at in (before, after) if figure.kinds[at] == "A"]
        if pair == "LL" or min(bends) < 65 * DEGREE or (pair == "AA" and sweeps[before] * sweeps[after] > 0):
            return False
        line, arc = (before, after) if pair == "LA" else (after, before)
        if pair != "AA" and lengths[line] < 1.25 * lengths[arc] / abs(sweeps[arc]):
            return False
    return True


def _chain(rng: Generator, count: int, arc_share: float) -> Figure:
    kinds, pieces, at, heading = "", [], 0j, 0.0
    shortest, square, zigzag = rng.choice([0.15, 0.3, 0.6]), rng.random() < 0.2, rng.random() < 0.25
    side, sweep = _sign(rng), 0.0
    for _ in range(count):
        kind, length, last_sweep = "A" if rng.random() < arc_share else "L", _log_uniform(rng, shortest, 1), sweep
        side = -side if zigzag else _sign(rng)
        sweep = 0.0
        if kind == "A":
            sweep = _sign(rng) * DEGREE * (rng.uniform(55, 200) if rng.random() < 0.65 else rng.uniform(170, 310))
            length *= max(1, abs(sweep) / 2.2)
        if (sweep or last_sweep) and rng.random() < 0.42:
            sweep = -np.sign(last_sweep) * abs(sweep) if last_sweep else sweep
            if count > 2 and 0 < abs(sweep) < 2 and not last_sweep:  # else it is only a rounded corner
                length = max(length, 0.45)
        elif sweep and last_sweep and rng.random() < 0.5:  # scallops, as in a 3 or a cloud
            sweep, heading = np.sign(last_sweep) * abs(sweep), heading - np.sign(last_sweep) * rng.uniform(1.3, 3.1)
        else:
            heading += side * DEGREE * (90 if square else rng.uniform(40 if count > 10 else 30, 172))
        pieces.append(at + length * np.exp(1j * heading) * (_uneven_arc(sweep, rng) if sweep else ALONG))
        kinds, at, heading = kinds + kind, pieces[-1][-1], heading + sweep
    return Figure(kinds, pieces, False)


def polyline(rng: Generator) -> Figure:
    return _chain(rng, rng.choice([1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10]), 0)


def mixed_chain(rng: Generator) -> Figure:
    return _chain(rng, rng.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7]), rng.choice([0.3, 0.5, 0.5, 1]))


def long_chain(rng: Generator) -> Figure:
    return _chain(rng, int(_log_uniform(rng, 10, 45)), rng.choice([0, 0, 0.3, 1]))


def pattern(rng: Generator) -> Figure:
    """A few pieces over and over: a zigzag, hatching, stairs, battlements, scallops, waves or loops."""
    count, uneven = int(_log_uniform(rng, 5, 60)), rng.choice([0, 0.04, 0.15])
    if rng.random() < 0.55:
        tips = np.arange(count + 1) + 1j * _log_uniform(rng, 0.35, 14) * (np.arange(count + 1) % 2)
        tips = tips + rng.normal(0, uneven, count + 1) + tips.imag * (rng.uniform(-0.5, 0.5) * rng.integers(2))
        tips = tips + 1j * np.ptp(tips.imag) * rng.normal(0, uneven, count + 1)
        return Figure("L" * count, list(map(_between, tips[:-1], tips[1:])), False)
    unit = _chain(rng, rng.choice([1, 2, 2, 3, 4]), rng.choice([0, 0.5, 1]))
    count, kinds, pieces, at, stride = min(count, 50), "", [], 0j, unit.pieces[-1][-1]
    alternate = rng.random() < 0.3
    for repeat in range(max(2, count // len(unit.kinds))):
        copies = [p.conj() * stride / stride.conj() if alternate and repeat % 2 else p for p in unit.pieces]
        scale = np.exp(rng.normal(0, uneven))
        kinds, pieces, at = kinds + unit.kinds, [*pieces, *(at + scale * p for p in copies)], at + scale * stride
    return Figure(kinds, pieces, False)


def lone_arc(rng: Generator) -> Figure:
    return Figure("A", [_uneven_arc(DEGREE * _log_uniform(rng, 45, 300), rng)], False)


def oval(rng: Generator) -> Figure:
    turn = np.linspace(0, 2 * np.pi, 97)
    return Figure("O", [np.cos(turn) + 1j * np.sin(turn) / 6 ** (rng.random() ** 2)], True)


def _corners(rng: Generator, count: int) -> np.ndarray:
    uneven = rng.choice([0.03, 0.1, 0.3])
    turns = (np.arange(count) + rng.uniform(-1.4, 1.4, count) * uneven) * 2 * np.pi / count
    return np.exp(1j * turns + rng.normal(0, uneven * min(1, count / 6), count))


def _box(rng: Generator) -> np.ndarray:
    width = 7 ** (rng.random() ** 1.5)
    left, right = rng.uniform(-0.7, 0.7, 2) * (rng.random() < 0.4)
    return np.array([0, width, width + right + 1j, left + 1j])


def _notched(rng: Generator) -> np.ndarray:
    """A plate with a step or a slot in one side."""
    left, right, width = rng.uniform(0.5, 1.3, 3).cumsum()
    depth, height = 1j * rng.uniform(0.5, 1.2, 2).cumsum()
    depth *= _sign(rng, 0.7)
    top = [right + depth, right, width] if rng.random() < 0.6 else [width + depth]
    return np.array([0, left, left + depth, *top, width + height, height])


def polygon(rng: Generator) -> Figure:
    if rng.random() < 0.25:
        return _polygon(_box(rng) if rng.random() < 0.85 else _notched(rng))
    return _polygon(_corners(rng, rng.choice([3, 3, 4, 4, 5, 5, 6, 6, 6, 7, 8, 8])))


def star(rng: Generator) -> Figure:
    if rng.random() < 0.4:
        count = rng.choice([4, 5, 5, 7])
        return _polygon(_corners(rng, count)[[0, 1, 3, 2] if count == 4 else np.arange(count) * (count // 2) % count])
    count = 2 * rng.integers(3, 7)
    return _polygon(_corners(rng, count) * np.where(np.arange(count) % 2, rng.uniform(0.3, 0.6), 1))


def bulging(rng: Generator) -> Figure:
    """A polygon, from two corners up, in which some sides are arcs."""
    count = rng.choice([2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 7])
    corners = _box(rng) if count == 4 and rng.random() < 0.6 else _corners(rng, count)
    sweeps = np.array([_sign(rng, 0.7) * DEGREE * rng.uniform(60, 210) for _ in range(count)])
    sweeps[1:] *= rng.random(count - 1) < rng.choice([0.15, 0.5, 1])
    if count < 5 and rng.random() < 0.25:
        sweeps[0] = DEGREE * rng.uniform(200, 340)
    elif count == 2 and rng.random() < 0.2:  # two lobes, as in a heart
        return _lobes(rng)
    figure = _polygon(corners, sweeps)
    for at in np.flatnonzero(sweeps):
        (start, *_, end), arc = figure.pieces[at], _uneven_arc(sweeps[at], rng)
        figure.pieces[at] = start + (end - start) * arc / arc[-1]
    return figure


def _lobes(rng: Generator) -> Figure:
    arc = _uneven_arc(DEGREE * rng.uniform(170, 270), rng)
    arc = arc / arc[-1]
    return Figure("AA", [arc, arc.conj()[::-1]], True)


def closed_chain(rng: Generator) -> Figure:
    """Any chain, with a line back to its start."""
    figure = _chain(rng, rng.integers(2, 8), rng.choice([0, 0.4]))
    return Figure(figure.kinds + "L", [*figure.pieces, _between(figure.pieces[-1][-1], 0)], True)


def filleted(rng: Generator) -> Figure:
    """A polygon with some corners cut by tangent arcs, or a slot or a drop."""
    if rng.random() < 0.3:
        length, small = rng.uniform(1.7, 6), rng.choice([1, 1, 0.6, 0])
        tilt = np.arcsin((1 - small) / length)
        top = np.exp(1j * (np.pi / 2 - tilt))
        corners = np.array([top, top.conj(), length + small * top.conj(), length + small * top])
        sweeps = np.array([np.pi + 2 * tilt, 0, (np.pi - 2 * tilt) * (rng.random() < 0.7), 0])
        return _polygon(corners, sweeps) if small else _polygon(corners[:3], sweeps[[0, 1, 3]])
    corners = _box(rng) if rng.random() < 0.7 else _corners(rng, rng.integers(3, 5))
    corners = _notched(rng) if rng.random() < 0.25 else corners
    sides = np.roll(corners, -1) - corners
    every, points, sweeps = rng.random() < 0.5, [], []
    cut = np.abs(sides).min() * (rng.uniform(0.19, 0.31) if every else rng.uniform(0.4, 0.65))
    for at, (corner, before, after) in enumerate(zip(corners, np.roll(sides, 1), sides, strict=True)):
        if every or at == 0 or (at % 2 == 0 and rng.random() < 0.4):
            points += [corner - cut * before / abs(before), corner + cut * after / abs(after)]
            sweeps += [np.angle(after / before), 0]
        else:
            points, sweeps = [*points, corner], [*sweeps, 0]
    return _polygon(np.array(points), np.array(sweeps))


FAMILIES = {
    polyline: 17, mixed_chain: 30, long_chain: 1.5, pattern: 4, lone_arc: 4, oval: 8, polygon: 14, star: 2, bulging: 13,
    closed_chain: 5, filleted: 6,
}  # fmt: skip
