"""Ink to try an exported model on, and the form in which it takes ink."""

import numpy as np
from doodles import doodles
from drawn_symbols import symbols

import sketchwise as sw


def pen_points(sketch):
    return np.vstack([np.insert(stroke, 2, n, axis=1) for n, stroke in enumerate(sketch.strokes)]).astype(np.float32)


def scribble(seed, strokes=3, points=200):
    rng = np.random.default_rng(seed)
    return sw.Sketch(rng.normal(size=(strokes, points, 2)).cumsum(1).astype(np.float32))


def assortment():
    return [*symbols(2, seed=5), *doodles(2), *map(scribble, range(4)), sw.Sketch([[(3, 4)]])]


def assert_like_python(guesses, unsure, sketch, model):
    """`guesses` maps each label to its probability."""
    expected = sw.recognize(sketch, model, top=3)
    assert max(guesses, key=guesses.get) == expected.label
    assert unsure == expected.unsure
    for label, confidence in expected.guesses:
        assert abs(guesses[label] - confidence) < 0.05
