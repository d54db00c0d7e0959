"""A steady but imperfect hand, for the tests of `tidy`. Places are complex numbers, x + iy."""

from pathlib import Path

import numpy as np

import sketchwise as sw

EXAMPLE = Path(__file__).parent.parent / "examples" / "whiteboard.ndjson"


def pen(*knots):
    path = np.concatenate([np.atleast_1d(knot) for knot in knots]).astype(complex)
    along = np.r_[0, np.cumsum(abs(np.diff(path)))]
    steps = np.linspace(0, along[-1], max(6, round(along[-1] / 2)))
    drift = np.random.default_rng(len(steps)).normal(0, 0.6, (len(steps) // 20 + 2, 2)) @ [1, 1j]
    spots = np.interp(steps, along, path) + np.interp(steps / 40, np.arange(len(drift)), drift)
    return np.column_stack([spots.real, spots.imag])


def arc(center, radius, first=0, last=365, squash=1):
    turns = np.radians(np.linspace(first, last, 60))
    return center + radius * (np.cos(turns) + 1j * squash * np.sin(turns))


def box(corner, width, height):
    return pen(corner + np.array([0, width, width + 1j * height, 1j * height, 2j]))


def ngon(sides, step=1):
    return 100 * np.exp(2j * np.pi * (step * np.arange(sides + 1) / sides - 0.25))


def dashes(stroke):
    return [stroke[first : first + 10] for first in range(0, len(stroke) - 8, 16)]


def plate(slot=60):
    """400 by 240, with round corners and a slot in the top."""
    top = [arc(30 + 30j, 30, 180, 270), 200 - slot / 2, arc(200 + 80j, slot / 2, 180, 0), 200 + slot / 2]
    return [*top, arc(370 + 30j, 30, -90, 0), arc(370 + 210j, 30, 0, 90), arc(30 + 210j, 30, 90, 180), 33j]


def tidied(*strokes, **options):
    return sw.tidy(sw.Sketch(strokes), **options)


def only(*strokes, **options):
    (shape,) = tidied(*strokes, **options).shapes
    assert sorted(shape.strokes) == list(range(len(strokes)))
    return shape


def kinds(result):
    return sorted(shape.kind for shape in result.shapes)


def corners(shape):
    return np.array([complex(*piece.start) for piece in shape.pieces])


def extent(shape):
    return np.ptp(np.concatenate([piece.outline(181) for piece in shape.pieces]), axis=0)
