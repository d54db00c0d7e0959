"""Quick, Draw! rows, one JSON object a line.

Plain rows are read in batches by `ndjson_scan`. A row that is styled or broken goes through `parse_row`, which is far
slower and says what is wrong. So do the first rows that a process reads, since loading the scanner takes longer than
a small file does.
"""

import codecs
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, repeat
from types import NoneType
from typing import IO, Any

import numpy as np

from sketchwise.core.arrays import Indexes
from sketchwise.core.errors import InputError
from sketchwise.core.limits import MAX_POINTS, MAX_ROW_BYTES
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.json_tree import ENCODER, parse_json, refuse_utf16
from sketchwise.formats.rows import STYLE_KEYS, as_name, infos_of, parse_row, row_of, rows_of
from sketchwise.formats.sources import DAMAGE, Source, Unread, parsed

__all__ = ["cut", "pack", "parse_row", "read", "row_of", "write"]

BLOCK_BYTES = 1 << 19
BATCH_ROWS = 1024
SCAN_AFTER_BYTES = 1 << 19
_bytes_read = 0


def read(source: Source) -> Iterator[Sketch | Sketches]:
    return parsed(cut(source), source.notices)


def cut(source: Source) -> Iterator[Sketch | Unread]:
    number, named = 1, Source(source.name, io.BytesIO, source.label)
    for block, is_last in _blocks(source):
        if block is None:
            yield source.failed(f"the row is past the limit of {MAX_ROW_BYTES >> 20} MiB", source.id_of(number))
            number += 1
            continue
        if number == 1:
            refuse_utf16(block)
            if source.live and (b"\0" in block[:16] or block.startswith((b"<?xml", b"<svg", b"%PDF"))):
                raise InputError("a pipe has to hold ndjson: give a picture or any other file by its name")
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
                rows, place = lines[part], source.id_of(numbers[part.start])
                yield Unread(partial(_read_rows, rows, numbers[part]), named, place, sum(map(len, rows)), len(rows))


def pack(batch: Sketches) -> bytes:
    return ENCODER.encode_lines(rows_of(batch))


def write(packs: Iterable[bytes], file: IO[bytes]) -> None:
    file.writelines(packs)


def sketch_of(row: bytes | dict[str, Any], source: Source, place: str) -> Sketch:
    """Return the sketch in a row of a file, or a failure that names the place."""
    try:
        sketch = parse_row(row)
    except InputError as fault:
        return source.failed(fault, place).replace(id=_key_in(row) or place)
    return sketch.replace(id=sketch.id or place, label=sketch.label or source.label, source=source.name)


def _key_in(row: bytes | dict[str, Any]) -> str | None:
    try:
        return as_name((parse_json(row[:BLOCK_BYTES]) if isinstance(row, bytes) else row)["key_id"], "key_id")
    except (InputError, KeyError, TypeError):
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


def _read_rows(lines: list[bytes], numbers: Sequence[int], source: Source) -> Iterator[Sketches]:
    """Yield the lines that have these numbers in the file, as one batch."""
    global _bytes_read
    _bytes_read += (size := sum(map(len, lines)))
    worth_scanning = _bytes_read > SCAN_AFTER_BYTES and size <= 2 * MAX_POINTS  # so no sketch can be past the limit
    taken, plain = (worth_scanning and _scanned(lines, numbers, source)) or (np.arange(0), Sketches())
    if len(plain) == len(lines):
        yield plain
        return
    odd = np.setdiff1d(np.arange(len(lines)), taken)
    others = Sketches(sketch_of(lines[at], source, source.id_of(numbers[at])) for at in odd.tolist())
    yield Sketches.join([plain, others])[np.concatenate([taken, odd]).argsort()]


def _scanned(lines: list[bytes], numbers: Sequence[int], source: Source) -> tuple[Indexes, Sketches] | None:
    """Return which lines are plain rows, and their sketches."""
    from sketchwise.formats.ndjson_scan import scan

    if not (found := scan(lines)):
        return None
    taken, ink, rows = found
    if not all(unstyled := list(map(STYLE_KEYS.isdisjoint, rows))):
        taken, ink, rows = taken[unstyled], ink.take(np.flatnonzero(unstyled)), list(compress(rows, unstyled))
    try:
        ids, labels = _popped(rows, "key_id"), _popped(rows, "word")
    except InputError:
        return None
    if not all(ids):
        ids = [id or source.id_of(numbers[at]) for id, at in zip(ids, taken.tolist(), strict=True)]
    return taken, Sketches.trusted(ink, infos_of(ids, [label or source.label for label in labels], source.name, rows))


def _popped(rows: list[dict[str, Any]], key: str) -> list[Any]:
    names = list(map(dict.pop, rows, repeat(key), repeat(None)))
    return names if {str, NoneType}.issuperset(map(type, names)) else [as_name(name, key) for name in names]
