"""Quick, Draw! rows, one JSON object a line.

Plain rows are poured into a few long lists and checked as a batch. A row that is styled or broken goes through
`parse_row`, which is several times slower and says what is wrong.
"""

import codecs
import io
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from types import NoneType
from typing import IO, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.limits import MAX_COORDINATE, MAX_POINTS, MAX_ROW_BYTES
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.json_tree import ENCODER, check_nesting, refuse_utf16
from sketchwise.formats.rows import STYLE_KEYS, as_name, infos_of, parse_row, row_of, rows_of
from sketchwise.formats.sources import DAMAGE, Source

__all__ = ["parse_row", "read", "row_of", "write"]

BLOCK_BYTES = 1 << 19
BATCH_ROWS = 1024
_decode = msgspec.json.Decoder(dict).decode
_NOT_PLAIN = (ValueError, TypeError, KeyError, RecursionError, OverflowError, struct.error, msgspec.DecodeError)


def read(source: Source) -> Iterator[Sketch | Sketches]:
    number = 1
    for block, is_last in _blocks(source):
        if block is None:
            yield source.failed(f"the row is past the limit of {MAX_ROW_BYTES >> 20} MiB", source.id_of(number))
            number += 1
            continue
        if number == 1:
            refuse_utf16(block)
            block = block.removeprefix(codecs.BOM_UTF8)
        lines = io.BytesIO(block).readlines() if b"\n" in block else block.splitlines(keepends=True)
        numbers: Sequence[int] = range(number, number + len(lines))
        at_start, number = number == 1, number + len(lines)
        if any(map(bytes.isspace, lines)):
            numbers = [at for at, line in zip(numbers, lines, strict=True) if not line.isspace()]
            lines = [line for line in lines if not line.isspace()]
        if at_start and lines and lines[0].strip() in (b"[", b"{"):
            raise InputError("its JSON is spread over many lines: put each row on one line, or name the file .json")
        if at_start and is_last and len(lines) == 1:
            yield sketch_of(lines[0], source, source.name)
        else:
            for part in (slice(first, first + BATCH_ROWS) for first in range(0, len(lines), BATCH_ROWS)):
                yield _batch_of(lines[part], numbers[part], source)


def write(batches: Iterable[Sketches], file: IO[bytes]) -> None:
    for batch in batches:
        file.write(ENCODER.encode_lines(rows_of(batch)))


def sketch_of(row: bytes | dict[str, Any], source: Source, place: str) -> Sketch:
    """Return the sketch in a row of a file, or a failure that names the place."""
    try:
        sketch = parse_row(row)
    except InputError as fault:
        return source.failed(fault, place).replace(id=_key_in(row) or place)
    return sketch.replace(id=sketch.id or place, label=sketch.label or source.label, source=source.name)


def _key_in(row: bytes | dict[str, Any]) -> str | None:
    try:
        return as_name((_decode(row[:BLOCK_BYTES]) if isinstance(row, bytes) else row)["key_id"], "key_id")
    except _NOT_PLAIN:
        return None


def _blocks(source: Source) -> Iterator[tuple[bytes | None, bool]]:
    """Yield runs of whole lines, or None for a line past the limit, and whether the file ends there."""
    held, whole, skipping = bytearray(), 0, False  # held[:whole] ends with a line break
    with source.open() as file:
        try:
            while piece := file.read1(BLOCK_BYTES):
                if skipping:
                    _, found, piece = piece.partition(b"\n")
                    skipping = not found
                if end := piece.rfind(b"\n") + 1:
                    whole = len(held) + end
                held += piece
                if whole and (source.live or len(held) >= BLOCK_BYTES):
                    yield bytes(held[:whole]), False
                    held, whole = held[whole:], 0
                if len(held) > MAX_ROW_BYTES:
                    held, skipping = bytearray(), True
                    yield None, False
        except DAMAGE:
            yield bytes(held[:whole]), False  # the rows before the damage are sound
            raise
    yield bytes(held), not source.live


def _batch_of(lines: list[bytes], numbers: Sequence[int], source: Source) -> Sketches:
    """Return the lines that have these numbers in the file, as one batch."""
    parts, done = [], 0
    while done < len(lines):
        run = _Run()
        run.pour(islice(lines, done, None))
        batch = run.checked(numbers[done:], source) if run.rows else None
        # What is left to `parse_row` is the row that ended the run, or else all of a run that failed its check.
        first, last = done + len(batch or ()), done + len(run.rows) + 1
        odd = zip(lines[first:last], numbers[first:last], strict=True)
        parts += [batch] if batch else []
        parts += [Sketches(sketch_of(line, source, source.id_of(at)) for line, at in odd)] if first < len(lines) else []
        done = last
    return Sketches.join(parts)


class _Run:
    """Consecutive plain rows."""

    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []  # without their drawings
        self.xs: list[float] = []
        self.ys: list[float] = []
        self.times: list[float] = []
        self.stroke_starts, self.sketch_starts = [0], [0]
        self.timed: list[int] = []  # the strokes that have times, counted from 1

    def pour(self, lines: Iterable[bytes]) -> None:
        """Take rows up to the first that is not plain."""
        xs, ys, times, starts, timed = self.xs, self.ys, self.times, self.stroke_starts, self.timed
        with suppress(*_NOT_PLAIN):
            for line in lines:
                if len(line) > MAX_POINTS or not STYLE_KEYS.isdisjoint(row := _decode(line)):
                    return
                for stroke in row.pop("drawing"):
                    if len(stroke) == 2:
                        x, y = stroke
                    else:
                        x, y, t = stroke
                        if len(t) != len(x):
                            return
                        times += t
                        timed.append(len(starts))
                    xs += x
                    ys += y
                    if len(x) != len(y):
                        return
                    starts.append(len(xs))
                self.sketch_starts.append(len(starts) - 1)
                self.rows.append(row)

    def checked(self, numbers: Sequence[int], source: Source) -> Sketches | None:
        """Return the rows as a batch, or None if any of them holds what it should not."""
        sketch_starts = np.array(self.sketch_starts)
        starts = np.array(self.stroke_starts[: sketch_starts[-1] + 1])  # without what an odd row left behind
        counts, points, times = np.diff(starts), np.empty((starts[-1], 2)), None
        try:
            points[:, 0], points[:, 1] = _array(self.xs, len(points)), _array(self.ys, len(points))
            if self.timed:
                timed = np.repeat(np.bincount(self.timed, minlength=len(starts))[1 : len(starts)] > 0, counts)
                times = np.full(len(points), np.nan)
                times[timed] = _array(self.times, int(timed.sum()))
            ids, labels = self._names("key_id"), self._names("word")
            check_nesting(chain.from_iterable(map(dict.values, self.rows)), depth=1)
        except _NOT_PLAIN:
            return None
        if not (counts.all() and np.diff(sketch_starts).all()) or max(points.max(), -points.min()) > MAX_COORDINATE:
            return None
        if not all(ids):
            ids = [id or source.id_of(number) for id, number in zip(ids, numbers, strict=False)]
        infos = infos_of(ids, [label or source.label for label in labels], source.name, self.rows)
        return Sketches.trusted(Ink(points, starts, sketch_starts, times), infos)

    def _names(self, key: str) -> list[Any]:
        names = list(map(dict.pop, self.rows, repeat(key), repeat(None)))
        return names if {str, NoneType}.issuperset(map(type, names)) else [as_name(name, key) for name in names]


def _array(numbers: list[float], count: int) -> NDArray[Any]:
    # struct refuses text and null, which NumPy would not, and is the faster when the numbers are whole.
    del numbers[count:]
    code = "q" if float not in map(type, numbers[::64]) else "d"
    try:
        return np.frombuffer(struct.Struct(f"{count}{code}").pack(*numbers), code)
    except struct.error:
        return np.frombuffer(struct.Struct(f"{count}d").pack(*numbers))
