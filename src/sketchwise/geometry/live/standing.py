"""Turn a shape that is on the page back into a figure, for new ones to line up with and to meet."""

import math

from sketchwise.core.pieces import Arc, Ellipse, Line, Point
from sketchwise.core.shapes import Arrow, Shape
from sketchwise.geometry.tidy.cutting import Cut
from sketchwise.geometry.tidy.figures import Figure, Head, Oval

LEAST, MOST = 1e-9, 100.0  # of the neighbourhood's size: a piece outside this range is nothing to go by


def is_closed(shape: Shape) -> bool:
    first, last = shape.pieces[0], shape.pieces[-1]
    if isinstance(first, Line | Arc) and isinstance(last, Line | Arc):
        return not isinstance(shape, Arrow) and first.start == last.end
    return isinstance(first, Ellipse)


def figure_of(shape: Shape, members: list[int], cut: Cut) -> Figure | None:
    """Return None for a shape with no extent, or one that its owner has moved far from its ink."""

    def spot(point: Point) -> complex:
        return (complex(*point) - cut.origin) / cut.scale

    figure = Figure(shape.kind, members, shape.confidence, is_closed(shape), fixed=True)
    pieces = shape.pieces[: shape.shaft_count] if isinstance(shape, Arrow) else shape.pieces
    legs, first, spans = [piece for piece in pieces if isinstance(piece, Line | Arc)], pieces[0], []
    if isinstance(first, Ellipse) or (isinstance(first, Arc) and first.radii[0] != first.radii[1]):
        long, short = (radius / cut.scale for radius in first.radii)
        figure.oval = Oval(spot(first.center), long, short, math.radians(first.angle))
        spans += [long, short, 1 + abs(figure.oval.center)]
    if legs:
        corners = [spot(leg.start) for leg in legs] + ([] if figure.closed else [spot(legs[-1].end)])
        figure.through(corners, [math.radians(leg.sweep) if isinstance(leg, Arc) else 0.0 for leg in legs])
        spans += [abs(leg.end - leg.start) for leg in figure.legs()] + [1 + abs(corners[0])]
        spans += [abs(sweep) for sweep in figure.sweeps if sweep]
    if isinstance(shape, Arrow) and isinstance(barb := shape.pieces[shape.shaft_count], Line):
        figure.tip_head = Head(spot(barb.start) - spot(barb.end), 0j, False)  # only its size counts
    is_sound = spans and all(LEAST < span < MOST for span in spans) and (figure.closed or legs)
    return figure if is_sound else None
