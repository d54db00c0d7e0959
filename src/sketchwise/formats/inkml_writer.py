"""A page as InkML. Shapes become strokes, since InkML holds nothing else."""

import json
from typing import IO

import numpy as np

from sketchwise.core.preview import element, escaped
from sketchwise.core.shapes import Page
from sketchwise.core.sketch import Sketch
from sketchwise.formats.flattening import flattened
from sketchwise.formats.inkml import OWN_ANNOTATION
from sketchwise.formats.json_tree import ENCODER
from sketchwise.formats.rows import fields_of, spelled

_CHANNEL_ATTRIBUTES: dict[str, dict[str, object]] = {"T": {"units": "ms"}, "F": {"min": 0, "max": 1}}


def write_page(page: Page, file: IO[bytes]) -> None:
    sketch = flattened(page)
    contexts: dict[str, str] = {}  # by their channels, such as "XYT", which are also their ids
    brushes: dict[tuple[str | None, float | None], str] = {}
    traces = []
    pens = zip(sketch.colors, sketch.widths, strict=True)
    for points, times, pressures, pen in zip(sketch.strokes, sketch.times, sketch.pressures, pens, strict=True):
        columns = {"X": points[:, 0], "Y": points[:, 1], "T": times, "F": pressures}
        given = {name: column for name, column in columns.items() if column is not None}
        if (channels := "".join(given)) not in contexts:
            contexts[channels] = _context(channels, sketch.mm_per_unit)
        brush = None if pen == (None, None) else "#" + brushes.setdefault(pen, f"pen{len(brushes)}")
        rows = ENCODER.encode(spelled(np.column_stack(list(given.values()))).tolist()).decode()[2:-2]
        text = rows.replace(",", " ").replace("] [", ",").replace("null", "?")
        traces.append(element("trace", text, contextRef=f"#{channels}", brushRef=brush))
    definitions = [*contexts.values(), *(_brush(name, *pen, sketch.mm_per_unit) for pen, name in brushes.items())]
    body = [*_annotations(sketch), element("definitions", _lines(definitions)), *traces]
    ink = element("ink", _lines(body), xmlns="http://www.w3.org/2003/InkML")
    file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{ink}\n'.encode())


def _lines(elements: list[str]) -> str:
    return "\n".join(["", *elements, ""])


def _context(channels: str, mm_per_unit: float | None) -> str:
    listed = [element("channel", name=name, type="double", **_CHANNEL_ATTRIBUTES.get(name, {})) for name in channels]
    device = element("traceFormat", "".join(listed))
    if mm_per_unit:
        resolution = {"name": "resolution", "value": 1 / mm_per_unit, "units": "1/mm"}
        properties = [element("channelProperty", channel=name, **resolution) for name in "XY"]
        device += element("channelProperties", "".join(properties))
    return element("context", element("inkSource", device, **{"xml:id": f"{channels}-source"}), **{"xml:id": channels})


def _brush(name: str, color: str | None, width: float | None, mm_per_unit: float | None) -> str:
    properties: dict[str, dict[str, object]] = {}
    if width is not None:
        size: dict[str, object] = {"value": width * (mm_per_unit or 1), "units": "mm" if mm_per_unit else None}
        properties |= {"width": size, "height": size}
    if color:
        properties["color"] = {"value": color[:7]}
        if color[7:]:
            properties["transparency"] = {"value": 255 - int(color[7:], 16)}
    listed = [element("brushProperty", name=key, **attributes) for key, attributes in properties.items()]
    return element("brush", "".join(listed), **{"xml:id": name})


def _annotations(sketch: Sketch) -> list[str]:
    own = fields_of(sketch.info) | ({"key_id": sketch.id} if sketch.id else {})
    own |= {} if sketch.info.ordered else {"ordered": False}
    # As ASCII, since XML cannot hold every character.
    texts = {"truth": sketch.label, OWN_ANNOTATION: own and json.dumps(json.loads(ENCODER.encode(own)))}
    return [element("annotation", escaped(text), type=kind) for kind, text in texts.items() if text]
