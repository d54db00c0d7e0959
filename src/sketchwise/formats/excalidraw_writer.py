"""A page as an Excalidraw scene: native shapes, arrows bound to them, and freedraw for the rest.

What Excalidraw has no field for goes under "sketchwise", at the top of the scene and in each element's `customData`.
"""

import math
import zlib
from typing import IO, Any

import msgspec
import numpy as np

from sketchwise.core.arrays import Points
from sketchwise.core.pieces import Arc, Ellipse, Line, Piece
from sketchwise.core.preview import INK, Frame, paper_for
from sketchwise.core.shapes import Arrow, Page, Shape, Symbol
from sketchwise.formats.curves import distances_along, filled_in, rotation, sampled, spline
from sketchwise.formats.excalidraw import CORNER_REACH, PRESSED_WIDTH
from sketchwise.formats.figures import Box, Stroke, box_of, figures_of, frame_of, polylines

Element = dict[str, Any]
_BINDABLE = "rectangle", "diamond", "ellipse"
_WORKABLE_SIDES = 64, 32768  # pixels: outside these, the page is scaled by a power of two
_MOST_FILLED_IN = 500_000  # points added to the sparse strokes of one page
_ROUNDEST = 0.35  # corner radius, as a share of the shorter side, past which a native rectangle is too square


def write_page(page: Page, file: IO[bytes]) -> None:
    sketch, frame, figures = page.sketch, frame_of(page), figures_of(page)
    workable = _WORKABLE_SIDES[0] <= frame.side <= _WORKABLE_SIDES[1]
    scale = 1.0 if workable else 2.0 ** round(math.log2(1024 / frame.side))
    # Ids follow the content, so that the same page gives the same file and two pages can share a board.
    prefix = f"{zlib.crc32(sketch.ink.points.tobytes()):08x}"
    step = max(frame.side / 1000, distances_along(sketch.ink.points)[-1] / _MOST_FILLED_IN)
    groups: dict[int, list[Element]] = {}
    for at, figure in enumerate(figures):
        parts = [_freedraw(figure, frame, scale, step)] if isinstance(figure, Stroke) else _native(figure, frame, scale)
        groups[id(figure)] = [
            _common(figure, frame, scale) | {"id": f"{prefix}-{at}-{n}"} | part for n, part in enumerate(parts)
        ]
    for arrow in page.shapes:
        if isinstance(arrow, Arrow):
            for end, index in ("startBinding", arrow.source), ("endBinding", arrow.target):
                if index is not None:
                    _bind(groups[id(arrow)][0], end, page.shapes[index], groups[id(page.shapes[index])], scale)
    for figure, group in zip(figures, groups.values(), strict=True):
        for element in group:
            element["groupIds"] = [f"{group[0]['id']}-group"] if len(group) > 1 or isinstance(figure, Symbol) else []
            if isinstance(figure, Symbol):
                element["customData"] = {"sketchwise": {"symbol": figure.label}}
    kept = {"label": sketch.label, "mmPerUnit": sketch.mm_per_unit, "ordered": sketch.info.ordered, "scale": scale}
    scene = {
        "type": "excalidraw",
        "version": 2,
        "source": "sketchwise",
        "sketchwise": {"version": 1} | kept,
        "elements": [element for group in groups.values() for element in group],
        "appState": {"viewBackgroundColor": paper_for(figure.color for figure in figures)},
        "files": {},
    }
    file.write(msgspec.json.encode(scene, enc_hook=lambda array: array.tolist()) + b"\n")


def _common(figure: Shape | Stroke, frame: Frame, scale: float) -> Element:
    color = figure.color or INK
    return {
        "angle": 0,
        "strokeColor": color[:7],
        "opacity": round(int(color[7:] or "ff", 16) / 2.55, 1),
        "strokeWidth": (figure.width or frame.pen) * scale,
        "strokeStyle": "dashed" if isinstance(figure, Shape) and figure.dashed else "solid",
        "backgroundColor": "transparent",
        "fillStyle": "solid",
        "roughness": 0,
        "roundness": None,
        "frameId": None,
        "boundElements": [],
        "seed": 1,
        "version": 1,
        "versionNonce": 1,
        "updated": 1,
        "isDeleted": False,
        "link": None,
        "locked": False,
    }


def _freedraw(stroke: Stroke, frame: Frame, scale: float, step: float) -> Element:
    width = stroke.width or frame.pen
    missing = [name for name in ("color", "width", "pressures") if getattr(stroke, name) is None]
    notes: dict[str, Any] = {"standIns": missing} | ({} if stroke.times is None else {"times": stroke.times})
    given = np.nan if stroke.pressures is None else stroke.pressures
    pressures = np.nan_to_num(np.broadcast_to(given, len(stroke.points)), nan=0.5)
    # Excalidraw smooths from point to point, which would melt the corners of a sparse stroke. Fill the long steps in.
    points, own = filled_in(stroke.points, max(2 * width, step))
    if len(points) > len(own):
        pressures, notes["own"] = np.interp(np.arange(len(points)), own, pressures), own
    elif (points == points[0]).all():  # it throws away a stroke of no length, and stores its own dots like this
        points, pressures, notes["own"] = (
            np.vstack([points, points[0] + 1e-4 / scale]),
            np.r_[pressures, pressures[0]],
            own,
        )
    return _linear("freedraw", points * scale) | {
        "strokeWidth": width * scale / PRESSED_WIDTH,
        "pressures": pressures,
        "simulatePressure": False,
        "lastCommittedPoint": (points[-1] - points[0]) * scale,
        "customData": {"sketchwise": notes},
    }


def _native(shape: Shape, frame: Frame, scale: float) -> list[Element]:
    if isinstance(shape, Symbol):
        return _lines(shape.pieces, shape.width or frame.pen, scale, smooth=False)
    if isinstance(shape, Arrow):
        head = "triangle_outline" if shape.head == "closed" else "arrow"
        shaft = _lines(shape.pieces[: shape.shaft_count], shape.width or frame.pen, scale)
        heads = {"startArrowhead": head if shape.double else None, "endArrowhead": head}
        return [shaft.pop() | heads | {"type": "arrow", "elbowed": False}, *shaft]
    if len(shape.pieces) == 1 and isinstance(oval := shape.pieces[0], Ellipse):
        return [_boxed("ellipse", Box(oval.center, 2 * oval.radii[0], 2 * oval.radii[1], oval.angle, 0), scale)]
    if (box := box_of(shape)) and box.radius <= _ROUNDEST * min(box.width, box.height):
        roundness = {"type": 3, "value": box.radius * scale * CORNER_REACH} if box.radius else None
        return [_boxed("rectangle", box, scale) | {"roundness": roundness}]
    if box := _diamond_of(shape):
        return [_boxed("diamond", box, scale)]
    return _lines(shape.pieces, shape.width or frame.pen, scale)


def _diamond_of(shape: Shape) -> Box | None:
    corners = np.array([piece.start for piece in shape.pieces if isinstance(piece, Line)])
    if shape.kind != "diamond" or not len(corners) == len(shape.pieces) == 4:
        return None
    across, down = sorted(corners[2:] - corners[:2], key=lambda diagonal: abs(diagonal[1]) - abs(diagonal[0]))
    sides = np.hypot(*(corners - np.roll(corners, 1, 0)).T)
    if np.ptp(sides) > 0.01 * sides.max():
        return None
    angle = (math.degrees(math.atan2(across[1], across[0])) + 90) % 180 - 90
    return Box(tuple(corners.mean(0).tolist()), math.hypot(*across), math.hypot(*down), angle, 0)


def _boxed(kind: str, box: Box, scale: float) -> Element:
    (x, y), width, height = box.center, box.width, box.height
    place = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
    return {"type": kind, "angle": math.radians(box.angle % 360)} | {name: v * scale for name, v in place.items()}


def _linear(kind: str, points: Points) -> Element:
    (x, y), (width, height) = points[0].tolist(), np.ptp(points, axis=0).tolist()
    return {"type": kind, "x": x, "y": y, "width": width, "height": height, "points": points - points[0]}


def _lines(pieces: tuple[Piece, ...], pen: float, scale: float, smooth: bool = True) -> list[Element]:
    ends = dict.fromkeys(["startBinding", "endBinding", "startArrowhead", "endArrowhead"])
    elements = []
    for line in polylines(pieces):
        closed = len(line) > 3 and bool((line[0] == line[-1]).all())
        curved = smooth and not closed and any(isinstance(piece, Arc) for piece in pieces)
        knots = _knots(line, pen) if curved else None
        points = knots if knots is not None else line if len(line) > 1 else line + np.array([(0, 0), (pen / 100, 0)])
        style = {"roundness": None if knots is None else {"type": 2}, "polygon": closed}
        elements.append(_linear("line", points * scale) | ends | style)
    return elements


def _knots(line: Points, pen: float) -> Points | None:
    """Return the few handles of a smooth curve that stays on the line, if there are such."""
    along = distances_along(line)
    wanted = sampled(line, np.linspace(0, along[-1], 64), along)
    for count in 3, 4, 5, 7, 9, 13:
        curve = spline(knots := sampled(line, np.linspace(0, along[-1], count), along))
        got = sampled(curve, np.linspace(0, distances_along(curve)[-1], 64))
        if np.hypot(*(got - wanted).T).max() <= max(pen / 2, along[-1] / 200):
            return knots
    return None


def _bind(arrow: Element, end: str, shape: Shape, group: list[Element], scale: float) -> None:
    """Tie an arrow's end to a shape, in the terms of both older Excalidraw (focus, gap) and newer (fixedPoint)."""
    lines = [line * scale for line in polylines(shape.pieces)]
    if group[0]["type"] == "arrow":
        return
    if group[-1]["type"] not in _BINDABLE:  # arrows cannot hold on to a polygon, so it is grouped with an unseen box
        low, size = np.concatenate(lines).min(0), np.ptp(np.concatenate(lines), axis=0)
        width, height = np.maximum(size, 1).tolist()
        unseen = _boxed("rectangle", Box(tuple((low + size / 2).tolist()), width, height, 0, 0), 1)
        look = {name: value for name, value in group[0].items() if name not in ("points", "polygon")}
        group.append(look | unseen | {"id": f"{look['id']}-anchor", "strokeColor": "transparent", "boundElements": []})
    target = group[-1]
    points = arrow["points"] + (arrow["x"], arrow["y"])
    tip, before = points[[-1, -2]] if end == "endBinding" else points[:2]
    outline = np.concatenate([sampled(line, np.linspace(0, distances_along(line)[-1], 512)) for line in lines])
    nearest = outline[np.hypot(*(outline - tip).T).argmin()]

    half = np.array([target["width"], target["height"]]) / 2
    upright = (np.array([tip, before, nearest]) - half - (target["x"], target["y"])) @ rotation(
        -math.degrees(target["angle"])
    )
    (x, y), (dx, dy) = upright[0], upright[0] - upright[1]
    reaches = np.abs(half * (dy, dx))
    reach = reaches.max() if target["type"] == "diamond" else reaches.sum()
    arrow[end] = {
        "elementId": target["id"],
        "focus": float(np.clip((dy * x - dx * y) / (reach or 1), -1, 1)),
        "gap": max(1, math.dist(tip, nearest)),
        "fixedPoint": (upright[2] / np.maximum(half, 1e-9) + 1) / 2,
        "mode": "orbit",
    }
    if (mention := {"id": arrow["id"], "type": "arrow"}) not in target["boundElements"]:
        target["boundElements"].append(mention)
