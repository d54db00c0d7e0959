"""A page as SVG, in the page's own coordinates. Time, pressure and the label ride along in `data-` attributes."""

from typing import IO

from sketchwise.core import preview
from sketchwise.core.pieces import Ellipse, Point, svg_path
from sketchwise.core.preview import element
from sketchwise.core.shapes import Page, Shape, Symbol
from sketchwise.formats.figures import DASH, GAP, Stroke, box_of, dashed_and_solid, figures_of, frame_of

_SCREEN_SIDES = 256, 4096  # pixels: the least and the most at which a drawing with no real size opens


def write_page(page: Page, file: IO[bytes]) -> None:
    file.write(page_svg(page).encode() + b"\n")


def page_svg(page: Page, size: float | None = None) -> str:
    """Return the page at its real size if it has one, or as a preview on paper, `size` pixels on its longer side."""
    sketch, frame, figures = page.sketch, frame_of(page), figures_of(page)
    body = [_stroke(figure) if isinstance(figure, Stroke) else _shape(figure, frame.pen) for figure in figures]
    if size:
        paper = preview.paper_for(figure.color for figure in figures)
        return preview.document(frame, body, title=sketch.label, size=size, paper=paper)
    root: dict[str, object] = {
        "data_sketchwise": 1,  # the version of these attributes; it also says that the root's pen is a stand-in
        "data_label": sketch.label,
        "data_ordered": None if sketch.info.ordered else "false",
    }
    if sketch.mm_per_unit:
        scale = sketch.mm_per_unit / (25.4 if page.units == "in" else 1)
        root |= {
            "width": f"{frame.width * scale:.12g}{page.units}",
            "height": f"{frame.height * scale:.12g}{page.units}",
        }
    on_screen = min(max(frame.side, _SCREEN_SIDES[0]), _SCREEN_SIDES[1])
    return preview.document(frame, body, title=sketch.label, size=on_screen, paper=None, **root)


def _stroke(stroke: Stroke) -> str:
    times, pressures = (None if run is None else preview.numbers(run) for run in (stroke.times, stroke.pressures))
    width = stroke.width or None  # SVG shows nothing for a width of 0
    return preview.stroke_element(stroke.points, stroke.color, width, data_times=times, data_pressures=pressures)


def _shape(shape: Shape, default_width: float) -> str:
    solid = preview.pen_attributes(shape.color, shape.width) | {"class_": shape.kind}
    if isinstance(shape, Symbol):
        return element("g", element("path", d=svg_path(shape.pieces)), data_symbol=shape.label, **solid)
    width = shape.width or default_width
    dashes = f"{DASH * width:.6g} {GAP * width:.6g}" if shape.dashed else None
    pen = solid | {"stroke_dasharray": dashes}
    if len(shape.pieces) == 1 and isinstance(oval := shape.pieces[0], Ellipse):
        (x, y), (a, b) = oval.center, oval.radii
        if a == b:
            return element("circle", cx=x, cy=y, r=a, **pen)
        return element("ellipse", cx=x, cy=y, rx=a, ry=b, transform=_turned(oval.angle, oval.center), **pen)
    if box := box_of(shape):
        corner = {"x": box.center[0] - box.width / 2, "y": box.center[1] - box.height / 2}
        size = {"width": box.width, "height": box.height, "rx": box.radius or None}
        return element("rect", **corner, **size, transform=_turned(box.angle, box.center), **pen)
    shaft, head = dashed_and_solid(shape)
    if shaft and head:
        paths = element("path", d=svg_path(shaft), stroke_dasharray=dashes) + element("path", d=svg_path(head))
        return element("g", paths, **solid)
    return element("path", d=svg_path(shape.pieces), **pen)


def _turned(angle: float, center: Point) -> str | None:
    return f"rotate({angle:.12g} {center[0]:.15g} {center[1]:.15g})" if angle else None
