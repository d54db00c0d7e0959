"""A page as DXF: true lines, arcs, circles and ellipses, with y up. With no real size, a unit is a millimetre."""

import io
import itertools
import math
import re
from functools import lru_cache
from typing import IO, Any

import ezdxf.filemanagement
import numpy as np
from ezdxf import colors, units
from ezdxf.document import Drawing
from ezdxf.layouts.base import BaseLayout
from ezdxf.lldxf.const import BYBLOCK, LINEWEIGHT_BYBLOCK, VALID_DXF_LINEWEIGHTS

from sketchwise.core.pieces import Arc, Dot, Line, Piece, Point
from sketchwise.core.shapes import Page, Symbol
from sketchwise.formats.figures import DASH, GAP, Stroke, dashed_and_solid, figures_of, frame_of

SHAPES_LAYER, INK_LAYER = "SHAPES", "INK"
_STAMPS = re.compile(r"  9\n\$(TDU?CREATE|TDU?UPDATE|\w+GUID)\n.*\n.*\n| @ \d{4}-\d\d-\d\dT[\d:.+]+")
_BLACK = 48  # a colour with no channel above this takes the layer's, which shows on CAD's black screen too


def write_page(page: Page, file: IO[bytes]) -> None:
    mm_per_unit, frame = page.sketch.mm_per_unit or 1, frame_of(page)
    scale = mm_per_unit / (25.4 if page.units == "in" else 1)
    document = ezdxf.filemanagement.new("R2010", units=units.IN if page.units == "in" else units.MM)
    document.header["$LWDISPLAY"] = 1
    if page.sketch.label:
        document.header.custom_vars.append("label", "".join(filter(str.isprintable, page.sketch.label))[:255])
    document.layers.add(SHAPES_LAYER)
    document.layers.add(INK_LAYER)
    document.linetypes.add("DASHED", [DASH + GAP, DASH, -GAP], description="Dashed")
    space = document.modelspace()
    blocks: dict[str, str] = {}  # by label
    for figure in figures_of(page):
        width = figure.width or frame.pen
        pen = _color(figure.color) | ({"lineweight": _lineweight(width * mm_per_unit)} if figure.width else {})
        if isinstance(figure, Stroke):
            _add_stroke(space, figure, scale, pen | {"layer": INK_LAYER})
            continue
        if isinstance(figure, Symbol):
            if figure.label not in blocks:
                blocks[figure.label] = _add_block(document, figure)
            size, (x, y) = figure.size * scale, figure.center
            pose = {"xscale": -size if figure.mirrored else size, "yscale": size, "rotation": -figure.angle % 360}
            space.add_blockref(blocks[figure.label], (x * scale, -y * scale), pen | pose | {"layer": SHAPES_LAYER})
            continue
        dashed, solid = dashed_and_solid(figure)
        for pieces, dashes in (dashed, {"linetype": "DASHED", "ltscale": width * scale}), (solid, {}):
            for piece in pieces:
                _add_piece(space, piece, scale, pen | dashes | {"layer": SHAPES_LAYER})

    left, right = frame.left * scale, (frame.left + frame.width) * scale
    top, bottom = -frame.top * scale, -(frame.top + frame.height) * scale
    space.reset_extents((left, bottom, 0), (right, top, 0))
    document.set_modelspace_vport(frame.side * scale, ((left + right) / 2, (top + bottom) / 2))
    file.write(_repeatable(document))


def _repeatable(document: Drawing) -> bytes:
    """Return the file without the dates and random ids that ezdxf puts in, so that a page always gives the same."""
    for kind in sorted(document.entitydb.dxf_types_in_use()):
        document.classes.add_class(kind)
    document.write(text := io.StringIO())
    return document.encode(_STAMPS.sub("", text.getvalue()))


def _add_block(document: Drawing, symbol: Symbol) -> str:
    """Define a symbol's pattern, and return the block's name: its label, as far as DXF allows, which ignores case."""
    stem = re.sub(r"[^\w-]", "_", symbol.label)[:200] or "symbol"
    names = (f"{stem}_{number}" if number > 1 else stem for number in itertools.count(1))
    block = document.blocks.new(name := next(name for name in names if name not in document.blocks))
    for piece in symbol.pattern:  # on layer 0, with the pen of each reference
        _add_piece(block, piece, 1, {"color": BYBLOCK, "lineweight": LINEWEIGHT_BYBLOCK})
    return name


def _add_stroke(space: BaseLayout, stroke: Stroke, scale: float, attributes: dict[str, Any]) -> None:
    points = stroke.points * (scale, -scale)
    if (points == points[0]).all():
        space.add_point(points[0].tolist(), attributes)
        return
    closed = len(points) > 3 and bool((points[0] == points[-1]).all())
    line = space.add_lwpolyline([], close=closed, dxfattribs=attributes)
    # All at once, with no widths or bulges: adding points one by one takes quadratic time.
    line.lwpoints.extend(np.pad(points[:-1] if closed else points, ((0, 0), (0, 3))))


def _add_piece(space: BaseLayout, piece: Piece, scale: float, attributes: dict[str, Any]) -> None:
    def up(point: Point) -> Point:
        return point[0] * scale, -point[1] * scale

    if isinstance(piece, Dot):
        space.add_point(up(piece.center), attributes)
        return
    if isinstance(piece, Line):
        space.add_line(up(piece.start), up(piece.end), attributes)
        return
    # Turning y over turns every angle over, and DXF's arcs run anticlockwise.
    (a, b), angle = piece.radii, -piece.angle
    first = -piece.start_turn - max(piece.sweep, 0) if isinstance(piece, Arc) else 0
    sweep = abs(piece.sweep) if isinstance(piece, Arc) else 360
    if math.isclose(a, b) and sweep >= 360:
        space.add_circle(up(piece.center), a * scale, attributes)
    elif math.isclose(a, b):
        ends = (angle + first) % 360, (angle + first + sweep) % 360
        space.add_arc(up(piece.center), a * scale, *ends, dxfattribs=attributes)
    else:
        if b > a:  # the first axis must be the longer
            a, b, angle, first = b, a, angle + 90, first - 90
        axis = a * scale * math.cos(math.radians(angle)), a * scale * math.sin(math.radians(angle))
        start, end = (0, 360) if sweep >= 360 else (first % 360, (first + sweep) % 360)
        space.add_ellipse(up(piece.center), axis, max(b / a, 1e-6), math.radians(start), math.radians(end), attributes)


def _lineweight(millimetres: float) -> int:
    return min(VALID_DXF_LINEWEIGHTS, key=lambda hundredths: abs(hundredths - 100 * millimetres))


@lru_cache(256)
def _color(color: str | None) -> dict[str, Any]:
    """Give the true colour, and the nearest indexed one, which is all that many cutters' programs read."""
    red, green, blue, *alpha = bytes.fromhex((color or "#000000")[1:])
    attributes = {"transparency": colors.float2transparency(1 - alpha[0] / 255)} if alpha else {}
    if max(red, green, blue) <= _BLACK:
        return attributes
    index = min(range(1, 256), key=lambda index: math.dist(colors.aci2rgb(index), (red, green, blue)))
    return attributes | {"color": index, "true_color": colors.rgb2int((red, green, blue))}
