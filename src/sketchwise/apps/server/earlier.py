"""From the body of a request to /api/live, to the page so far and the strokes that are new."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sketchwise.core import pieces, shapes
from sketchwise.core.errors import InputError
from sketchwise.core.limits import MAX_COORDINATE
from sketchwise.core.sketch import Sketch
from sketchwise.geometry.live.page import LivePage

Number = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Radius = Annotated[float, Field(gt=0, le=MAX_COORDINATE)]
Place = Annotated[int, Field(ge=0, le=2**52)]
Point = tuple[Number, Number]
PIECES: dict[str, Any] = {
    kind.type: kind for kind in (pieces.Line, pieces.Arc, pieces.Ellipse, pieces.Circle, pieces.Dot)
}


class Line(BaseModel):
    type: Literal["line"]
    start: Point
    end: Point


class Oval(BaseModel):
    type: Literal["circle", "ellipse"]
    center: Point
    radii: tuple[Radius, Radius]
    angle: Number = 0


class Arc(BaseModel):
    type: Literal["arc"]
    start: Point
    end: Point
    center: Point
    radii: tuple[Radius, Radius]
    angle: Number = 0
    sweep: float = Field(ge=-360, le=360)


class Dot(BaseModel):
    type: Literal["dot"]
    center: Point


class Shape(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    id: Place | None = None  # or else its place in the list
    kind: shapes.Kind
    strokes: tuple[Place, ...] = Field(min_length=1)
    pieces: list[Annotated[Line | Arc | Oval | Dot, Field(discriminator="type")]] = Field(min_length=1)
    confidence: float = 1
    dashed: bool = False
    color: str | None = Field(None, pattern="^#([0-9a-fA-F]{2}){3,4}$")
    width: Radius | None = None
    spans: None = None
    source: Place | None = Field(None, alias="from")
    target: Place | None = Field(None, alias="to")
    head: Literal["open", "closed", "half"] = "open"
    double: bool = False

    def built(self) -> shapes.Shape:
        own = tuple(PIECES[piece.type](**piece.model_dump(exclude={"type"})) for piece in self.pieces)
        if self.kind != "symbol" and any(isinstance(piece, pieces.Dot) for piece in own):
            raise InputError("only a symbol has dots among its pieces")
        common = self.model_dump(include={"kind", "strokes", "confidence", "dashed", "color", "width"})
        if self.kind != "arrow":
            return shapes.Shape(pieces=own, **common)
        count = _shaft_count(own, self.head)
        common |= self.model_dump(include={"source", "target", "head", "double"})
        return shapes.Arrow(pieces=own, tail=own[0].start, tip=own[count - 1].end, shaft_count=count, **common)


class Earlier(BaseModel):
    shapes: list[Shape] = []
    as_drawn: list[Place] = []
    next_id: Place = 0


def split(sketch: Sketch, new: int, **options: Any) -> tuple[LivePage, Sketch | None]:
    """Return the page without the last `new` strokes of a row, and those."""
    try:
        earlier = Earlier.model_validate(sketch.fields)
    except ValidationError as faults:
        fault = faults.errors()[0]
        raise InputError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    by_id = {at if shape.id is None else shape.id: shape.built() for at, shape in enumerate(earlier.shapes)}
    if len(by_id) < len(earlier.shapes):
        raise InputError("two shapes have the same id")
    if new > (count := sketch.ink.stroke_count):
        raise InputError(f"new is {new:,}, but the drawing has only {count:,} strokes")
    info = sketch.info._replace(picture=None, fields={})
    before, after = (
        Sketch.trusted(sketch.ink.regroup(strokes, np.array([0, len(strokes)])), info) if len(strokes) else None
        for strokes in np.split(np.arange(count), [count - new])
    )
    return LivePage(before, by_id, as_drawn=earlier.as_drawn, next_id=earlier.next_id, **options), after


def _shaft_count(own: tuple[Any, ...], head: str) -> int:
    """The shaft runs on unbroken to the tip. A whole head begins at a barb, and half a head at the tip."""
    if len(own) > 1 and not any(isinstance(piece, pieces.Ellipse) for piece in own):
        run = next((at for at in range(1, len(own)) if own[at].start != own[at - 1].end), len(own))
        if 0 < (count := run - (head == "half")) < len(own):
            return count
    raise InputError("an arrow's pieces should be its shaft from tail to tip, and then the lines of its head")
