"""Small made-up collections: the same few figures, each drawn a little differently every time."""

import numpy as np

import sketchwise as sw

_TURN = np.linspace(0, 2 * np.pi, 24)
FIGURES = {
    "ring": [np.c_[50 + 50 * np.cos(_TURN), 50 + 50 * np.sin(_TURN)]],
    "house": [[(0, 40), (0, 100), (100, 100), (100, 40)], [(0, 40), (50, 0), (100, 40), (0, 40)]],
    "zigzag": [[(0, 0), (20, 60), (40, 0), (60, 60), (80, 0), (100, 60)]],
}


def doodle(figure, rng, shake=4.0, **info):
    stretch = rng.uniform(0.7, 1.3, 2)
    strokes = [np.array(stroke) * stretch + rng.normal(0, shake, (len(stroke), 2)) for stroke in FIGURES[figure]]
    return sw.Sketch(strokes, **{"label": figure} | info)


def doodles(each, seed=0):
    """Return `each` of every figure, in turn."""
    rng = np.random.default_rng(seed)
    return sw.Sketches(doodle(figure, rng, id=f"{figure}-{n}") for n in range(each) for figure in FIGURES)


def save_as_pictures(sketches, folder):
    """Write <folder>/<label>/<id>.png."""
    from PIL import Image

    for sketch, ink in zip(sketches, sw.render(sketches, sw.RenderSettings(size=128)), strict=True):
        (folder / sketch.label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - ink[..., 0]).save(folder / sketch.label / f"{sketch.id}.png")
    return folder
