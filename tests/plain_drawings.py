"""Small drawings that any recogniser should know."""

import numpy as np

import sketchwise as sw


def house():
    walls, roof = [(20, 90), (20, 200), (180, 200), (180, 90)], [(10, 90), (100, 5), (190, 90), (10, 90)]
    return sw.Sketch([walls, roof, [(80, 200), (80, 140), (120, 140), (120, 200)]], id="h", label="house")


def star():
    turns = np.radians(126 + 144 * np.arange(6))
    return sw.Sketch([100 * np.c_[np.cos(turns), np.sin(turns)]], id="s", label="star")


def wavered(sketch, seed):
    rng = np.random.default_rng(seed)
    return sw.Sketch([stroke + rng.normal(0, 4, stroke.shape) for stroke in sketch.strokes], label=sketch.label)
