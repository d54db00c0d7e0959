"""A tidied page: clean shapes, and the ink that was left as drawn."""

from dataclasses import dataclass
from typing import Any, Literal

from sketchwise.core.pieces import Piece, Point, svg_path
from sketchwise.core.sketch import Sketch

Kind = Literal[
    "line", "arc", "circle", "ellipse", "triangle", "rectangle", "rounded-rectangle", "diamond", "parallelogram",
    "trapezoid", "pentagon", "hexagon", "star", "arrow", "path", "symbol",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Shape:
    """What some strokes were meant to be. A closed outline's pieces go round once and end where they start."""

    kind: Kind
    strokes: tuple[int, ...]
    pieces: tuple[Piece, ...]
    confidence: float
    dashed: bool = False
    color: str | None = None
    width: float | None = None
    spans: tuple[tuple[int, float, float], ...] | None = None  # of traced strokes: stroke, first point, last point

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "strokes": list(self.strokes),
            "confidence": round(self.confidence, 4),
            "dashed": self.dashed,
            "color": self.color,
            "width": self.width,
            "pieces": [piece.to_json() for piece in self.pieces],
            "svg": svg_path(self.pieces),
        } | ({} if self.spans is None else {"spans": [list(span) for span in self.spans]})


@dataclass(frozen=True, kw_only=True)
class Arrow(Shape):
    """`pieces` holds the shaft from tail to tip, and then the lines of the head."""

    kind: Kind = "arrow"
    tail: Point
    tip: Point
    shaft_count: int  # how many of the pieces are the shaft
    head: Literal["open", "closed", "half"] = "open"
    double: bool = False  # whether the tail has a head too, whose lines come last
    source: int | None = None  # the shape at the tail, as an index into the page's shapes
    target: int | None = None  # the shape at the tip

    def to_json(self) -> dict[str, Any]:
        ends = {"tail": list(self.tail), "tip": list(self.tip), "from": self.source, "to": self.target}
        return super().to_json() | ends | {"head": self.head, "double": self.double}


@dataclass(frozen=True, kw_only=True)
class Symbol(Shape):
    """One of a taught model's classes. `pieces` is its `pattern`: mirrored in x if so, scaled, turned and moved."""

    kind: Kind = "symbol"
    label: str
    box: tuple[float, float, float, float]  # left, top, right and bottom of the ink as drawn
    pattern: tuple[Piece, ...]  # the class's typical example, tidied: centred on the origin, its longer side 1
    center: Point
    size: float
    angle: float = 0.0
    mirrored: bool = False

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"label": self.label, "box": list(self.box)}


@dataclass(frozen=True)
class Page:
    """What the drawing formats write. A plain sketch is a page with no shapes, all of it untouched."""

    sketch: Sketch  # gives the id, the real size and the strokes
    shapes: tuple[Shape, ...]
    untouched: tuple[int, ...]
    units: Literal["mm", "in"] = "mm"  # of a file that has real size

    @classmethod
    def as_drawn(cls, sketch: Sketch) -> "Page":
        return cls(sketch, (), tuple(range(sketch.ink.stroke_count)))
