"""InkML, as Office, OneNote, pen tablets and the handwriting data sets write it. A file is one sketch."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_POINTS
from sketchwise.core.sketch import Sketch
from sketchwise.formats.inkml_contexts import MM_PER, Context, Definitions, number_of
from sketchwise.formats.inkml_traces import decode_trace
from sketchwise.formats.json_tree import parse_json
from sketchwise.formats.rows import OWN_KEYS, as_name
from sketchwise.formats.sources import OtherContentError, Source
from sketchwise.formats.table import unpacked_name
from sketchwise.formats.xml_tree import local_name, parse_xml

OWN_ANNOTATION = "sketchwise"  # a JSON object with the id, `ordered` and the fields


@dataclass
class _Trace:
    texts: list[str]  # more than one if other traces continue it
    context: Context
    time_offset: float


class _Stroke(NamedTuple):
    points: Floats
    times: Floats | None
    pressures: Floats | None
    context: Context


def read(source: Source) -> Iterator[Sketch]:
    root = parse_xml(source.read_bytes())
    if local_name(root) == "svg":  # .xml is anyone's suffix
        yield from import_module("sketchwise.formats.svg").read(source)
        return
    inks = [root] if local_name(root) == "ink" else root.findall("{*}ink") or root.findall(".//{*}ink")[:1]
    if not inks:
        is_meant_as_ink = unpacked_name(source.name).endswith(".inkml")
        raise (InputError if is_meant_as_ink else OtherContentError)("its XML is not InkML: it has no <ink>")
    if any(mapping.get("type", "identity") != "identity" for mapping in root.iterfind(".//{*}canvasTransform/*")):
        source.left_out("canvas transforms, so the ink is in the device's coordinates")
    definitions = Definitions(root)
    for number, ink in enumerate(inks, 1):
        sketch = _sketch_of(_Walk(definitions).traces_in(ink))
        yield sketch.replace(**{"id": source.id_of(number, len(inks))} | _annotations(ink))


class _Walk:
    """Gathers the traces that are drawn, each with the context in force at its place."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.traces: list[_Trace] = []
        self.seen: dict[Element, _Trace | None] = {}

    def traces_in(self, ink: Element) -> list[_Trace]:
        stored = {part for block in ink.iterfind("{*}definitions") for part in block.iter()}
        context = Context()
        for child in ink:
            if local_name(child) in ("context", "traceFormat", "brush"):
                context = self.definitions.applied(child, context)
            waiting = [(child, context)]
            while waiting:
                element, outer = waiting.pop()
                if element in self.seen or (kind := local_name(element)) not in ("trace", "traceGroup", "traceView"):
                    continue
                self.seen[element], inner = None, self.definitions.applied(element, outer)
                if kind == "trace":
                    self._add(element, inner)
                # A view of ink that is on the page already only groups it.
                elif (viewed := self.definitions.find(element, "traceDataRef")) is not None and viewed in stored:
                    waiting.append((viewed, inner))
                waiting += [(part, inner) for part in reversed(element)]
        return self.traces

    def _add(self, element: Element, context: Context) -> None:
        if element.get("type") == "penUp" or context.brush.erases:
            return
        prior = self.definitions.find(element, "priorRef") if element.get("continuation") else None
        if prior is None or not (trace := self.seen.get(prior)):
            self.traces.append(trace := _Trace([], context, number_of(element.get("timeOffset")) or 0))
        trace.texts.append(element.text or "")
        self.seen[element] = trace


@np.errstate(all="ignore")  # absurd numbers become infinite, and `Sketch` refuses them
def _sketch_of(traces: list[_Trace]) -> Sketch:
    if sum(text.count(",") for trace in traces for text in trace.texts) > MAX_POINTS:
        raise LimitError(f"it is past the limit of {MAX_POINTS:,} points in one sketch")
    strokes: list[_Stroke] = []
    for index, trace in enumerate(traces):
        try:
            strokes += _strokes_of(trace)
        except InputError as fault:
            raise InputError(f"trace {index}: {fault}") from None
    counted = all((stroke.points % 1 == 0).all() for stroke in strokes)
    sizes = [_mm_per_value(stroke.context, counted) for stroke in strokes]
    # All is brought to the first trace's x unit, since a device's axes, or two devices, may differ.
    unit = next((size[0] for size in sizes if size), None)
    hardest = max((np.fmax.reduce(s.pressures) for s in strokes if s.pressures is not None), default=1)
    return Sketch(
        [
            s.points * np.divide(size, unit) if size and unit else s.points
            for s, size in zip(strokes, sizes, strict=True)
        ],
        times=[stroke.times for stroke in strokes],
        pressures=[_pressures_of(stroke, hardest) for stroke in strokes],
        colors=[stroke.context.brush.ink_color for stroke in strokes],
        widths=[_width_of(stroke.context, unit) for stroke in strokes],
        mm_per_unit=unit,
    )


def _strokes_of(trace: _Trace) -> Iterator[_Stroke]:
    channels = dict(trace.context.channels)
    if not {"X", "Y"} <= channels.keys():
        raise InputError("its format has no X and Y channels")
    values = decode_trace(",".join(trace.texts), len(trace.context.channels))
    columns = {name: values[:, at] for at, (name, _) in enumerate(trace.context.channels)}
    points = np.column_stack(
        [columns[name] * (-1 if channels[name].get("orientation") == "-ve" else 1) for name in "XY"]
    )
    times, pressures = (None if np.isnan(columns.get(name, np.nan)).all() else columns[name].copy() for name in "TF")
    if times is not None:
        times *= 1000 if channels["T"].get("units") == "s" else 1
        times += 0 if "respectTo" in channels["T"] else trace.time_offset
    touching = columns["S"] != 0 if "S" in columns else np.ones(len(points), bool)  # the switch in the pen's tip
    for first, last in np.flatnonzero(np.diff(touching, prepend=False, append=False)).reshape(-1, 2):
        timed, pressed = (None if column is None else column[first:last] for column in (times, pressures))
        yield _Stroke(points[first:last], timed, pressed, trace.context)


def _mm_per_value(context: Context, counted: bool) -> tuple[float, float] | None:
    """Devices write whole counts of their resolution, even where a channel names a unit; others write the unit."""
    sizes = []
    for name in "XY":
        stated, count = MM_PER.get(dict(context.channels)[name].get("units", "")), context.mm_per_count.get(name)
        sizes.append(count if count and (counted or not stated) else stated)
    across, down = sizes
    return (across, down) if across and down else None


def _pressures_of(stroke: _Stroke, hardest: float) -> Floats | None:
    if stroke.pressures is None:
        return None
    most = number_of(dict(stroke.context.channels)["F"].get("max"))
    return stroke.pressures / (most if most and most > 0 else max(1, hardest))


def _width_of(context: Context, mm_per_unit: float | None) -> float | None:
    width, mm = context.brush.width, MM_PER.get(context.brush.width_units or "")
    if width is None or not mm:
        return width
    return width * mm / mm_per_unit if mm_per_unit else None


def _annotations(ink: Element) -> dict[str, Any]:
    texts = {note.get("type", "note"): (note.text or "").strip() for note in ink.iterfind("{*}annotation")}
    label, own = texts.pop("truth", None) or texts.pop("label", None), texts.pop(OWN_ANNOTATION, None)
    found: dict[str, Any] = {
        "label": label,
        "fields": {kind: text for kind, text in texts.items() if text and kind not in OWN_KEYS},
    }
    if own and isinstance(row := parse_json(own.encode()), dict):
        found |= {"id": key} if (key := as_name(row.get("key_id"), "key_id")) else {}
        found |= {"ordered": row.get("ordered") is not False, "fields": {k: row[k] for k in row if k not in OWN_KEYS}}
    return found
