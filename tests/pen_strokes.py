"""Strokes whose pieces are known. Points are complex numbers until `inked` makes a stroke of them."""

import numpy as np

import sketchwise as sw
from sketchwise.geometry.piece_scoring import spell


def through(*corners, each=30):
    return np.interp(
        np.arange((len(corners) - 1) * each + 1) / each, np.arange(len(corners)), np.array(corners, complex)
    )


def around(centre, a, b, first, last, count=60):
    turn = np.radians(np.linspace(first, last, count))
    return centre + a * np.cos(turn) + 1j * b * np.sin(turn)


def inked(*parts, noise=0.0, seed=0):
    pen = np.concatenate(parts)
    return np.column_stack([pen.real, pen.imag]) + np.random.default_rng(seed).normal(0, noise, (len(pen), 2))


def pieces_of(stroke, *settings):
    return sw.segment(sw.Sketch([stroke]), *settings).strokes[0]


def spelling(stroke, *settings):
    return spell(pieces_of(stroke, *settings))


FIGURES = {
    "L": [through(0, 200 + 50j)],
    "LLL": [through(0, 100j, 150 + 100j, 150)],
    "LLLL": [through(0, 200, 210 + 120j, 120j, 0)],
    "A": [around(0, 100, 100, 10, 170)],
    "O": [around(0, 120, 70, 30, 390, 120)],
    "AA": [around(0, 50, 50, -110, 90), around(115j, 65, 65, -90, 110)],
    "LLA": [through(-90 + 150j, 0, 180), around(250, 70, 70, 180, 0)],
    "LAL": [through(-170 - 50j, -50j), around(0, 50, 50, -90, 90), through(50j, -130 + 50j)],
}
