"""Seeded inputs, for when a benchmark is given no data."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

import sketchwise as sw
from sketchwise.core.sketch import Info
from sketchwise.learning.augment import Augmentation, distort

ROOT = Path(__file__).parent.parent
WHITEBOARD, CAT = ROOT / "examples" / "whiteboard.ndjson", ROOT / "examples" / "cat.jpg"

sys.path.append(str(ROOT / "tests"))
import scenes  # noqa: E402


def doodles(count: int, classes: int = 30) -> sw.Sketches:
    """Return labelled sketches of the size of Quick, Draw!'s: on average five strokes of nine points, in 0..255."""
    rng, labels, sketches = np.random.default_rng(0), sw.load_model().labels, []
    forms = [
        [rng.normal(0, 22, (points, 2)).cumsum(0) + rng.uniform(70, 185, 2) for points in rng.integers(2, 17, strokes)]
        for strokes in rng.integers(1, 10, classes)
    ]
    for number in range(count):
        form, stretch = forms[number % classes], rng.uniform(0.7, 1.1, 2)
        strokes = [rng.normal(stroke * stretch, 6).round().clip(0, 255) for stroke in form]
        sketches.append(sw.Sketch(strokes, id=str(5 * 10**15 + number), label=labels[number % classes]))
    return sw.Sketches(sketches)


def figures(count: int) -> sw.Sketches:
    """Return noisy polygons and ellipses, each one stroke, with their `pieces`."""
    random, sketches = np.random.default_rng(0), []
    for sides in random.choice([3, 4, 5, 6, 100], count):
        corners = np.exp(2j * np.pi * np.arange(sides + 1) / sides)
        pen = np.interp(np.linspace(0, sides, random.integers(60, 250)), np.arange(sides + 1), corners)
        pen = (pen + 0.15 * pen.conj()) * np.exp(2j * np.pi * random.random())
        stroke = 100 * np.column_stack([pen.real, pen.imag]) + random.normal(0, 0.4, (len(pen), 2))
        sketches.append(sw.Sketch([stroke], fields={"pieces": "L" * sides if sides < 100 else "O", "closed": True}))
    return sw.Sketches(sketches)


def symbols(count: int, seed: int = 0) -> sw.Sketches:
    """Return unsteady drawings of 14 random symbols, in turn."""
    shapes = sw.Sketches(sw.Sketch(strokes) for strokes in np.random.default_rng(0).random((14, 2, 4, 2)))
    classes = np.arange(count) % len(shapes)
    ink = distort(shapes.ink.take(classes), Augmentation(turn=12, warp=0.05, shift=0.04), np.random.default_rng(seed))
    return sw.Sketches.trusted(ink, (Info(label=str(own)) for own in classes))


def pages(count: int) -> sw.Sketches:
    """Return the example whiteboard, each time stretched and shaken a little differently."""
    rng, strokes = np.random.default_rng(0), sw.read(WHITEBOARD)[0].strokes
    return sw.Sketches(
        sw.Sketch([rng.normal(stroke * stretch, 0.2).round(2) for stroke in strokes])
        for stretch in rng.uniform(0.85, 1.15, (count, 2))
    )


def zigzag(points: int, pieces: int = 50) -> sw.Sketch:
    x = np.linspace(0, pieces, points)
    noise = np.random.default_rng(0).normal(0, 0.005, (points, 2))
    return sw.Sketch([np.column_stack([x, abs(x % 2 - 1)]) + noise])


def tiled(page: sw.Sketch, copies: int) -> sw.Sketch:
    left, top, right, bottom = page.bounds
    steps = np.column_stack(np.divmod(np.arange(copies), round(copies**0.5))) * (right - left, bottom - top) * 1.2
    return sw.Sketch([stroke + step for step in steps for stroke in page.strokes])


def photo(path: Path, megapixels: float = 12) -> Path:
    """Save a page of boxes, circles and scribbles that lies aslant on a desk."""
    rng, strokes, scale = np.random.default_rng(0), [], (megapixels / 12) ** 0.5
    for x in range(250, 2800, 550):
        for y in range(200, 1900, 450):
            strokes += [scenes.box(x, y, x + 400, y + 280), scenes.circle(x + 80, y + 80, 45)]
            strokes += [rng.normal((6, 0), 9, (40, 2)).cumsum(0) + np.array([x + 50, y + 190])]
    sheet, frame = ((round(scale * width), round(scale * height)) for width, height in ((2970, 2100), (4000, 3000)))
    page = scenes.inked(scenes.PAPER, scenes.coverage([scale * stroke for stroke in strokes], sheet, 6 * scale))
    view = scenes.on_desk(page, frame, rng, turn=5, share=0.8)[0]
    Image.fromarray(scenes.photographed(view, rng)).save(path, quality=90)
    return path
