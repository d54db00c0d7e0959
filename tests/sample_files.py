"""A file of any format, holding the strokes given. The tests and the fuzzer's seeds are made with it."""

import gzip
import io
import json
import struct

import numpy as np
from PIL import Image

from sketchwise.core.shapes import Page
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.reading import read_source
from sketchwise.formats.sources import Source
from sketchwise.formats.table import format_of

HOUSE = [[(20, 100), (20, 200), (180, 200), (180, 100)], [(10, 80), (100, 10), (190, 80)]]


def written(name, *sketches):
    row, file = format_of(name), io.BytesIO()
    if row.holds_one:
        row.writing.write_page(Page.as_drawn(*sketches), file)
    else:
        row.writing.write([row.writing.pack(Sketches(sketches))], file)
    return file.getvalue()


def opened(name, content):
    """All the sketches and failures in a file."""
    found = read_source(Source.of_bytes(name, content.encode() if isinstance(content, str) else content))
    return [sketch for part in found for sketch in (part if isinstance(part, Sketches) else [part])]


def error_in(name, content):
    (sketch,) = opened(name, content)
    return sketch.error


def points_of(sketch):
    return [stroke.tolist() for stroke in sketch.strokes]


def quickdraw_record(strokes, key=7):
    runs = [struct.pack("<H", len(stroke)) + np.array(stroke, np.uint8).T.tobytes() for stroke in strokes]
    return struct.pack("<Q2s?IH", key, b"NZ", True, 1488400896, len(runs)) + b"".join(runs)


def notebook(*pages):
    body = "".join(f'<page width="595" height="842"><layer>{page}</layer></page>' for page in pages)
    return gzip.compress(f'<xournal fileversion="4">{body}</xournal>'.encode())


def _xournal(strokes):
    texts = (" ".join(map(str, np.ravel(stroke))) for stroke in strokes)
    return notebook("".join(f'<stroke tool="pen" color="blue" width="1.4">{text}</stroke>' for text in texts))


def _tldraw(strokes):
    records = [{"typeName": "page", "id": "page:a", "index": "a1"}]
    for at, stroke in enumerate(strokes):
        segment = {"type": "free", "points": [{"x": x, "y": y, "z": 0.5} for x, y in np.array(stroke).tolist()]}
        place = {"id": f"shape:{at}", "parentId": "page:a", "index": f"a{at:05}", "x": 0, "y": 0, "rotation": 0}
        records.append({"typeName": "shape", "type": "draw", **place, "props": {"segments": [segment], "size": "m"}})
    return json.dumps({"tldrawFileFormatVersion": 1, "schema": {}, "records": records}).encode()


def _pixels(strokes, kind):
    Image.open(io.BytesIO(file_of("png", strokes))).convert("RGB").save(file := io.BytesIO(), kind)
    return file.getvalue()


_MAKERS = {
    "bin": quickdraw_record,
    "xournal": _xournal,
    "tldraw": _tldraw,
    "picture": lambda strokes: _pixels(strokes, "JPEG"),
    "pdf": lambda strokes: _pixels(strokes, "PDF"),
}


def file_of(format_name, strokes):
    if format_name in _MAKERS:
        return _MAKERS[format_name](strokes)
    return written(f"a.{format_name}", Sketch(strokes))


def check_survives(name, content):
    """Any bytes give failures that name the file, or sketches that can be written and read again."""
    found = opened(name, content)
    assert found
    for sketch in found:
        if sketch.error:
            assert sketch.error.startswith(name)
            json.dumps(sketch.error, ensure_ascii=False).encode()
        elif sketch.raster is None:
            (back,) = opened("a.ndjson", written("a.ndjson", sketch))
            assert back.error is None, back.error
