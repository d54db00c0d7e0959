"""Quick, Draw!'s binary files.

A record is a little-endian header (`HEADER`) and its strokes. A stroke is a 16-bit count, that many x bytes, and that
many y bytes. The file's name is the label.
"""

from collections.abc import Iterator
from functools import partial
from itertools import repeat

import numpy as np

from sketchwise.core.arrays import Indexes, Pixels, Points
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.ink import Ink
from sketchwise.core.jit import kernel
from sketchwise.core.limits import MAX_POINTS
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches
from sketchwise.formats.rows import infos_of
from sketchwise.formats.sources import OtherContentError, Source

HEADER = np.dtype([("key", "<u8"), ("country", "u1", 2), ("recognized", "?"), ("time", "<u4"), ("strokes", "<u2")])
HEADER_BYTES = HEADER.itemsize
BLOCK_BYTES = 1 << 16


def read(source: Source) -> Iterator[Sketches]:
    held, count, label = b"", 0, source.class_name
    with source.open() as file:
        while block := file.read(max(BLOCK_BYTES, min(len(held), 2 * MAX_POINTS - len(held)))):
            held += block
            headers, points, stroke_starts, sketch_starts, used, sound = _unpack(np.frombuffer(held, np.uint8))
            if len(headers):
                infos = partial(_infos, headers.copy(), label, source.name)  # they take far longer than the ink does
                yield Sketches.deferred(Ink(points, stroke_starts, sketch_starts), infos)
            held, count = held[used:], count + len(headers)
            if not sound:
                break
            if len(held) > 2 * MAX_POINTS:
                raise LimitError(f"sketch {count + 1} is past the limit of {MAX_POINTS:,} points")
    if held and not count:
        raise OtherContentError("it is not a Quick, Draw! binary file")
    if held:
        raise InputError(f"it is damaged or cut short at sketch {count + 1:,}")


def _infos(packed: Pixels, label: str, name: str) -> tuple[Info, ...]:
    headers = packed.view(HEADER).ravel()
    countries = headers["country"].astype(np.uint32).view("U2").ravel().tolist()
    keys, flags, times = (headers[column].tolist() for column in ("key", "recognized", "time"))
    fields = [
        {"countrycode": country, "recognized": recognized, "timestamp": time}
        for country, recognized, time in zip(countries, flags, times, strict=True)
    ]
    return infos_of(map(repr, keys), repeat(label), name, fields)


@kernel
def _unpack(data: Pixels) -> tuple[Pixels, Points, Indexes, Indexes, int, bool]:
    """Return the whole records' headers and ink, how many bytes they take, and whether what follows may be sound."""
    headers = np.empty((len(data) // HEADER_BYTES, HEADER_BYTES), np.uint8)
    points = np.empty((len(data) // 2, 2))
    stroke_starts, sketch_starts = np.empty(len(data) // 4 + 1, np.int64), np.empty(len(headers) + 1, np.int64)
    stroke_starts[0] = sketch_starts[0] = sketches = used = 0
    sound = True
    while used + HEADER_BYTES <= len(data):
        stroke, at = sketch_starts[sketches], used + HEADER_BYTES
        last = stroke + data[at - 2] + 256 * np.int64(data[at - 1])
        sound = last > stroke and data[used + 10] <= 1 and data[used + 8] < 128 and data[used + 9] < 128
        while sound and stroke < last and at + 2 <= len(data):
            count, first = data[at] + 256 * np.int64(data[at + 1]), stroke_starts[stroke]
            sound = count > 0
            if not sound or at + 2 + 2 * count > len(data):
                break
            for i in range(count):  # unsigned indexes spare the test for negative ones
                points[np.uint64(first + i), 0] = data[np.uint64(at + 2 + i)]
                points[np.uint64(first + i), 1] = data[np.uint64(at + 2 + count + i)]
            stroke, at = stroke + 1, at + 2 + 2 * count
            stroke_starts[stroke] = first + count
        if not sound or stroke < last:
            break
        for i in range(HEADER_BYTES):
            headers[sketches, i] = data[used + i]
        sketches, used = sketches + 1, at
        sketch_starts[sketches] = last
    stroke_starts = stroke_starts[: sketch_starts[sketches] + 1]
    return headers[:sketches], points[: stroke_starts[-1]], stroke_starts, sketch_starts[: sketches + 1], used, sound
