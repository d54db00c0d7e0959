"""Seeded symbols of a user's own, drawn by an unsteady hand."""

import numpy as np

import sketchwise as sw

_RING = [(np.cos(turn), np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 25)]
SYMBOLS = {
    "lamp": [_RING, [(-0.7, -0.7), (0.7, 0.7)], [(0.7, -0.7), (-0.7, 0.7)]],
    "diode": [[(-0.5, -0.6), (-0.5, 0.6), (0.5, 0), (-0.5, -0.6)], [(0.5, -0.6), (0.5, 0.6)], [(-1.2, 0), (-0.5, 0)]],
    "ground": [[(0, -1), (0, 0)], [(-1, 0), (1, 0)], [(-0.6, 0.4), (0.6, 0.4)], [(-0.2, 0.8), (0.2, 0.8)]],
    "flag": [[(0, 1), (0, -1), (1.2, -1), (1.2, -0.2), (0, -0.2)]],
}


def symbol(name, rng, matrix=((1, 0), (0, 1)), **info):
    slant = (np.eye(2) + rng.normal(0, 0.06, (2, 2))) @ np.array(matrix)
    strokes = [100 * (np.array(stroke) + rng.normal(0, 0.025, (len(stroke), 2))) @ slant for stroke in SYMBOLS[name]]
    return sw.Sketch(strokes, **{"label": name, **info})


def symbols(each, seed=0, names=tuple(SYMBOLS), matrix=((1, 0), (0, 1))):
    """`each` of every symbol, numbered from 0 class by class, by four writers."""
    rng, names = np.random.default_rng(seed), np.repeat(names, each).tolist()
    return sw.Sketches(
        symbol(name, rng, matrix, id=str(at), fields={"writer": f"w{at % 4}"}) for at, name in enumerate(names)
    )


def saved(path, sketches):
    sw.write(sketches, path)
    return path
