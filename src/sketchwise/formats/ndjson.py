"""Quick, Draw! rows, one JSON object a line.

Plain rows are poured into a few long lists and checked as a batch. A row that is styled or broken goes through
`parse_row`, which is several times slower and says what is wrong.
"""

import codecs
import struct
from collections.abc import Iterable, Iterator
from typing import IO, Any

import msgspec
import numpy as np

from sketchwise.core.arrays import Floats, starts_of
from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.limits import MAX_COORDINATE, MAX_POINTS, MAX_ROW_BYTES
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.json_tree import ENCODER, check_nesting, refuse_utf16
from sketchwise.formats.rows import STYLE_KEYS, as_name, parse_row, row_of, rows_of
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
        lines = block.splitlines()
        rows = [(at, line) for at, line in enumerate(lines, number) if line and not line.isspace()]
        if number == 1 and rows and rows[0][1].strip() in (b"[", b"{"):
            raise InputError("its JSON is spread over many lines: put each row on one line, or name the file .json")
        if number == 1 and is_last and len(rows) == 1:
            yield sketch_of(rows[0][1], source, source.name)
        else:
            for first in range(0, len(rows), BATCH_ROWS):
                yield _batch_of(rows[first : first + BATCH_ROWS], source)
        number += len(lines)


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


def _batch_of(rows: list[tuple[int, bytes]], source: Source) -> Sketches:
    parts: list[Sketches] = []
    waiting = iter(rows)
    while True:
        run = _Run(source)
        odd = run.pour(waiting)
        if run.rows:
            parts.append(run.checked() or _one_by_one(run.rows, source))
        if odd is None:
            return Sketches.join(parts)
        parts.append(_one_by_one([odd], source))


def _one_by_one(rows: list[tuple[int, bytes]], source: Source) -> Sketches:
    return Sketches([sketch_of(line, source, source.id_of(number)) for number, line in rows])


class _Run:
    """Consecutive plain rows."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.rows: list[tuple[int, bytes]] = []
        self.infos: list[Info] = []
        self.xs: list[float] = []
        self.ys: list[float] = []
        self.times: list[float] = []
        self.stroke_starts, self.sketch_starts = [0], [0]
        self.timed: list[int] = []  # the strokes that have times

    def pour(self, rows: Iterator[tuple[int, bytes]]) -> tuple[int, bytes] | None:
        """Take rows up to the first that is not plain, and return that one."""
        xs, ys, times, starts, timed = self.xs, self.ys, self.times, self.stroke_starts, self.timed
        name, folder = self.source.name, self.source.label
        for entry in rows:
            number, line = entry
            try:
                if len(line) > MAX_POINTS or not STYLE_KEYS.isdisjoint(row := _decode(line)):
                    return entry
                for stroke in row.pop("drawing"):
                    if len(stroke) == 2:
                        x, y = stroke
                    else:
                        x, y, t = stroke
                        if len(t) != len(x):
                            return entry
                        times += t
                        timed.append(len(starts) - 1)
                    xs += x
                    ys += y
                    if (end := len(xs)) != len(ys) or not x:
                        return entry
                    starts.append(end)
                key, word = row.pop("key_id", None), row.pop("word", None)
                key = key if type(key) is str else as_name(key, "key_id")
                word = word if type(word) is str else as_name(word, "word")
            except _NOT_PLAIN:
                return entry
            if len(starts) - 1 == self.sketch_starts[-1]:
                return entry
            self.sketch_starts.append(len(starts) - 1)
            self.infos.append(Info(key or f"{name}:{number}", word or folder, name, None, True, row))
            self.rows.append(entry)
        return None

    def checked(self) -> Sketches | None:
        """Return the rows as a batch, or None if any of them holds what it should not."""
        starts = np.array(self.stroke_starts[: self.sketch_starts[-1] + 1])  # without what an odd row left behind
        counts, points, times = np.diff(starts), np.empty((starts[-1], 2)), None
        try:
            points[:, 0], points[:, 1] = _floats(self.xs, len(points)), _floats(self.ys, len(points))
            if self.timed:
                timed = np.repeat(np.bincount(self.timed, minlength=len(counts))[: len(counts)] > 0, counts)
                times = np.full(len(points), np.nan)
                times[timed] = _floats(self.times, int(timed.sum()))
            check_nesting(info.fields for info in self.infos if info.fields)
        except _NOT_PLAIN:
            return None
        if np.abs(points).max() > MAX_COORDINATE:
            return None
        return Sketches.trusted(Ink(points, starts_of(counts), np.array(self.sketch_starts), times), self.infos)


def _floats(numbers: list[float], count: int) -> Floats:
    # struct is several times faster than np.array on a list, and faster still when the numbers are whole.
    del numbers[count:]
    try:
        return np.frombuffer(struct.Struct(f"{count}q").pack(*numbers), np.int64).astype(np.float64)
    except struct.error:
        return np.frombuffer(struct.Struct(f"{count}d").pack(*numbers))
