"""`mean_sketch`: many sketches laid over one another."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sketchwise.core.arrays import Floats, Pixels
from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render

LOOK = RenderSettings(size=256, pen=0.012, pixels=True)
SIZES = range(16, 2049)
CHUNK_PIXELS = 1 << 20  # rendered at a time
DARKEST = 99  # the percentile of a mean's inked pixels that is shown as full ink


def mean_sketch(sketches: Iterable[Sketch], size: int = 256) -> Sketch:
    """Return the mean of the sketches, each centred and scaled to fit, as a picture at full contrast.

    >>> cross = mean_sketch([Sketch([[(0, 0), (9, 0)]], label="line"), Sketch([[(0, 0), (0, 9)]], label="line")], 64)
    >>> cross.label, cross.raster.shape, cross.fields
    ('line', (64, 64), {'mean_of': 2})
    """
    from sketchwise.imaging.pictures import sketch_of_raster

    if size not in SIZES:
        raise UsageError(f"size must be from {SIZES[0]} to {SIZES[-1]} pixels, not {size}")
    batch = sound_only(as_batch(sketches))
    labels = set(batch.labels)
    picture = sketch_of_raster(at_full_contrast(ink_sum(batch, replace(LOOK, size=size))))
    return picture.replace(label=labels.pop() if len(labels) == 1 else None, fields={"mean_of": len(batch)})


def sound_only(sketches: Sketches) -> Sketches:
    """Leave out the places of a stream that hold errors. Raises `InputError` if nothing is left."""
    if not len(sound := sketches.without_errors()):
        raise InputError(sketches.infos[0].error if len(sketches) else "there are no sketches")
    return sound


def ink_sum(sketches: Sketches, look: RenderSettings) -> Floats:
    """Return (size, size): how many of the sketches have ink at each pixel."""
    total = np.zeros((look.size, look.size))
    for chunk in sketches.batches(min(256, max(1, CHUNK_PIXELS // look.size**2))):  # 256 bytes add up within 16 bits
        total += render(chunk, look)[..., 0].sum(0, np.uint16)
    return total / 255


def at_full_contrast(ink: Floats) -> Pixels:
    inked = np.sort(ink[ink > 0], axis=None)
    full = inked[int(len(inked) * DARKEST / 100)] if len(inked) else 1
    return np.rint(np.minimum(ink * (255 / full), 255)).astype(np.uint8)
