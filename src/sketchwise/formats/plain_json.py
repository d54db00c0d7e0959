"""`.json`: a Quick, Draw! row or a list of them, or strokes as drawing programs usually dump them.

Strokes stand bare or under "strokes". A stroke is a list of points, an object with "points", or an object with lists
"x" and "y". A point is [x, y], [x, y, time], [x, y, pressure], or an object with "x" and "y".
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats import marks, ndjson
from sketchwise.formats.figures import Stroke
from sketchwise.formats.json_tree import ENCODER, parse_json
from sketchwise.formats.rows import rows_of
from sketchwise.formats.sources import OtherContentError, Source
from sketchwise.formats.svg_erasers import ERASER, erased

_TIME, _PRESSURE = ("t", "time", "timestamp"), ("pressure", "p", "force")
_COLOR, _WIDTH = ("color", "penColor", "brushColor", "strokeColor"), ("width", "strokeWidth", "size")
_STROKE = ("stroke", "strokeId", "stroke_id")
_TOOL, _ERASERS = ("tool", "compositeOperation", "globalCompositeOperation"), ("eraser", "erase", "destination-out")


def read(source: Source) -> Iterator[Sketch | Sketches]:
    content = source.read_bytes()
    if _has_rows_a_line(content):
        yield from ndjson.read(source)
        return
    document = parse_json(content)
    if isinstance(document, dict) and (module := _whiteboard_of(document)):
        yield from import_module(f"sketchwise.formats.{module}").read(source)
        return
    rows = document if isinstance(document, list) and any(map(_is_row, document)) else [document]
    if not any(map(_is_row, rows)):
        rows = [_bare_row(document)]
    for number, row in enumerate(rows, 1):
        place = source.id_of(number, len(rows))
        try:
            yield _without_erasers(ndjson.sketch_of(_as_quickdraw(row), source, place), row)
        except InputError as fault:
            yield source.failed(fault, place)


def pack(batch: Sketches) -> bytes:
    return b",\n".join(map(ENCODER.encode, rows_of(batch)))


def write(packs: Iterable[bytes], file: IO[bytes]) -> None:
    for at, rows in enumerate(packs):
        file.write((b",\n" if at else b"[\n") + rows)
    file.write(b"\n]\n")


def _has_rows_a_line(content: bytes) -> bool:
    first, _, rest = content[: 1 << 20].strip().partition(b"\n")
    return b'"drawing"' in first and first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")


def _whiteboard_of(document: dict[str, Any]) -> str | None:
    if str(document.get("type")).startswith("excalidraw"):
        return "excalidraw"
    return "tldraw" if "tldrawFileFormatVersion" in document else None


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), list) for key in ("drawing", "strokes"))


def _is_point(value: Any) -> bool:
    if isinstance(value, dict):
        return type(value.get("x")) in (int, float) and "y" in value
    return isinstance(value, list) and len(value) in (2, 3) and type(value[0]) in (int, float)


def _is_stroke(value: Any) -> bool:
    if isinstance(value, dict):
        return isinstance(value.get("points", value.get("x")), list)
    return isinstance(value, list) and bool(value) and all(map(_is_point, value))


def _is_columns(value: Any) -> bool:
    """Whether a stroke could be Quick, Draw!'s [xs, ys] or [xs, ys, times]."""
    return (
        isinstance(value, list)
        and len(value) in (2, 3)
        and all(isinstance(run, list) and run and len(run) == len(value[0]) for run in value)
        and type(value[0][0]) in (int, float)
    )


def _bare_row(document: Any) -> dict[str, Any]:
    if isinstance(document, list) and document:
        as_points, as_columns = any(map(_is_stroke, document)), all(map(_is_columns, document))
        if as_columns and all(map(_is_stroke, document)):
            raise InputError('its strokes could be points or [xs, ys]: wrap them in {"strokes": …} or {"drawing": …}')
        if as_points or as_columns:
            return {"drawing" if as_columns else "strokes": document}
    if _is_stroke(document):
        return {"strokes": _split(document) if isinstance(document, list) else [document]}
    raise OtherContentError('its JSON holds no strokes: expected "drawing", "strokes" or a list of strokes')


def _split(points: list[Any]) -> list[list[Any]]:
    """Cut one list of all the points into strokes, if they say which stroke they are in."""
    numbers = [_first(point, _STROKE) if isinstance(point, dict) else None for point in points]
    if not _known(numbers):  # these could also be each point's own id, or its time
        numbers = [point.get("id") if isinstance(point, dict) else [*point, None][2] for point in points]
        seen = [number for number, _ in groupby(numbers)]
        counts = seen != [0, 1] and seen in ([*range(len(seen))], [*range(1, len(seen) + 1)])
        if len(seen) == 1 or 2 * len(seen) > len(points) or not (counts or isinstance(points[0], dict)):
            return [points]
    runs = groupby(zip(numbers, points, strict=True), itemgetter(0))
    return [[point if isinstance(point, dict) else point[:2] for _, point in run] for _, run in runs]


def _without_erasers(sketch: Sketch, row: dict[str, Any]) -> Sketch:
    given = [] if sketch.error or isinstance(row.get("drawing"), list) else row["strokes"]
    if not any(erases := [isinstance(stroke, dict) and _first(stroke, _TOOL) in _ERASERS for stroke in given]):
        return sketch
    colors = [ERASER if is_eraser else color for is_eraser, color in zip(erases, sketch.colors, strict=True)]
    strokes = map(Stroke, sketch.strokes, colors, sketch.widths, sketch.times, sketch.pressures)
    ink = marks.sketch_of(erased([stroke for stroke in strokes if stroke.color != ERASER or stroke.width])).ink
    return Sketch.trusted(ink, sketch.info)


def _as_quickdraw(row: Any) -> dict[str, Any]:
    if not _is_row(row):
        raise InputError('expected an object with "drawing" or "strokes"')
    if isinstance(row.get("drawing"), list):
        return row
    row = dict(row)
    for key, other in ("key_id", "id"), ("word", "label"):
        if key not in row and other in row:
            row[key] = row.pop(other)
    given = row.pop("strokes")
    if all(map(_is_columns, given)) and not all(map(_is_stroke, given)):
        return row | {"drawing": given}
    keys = "x", "y", _third_key(given)
    strokes = [_stroke_of(stroke, index, keys) for index, stroke in enumerate(given)]
    return (
        {key: [stroke[key] for stroke in strokes] for key in ("colors", "widths", "pressures")}
        | row
        | {"drawing": [stroke["drawing"] for stroke in strokes]}
    )


def _third_key(strokes: list[Any]) -> str:
    """Return what the third number of a point is: programs put the time there, or the pressure."""
    runs = [stroke.get("points") if isinstance(stroke, dict) else stroke for stroke in strokes]
    points = [point for run in runs if isinstance(run, list) for point in run]
    thirds = [point[2] for point in points if isinstance(point, list) and len(point) == 3]
    if len(thirds) < 3 or not all(type(third) in (int, float) and 0 <= third <= 1 for third in thirds):
        return "t"
    if set(thirds) == {0, 1}:
        raise InputError("its points end in 0 or 1, like sketch-rnn's moves: save those as .npz, or give [x, y] points")
    return "p" if any(thirds) else "t"


def _stroke_of(stroke: Any, index: int, keys: tuple[str, ...]) -> dict[str, Any]:
    style = stroke if isinstance(stroke, dict) else {}
    points = style.get("points") if style else stroke
    if points is None and "x" in style:
        x, y, times, pressures = style["x"], style.get("y"), _first(style, _TIME), _first(style, _PRESSURE)
    elif isinstance(points, list) and all(map(_is_point, points)):
        points = [point if isinstance(point, dict) else dict(zip(keys, point, strict=False)) for point in points]
        x, y, times, pressures = ([_first(point, key) for point in points] for key in ("x", "y", _TIME, _PRESSURE))
    else:
        raise InputError(f'stroke {index} should be a list of points, each [x, y] or {{"x": …, "y": …}}')
    return {
        "drawing": [x, y, times] if _known(times) else [x, y],
        "pressures": pressures if _known(pressures) else None,
        "colors": _first(style, _COLOR),
        "widths": _first(style, _WIDTH),
    }


def _first(values: dict[str, Any], keys: Iterable[str]) -> Any:
    return next((values[key] for key in keys if key in values), None)


def _known(column: Any) -> bool:
    return isinstance(column, list) and column.count(None) < len(column)
