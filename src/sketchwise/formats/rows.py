"""A sketch as a Quick, Draw! row: `{"key_id": "7", "word": "cat", "drawing": [[xs, ys], [xs, ys, ms], ...]}`."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, repeat
from typing import Any

import msgspec
import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, starts_of, take_runs
from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.json_tree import parse_json

STYLE_KEYS = frozenset({"colors", "widths", "pressures", "mm_per_unit", "ordered"})
OWN_KEYS = STYLE_KEYS | {"key_id", "word", "drawing"}


def parse_row(row: bytes | dict[str, Any]) -> Sketch:
    """Return the sketch in one row, given as JSON or as a dict. Its other keys go to `fields`.

    >>> parse_row(b'{"key_id": 7, "drawing": [[[0, 9], [0, 4]]], "writer": "a"}').fields
    {'writer': 'a'}
    >>> parse_row({"drawing": [[[0, 9], [0]]]})
    Traceback (most recent call last):
    sketchwise.core.errors.InputError: stroke 0 has 2 x values but 1 y values
    """
    row = parse_json(row) if isinstance(row, bytes) else row
    if not isinstance(row, dict) or not isinstance(drawing := row.get("drawing"), list):
        raise InputError('a row needs "drawing", a list of strokes such as [[[x0, x1], [y0, y1]]]')
    for index, stroke in enumerate(drawing):
        _check_stroke(stroke, index)
    for key in "colors", "widths", "pressures":
        if not isinstance(row.get(key), list | None):
            raise InputError(f'"{key}" should be a list with one entry a stroke')
    if type(row.get("mm_per_unit")) not in (int, float, type(None)) or not isinstance(row.get("ordered"), bool | None):
        raise InputError('"mm_per_unit" should be a number, and "ordered" true or false')
    return Sketch(
        [_points_of(stroke, index) for index, stroke in enumerate(drawing)],
        times=[stroke[2] if len(stroke) > 2 else None for stroke in drawing],
        pressures=row.get("pressures"),
        colors=row.get("colors"),
        widths=row.get("widths"),
        id=as_name(row.get("key_id"), "key_id"),
        label=as_name(row.get("word"), "word"),
        mm_per_unit=row.get("mm_per_unit"),
        ordered=row.get("ordered") is not False,
        fields={key: value for key, value in row.items() if key not in OWN_KEYS},
    )


def as_name(value: Any, key: str) -> str | None:
    """Return an id or a label as text. Digits are often given as numbers."""
    if isinstance(value, list | dict):
        raise InputError(f'"{key}" should be text')
    return None if value is None else str(value) or None


def infos_of(
    ids: Iterable[str], labels: Iterable[str | None], source: str, fields: Iterable[dict[str, Any]]
) -> tuple[Info, ...]:
    """Return an `Info` for each of a file's rows, in a third of the time that calling `Info` would take."""
    shared = {name: repeat(value) for name, value in Info(source=source)._asdict().items()}
    columns = shared | {"id": ids, "label": labels, "fields": fields}
    return tuple(map(tuple.__new__, repeat(Info), zip(*columns.values(), strict=False)))


def row_of(sketch: Sketch) -> dict[str, Any]:
    """Return the row that `parse_row` would read back as the same sketch.

    >>> row_of(Sketch([[(0, 0), (9, 4)]], label="tick", widths=[1.5]))
    {'word': 'tick', 'drawing': [[[0, 9], [0, 4]]], 'widths': [1.5]}
    """
    row = next(rows_of(Sketches([sketch])))
    return row | {"drawing": msgspec.json.decode(row["drawing"])}


def rows_of(sketches: Sketches) -> Iterator[dict[str, Any]]:
    """`row_of` for a whole batch, for msgspec to encode: each drawing is JSON already."""
    ink, starts = sketches.ink, sketches.ink.stroke_starts
    drawings = _drawings(ink)
    styles: dict[str, list[Any]] = {}
    if ink.colors is not None:
        styles["colors"] = ink.colors.tolist()
    if ink.widths is not None:
        styles["widths"] = spelled(ink.widths).tolist()
    if ink.pressures is not None:
        styles["pressures"] = _by_stroke(ink.pressures, starts)
    for info, (first, last) in zip(sketches.infos, pairwise(ink.sketch_starts.tolist()), strict=True):
        row: dict[str, Any] = {key: name for key, name in (("key_id", info.id), ("word", info.label)) if name}
        row |= fields_of(info)
        if info.mm_per_unit:
            row["mm_per_unit"] = info.mm_per_unit
        if not info.ordered:
            row["ordered"] = False
        row["drawing"] = msgspec.Raw(b"[[[%b]]]" % next(drawings) if last > first else b"[]")
        for key, column in styles.items():
            if column[first:last].count(None) < last - first:
                row[key] = column[first:last]
        yield row


def fields_of(info: Info) -> dict[str, Any]:
    """Return what is stored beside a sketch's strokes, id, label and size."""
    if clash := OWN_KEYS.intersection(info.fields):
        raise InputError(
            f"{info.id or 'a sketch'} has a field called {min(clash)!r}, which rows keep for their own use"
        )
    if info.picture and info.picture.homography is not None:
        return {**info.fields, "homography": info.picture.homography.tolist()}
    return dict(info.fields)


def _check_stroke(stroke: Any, index: int) -> None:
    if not (isinstance(stroke, list) and len(stroke) in (2, 3) and all(isinstance(run, list) for run in stroke)):
        raise InputError(f"stroke {index} should be [xs, ys] or [xs, ys, times], each a list of numbers")
    for name, run in zip(("y values", "times"), stroke[1:], strict=False):
        if len(run) != len(stroke[0]):
            raise InputError(f"stroke {index} has {len(stroke[0])} x values but {len(run)} {name}")


def _points_of(stroke: list[list[Any]], index: int) -> Floats:
    try:
        return np.array(stroke[:2], np.float64).T
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"stroke {index} holds something other than numbers") from None


def spelled(column: Floats) -> np.ndarray:
    """Spell whole numbers without a point, as Quick, Draw! does, and what is missing as None."""
    whole = (column == np.rint(column)) & (np.abs(column) < 2**53)
    if whole.all():
        return column.astype(np.int64)
    numbers = column.astype(object)
    numbers[whole], numbers[np.isnan(column)] = column[whole].astype(np.int64), None
    return numbers


def _drawings(ink: Ink) -> Iterator[bytes]:
    """Yield the JSON of each drawing that has strokes, without its three outer pairs of brackets.

    All the numbers are encoded as one list, and the brackets are put in afterwards: lists for every stroke would keep
    the garbage collector busy.
    """
    if not (count := ink.stroke_count):
        return
    columns, present = [*ink.points.T], [np.ones(count, bool)] * 2
    if ink.times is not None:
        columns, present = [*columns, ink.times], [*present, _known(ink.times, ink.stroke_starts)]
    strokes, axes = np.nonzero(np.transpose(present))  # each list of numbers, in the order in which they are written
    starts = starts_of(np.tile(np.diff(ink.stroke_starts), len(columns)))
    order, list_starts = take_runs(starts, axes * count + strokes)
    text = np.frombuffer(bytearray(msgspec.json.encode(spelled(np.concatenate(columns)[order]).tolist())[1:-1]), "u1")
    between = np.flatnonzero(text == ord(","))[list_starts[1:-1] - 1]
    begins_sketch = np.zeros(count + 1, bool)
    begins_sketch[ink.sketch_starts] = True
    text[between] = np.where(axes[1:], ord("a"), np.where(begins_sketch[strokes[1:]], ord("d"), ord("s")))
    yield from text.tobytes().replace(b"a", b"],[").replace(b"s", b"]],[[").split(b"d")  # no number has those letters


def _by_stroke(column: Floats, starts: Indexes) -> list[Any]:
    values, known = spelled(column).tolist(), _known(column, starts).tolist()
    return [values[a:b] if has else None for (a, b), has in zip(pairwise(starts.tolist()), known, strict=True)]


def _known(column: Floats, starts: Indexes) -> Flags:
    """Which strokes have a value at any of their points."""
    return np.logical_or.reduceat(~np.isnan(column), starts[:-1])
