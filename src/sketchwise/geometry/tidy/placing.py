"""Turn figures into the shapes of a page, in the sketch's own coordinates, and account for every stroke."""

import cmath
import math
from collections import defaultdict
from typing import Any

from sketchwise.core.pieces import Arc, Circle, Ellipse, Line, Piece, Point
from sketchwise.core.shapes import Arrow, Shape
from sketchwise.core.sketch import Sketch
from sketchwise.geometry.tidy.cutting import Cut, Span
from sketchwise.geometry.tidy.figures import Figure, Head, Leg

WIDEST_BARB = math.radians(50)
EVENING = 0.1  # the most that a barb moves to match the other, as a share of the shaft


def shapes_of(
    figures: list[Figure], cut: Cut, sketch: Sketch
) -> tuple[tuple[Shape, ...], tuple[int, ...], tuple[Span, ...]]:
    """Return the shapes, the untouched strokes, and the remnants.

    A stroke that was cut is listed where most of it is. Its parts that no shape holds are remnants.
    """
    lengths, colors, widths = cut.sheet.strands.lengths.tolist(), sketch.colors, sketch.widths
    shares: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for at, figure in enumerate(figures):
        for strand in figure.members:
            for span in cut.spans[strand]:
                shares[span.stroke][at] += lengths[strand]
    used, remnants = {strand for figure in figures for strand in figure.members}, []
    for strand, spans in enumerate(cut.spans):
        for span in () if strand in used else spans:
            if span.stroke in shares:
                shares[span.stroke][-1] += lengths[strand]
                remnants.append(span)
    *owned, untouched = holders = [list[int]() for _ in range(len(figures) + 1)]
    for stroke in range(sketch.ink.stroke_count):
        holders[max(own, key=own.__getitem__) if (own := shares.get(stroke)) else -1].append(stroke)

    place, shapes = {figure: at for at, figure in enumerate(figures)}, list[Shape]()
    for figure, strokes in zip(figures, owned, strict=True):
        spans = [span for strand in figure.members for span in cut.spans[strand]]
        longest = max(figure.members, key=lengths.__getitem__)
        stroke = cut.spans[longest][0].stroke
        common: dict[str, Any] = {
            "strokes": tuple(strokes),
            "confidence": float(figure.confidence),
            "dashed": len(cut.spans[longest]) > 1,
            "color": colors[stroke],
            "width": widths[stroke],
            "spans": _merged(sorted(spans)) if cut.sheet.pen_width else None,
        }
        pieces = _pieces(figure, cut)
        if head := figure.tip_head:
            legs = list(figure.legs())
            first, last, shaft = legs[0], legs[-1], sum(abs(leg.end - leg.start) for leg in legs)
            heads = _head_lines(head, last.end, last.heading(1), shaft, cut)
            heads += (
                _head_lines(figure.tail_head, first.start, -first.heading(0), shaft, cut) if figure.tail_head else []
            )
            ends: dict[str, Any] = {"tail": _point(first.start, cut), "tip": _point(last.end, cut)}
            ends |= {
                name: tied and place[tied] for name, tied in (("source", figure.source), ("target", figure.target))
            }
            ends |= {
                "head": "closed" if head.closed else "open" if head.right else "half",
                "double": bool(figure.tail_head),
            }
            shapes.append(Arrow(pieces=(*pieces, *heads), shaft_count=len(pieces), **ends, **common))
        else:
            shapes.append(Shape(kind=figure.kind, pieces=tuple(pieces), **common))
    return tuple(shapes), tuple(untouched), _merged(sorted(remnants))


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in spans:
        if merged and (merged[-1].stroke, merged[-1].last) == span[:2]:
            span = span._replace(first=merged.pop().first)
        merged.append(span)
    return tuple(merged)


def _point(spot: complex, cut: Cut) -> Point:
    """Rounding to a billionth of the page makes what is level, or on the grid, exactly so."""
    placed, steps = complex(cut.origin + spot * cut.scale), 10.0 ** (9 - math.floor(math.log10(cut.scale)))
    return round(placed.real * steps) / steps, round(placed.imag * steps) / steps


def _pieces(figure: Figure, cut: Cut) -> list[Piece]:
    corners = [_point(corner, cut) for corner in figure.corners]
    if oval := figure.oval:
        placed = (
            _point(oval.center, cut),
            (float(oval.long * cut.scale), float(oval.short * cut.scale)),
            math.degrees(oval.angle) % 180,
        )
        if figure.closed:
            return [(Circle if figure.kind == "circle" else Ellipse)(*placed)]
        return [Arc(corners[0], corners[1], *placed, math.degrees(figure.sweeps[0]))]
    return [_piece(*parts, cut) for parts in zip(figure.legs(), corners, corners[1:] + corners[:1], strict=False)]


def _piece(leg: Leg, start: Point, end: Point, cut: Cut) -> Piece:
    if not leg.sweep:
        return Line(start, end)
    radius = float(abs(leg.start - leg.center) * cut.scale)
    return Arc(start, end, _point(leg.center, cut), (radius, radius), 0.0, math.degrees(leg.sweep))


def _head_lines(head: Head, tip: complex, heading: complex, shaft: float, cut: Cut) -> list[Piece]:
    """Return a head of the size that was drawn, with its two sides alike if that keeps them near their ink."""
    point = _point(tip, cut)
    if not head.right:
        return [Line(point, _point(tip + heading * head.left, cut))]
    angle = min(abs(cmath.phase(head.left / head.right)) / 2, WIDEST_BARB)
    barb = -cmath.rect((abs(head.left) + abs(head.right)) / 2, angle)
    most = EVENING * shaft
    left, right = (
        _point(tip + heading * (drawn + (even - drawn) * min(1, most / (abs(even - drawn) or 1))), cut)
        for drawn, even in ((head.left, barb.conjugate()), (head.right, barb))
    )
    return [Line(left, point), Line(point, right), *([Line(right, left)] if head.closed else [])]
