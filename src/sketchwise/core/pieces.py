"""The clean pieces that a stroke is split into. Angles are degrees, positive from +x toward +y."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sketchwise.core.arrays import Floats, Points

Point = tuple[float, float]
Span = tuple[int, int]  # the first and the last of the stroke's points that a piece stands for


class _Piece:
    type: ClassVar[str]

    def to_json(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        return {"type": self.type} | {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}


@dataclass(frozen=True)
class Dot(_Piece):
    type = "dot"
    center: Point
    span: Span | None = None

    def outline(self, count: int = 48) -> Points:
        return np.array([self.center], np.float64)


@dataclass(frozen=True)
class Line(_Piece):
    type = "line"
    start: Point
    end: Point
    span: Span | None = None

    def outline(self, count: int = 48) -> Points:
        return np.linspace(self.start, self.end, count)


@dataclass(frozen=True)
class Arc(_Piece):
    """Part of a circle or an ellipse. `sweep` is measured on the circle that the ellipse stretches, as in SVG."""

    type = "arc"
    start: Point
    end: Point
    center: Point
    radii: Point
    angle: float  # of the first radius
    sweep: float
    span: Span | None = None

    @property
    def start_turn(self) -> float:
        """Where the arc starts on the circle that the ellipse stretches, in degrees from the first radius."""
        return float(self.turns_of(np.array([self.start]))[0])

    def turns_of(self, points: Points) -> Floats:
        """Return where points lie round the centre, measured as `start_turn` is."""
        x, y = ((points - self.center) @ _axes(self.angle).T / self.radii).T
        return np.degrees(np.arctan2(y, x))

    def outline(self, count: int = 48) -> Points:
        return _on_ellipse(self, self.start_turn + np.linspace(0, self.sweep, count))


@dataclass(frozen=True)
class Ellipse(_Piece):
    type = "ellipse"
    center: Point
    radii: Point
    angle: float = 0.0  # of the first radius
    span: Span | None = None

    def outline(self, count: int = 48) -> Points:
        return _on_ellipse(self, np.linspace(0, 360, count))


@dataclass(frozen=True)
class Circle(Ellipse):
    type = "circle"


Piece = Dot | Line | Arc | Ellipse


def svg_path(pieces: Iterable[Piece]) -> str:
    """Return the `d` of an SVG path along the pieces.

    >>> svg_path([Line((0, 0), (4, 0)), Arc((4, 0), (4, 2), (4, 1), (1, 1), 0, 180)])
    'M 0 0 L 4 0 A 1 1 0 0 1 4 2'
    """
    words: list[str | float] = []
    began = pen = None
    for piece in pieces:
        if isinstance(piece, Dot):
            words += ["M", *piece.center, "h", 0]
            pen = None
        elif isinstance(piece, Ellipse):
            near, far, _ = piece.outline(3).tolist()
            half: list[str | float] = ["A", *piece.radii, piece.angle, 0, 1]
            words += ["M", *near, *half, *far, *half, *near, "Z"]
            pen = None
        else:
            if piece.start != pen:
                words += ["M", *(began := piece.start)]
            if isinstance(piece, Arc):
                words += ["A", *piece.radii, piece.angle, abs(piece.sweep) > 180, piece.sweep > 0, *piece.end]
            else:
                words += ["L", *piece.end]
            if (pen := piece.end) == began:
                words.append("Z")
    return " ".join(word if isinstance(word, str) else f"{word:.9g}" for word in words)


def _axes(angle: float) -> Floats:
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return np.array([[cos, sin], [-sin, cos]])


def _on_ellipse(piece: Arc | Ellipse, degrees: Floats) -> Points:
    turn = np.radians(degrees)
    return np.column_stack([np.cos(turn), np.sin(turn)]) * piece.radii @ _axes(piece.angle) + piece.center
