"""Small drawings with a part name for each stroke."""

import numpy as np

import sketchwise as sw


def ring(x, y, radius, start=0, stop=360, squash=1.0):
    turns = np.radians(np.linspace(start, stop, 24))
    return np.c_[x + radius * np.sin(turns), y - squash * radius * np.cos(turns)]


# The same small ring is an eye of the one and a wheel of the other.
FIGURES = {
    "face": [
        ("head", ring(100, 100, 95, 0, -360, 1.1)),
        ("eye", ring(65, 75, 12)),
        ("eye", ring(135, 75, 12)),
        ("nose", [(100, 90), (86, 122), (108, 124)]),
        ("mouth", ring(100, 115, 50, 230, 130)),
    ],
    "cart": [
        ("box", [(0, 0), (10, 90), (190, 90), (200, 0), (0, 0)]),
        ("wheel", ring(50, 110, 18)),
        ("wheel", ring(150, 110, 18)),
        ("handle", [(200, 0), (240, -40), (270, -40)]),
    ],
}


def figure(label, seed=None):
    names, strokes = zip(*FIGURES[label], strict=True)
    if seed is not None:
        rng = np.random.default_rng(seed)
        strokes = [(stroke + rng.normal(0, 3, 2) + rng.normal(0, 0.5, np.shape(stroke))) for stroke in strokes]
    return sw.Sketch(strokes, id=f"{label}-{seed}", label=label, fields={"parts": list(names)})


def drawn(count, first_seed=0):
    """`count` of each class."""
    return sw.Sketches(figure(label, first_seed + at) for at in range(count) for label in FIGURES)


def ice_cream(in_one_stroke=False):
    cone, scoop = np.linspace([(40, 100), (100, 260)], [(100, 260), (160, 100)], 12), ring(100, 100, 62, 90, -90, 1.2)
    cone = np.vstack([cone[:, 0], cone[1:, 1]])
    strokes = [np.vstack([cone, scoop])] if in_one_stroke else [cone, scoop]
    return sw.Sketch([*strokes, [(40, 100), (160, 100)]], id="ice")


def house():
    """Of a class that has no part names."""
    walls, roof = [(20, 90), (20, 200), (180, 200), (180, 90)], [(10, 90), (100, 5), (190, 90), (10, 90)]
    return sw.Sketch([walls, roof, [(80, 200), (80, 140), (120, 140), (120, 200)]], id="h", label="house")
