"""The ways in which tldraw has stored a pen stroke's points, and the outlines of its ready-made shapes."""

import base64
import math
import string

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.errors import InputError
from sketchwise.formats import curves

_SEXTETS = np.full(256, -1)
_SEXTETS[list((string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode())] = range(64)
_DAMAGED = "its packed points are damaged or cut short"


def unpacked(text: str, encoding: str, columns: int = 3) -> Floats:
    """Return rows of x, y and perhaps pressure.

    - "absolute": base64 of 16-bit floats.
    - "delta": base64 of one point in 32-bit floats, then steps in 16-bit floats.
    - "predictive": the change of each step, in hundredths, as zigzag varints of five bits a base64 letter.

    >>> unpacked("AAoGA", "predictive", 2).tolist()
    [[0.0, 0.0], [1.0, 0.0]]
    """
    try:
        if encoding == "predictive":
            return _varints(text).reshape(-1, columns).cumsum(0).cumsum(0) / 100
        packed = base64.b64decode(text, validate=True)
        head = 4 * columns if encoding == "delta" else 0
        values = np.concatenate([np.frombuffer(packed[:head], "<f4"), np.frombuffer(packed[head:], "<f2")], dtype=float)
        return values.reshape(-1, columns).cumsum(0) if head else values.reshape(-1, columns)
    except ValueError:
        raise InputError(_DAMAGED) from None


def _varints(text: str) -> Floats:
    sextets = _SEXTETS[np.frombuffer(text.encode(), np.uint8)]
    if (sextets < 0).any() or (sextets[-1:] >= 32).any():
        raise InputError(_DAMAGED)
    ends = np.flatnonzero(sextets < 32) + 1
    lengths = np.diff(ends, prepend=0)
    place = np.arange(len(sextets)) - (ends - lengths).repeat(lengths)
    zigzag = np.bincount(np.arange(len(ends)).repeat(lengths), (sextets & 31) * 32.0**place)
    return np.where(zigzag % 2, -(zigzag + 1) / 2, zigzag / 2)


def geo_lines(geo: str, w: float, h: float) -> list[Points]:
    """Return a ready-made shape's outline, and then any lines inside it. An unknown shape is its box."""
    short = min(w, h)
    slant = 0.38 * short
    match geo:
        case "ellipse":
            return [curves.oval(w, h)]
        case "oval":
            return [curves.box(w, h, short / 2, short / 2)]
        case "triangle":
            return [curves.polygon((w / 2, 0), (w, h), (0, h))]
        case "diamond" | "pentagon" | "hexagon" | "octagon":
            return [_regular([1] * {"diamond": 4, "pentagon": 5, "hexagon": 6, "octagon": 8}[geo], w, h)]
        case "star":
            return [_regular([1, 0.5] * 5, w, h)]
        case "rhombus":
            return [curves.polygon((slant, 0), (w, 0), (w - slant, h), (0, h))]
        case "rhombus-2":
            return [curves.polygon((0, 0), (w - slant, 0), (w, h), (slant, h))]
        case "trapezoid":
            return [curves.polygon((slant, 0), (w - slant, 0), (w, h), (0, h))]
        case "arrow-left":
            near, far = 0.16 * h, 0.84 * h
            return [
                curves.polygon((0, h / 2), (slant, 0), (slant, near), (w, near), (w, far), (slant, far), (slant, h))
            ]
        case "arrow-up":
            return [geo_lines("arrow-left", h, w)[0][:, ::-1]]
        case "arrow-right" | "arrow-down":
            return [(w, h) - geo_lines("arrow-left" if geo == "arrow-right" else "arrow-up", w, h)[0]]
        case "x-box":
            return [curves.box(w, h), np.array([(0, 0), (w, h)]), np.array([(w, 0), (0, h)])]
        case "check-box":
            tick = (np.array([(0.25, 0.52), (0.45, 0.82), (0.82, 0.22)]) - 0.5) * 0.82 * short
            return [curves.box(w, h), tick + np.array([w / 2, h / 2])]
        case "heart":
            lobe = [
                [(0.5, 1), (0.375, 0.75), (0, 0.625), (0, 0.3)],
                [(0, 0.3), (0, -0.08), (0.46, -0.08), (0.5, 0.225)],
            ]
            left = curves.flattened(np.array(lobe) @ (1, 1j))
            return [np.concatenate([left, left[-2::-1] * (-1, 1) + (1, 0)]) * (w, h)]
        case "cloud":
            return [_cloud(w, h)]
    return [curves.box(w, h)]


def _regular(radii: list[float], w: float, h: float) -> Points:
    turn = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return _fitted(curves.polygon(*np.column_stack([np.sin(turn) * radii, -np.cos(turn) * radii])), w, h)


def _cloud(w: float, h: float) -> Points:
    """Even bumps round a pill. tldraw's own are jittered at random."""
    pill = curves.box(w, h, min(w, h) / 2, min(w, h) / 2)
    length = curves.distances_along(pill)[-1]
    feet = curves.sampled(pill, np.linspace(0, length, math.ceil(max(6, min(100, length / 70))) + 1))
    tops = (feet[:-1] + feet[1:]) / 2 + np.diff(feet, axis=0) @ curves.rotation(-90) * 0.3
    return _fitted(np.concatenate(list(map(curves.arc_through, feet[:-1], tops, feet[1:]))), w, h)


def _fitted(points: Points, w: float, h: float) -> Points:
    return (points - points.min(0)) / np.ptp(points, axis=0) * (w, h)
