"""Ink on disk, to be read in a new random order each epoch with little of it in memory.

Sketches are written in shards, each shuffled on its own. They are read in windows: a window takes one slice of every
shard and is shuffled in turn. So it is a fair sample of the whole, however the input was sorted, and an epoch's
windows hold each sketch once.
"""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Flags, Indexes, starts_of
from sketchwise.core.errors import SketchwiseError
from sketchwise.core.files import cache_folder
from sketchwise.core.ink import Ink


class Hand(NamedTuple):
    """What a network learns from: strokes, each sketch's class, and whether its drawing order is known."""

    ink: Ink
    classes: NDArray[Any]
    ordered: Flags

    def take(self, chosen: Indexes) -> "Hand":
        return Hand(self.ink.take(chosen), self.classes[chosen], self.ordered[chosen])

    @staticmethod
    def join(hands: Sequence["Hand"]) -> "Hand":
        inks, classes, ordered = zip(*hands, strict=True)
        return Hand(Ink.join(inks), np.concatenate(classes), np.concatenate(ordered))


def narrowed(ink: Ink) -> Ink:
    """Return the bare points in the smallest type that holds them exactly: a byte each for Quick, Draw!'s."""
    with np.errstate(invalid="ignore", over="ignore"):
        trials = (ink.points.astype(kind) for kind in (np.uint8, np.int16, np.float32, np.float64))
        points: Any = next(points for points in trials if np.array_equal(points, ink.points))
    return Ink(points, ink.stroke_starts, ink.sketch_starts)


class _Column(NamedTuple):
    offset: int  # in the file, in bytes
    dtype: np.dtype[Any]


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        raise SketchwiseError(
            f"the cache cannot take the shuffled sketches ({fault}): set SKETCHWISE_CACHE to a folder with room"
        ) from None


class Shards:
    """Its file has no name, so the system removes it however the process ends."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        with _writing():  # the usual temporary folder often lies in memory
            self._file = tempfile.TemporaryFile(dir=cache_folder("shards"), buffering=0)  # noqa: SIM115
        self._columns: list[list[_Column]] = []
        self._sizes = np.zeros(0, np.int64)
        self._lock, self._reader = threading.Lock(), ThreadPoolExecutor(1)
        self._window_starts = lru_cache(maxsize=3)(self._find_window_starts)
        self._window = lru_cache(maxsize=3)(self._start_reading)

    def close(self) -> None:
        self._reader.shutdown(cancel_futures=True)
        self._window.cache_clear()
        self._file.close()

    def __len__(self) -> int:
        return int(self._sizes.sum())

    def add(self, shard: Hand) -> None:
        """Write a shard that is shuffled already. All are added before any is read."""
        ink, columns = shard.ink, []
        numbers = (column.astype(np.uint32) for column in (ink.sketch_starts, ink.stroke_starts, shard.classes))
        for column in *numbers, shard.ordered, ink.points:
            columns.append(_Column(self._file.tell(), column.dtype))
            with _writing():  # not with `tofile`, which says nothing if its last bytes find no room
                rest = column.tobytes()
                while rest:
                    rest = rest[self._file.write(rest) :]
        self._columns.append(columns)
        self._sizes = np.append(self._sizes, len(ink))

    def take(self, places: Indexes) -> Hand:
        """Return the sketches at some rising places, counted through one epoch after another. Any thread may ask."""
        hand = Hand.join(list(self._hands_at(places)))
        ink = Ink(hand.ink.points.astype(np.float64), hand.ink.stroke_starts, hand.ink.sketch_starts)
        return hand._replace(ink=ink)

    def _hands_at(self, places: Indexes) -> Iterator[Hand]:
        while len(places):
            epoch = int(places[0]) // len(self)
            starts = epoch * len(self) + self._window_starts(epoch)
            at = int(starts.searchsorted(places[0], "right")) - 1
            with self._lock:
                coming = self._window(number := epoch * len(self._sizes) + at)
                self._window(number + 1)  # read while this one is learnt
            inside, places = np.split(places, [places.searchsorted(starts[at + 1])])
            window, order = coming.result()
            yield window.take(order[inside - starts[at]])

    def _slices(self, epoch: int, at: int) -> tuple[Indexes, Indexes]:
        """Return where a window begins and ends in each shard. There are as many windows as shards."""
        count = len(self._sizes)
        turns, nudges = np.random.default_rng([self._seed, 2, epoch]).integers(count, size=(2, count))
        slices = (at + turns) % count
        return (self._sizes * slices + nudges) // count, (self._sizes * (slices + 1) + nudges) // count

    def _find_window_starts(self, epoch: int) -> Indexes:
        return starts_of([np.diff(self._slices(epoch, at), axis=0).sum() for at in range(len(self._sizes))])

    def _start_reading(self, number: int) -> "Future[tuple[Hand, Indexes]]":
        def read() -> tuple[Hand, Indexes]:
            firsts, lasts = self._slices(*divmod(number, len(self._sizes)))
            window = Hand.join(list(map(self._read_slice, self._columns, firsts.tolist(), lasts.tolist())))
            return window, np.random.default_rng([self._seed, 3, number]).permutation(len(window.ink))

        return self._reader.submit(read)

    def _read_slice(self, columns: list[_Column], first: int, last: int) -> Hand:
        def read(column: _Column, first: int, last: int) -> NDArray[Any]:
            self._file.seek(column.offset + int(first) * column.dtype.itemsize)
            return np.frombuffer(self._file.read(int(last - first) * column.dtype.itemsize), column.dtype)

        sketch_starts, stroke_starts, classes, ordered, points = columns
        sketches = read(sketch_starts, first, last + 1).astype(np.int64)
        strokes = read(stroke_starts, sketches[0], sketches[-1] + 1).astype(np.int64)
        coordinates = read(points, 2 * strokes[0], 2 * strokes[-1])
        ink = Ink(coordinates.reshape(-1, 2), strokes - strokes[0], sketches - sketches[0])
        return Hand(ink, read(classes, first, last), read(ordered, first, last))
