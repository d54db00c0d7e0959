"""Generated arrows, drawn in the many ways that hands draw them. Points are x + iy."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from tidy_outlines import shaken

from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sparse import SparseRaster
from sketchwise.geometry.tidy.plane import Spots, as_points
from sketchwise.imaging.tracing import trace

TIP = complex(130, 60)  # in the pixels of a traced arrow


class DrawnArrow(NamedTuple):
    shaft: Spots  # from tail to tip, and on through any part of the head that is in the same stroke
    own: float  # the length of that part
    head: list[Spots]
    size: float  # of the head, whose tip is at the origin; the shaft is one unit long


def along(*knots: complex, count: int = 30) -> Spots:
    lengths = np.r_[0, np.cumsum(abs(np.diff(knots)))]
    return np.interp(np.linspace(0, lengths[-1], count), lengths, knots)


def rounded(spots: Spots, rng: Generator) -> Spots:
    """A quick hand makes a U of a V, and a loop of a triangle."""
    window = int(rng.choice([1, 1, 3, 5, 7, 11]))
    return np.convolve(np.pad(spots, window // 2, "reflect", reflect_type="odd"), np.ones(window) / window, "valid")


def arrow(rng: Generator) -> DrawnArrow:
    size = float(np.exp(rng.uniform(np.log(0.018), np.log(1.05))) if rng.random() < 0.7 else rng.uniform(0.2, 0.7))
    sloppiness = rng.uniform(0.2, 1.3)
    spread, twist = rng.uniform(0.25, 1.0), rng.normal(0, 0.17 * sloppiness)
    left, right = (-size * np.exp(rng.normal(0, 0.2 * sloppiness) + 1j * (twist + side * spread)) for side in (1, -1))
    if rng.random() < 0.5:
        left, right = right, left
    base, own, head = complex(left + right) / 2, np.empty(0, complex), []

    def near(spot: complex, amount: float = 0.07) -> complex:
        return spot + size * amount * sloppiness * complex(*rng.normal(size=2))

    stop = near(-size * rng.choice([0, 0, 0.15, 0.3, 0.6, 0.9, 1.2]) * np.cos(spread), 0.13)
    style = rng.choice(
        [
            "vee",
            "barbs",
            "closed",
            "based",
            "loop",
            "filled",
            "half",
            "own",
            "own barb",
            "own closed",
            "own half",
            "traced",
        ],
        p=[0.2, 0.06, 0.09, 0.08, 0.12, 0.03, 0.02, 0.2, 0.04, 0.04, 0.03, 0.09],
    )
    if style.startswith("own") or style in ("half", "traced"):
        stop = near(0, 0.04)
    if "half" in style and not (0.1 < size < 0.33 and spread < 0.75):
        return arrow(rng)
    if style in ("vee", "based"):
        hook = [near(left, 0.15)] if rng.random() < 0.25 else []
        head = [rounded(along(*hook, left, 0, right), rng)]
        head += [along(near(left, 0.12), near(right, 0.12))] if style == "based" else []
    elif style == "barbs":
        head = [along(near(0), left), along(near(0), right)] + [along(near(left), near(right))] * (rng.random() < 0.2)
    elif style in ("closed", "filled"):
        knots = np.roll([0, left, right], rng.integers(3))
        fill = [near(side * depth) for depth in rng.random(4) for side in (left, right)] if style == "filled" else []
        head = [rounded(along(*knots, near(knots[0], 0.15), *fill, count=40 + 10 * len(fill)), rng)]
    elif style == "loop":
        turns = np.linspace(0, rng.uniform(5.7, 7.5), 30) + rng.uniform(0, 7)
        head = [size / 2 * (np.cos(turns) - 1 + 1j * rng.uniform(0.6, 1.6) * np.sin(turns + rng.normal(0, 0.35)))]
        head = [np.r_[near(head[0][0], 0.25), head[0]] if rng.random() < 0.4 else head[0]]
        stop = near(-size * rng.uniform(0.05, 0.9), 0.14)
    elif style == "half":
        head = [along(near(0), left)]
    elif style == "traced":  # tracing cuts an arrow at each junction
        stop = complex(rng.choice([0, base, base * 0.3]))
        head = [along(0, left), along(0, right)] if stop != base * 0.3 else [along(stop, left), along(stop, right)]
        head += [along(left, base), along(base, right)] * (stop == base)
        head += [along(stop, 0)] * (stop != 0 and (stop != base or rng.random() < 0.5))
    elif style == "own closed":
        stop = base if rng.random() < 0.5 else stop
        own = (
            along(stop, left, 0, right, near(rng.choice([base, left])))
            if stop == base
            else along(stop, left, right, near(0))
        )
    else:
        stop = near(-size * rng.uniform(0, 0.45)) if style == "own" and rng.random() < 0.4 else stop
        own = along(stop, left, near(0), right, count=40) if style == "own" else along(stop, left)
        own = rounded(own, rng) if rng.random() < 0.5 else own
        head = [along(near(0), right)] if style == "own barb" else []

    bend = rng.choice(["straight", "curved", "bent"], p=[0.6, 0.15, 0.25]) if size < 0.3 else "straight"
    if bend == "bent":
        last, side = rng.uniform(max(1.3 * size, 0.1), 0.8), 1j * rng.choice([-1, 1]) * np.exp(1j * rng.normal(0, 0.2))
        back = rng.uniform(0, 0.4) * (1 - last) * (rng.random() < 0.4)
        corner = -last + side * (1 - last - back)
        shaft = along(corner + back * rng.choice([-1, 1]), corner, -last, stop, count=60)
    else:
        turns = np.linspace(0, rng.normal(0, 1.6 if bend == "curved" else 0.15), 60)
        shaft = stop - np.r_[0, np.cumsum(np.exp(1j * turns))][::-1] / 60 * max(1 + stop.real, 0.6)
    shaft = shaft + np.r_[np.cumsum(rng.normal(0, min(0.002, 0.02 * size) * sloppiness, len(shaft) - 1))[::-1], 0] * 1j
    if not len(own) and rng.random() < 0.25:  # the pen hooks as it lifts
        shaft = np.r_[shaft, near(stop, 0.1)]
    if len(own):
        own = shaken(own, rng, sloppiness)
        own += stop - own[0]
    head = [shaken(stroke, rng, 1.5 * sloppiness) for stroke in head]
    return DrawnArrow(np.r_[shaft, own], float(abs(np.diff(own)).sum()), head, size)


def clutter(drawn: DrawnArrow, marks: list[list[Spots]], rng: Generator) -> list[Spots]:
    """Return marks, such as letters and bits of other lines, that lie near an arrow's ends and are no part of it."""
    strokes = []
    for _ in range(rng.integers(4)):
        size, mark = rng.choice([drawn.size, 0.25]) * rng.uniform(0.4, 1.6), marks[rng.integers(len(marks))]
        spots = np.concatenate(mark)
        place = drawn.shaft[0] + size * complex(*rng.normal(0, 0.7, 2))
        if rng.random() < 0.5:
            place = (0.7 * drawn.size + 0.6 * size) * rng.uniform(1, 1.5) * np.exp(
                1j * rng.uniform(0, 7)
            ) - drawn.size / 2
        scale = size / 2 / (abs(spots - spots.mean()).max() + 1e-9) * 1j ** rng.integers(4)
        strokes += [place + (stroke - spots.mean()) * scale for stroke in mark]
    if rng.random() < 0.3:  # a side, or a corner, that the arrow starts from
        way = rng.uniform(0.1, 0.5) * 1j * np.exp(1j * rng.normal(0, 0.15))
        strokes.append(drawn.shaft[0] + along(way * (rng.random() < 0.5), -way))
    return strokes


def traced(drawn: DrawnArrow, rng: Generator) -> tuple[Sketch, float]:
    """Return an arrow as a photo gives it, often filled in, and the x of the side that it points at and may touch."""
    canvas, scale = np.zeros((120, 170), np.uint8), rng.uniform(11, 40) / drawn.size
    strokes = [(as_points(TIP + stroke * scale) * 16).astype(np.int32) for stroke in (drawn.shaft, *drawn.head)]
    side = TIP.real + rng.choice([rng.uniform(-3, 3), 30])
    strokes.append(np.array([[side * 16, 0], [side * 16, 120 * 16]], np.int32))
    cv2.polylines(canvas, strokes, False, 255, int(rng.integers(2, 5)), cv2.LINE_AA, 4)
    if drawn.head and rng.random() < 0.4:
        cv2.fillConvexPoly(canvas, cv2.convexHull(np.concatenate(strokes[1:-1])), 255, cv2.LINE_AA, 4)
    return Sketch.trusted(trace(SparseRaster.of(canvas), None, 1.0), Info(ordered=False)), side
