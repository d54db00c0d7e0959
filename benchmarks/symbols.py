"""Taught symbols found on composed pages: python benchmarks/symbols.py [ICONS_TRAIN ICONS_TEST FLOWCHARTS [PAGES]]

A page has 16 places: ten hold a symbol, and the rest a flowchart's node with its text, or handwriting alone. Wires
join neighbours and end on their ink, and half of the symbols have a caption.
"""

import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import made
import numpy as np
from PIL import Image, ImageDraw
from timing import seconds

import sketchwise as sw
from sketchwise.core.arrays import Floats
from sketchwise.core.shapes import Symbol
from sketchwise.learning.options import classes_of
from sketchwise.learning.splitting import ranks_within

Drawing = list[np.ndarray]  # strokes, as complex numbers
SIDE, PITCH, SYMBOLS = 4, 380, 10
TIMED = 10  # pages
LEAST_OVERLAP = 0.5  # of a found box and the true one: what they share, over what they cover


class Truth(NamedTuple):
    label: str
    box: Floats
    strokes: tuple[int, ...]


def drawing_of(sketch: sw.Sketch) -> Drawing:
    return [stroke @ (1, 1j) for stroke in sketch.strokes]


def box_of(drawing: Drawing) -> Floats:
    spots = np.concatenate(drawing)
    return np.array([spots.real.min(), spots.imag.min(), spots.real.max(), spots.imag.max()])


def placed(drawing: Drawing, centre: complex, side: float, tallest: float = np.inf) -> Drawing:
    left, top, right, bottom = box_of(drawing)
    scale = min(side / max(right - left, bottom - top, 1e-9), tallest / max(bottom - top, 1e-9))
    return [(stroke - complex(left + right, top + bottom) / 2) * scale + centre for stroke in drawing]


def other_ink(charts: sw.Sketches) -> tuple[list[Drawing], list[Drawing]]:
    """Return the flowcharts' nodes, each with the text inside it, and their texts."""
    nodes, texts = [], []
    for chart in charts:
        strokes = drawing_of(chart)
        groups = [(group["kind"], [strokes[at] for at in group["strokes"]]) for group in chart.fields["groups"]]
        own = [(ink, box_of(ink)) for kind, ink in groups if kind == "text" and ink]
        texts += [ink for ink, _ in own]
        for kind, ink in groups:
            if kind not in ("text", "arrow") and ink:
                box = box_of(ink)
                inside = [text for text, at in own if ((at - box) * (1, 1, -1, -1) > 0).all()]
                nodes.append(ink + [stroke for text in inside for stroke in text])
    return nodes, texts


def wire(one: Drawing, other: Drawing, rng: np.random.Generator) -> np.ndarray:
    """Return an unsteady line from the ink of one drawing to the ink of the other; one in three has two bends."""
    here, there = np.concatenate(one), np.concatenate(other)
    start, end = here[abs(here - there.mean()).argmin()], there[abs(there - here.mean()).argmin()]
    step = end - start
    half = step.real / 2 if abs(step.real) > abs(step.imag) else 0.5j * step.imag
    knots = np.array([start, start + half, end - half, end] if rng.random() < 1 / 3 else [start, end])
    along = np.linspace(0, 1, 31)
    wobble = np.sin(np.pi * np.outer(along, [1, 2, 3])) @ (rng.normal(0, 1.5, (3, 2)) @ (1, 1j))
    return np.interp(along, np.linspace(0, 1, len(knots)), knots) + wobble


def compose(
    icons: sw.Sketches, nodes: list[Drawing], texts: list[Drawing], rng: np.random.Generator
) -> tuple[sw.Sketch, list[Truth]]:
    items: list[tuple[str | None, Drawing]] = []
    wired: dict[int, Drawing] = {}
    for turn, place in enumerate(rng.permutation(SIDE**2).tolist()):
        centre = complex(place % SIDE, place // SIDE) * PITCH + complex(*rng.uniform(-35, 35, 2))
        text = texts[rng.integers(len(texts))]
        if turn < SYMBOLS:
            wired[place] = placed(drawing_of(icons[turn]), centre, rng.uniform(90, 170))
            items.append((icons[turn].label, wired[place]))
            if rng.random() < 0.5:
                corner = complex(*box_of(wired[place])[2:])
                items.append((None, placed(text, corner + 45 + 35j, 130, tallest=36)))
        elif turn < SYMBOLS + 4:
            wired[place] = placed(nodes[rng.integers(len(nodes))], centre, rng.uniform(130, 240))
            items.append((None, wired[place]))
        else:
            items.append((None, placed(text, centre, 260, tallest=70)))
    for place, drawing in wired.items():
        for neighbour in [place + SIDE] + [place + 1] * (place % SIDE < SIDE - 1):
            if neighbour in wired and rng.random() < 0.8:
                items.append((None, [wire(drawing, wired[neighbour], rng)]))
    strokes: Drawing = []
    truths = []
    for label, drawing in (items[at] for at in rng.permutation(len(items))):
        drawing = [stroke + 0.6 * PITCH * (1 + 1j) for stroke in drawing]
        if label:
            truths.append(Truth(label, box_of(drawing), tuple(range(len(strokes), len(strokes) + len(drawing)))))
        strokes += drawing
    return sw.Sketch([np.column_stack([stroke.real, stroke.imag]) for stroke in strokes]), truths


def pages_of(
    icons: sw.Sketches, nodes: list[Drawing], texts: list[Drawing], count: int, seed: int = 0
) -> list[tuple[sw.Sketch, list[Truth]]]:
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(icons))[: count * SYMBOLS].reshape(-1, SYMBOLS)
    return [compose(icons[chosen], nodes, texts, rng) for chosen in order]


def as_picture(page: sw.Sketch) -> sw.Sketch:
    """Return the page drawn with a three-pixel pen, saved and read again."""
    side = int((SIDE + 0.2) * PITCH)
    canvas = Image.new("L", (2 * side, 2 * side), 255)
    for stroke in page.strokes:
        ImageDraw.Draw(canvas).line((2 * np.vstack([stroke, stroke[-1] + 1])).ravel().tolist(), 0, 6, "curve")
    with tempfile.TemporaryDirectory() as folder:
        canvas.reduce(2).save(path := Path(folder, "page.png"), compress_level=1)
        return sw.read(path)[0]


def overlap(one: Floats, other: Floats) -> float:
    shared = np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0).prod()
    return float(shared / ((one[2:] - one[:2]).prod() + (other[2:] - other[:2]).prod() - shared))


def report(name: str, pages: list[tuple[sw.Sketch, list[Truth]]], model: sw.Model) -> None:
    tally: Counter[str] = Counter()
    for page, truths in pages:
        found = [shape for shape in sw.tidy(page, model=model).shapes if isinstance(shape, Symbol)]
        tally.update(found=len(found), drawn=len(truths))
        for truth in truths:
            same = [s for s in found if s.label == truth.label and overlap(np.array(s.box), truth.box) >= LEAST_OVERLAP]
            tally.update(right=bool(same), exact=any(symbol.strokes == truth.strokes for symbol in same))
    timed = [page for page, _ in pages[:TIMED]]  # by now they are traced, and the model is ready
    without, with_model = seconds(partial(sw.tidy, timed), partial(sw.tidy, timed, model=model), repeats=1)
    exact = "" if pages[0][0].info.picture else f", {tally['exact'] / tally['drawn']:.1%} with exactly their strokes"
    print(
        f"{name}: precision {tally['right'] / max(tally['found'], 1):.1%}, recall {tally['right'] / tally['drawn']:.1%}"
        f" of {tally['drawn']}{exact}; {1000 * with_model / len(timed):.0f} ms a page,"
        f" {with_model / without:.1f} times tidy with no model"
    )


def main() -> None:
    if len(sys.argv) > 3:
        train, test = sw.read(sys.argv[1]), sw.read(sys.argv[2])
        nodes, texts = other_ink(sw.read(sys.argv[3]))
    else:
        train, test = made.symbols(70), made.symbols(70, seed=1)
        nodes = [[np.array([0, 2, 2 + 1j, 1j, 0])], [np.exp(1j * np.linspace(0, 6.3, 40))]]
        texts = [[np.linspace(0, 9, 90) + np.exp(1j * np.linspace(0, 36, 90))]]
    classes = classes_of(train)[1]
    model = sw.train(train[ranks_within(classes, np.arange(len(classes))) < 5])
    pages = pages_of(test, nodes, texts, int(sys.argv[4]) if len(sys.argv) > 4 else min(100, len(test) // SYMBOLS))
    report("strokes", pages, model)
    report("pictures", [(as_picture(page), truths) for page, truths in pages], model)


if __name__ == "__main__":
    main()
