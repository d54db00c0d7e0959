"""How fast sketches are read, against the loops that people write for the same files.

python benchmarks/reading.py [QUICKDRAW.ndjson[.gz] ...]
"""

import gzip
import json
import struct
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import made
import numpy as np
from timing import seconds

import sketchwise as sw
from sketchwise.formats.rows import row_of

ROW_COUNT = 20_000
Row = dict[str, Any]
Reader = Callable[[Path], Iterator[Any]]


def made_rows() -> Iterator[Row]:
    extras = {"countrycode": "NZ", "timestamp": "2017-03-01 20:41:36.70725 UTC", "recognized": True}
    return (extras | row_of(sketch) for sketch in made.doodles(ROW_COUNT))


def rows_in(path: Path) -> Iterator[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        yield from (json.loads(line) for _, line in zip(range(ROW_COUNT), file, strict=False))


def packed(row: Row, number: int) -> bytes:
    strokes = [struct.pack("<H", len(x)) + bytes(x) + bytes(y) for x, y in row["drawing"]]
    return struct.pack("<Q2s?IH", 5 * 10**15 + number, b"NZ", True, 1488400896, len(strokes)) + b"".join(strokes)


def json_loop(path: Path) -> Iterator[Row]:
    with path.open() as file:
        for line in file:
            row = json.loads(line)
            row["drawing"] = [np.array(stroke) for stroke in row["drawing"]]
            yield row


def struct_loop(path: Path) -> Iterator[Row]:
    """Field by field, as the data set's own example reads it. The points stay tuples."""
    with path.open("rb") as file:
        while key := file.read(8):
            row = {"key_id": struct.unpack("Q", key)[0]}
            for name, code, size in ("countrycode", "2s", 2), ("recognized", "b", 1), ("timestamp", "I", 4):
                (row[name],) = struct.unpack(code, file.read(size))
            row["drawing"] = strokes = []
            for _ in range(*struct.unpack("H", file.read(2))):
                (count,) = struct.unpack("H", file.read(2))
                code = f"{count}B"
                strokes.append((struct.unpack(code, file.read(count)), struct.unpack(code, file.read(count))))
            yield row


def whole(path: Path) -> Iterator[Any]:
    yield sw.read(path)


def listed(path: Path) -> Iterator[Any]:
    yield list(struct_loop(path))


def with_infos(path: Path) -> Iterator[Any]:
    return (batch.infos for batch in sw.stream(path))


def compare(title: str, reader: Reader, peer_name: str, peer: Reader, path: Path, count: int) -> None:
    ours, theirs = seconds(lambda: deque(reader(path), 0), lambda: deque(peer(path), 0), repeats=5)
    print(f"{title}: {count / ours:,.0f} sketches a second, {theirs / ours:.1f} times {peer_name}")


def main(paths: list[str] | None = None) -> None:
    for given in paths or [None]:
        rows, name = (list(rows_in(Path(given))), Path(given).name) if given else (list(made_rows()), "made rows")
        with tempfile.TemporaryDirectory() as scratch:
            lines, binary = Path(scratch, "rows.ndjson"), Path(scratch, "rows.bin")
            lines.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
            compare(f"ndjson, {name}", sw.stream, "json.loads and NumPy", json_loop, lines, len(rows))
            try:
                binary.write_bytes(b"".join(packed(row, number) for number, row in enumerate(rows)))
            except (TypeError, ValueError):
                continue  # only simplified sketches fit in a .bin file
            compare(f".bin, {name}", sw.stream, "a struct loop", struct_loop, binary, len(rows))
            compare("  all held in memory, by sw.read", whole, "that loop into a list", listed, binary, len(rows))
            compare("  with every id and field made too", with_infos, "that loop", struct_loop, binary, len(rows))


if __name__ == "__main__":
    main(sys.argv[1:])
