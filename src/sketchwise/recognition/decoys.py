"""Made-up ink of the kinds that lie between symbols on a page: wires, arrows, plain shapes and writing."""

import numpy as np

from sketchwise.core.sketch import Sketch
from sketchwise.geometry.tidy.plane import Spots, as_points

_OUTLINES = (
    np.exp(1j * np.linspace(0, 2 * np.pi, 33)),
    np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j]),
    np.array([-1j, 1, 1j, -1, -1j]),
    np.array([-0.7 - 1j, 1.1 - 1j, 0.7 + 1j, -1.1 + 1j, -0.7 - 1j]),
    np.array([-1j, 1 + 1j, -1 + 1j, -1j]),
)
_WIRES = ([0, 1, 1 + 1j], [0, 1, 1 + 1j, 2 + 1j], [0, 1, 1 + 1j, 1j], [0, 1 + 1j], [0, 1 + 0.3j, 2])


def decoys(count: int, rng: np.random.Generator) -> list[Sketch]:
    """Return drawings that are no symbol. Every other one has no drawing order."""
    makers = _shape, _node, _node, _wire, _arrow, _words, _words
    drawings = (makers[at % len(makers)](rng) for at in range(count))
    return [sketch_of(unsteady(strokes, rng), ordered=bool(at % 2)) for at, strokes in enumerate(drawings)]


def sketch_of(strokes: list[Spots], ordered: bool) -> Sketch:
    return Sketch([as_points(stroke) for stroke in strokes], ordered=ordered)


def unsteady(strokes: list[Spots], rng: np.random.Generator, amount: float = 1.0) -> list[Spots]:
    """Return the drawing slanted and bent a little, as by another hand."""
    spots = np.concatenate(strokes)
    middle, size = spots.mean(), max(np.ptp(spots.real), np.ptp(spots.imag), 1e-9)
    turn, shear, *bends = amount * rng.normal(0, 0.04, (5, 2)) @ (1, 1j)
    waves = rng.normal(0, 4, (3, 2)) @ (1, 1j)

    def moved(run: Spots) -> Spots:
        run = (np.interp(np.arange(4 * len(run) - 3) / 4, np.arange(len(run)), run) - middle) / size
        return run * (1 + turn) + run.conj() * shear + 0.35 * np.sin(np.outer(run, waves).real + 1) @ bends

    return [moved(stroke) for stroke in strokes]


def _stretched(run: Spots, across: float) -> Spots:
    return run.real * across + 1j * run.imag


def _shape(rng: np.random.Generator) -> list[Spots]:
    outline = _OUTLINES[rng.integers(len(_OUTLINES))][:: rng.choice([-1, 1])] * 1j ** rng.integers(4)
    return [_stretched(outline, rng.uniform(0.8, 2.5))]


def _node(rng: np.random.Generator) -> list[Spots]:
    across, words = rng.uniform(1, 3), _words(rng)
    spots = np.concatenate(words)
    scale = min(across * rng.uniform(0.9, 1.5) / np.ptp(spots.real), 1.1 / np.ptp(spots.imag))
    outline = _stretched(_OUTLINES[rng.integers(4)][:: rng.choice([-1, 1])], across)
    return [outline, *((stroke - spots.mean()) * scale for stroke in words)]


def _wire(rng: np.random.Generator) -> list[Spots]:
    run = _stretched(np.array(_WIRES[rng.integers(len(_WIRES))], complex), rng.uniform(0.4, 3) * rng.choice([-1, 1]))
    return [run * 1j ** rng.integers(4)]


def _arrow(rng: np.random.Generator) -> list[Spots]:
    """Return an open or a closed head, on a shaft that may be hardly longer."""
    barb, closed = complex(1, rng.uniform(0.4, 0.9)), rng.random() < 0.5
    head = np.array([barb, 0, barb.conjugate(), barb][: 3 + closed])
    shaft = np.array([1 + rng.exponential(1.5), rng.uniform(0, 1 if closed else 0.3)], complex)
    turn = 1j ** rng.integers(4)
    return [shaft * turn, head * turn]


def _words(rng: np.random.Generator) -> list[Spots]:
    """Return a row or two of marks, each a short wander of the pen."""
    letters, count, along = [], rng.integers(2, 7), np.linspace(0, 1, 10)
    for row in range(1 + (count > 3 and rng.random() < 0.3)):
        for place in range(count):
            headings = rng.uniform(0, 7) + rng.normal(0, 5) * along + rng.normal(0, 2) * np.sin(6 * along)
            if rng.random() < 0.25:  # as round as an o or an a
                headings = rng.uniform(0, 7) - rng.uniform(5, 8) * along
            run = np.cumsum(np.exp(1j * headings))
            run = (run - run.mean()) / max(np.ptp(run.real), np.ptp(run.imag))
            letters.append(_stretched(run, 0.7) * rng.uniform(0.7, 1.4) + 0.85 * place + 1.7j * row)
    return letters
