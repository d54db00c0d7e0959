"""What a hand and a device do to an exact figure. Points are complex numbers."""

import numpy as np
from figures import Figure
from numpy.random import Generator

DENSE = 400  # points on the pen's path, at least, before the device samples it


def draw(figure: Figure, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return a stroke, and each point's place on the figure: the piece's index plus the share of it that is done.

    The place goes on rising when a closed figure is overshot, and is NaN in a hook.
    """
    slop = 0.0 if rng.random() < (0.06 if len(figure.kinds) < 10 else 0.25) else rng.uniform(0.15, 1.25)
    points, places = _traced(figure, slop, rng)
    size = 2 * np.abs(points - points.mean()).max()
    shortest = min(np.abs(np.diff(piece)).sum() for piece in figure.pieces)
    points = _with_hand_corners(points, places, figure, slop, rng)
    scale = min(size, 4 * shortest)
    points = points + _wander(rng, len(points), rng.integers(3, 7)) * 0.022 * slop * scale * rng.random()
    points = points + _wander(rng, len(points), rng.integers(12, 40)) * 0.005 * slop * scale * rng.random()
    if rng.random() < (0.12 if slop else 0.06):  # a shaky hand
        waves = int(np.clip(np.abs(np.diff(points)).sum() / size * rng.uniform(12, 45), 25, 200))
        points = points + _wander(rng, len(points), waves) * scale * rng.uniform(0.002, 0.0075)
    if slop and rng.random() < 0.05:
        points, places = _with_backtrack(points, places, rng)
    for _ in range(2):
        if slop and rng.random() < 0.22:
            points, places = _with_hook(points, places, min(0.15 * size, 0.3 * shortest), rng)
        points, places = points[::-1], places[::-1]
    if slop == 0 and set(figure.kinds) == {"L"} and rng.random() < 0.4:
        return np.array([figure.pieces[0][0], *(p[-1] for p in figure.pieces)]), np.arange(len(figure.kinds) + 1.0)
    chosen = _sampled(points, places, len(figure.kinds) + 2 * figure.kinds.count("A") + 4 * (figure.kinds == "O"), rng)
    points = np.interp(chosen, np.arange(len(points)), points)
    return digitised(points, scale, rng) if slop else points, np.interp(chosen, np.arange(len(places)), places)


def digitised(points: np.ndarray, size: float, rng: Generator) -> np.ndarray:
    """Add a device's jitter, or round to its pixels."""
    if rng.random() < 0.25:
        points = points + rng.normal(size=(len(points), 2)) @ (1, 1j) * size * 0.0008 * 11 ** rng.random()
    if rng.random() < 0.45:
        points = np.round(points * np.exp(2j * np.pi * rng.random()) / size * 45 * 9 ** rng.random())
    return points


def altered(points: np.ndarray, rng: Generator) -> np.ndarray:
    """Return a real stroke as another hand and device might have made it."""
    points = points - points.mean()
    points = points / np.abs(points).max() * np.exp(2j * np.pi * rng.random())
    points = points + rng.uniform(0, 0.2) * points.conj() + (rng.normal(size=2) @ (0.02, 0.02j)) * points**2
    most = max(1, len(points) // 35)
    stride = rng.integers(1, most + 1) if rng.random() < 0.5 else 1
    points = np.concatenate([points[:1], points[1 + rng.integers(stride) : -1 : stride], points[-1:]])
    if rng.random() < 0.5:  # other speeds, which also change the end from which the stroke is read
        times = np.linspace(0, 1, len(points) * 2) ** (1.6 ** rng.uniform(-1, 1))
        points = np.interp(times, np.linspace(0, 1, len(points)), points)
    return digitised(points, 1.5, rng) if rng.random() < 0.4 else points


def _wander(rng: Generator, count: int, knots: int) -> np.ndarray:
    """Smooth noise of about unit size."""
    at = np.linspace(0, knots, count, endpoint=False) + rng.random()
    values, whole, t = rng.normal(size=(knots + 4, 2)) @ (1.3, 1.3j), at.astype(int), at % 1
    return values[whole] * (1 - t) ** 2 / 2 + values[whole + 1] * (0.5 + t - t * t) + values[whole + 2] * t * t / 2


def _traced(figure: Figure, slop: float, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Bow each piece, and follow the figure at an even pace from where the pen comes down to where it lifts."""
    count, pieces = len(figure.kinds), np.array(figure.pieces)
    t = np.linspace(0, 1, pieces.shape[1])
    if figure.kinds == "O":
        lumps = rng.normal(size=(3, 2)) @ (1, 1j) * (0.035, 0.018, 0.007) * slop * np.ptp(pieces.imag) / 2
        pieces = pieces + (lumps @ np.exp(2j * np.pi * np.outer((2, 3, 4), t))).real * np.exp(2j * np.pi * t)
    else:
        moves = np.gradient(pieces, axis=1) * (len(t) - 1)  # along each piece, and as long as it is
        turned = np.abs(np.angle(moves[:, 1:] / moves[:, :-1]).sum(1, keepdims=True))
        sizes = np.where(
            turned > 1.6, np.array([0.03, 0.022, 0.016, 0.007]) * 2.4 / (turned + 1), (0.022, 0.011, 0.005, 0.002)
        )
        bows = rng.normal(size=(count, 4)).clip(-2.2, 2.2) * sizes
        pieces = pieces + 1j * moves * slop * (bows @ np.sin(np.pi * np.outer((1, 2, 3, 4), t)))
    path = np.append(pieces[:, :-1], pieces[-1, -1])
    along = np.append(0, np.abs(np.diff(path)).cumsum())
    along, marks = along / along[-1], np.linspace(0, count, len(path))
    begin, end = 0.0, 1.0
    if figure.closed:
        begin = np.interp(rng.integers(count), marks, along) + rng.normal(0, 0.008) * slop
        begin = rng.random() if figure.kinds == "O" or rng.random() < 0.25 else begin
        room = min(1, 4 / count)
        misses = slop * rng.normal(0, 0.012), -slop * room * rng.uniform(0, 0.055), *rng.uniform(0, (0.08, 0.3, 1.05))
        end = begin + 1 + rng.choice(misses, p=[0.42, 0.22, 0.2, 0.1, 0.06])
    at = np.linspace(begin, end, max(DENSE, 24 * count))
    points, places = (
        np.interp(at % 1 if figure.closed else at, along, path),
        np.interp(at % 1, along, marks) + at // 1 * count,
    )
    if figure.closed:
        width = np.sqrt(np.linalg.eigvalsh(np.cov(path.real, path.imag))[0].clip(0))
        if figure.kinds != "O" and rng.random() < 0.3:  # ends that cross, where they should have met
            for _ in range(2):
                corner = np.flatnonzero(np.diff(places // 1))[-1:]
                if len(corner) and 3 < corner[0] > len(points) - 18:
                    points[corner[0] :] = points[corner[0]] + np.arange(len(points) - corner[0]) * (
                        points[corner[0]] - points[corner[0] - 1]
                    )
                points, places = points[::-1], places[::-1]
        points = points + (at - begin) * (rng.normal(size=2) @ (1, 1j)) * 0.13 * slop * width * rng.random()
        if figure.kinds == "O":  # a loop tends to spiral
            points = points * (1 + (at - begin) * rng.normal(0, 0.07) * slop)
    return points, places


def _with_hand_corners(
    points: np.ndarray, places: np.ndarray, figure: Figure, slop: float, rng: Generator
) -> np.ndarray:
    """Round some corners, and put a small flick or loop in others."""
    corners, index = np.flatnonzero(np.diff(places // 1)), np.arange(len(points))
    if figure.kinds == "O" or not len(corners) or not slop:
        return points
    runs = np.diff(np.concatenate([[0], corners, [len(points)]]))
    room = np.minimum(runs[:-1], runs[1:]) + 1
    step = abs(points[1] - points[0])
    bumps = np.exp(-(((index - corners[:, None]) / (0.4 * room[:, None])) ** 2))
    widths = (room * 0.2 * slop * rng.random() * rng.random(len(corners)) * 1.6) @ bumps
    widths = np.minimum(widths + 1e-3, np.minimum(index, len(points) - 1 - index) + 1e-3)
    for _ in range(2):
        sums, edges = np.append(0, points.cumsum()), np.arange(len(points) + 1) - 0.5
        points = (np.interp(index + widths, edges, sums) - np.interp(index - widths, edges, sums)) / (2 * widths)
    for corner, space in zip(corners, np.minimum(room, 70), strict=True):
        if rng.random() < 0.15:
            offset = (index - corner) / (rng.uniform(0.03, 0.12) * space + 0.5)
            flick = rng.normal(size=(2, 2)) @ (1, 1j) * 0.05 * space * step * slop
            points = points + (flick[0] + 2 * flick[1] * offset) * np.exp(-offset * offset)
    return points


def _with_backtrack(points: np.ndarray, places: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Go back over a little of one piece."""
    at = rng.integers(20, len(points) - 20)
    done = np.count_nonzero(places[:at] // 1 == places[at] // 1)
    back = min(int(done * rng.uniform(0.1, 0.4)), 22)
    order = np.concatenate([np.arange(at), np.arange(at, at - back, -1), np.arange(at - back, len(points))])
    aside = 1j * (points[at] - points[at - 1]) * rng.normal(0, 0.1) * back
    drift = aside * np.clip((np.arange(len(order)) - at) / (2 * back + 1), 0, 1)
    return points[order] + drift, np.maximum.accumulate(places[order])


def _with_hook(points: np.ndarray, places: np.ndarray, longest: float, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    onward = points[-1] - points[-4] + 1e-12
    step, length = abs(onward) / 3, longest * rng.uniform(0.1, 1)
    count = int(np.clip(length / step, 2, 60))
    turn = rng.choice([-1, 1]) * rng.uniform(0.9, 3.1) * (np.arange(1, count + 1) / count) ** (0.7 * rng.random() ** 2)
    hook = points[-1] + np.cumsum(np.exp(1j * turn)) * onward / abs(onward) * length / count
    return np.append(points, hook), np.append(places, np.full(count, np.nan))


def _sampled(points: np.ndarray, places: np.ndarray, least: int, rng: Generator) -> np.ndarray:
    """Return the fractional indexes at which a device reads the pen, which slows down at corners and ends."""
    moves = np.diff(points)
    bends = np.convolve(np.abs(np.angle(moves[1:] * moves[:-1].conj())), np.hanning(13), "same")
    dwell = np.concatenate([[12], 1 + rng.uniform(0, 7) * np.minimum(bends, 2), [12]])
    dwell *= np.exp(0.35 * _wander(rng, len(dwell), 6).real)
    count = int(np.clip(18 * 22 ** rng.random(), rng.uniform(5, 5 if least < 10 else 20) * least + 2, None))
    if rng.random() < 0.08:  # simplified: few points, and most of them at the bends
        count, dwell = rng.integers(2 * least + 1, 4 * least + 4), 0.02 + dwell - dwell.min()
        corners = np.flatnonzero(np.diff(np.nan_to_num(places // 1, nan=-9))) + 0.5
    else:
        corners = np.empty(0)
    time = dwell.cumsum()
    return np.union1d(np.interp(np.linspace(time[0], time[-1], count), time, np.arange(len(points))), corners)
