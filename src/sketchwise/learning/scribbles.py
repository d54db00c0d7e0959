"""Ink that is a drawing of nothing, so that a network can learn to say so."""

import numpy as np

from sketchwise.core.arrays import Points
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches


def scribbles(count: int, rng: np.random.Generator) -> Sketches:
    """Return tangles, jabs, crossings-out and scattered marks."""
    kinds = (_tangle, _tangle, _jabs, _crossing_out, _scatter)
    return Sketches(Sketch(kinds[rng.integers(len(kinds))](rng)) for _ in range(count))


def _wander(rng: np.random.Generator, steps: int, calm: float, roaming: float) -> Points:
    """Smooth noise: `calm` is how many steps the pen keeps a course, `roaming` how slowly it is pulled back."""
    frequencies = np.fft.rfftfreq(2 * steps)[:, None]
    gain = np.exp(-((frequencies * calm) ** 2)) / np.hypot(frequencies, 1 / (calm * roaming))
    path = np.fft.irfft(np.fft.rfft(rng.normal(size=(2 * steps, 2)), axis=0) * gain, axis=0)[:steps]
    return (path - path.mean(0)) / np.ptp(path, axis=0).max()


def _tangle(rng: np.random.Generator) -> list[Points]:
    calm, roaming = np.exp(rng.uniform(0, (2.3, 4.5)))
    steps = int((15 + 7 * calm) * rng.uniform(1, 4))
    return [_wander(rng, steps, calm, roaming) for _ in range(rng.choice([1, 1, 1, 2, 3]))]


def _jabs(rng: np.random.Generator) -> list[Points]:
    strokes = rng.choice([1, 1, 3, 8])
    return [rng.random((2 + rng.integers(10, 45) // strokes, 2)) for _ in range(strokes)]


def _crossing_out(rng: np.random.Generator) -> list[Points]:
    strokes = []
    for _ in range(rng.integers(1, 4)):
        swings, turn = rng.integers(16, 50), rng.uniform(0, np.pi)
        across = (-1.0) ** np.arange(swings) * rng.uniform(0.15, 0.5, swings)
        onward = np.linspace(-0.4, 0.4, swings) * rng.uniform(0.3, 1.2) + rng.normal(0, 0.07, swings)
        strokes.append(np.c_[across, onward] @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    return strokes


def _scatter(rng: np.random.Generator) -> list[Points]:
    return [
        _wander(rng, int(rng.integers(8, 30)), 10, 5) * rng.uniform(0.3, 0.9) + rng.uniform(0, 0.7, 2)
        for _ in range(rng.integers(6, 16))
    ]
