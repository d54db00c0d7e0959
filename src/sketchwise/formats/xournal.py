"""Xournal and Xournal++ notebooks: gzipped XML, or a zip that holds `content.xml`. A page with ink is a sketch."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.checking import hex_color
from sketchwise.core.errors import InputError, LimitError, NoInkError
from sketchwise.core.limits import MAX_POINTS
from sketchwise.core.sketch import Sketch
from sketchwise.formats.archives import open_archive, open_member
from sketchwise.formats.sources import Source, read_whole
from sketchwise.formats.xml_tree import parse_xml

MM_PER_POINT = 25.4 / 72
HIGHLIGHTER_ALPHA = "7f"
_PALETTE = {"blue": "#3333cc", "lightblue": "#00c0ff", "lightgreen": "#00ff00", "orange": "#ff8000"}  # the rest as CSS
_NOT_INK = {"text": "typed text", "teximage": "LaTeX formulas", "image": "embedded pictures"}


def read(source: Source) -> Iterator[Sketch]:
    root = parse_xml(_content(source))
    pages, inked = root.findall("page"), False
    if not pages:
        raise InputError("it is not a Xournal notebook: it has no pages")
    for number, page in enumerate(pages, 1):
        for element in page.iter():
            if element.tag in _NOT_INK:
                source.left_out(_NOT_INK[element.tag])
            elif element.tag == "background" and element.get("type") in ("pdf", "pixmap"):
                source.left_out("page backgrounds")
        strokes = [s for s in page.iter("stroke") if s.get("tool") != "eraser" and s.text and not s.text.isspace()]
        if strokes:
            inked = True
            try:
                yield _sketch_of(strokes).replace(id=source.id_of(number, len(pages)))
            except InputError as fault:
                yield source.failed(fault, source.id_of(number, len(pages)))
    if not inked:
        raise NoInkError("no ink on any page")


def _content(source: Source) -> bytes:
    content = source.read_bytes()
    if not content.startswith(b"PK"):
        return content
    with open_archive(io.BytesIO(content)) as archive:
        if "content.xml" not in archive.namelist():
            raise InputError("it is not a Xournal++ notebook: it has no content.xml")
        with open_member(archive, archive.getinfo("content.xml")) as file:
            return read_whole(file)


def _sketch_of(strokes: list[Element]) -> Sketch:
    lines, pressures, widths = [], [], []
    for index, stroke in enumerate(strokes):
        coordinates, pen = _numbers(stroke.text or "", index), _numbers(stroke.get("width", ""), index)
        if len(coordinates) % 2:
            raise InputError(f"stroke {index} has an x without its y")
        lines.append(coordinates.reshape(-1, 2))
        # The pen's own width, and then, if it sensed pressure, the width of each segment.
        pen = np.where(np.isfinite(pen) & (pen > 0), pen, 0)
        width = pen.max(initial=0)
        widths.append(width or None)
        sensed = pen[1:].any()
        pressures.append(pen[1:].take(np.arange(len(lines[-1])), mode="clip") / width if sensed else None)
    colors = [_color_of(stroke) for stroke in strokes]
    return Sketch(lines, pressures=pressures, colors=colors, widths=widths, mm_per_unit=MM_PER_POINT)


def _numbers(text: str, stroke: int) -> Floats:
    # Some versions wrote the decimal comma of their user's language.
    if len(words := text.replace(",", ".").split(maxsplit=2 * MAX_POINTS)) > 2 * MAX_POINTS:
        raise LimitError(f"stroke {stroke} is past the limit of {MAX_POINTS:,} points")
    try:
        return np.array(words, np.float64)
    except ValueError:
        raise InputError(f"stroke {stroke} holds something other than numbers") from None


def _color_of(stroke: Element) -> str:
    name = stroke.get("color", "black")
    color = hex_color(_PALETTE.get(name, name))
    return color + HIGHLIGHTER_ALPHA if stroke.get("tool") == "highlighter" and len(color) == 7 else color
