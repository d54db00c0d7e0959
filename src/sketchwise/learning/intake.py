"""Taking in what is given to learn from: sketches, batches or paths, some of them bad, and perhaps too many."""

import logging
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from typing import Any

from sketchwise.core.errors import LimitError
from sketchwise.core.results import as_batch, batches_of
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.reading import AnyPath, stream
from sketchwise.learning.sampling import sample_per_class

log = logging.getLogger(__name__)
Data = Iterable[Sketch] | Iterable[Sketches]  # what `read` or `stream` gives
POINT_BYTES, SKETCH_BYTES, PIXEL_BYTES = 16, 500, 10  # in memory; a pixel is one of a picture's ink


def sound(sketches: Sketches) -> Sketches:
    """Leave out the places in a stream that hold no sketch, and say why each is there."""
    for error in sketches.errors:
        log.warning("error: %s", error)
    return sketches.without_errors()


def sound_batches(data: Data) -> Iterator[Sketches]:
    """Yield the sound sketches, in batches that are not empty."""
    return filter(len, map(sound, batches_of(data, sys.maxsize)))


class Intake:
    """A stream, of which only as much is held as has been asked for."""

    def __init__(self, data: Data | AnyPath | Sequence[AnyPath]) -> None:
        entries: Any = [data] if isinstance(data, str | PathLike) else data
        first = entries[0] if isinstance(entries, Sequence) and len(entries) else None
        if isinstance(first, str | PathLike):
            entries = stream(*entries)
        self._is_loaded = isinstance(first, Sketch)
        self._rest = sound_batches(as_batch(entries) if self._is_loaded else entries)
        self._head: deque[Sketches] = deque()
        self._bytes = 0

    def fits(self, megabytes: float) -> bool:
        """Read on to the end, or until that much is held. Sketches that are in memory already always fit."""
        while self._is_loaded or self._bytes <= megabytes * 1e6:
            if (batch := next(self._rest, None)) is None:
                return True
            self._head.append(batch)
            self._bytes += 0 if self._is_loaded else _bytes_of(batch)
        return False

    def labels(self) -> list[str | None]:
        """Of what is held."""
        return [label for batch in self._head for label in batch.labels]

    def sample(self, per_class: int, seed: int, megabytes: float) -> Sketches:
        """Return so many of each class. They are all held, so raise as soon as they would take more than that."""

        def watched() -> Iterator[Sketches]:
            met, taken, size = Counter[str | None](), 0, 0.0
            for batch in self:
                met.update(batch.labels)
                before, taken = taken, sum(min(count, per_class) for count in met.values())
                if taken > before and not self._is_loaded:
                    size += _bytes_of(batch) * (taken - before) / len(batch)
                if size > megabytes * 1e6:
                    raise LimitError(
                        f"a sample is held in memory, and {per_class:,} a class take more than {megabytes:,g} MB: "
                        "take fewer, allow more with --memory MB, or leave out --per-class to stream them all"
                    )
                yield batch

        return sample_per_class(watched(), per_class, seed)

    def __iter__(self) -> Iterator[Sketches]:
        """Yield it all, once, letting go of what is held."""
        while self._head:
            yield self._head.popleft()
        yield from self._rest


def _bytes_of(batch: Sketches) -> int:
    if not any(info.picture for info in batch.infos):
        return POINT_BYTES * len(batch.ink.points) + SKETCH_BYTES * len(batch)
    pixels = sum(len(info.picture.pixels.places) for info in batch.infos if info.picture)
    points = sum(len(sketch.ink.points) for sketch in batch if not sketch.info.picture)
    return PIXEL_BYTES * pixels + POINT_BYTES * points + SKETCH_BYTES * len(batch)
