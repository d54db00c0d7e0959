"""Quick, Draw! rows, one JSON object a line."""

from collections.abc import Iterator
from itertools import islice

import msgspec
import numpy as np

from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.sources import Source


def read(source: Source) -> Iterator[Sketches]:
    with source.open() as file:
        lines = enumerate(file, 1)
        while chunk := list(islice(lines, 1024)):
            rows = [_sketch_of(line, f"{source.name}:{number}") for number, line in chunk if line.strip()]
            yield Sketches.trusted(Ink.join([row.ink for row in rows]), [row.info for row in rows])


def _sketch_of(line: bytes, place: str) -> Sketch:
    try:
        row = msgspec.json.decode(line)
        strokes = [np.array(stroke[:2]).T for stroke in row.pop("drawing")]
        return Sketch(strokes, id=str(row.pop("key_id", place)), label=row.pop("word", None), fields=row)
    except (InputError, ValueError, KeyError) as fault:
        return Sketch.failed(place, f"{place}: {fault}")
