"""Excalidraw scenes. Groups and frames need no handling, as every element has the board's own coordinates."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from sketchwise.core.arrays import Points
from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Sketch
from sketchwise.formats import curves, marks
from sketchwise.formats.figures import Stroke
from sketchwise.formats.json_tree import parse_json
from sketchwise.formats.sources import Source

# How wide freedraw looks, in multiples of its strokeWidth: drawn with a mouse, at half pressure, and with no thinning.
SIMULATED_WIDTH, PRESSED_WIDTH, CONSTANT_WIDTH = 3.2, 6.0, 2.8
CORNER_REACH = 1.17  # Excalidraw's corners are parabolas, which reach this many radii to cut as deep as a circle
_LINEAR = "freedraw", "line", "arrow", "draw"  # "draw" is the first releases' freehand line
_NOT_INK = {"text": marks.TEXT, "image": marks.PICTURES, "frame": None, "magicframe": None, "selection": None}
_HEADS = {  # kind, greatest length in pixels, half angle in degrees
    "arrow": ("open", 25, 20),
    "bar": ("bar", 15, 90),
    "dot": ("dot", 15, 25),
    "circle": ("dot", 15, 25),
    "triangle": ("triangle", 15, 25),
    "diamond": ("diamond", 24, 25),
    "one": ("tick", 20, 25),
    "many": ("fork", 20, 25),
}
_Positive = Annotated[float, Meta(gt=0)]


class _SceneNotes(Struct, rename="camel"):
    """What `excalidraw_writer` adds to a scene. Excalidraw drops it on saving, when it may no longer be true."""

    label: str | None = None
    mm_per_unit: _Positive | None = None
    ordered: bool = True
    scale: _Positive = 1


class _StrokeNotes(Struct, rename="camel"):
    stand_ins: list[str] = []  # which of "color", "width" and "pressures" the stroke did not have
    times: list[float | None] | None = None
    own: list[Annotated[int, Meta(ge=0)]] | None = None  # which points are the stroke's, and were not filled in


class _Scene(Struct):
    elements: list[dict[str, Any]]
    sketchwise: _SceneNotes | None = None


class _Roundness(Struct):
    type: int = 2
    value: float | None = None


class _Element(Struct, rename="camel"):
    type: str
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    angle: float = 0
    stroke_color: str = "#1e1e1e"
    background_color: str = "transparent"
    stroke_width: Annotated[float, Meta(ge=0)] = 1
    stroke_style: str = "solid"
    stroke_sharpness: str = "sharp"  # what came before `roundness`
    stroke_options: dict[str, Any] | None = None
    opacity: float = 100
    roundness: _Roundness | None = None
    elbowed: bool = False
    points: list[list[float]] = []
    pressures: list[float | None] = []
    simulate_pressure: bool = True
    start_arrowhead: str | None = None
    end_arrowhead: str | None = "arrow"
    custom_data: dict[str, Any] | None = None


def read(source: Source) -> Iterator[Sketch]:
    content = parse_json(source.read_bytes())
    with marks.placed("not an Excalidraw scene"):
        scene = marks.typed(content, _Scene)
    notes = scene.sketchwise or _SceneNotes()
    strokes = marks.gathered(
        stroke._replace(points=stroke.points / notes.scale, width=stroke.width and stroke.width / notes.scale)
        for stroke in _strokes(scene, source)
    )
    yield marks.sketch_of(strokes, label=notes.label, mm_per_unit=notes.mm_per_unit, ordered=notes.ordered)


def _strokes(scene: _Scene, source: Source) -> Iterator[Stroke]:
    for at, fields in enumerate(scene.elements):
        kind = str(fields.get("type"))
        if fields.get("isDeleted"):
            continue
        if kind not in (*_LINEAR, "rectangle", "diamond", "ellipse"):
            if what := _NOT_INK.get(kind, "embedded pages and other widgets"):
                source.left_out(what)
            continue
        with marks.placed(f"element {at}"):
            element = marks.typed(fields, _Element)
            fill = marks.css_color(element.background_color, element.opacity / 100)
            if not (color := marks.css_color(element.stroke_color, element.opacity / 100) or fill):
                continue
            if kind == "freedraw":
                yield _freedraw(element, color, scene.sketchwise is not None)
                continue
            if fill and kind not in _LINEAR:
                source.left_out(marks.FILLS)
            if element.stroke_style != "solid":
                source.left_out(marks.DASHES)
            lines = _linear(element) if kind in _LINEAR else [_outline(element)]
            yield from (Stroke(_on_board(line, element, lines[0]), color, element.stroke_width) for line in lines)


def _on_board(line: Points, element: _Element, body: Points) -> Points:
    if element.angle and len(body):
        line = curves.turned(line, element.angle, curves.middle_of(body))
    return line + np.array([element.x, element.y])


def _points(element: _Element) -> Points:
    if any(len(point) < 2 for point in element.points):
        raise InputError("a point needs an x and a y")
    return np.array([point[:2] for point in element.points]).reshape(-1, 2)


def _freedraw(element: _Element, color: str, untouched: bool) -> Stroke:
    points = _points(element)
    ours = (element.custom_data or {}).get("sketchwise")
    notes = marks.typed(ours or {}, _StrokeNotes)
    pressed = not element.simulate_pressure and len(element.pressures) == len(points)
    pressures = np.array(element.pressures, np.float64).clip(0, 1) if pressed else None
    own: slice | list[int] = slice(None)
    if notes.own and max(notes.own) < len(points):
        own = notes.own
    elif not ours and len(points) == 2 and math.dist(*points) < 1e-3:  # how Excalidraw stores a dot
        own = slice(1)
    times = np.array(notes.times, np.float64) if notes.times and len(notes.times) == len(points[own]) else None
    constant = (element.stroke_options or {}).get("variability") == "constant"
    factor = CONSTANT_WIDTH if constant else SIMULATED_WIDTH if element.simulate_pressure else PRESSED_WIDTH
    return Stroke(
        _on_board(points[own], element, points),
        None if untouched and "color" in notes.stand_ins else color,
        None if untouched and "width" in notes.stand_ins else element.stroke_width * factor,
        times,
        None if pressures is None or "pressures" in notes.stand_ins else pressures[own],
    )


def _linear(element: _Element) -> list[Points]:
    points = _points(element) if element.points else np.array([(0, 0), (element.width, element.height)])
    rounded = element.roundness or element.stroke_sharpness == "round" or element.type == "draw"
    lines = [shaft := curves.spline(points) if rounded and not element.elbowed else points]
    if element.type == "arrow" and len(points) > 1:
        for head, way in (element.start_arrowhead, -1), (element.end_arrowhead, 1):
            if head:  # such as "triangle_outline" or "cardinality_one_or_many"
                kind, length, degrees = _HEADS.get(head.removesuffix("_outline").split("_")[-1], _HEADS["arrow"])
                lines += curves.arrowhead(shaft[::way], kind, min(length, math.dist(*points[::way][-2:]) / 2), degrees)
    return lines


def _outline(element: _Element) -> Points:
    width, height = element.width, element.height
    if element.type == "ellipse":
        return curves.oval(width, height)
    if element.type == "diamond":
        return curves.polygon((width / 2, 0), (width, height / 2), (width / 2, height), (0, height / 2))
    reach = min(width, height) / 4 if element.roundness or element.stroke_sharpness == "round" else 0
    if element.roundness and element.roundness.type == 3:  # adaptive: large boxes share one radius
        reach = min(reach, 32 if element.roundness.value is None else element.roundness.value)
    return curves.box(width, height, reach / CORNER_REACH, reach / CORNER_REACH)
