"""A segmentation as a picture: its pieces and vertices in colour over the ink."""

from collections.abc import Sequence

from sketchwise.core.pieces import Dot, Ellipse, Piece, svg_path
from sketchwise.core.preview import PAPER, Frame, document, element, stroke_element
from sketchwise.core.sketch import Sketch

INK = "#c4c8cc"
VERTEX = "#1e1e1e"
# From Okabe and Ito's palette, which stays distinct under colour blindness.
COLORS = {"line": "#d55e00", "arc": "#0072b2", "circle": "#009e73", "ellipse": "#009e73", "dot": "#cc79a7"}


def overlay_svg(sketch: Sketch, strokes: Sequence[Sequence[Piece]], size: float) -> str:
    """Return an SVG with a group each for the ink, the pieces and the vertices."""
    pieces = [piece for stroke in strokes for piece in stroke]
    frame = Frame.around([*sketch.strokes, *(piece.outline(17) for piece in pieces)])
    ink = [stroke_element(points, decimals=frame.decimals) for points in sketch.strokes]
    drawn = [
        element(
            "path",
            d=svg_path([piece]),
            class_=piece.type,
            stroke=COLORS[piece.type],
            stroke_width=3 * frame.pen if isinstance(piece, Dot) else None,
        )
        for piece in pieces
    ]
    vertices = dict.fromkeys(end for p in pieces if not isinstance(p, Dot | Ellipse) for end in (p.start, p.end))
    marks = [element("circle", cx=x, cy=y, r=1.1 * frame.pen) for x, y in vertices]
    body = [
        element("g", "\n".join(ink), class_="ink", stroke=INK, stroke_width=1.8 * frame.pen),
        element("g", "\n".join(drawn), class_="pieces", stroke_width=0.7 * frame.pen),
        element("g", "\n".join(marks), class_="vertices", fill=VERTEX, stroke="none"),
    ]
    return document(frame, body, title=sketch.label, size=size, paper=PAPER)
