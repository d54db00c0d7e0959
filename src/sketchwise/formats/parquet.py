"""Parquet: a row for each sketch, holding all that a sketch has.

`SCHEMA` is version 1. A later release may add columns without changing the version, and must read every earlier one.
Another program's table is read too, if it has Quick, Draw!'s `drawing` column.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sketchwise.core.arrays import Floats, Indexes, starts_of
from sketchwise.core.checking import hex_color
from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.limits import MAX_COORDINATE, MAX_POINTS
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.json_tree import ENCODER, parse_json
from sketchwise.formats.ndjson import sketch_of
from sketchwise.formats.rows import OWN_KEYS, fields_of
from sketchwise.formats.sources import OtherContentError, Source, check_unpacked

VERSION_KEY, VERSION = b"sketchwise.version", b"1"
_PER_POINT = pa.list_(pa.list_(pa.float64()))  # a list for each stroke; NaN where a value is not known
SCHEMA = pa.schema(
    {
        "key_id": pa.string(),
        "word": pa.string(),
        "x": _PER_POINT,
        "y": _PER_POINT,
        "times": _PER_POINT,  # this and the next three are null where a sketch has none
        "pressures": _PER_POINT,
        "colors": pa.list_(pa.string()),
        "widths": pa.list_(pa.float64()),
        "mm_per_unit": pa.float64(),
        "ordered": pa.bool_(),
        "fields": pa.string(),  # a JSON object
    },
    {VERSION_KEY: VERSION},
)
BATCH_ROWS = 1024
GROUP_BYTES = 16 << 20
_PARTITION = "word="  # how Spark, pandas and DuckDB name a folder for each label, whose files then lack the column
_PANDAS_INDEX = "__index_level_0__"  # the row numbers of a table that was filtered or shuffled
_UNREADABLE = (pa.ArrowException, OSError, UnicodeError, OverflowError)


def read(source: Source) -> Iterator[Sketches]:
    with source.open_seekable() as file:
        try:
            yield from _read_table(pq.ParquetFile(file, pre_buffer=False), source)  # or it keeps all that it reads
        except _UNREADABLE as fault:
            raise InputError(f"it is not Parquet, or is damaged: {str(fault).strip()[:200]}") from None


def pack(batch: Sketches) -> bytes:
    return _table_of(batch).serialize().to_pybytes()


def write(packs: Iterable[bytes], file: IO[bytes]) -> None:
    with pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        group: list[pa.RecordBatch] = []
        held = 0
        for rows in packs:
            group.append(pa.ipc.read_record_batch(rows, SCHEMA))
            if (held := held + group[-1].nbytes) >= GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, held = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _read_table(file: pq.ParquetFile, source: Source) -> Iterator[Sketches]:
    names, version = file.schema_arrow.names, (file.schema_arrow.metadata or {}).get(VERSION_KEY, VERSION)
    if version != VERSION:
        raise InputError("it was written by a later release of sketchwise: upgrade to read it")
    ours = set(SCHEMA.names) <= set(names) or ("drawing" not in names and _has_points(file.schema_arrow))
    if not ours and "drawing" not in names:
        raise OtherContentError('its table has no column of strokes, such as "drawing"')
    if "word" not in names and source.label and source.label.startswith(_PARTITION):
        source = replace(source, label=unquote(source.label.removeprefix(_PARTITION)))
    file.scan_contents()  # raises on a damaged column, where asking for the column's size would abort the process
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        values = sum(group.column(at).num_values for at in range(group.num_columns))
        check_unpacked(max(group.total_byte_size, 8 * values))
    number = 1
    for table in file.iter_batches(BATCH_ROWS, use_threads=False):
        places = [source.id_of(at, file.metadata.num_rows) for at in range(number, number + len(table))]
        number += len(table)
        table = _conformed(table, ours)
        yield (ours and _checked_batch(table, places, source)) or Sketches(
            _sketch_of(row, ours, source, place) for row, place in zip(table.to_pylist(), places, strict=True)
        )


def _has_points(schema: pa.Schema) -> bool:
    """Whether `x` and `y` hold lists of lists: the other columns may have been dropped."""
    nested = [column.name for column in schema if _is_list(column.type) and _is_list(column.type.value_type)]
    return {"x", "y"} <= set(nested)


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def _conformed(table: pa.RecordBatch, ours: bool) -> pa.RecordBatch:
    table = table.select([at for at, name in enumerate(table.schema.names) if name != _PANDAS_INDEX])
    for column in SCHEMA if ours else ():
        if column.name not in table.schema.names:
            table = table.append_column(column, pa.nulls(len(table), column.type))
    return table.cast(pa.schema([(column.name, _type_of(column, ours)) for column in table.schema]))


def _type_of(column: pa.Field, ours: bool) -> pa.DataType:
    if ours and column.name in SCHEMA.names:
        return SCHEMA.field(column.name).type
    return pa.string() if pa.types.is_temporal(column.type) else column.type  # fields hold what JSON can


def _checked_batch(table: pa.RecordBatch, places: list[str], source: Source) -> Sketches | None:
    """Return the rows as one batch, or None if any is unsound."""
    try:
        strokes = _lengths(table["x"])
        counts = _lengths(table["x"].flatten())
        x, y, times, pressures = (_column(table[name], strokes, counts) for name in ("x", "y", "times", "pressures"))
        colors, widths = _column(table["colors"], strokes), _column(table["widths"], strokes)
        if x is None or y is None or not (strokes.all() and counts.all()):
            return None
        ink = Ink(np.column_stack([x, y]), starts_of(counts), starts_of(strokes), times, pressures, colors, widths)
        columns = table.select(["key_id", "word", "mm_per_unit", "ordered", "fields"]).to_pydict().values()
        added = table.select(
            [name for name in table.schema.names if name not in {*SCHEMA.names, *OWN_KEYS}]
        ).to_pylist()
        infos = [
            Info(id or place, label or source.label, source.name, size, ordered is not False, _fields(fields) | more)
            for place, more, id, label, size, ordered, fields in zip(places, added, *columns, strict=True)
        ]
        sound = (
            np.abs(ink.points).max() <= MAX_COORDINATE
            and np.diff(ink.stroke_starts[ink.sketch_starts]).max() <= MAX_POINTS
            and not any(column is not None and np.isinf(column).any() for column in (times, pressures, widths))
            and not (widths is not None and (widths < 0).any())
            and (colors is None or all(color is None or hex_color(color) == color for color in set(colors)))
            and all(info.mm_per_unit is None or 0 < info.mm_per_unit < np.inf for info in infos)
        )
    except InputError:
        return None
    return Sketches.trusted(ink, infos) if sound else None


def _lengths(lists: pa.Array) -> Indexes:
    return lists.value_lengths().fill_null(0).to_numpy().astype(np.int64)


def _column(lists: pa.Array, strokes: Indexes, counts: Indexes | None = None) -> Any:
    """Return a value for each stroke, or with `counts` for each point, or None if no sketch has any."""
    if lists.null_count == len(lists):
        return None
    given = lists.is_valid().to_numpy(zero_copy_only=False)
    for lengths in (strokes,) if counts is None else (strokes, counts):
        if not np.array_equal(_lengths(lists.drop_null()), lengths[given]) or (lengths is counts and lists.null_count):
            raise InputError("its columns differ in length")
        lists, given = lists.flatten(), np.repeat(given, lengths)
    values = lists.to_numpy(zero_copy_only=False)
    if len(values) == len(given):
        return values
    column = np.full(len(given), None if values.dtype == object else np.nan)
    column[given] = values
    return column


def _fields(text: str | None) -> dict[str, Any]:
    if not isinstance(fields := parse_json(text.encode()) if text else {}, dict):
        raise InputError('"fields" should be a JSON object')
    return fields


def _sketch_of(row: dict[str, Any], ours: bool, source: Source, place: str) -> Sketch:
    try:
        if ours:
            row = _fields(row.pop("fields")) | row
            row["drawing"] = {"x": row.pop("x"), "y": row.pop("y"), "t": row.pop("times")}
        if isinstance(row["drawing"], str):
            row["drawing"] = parse_json(row["drawing"].encode())
        if isinstance(row["drawing"], dict):
            row["drawing"] = _zipped(row["drawing"])
    except InputError as fault:
        return source.failed(fault, place)
    return sketch_of(row, source, place)


def _zipped(drawing: dict[str, Any]) -> list[list[Any]]:
    columns: list[Any] = [drawing.get("x"), drawing.get("y"), *filter(None, [drawing.get("t")])]
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        raise InputError("x, y and times should each have a list for every stroke")
    return [list(stroke) for stroke in zip(*columns, strict=True)]


def _table_of(batch: Sketches) -> pa.RecordBatch:
    ink, infos = batch.ink, batch.infos
    columns = [
        batch.ids,
        batch.labels,
        *(_per_point(column, ink) for column in (ink.points[:, 0], ink.points[:, 1], ink.times, ink.pressures)),
        _per_stroke(ink.colors, pa.string(), ink),
        _per_stroke(ink.widths, pa.float64(), ink),
        [info.mm_per_unit for info in infos],
        batch.ordered,
        [ENCODER.encode(fields).decode() if fields else None for fields in map(fields_of, infos)],
    ]
    return pa.record_batch(columns, SCHEMA)


def _per_point(column: Floats | None, ink: Ink) -> pa.Array:
    if column is None:
        return pa.nulls(len(ink), _PER_POINT)
    strokes = pa.ListArray.from_arrays(ink.stroke_starts, pa.array(column, pa.float64()))
    return pa.ListArray.from_arrays(ink.sketch_starts, strokes)


def _per_stroke(column: Any, kind: pa.DataType, ink: Ink) -> pa.Array:
    if column is None:
        return pa.nulls(len(ink), pa.list_(kind))
    return pa.ListArray.from_arrays(ink.sketch_starts, pa.array(column, kind))
