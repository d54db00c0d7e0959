"""Bodies and answers, for the OpenAPI description only. The library parses the one and builds the other."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sketchwise.apps.server.jobs import MEDIA_TYPES, OTHER_MEDIA
from sketchwise.core.shapes import Kind

Point = Annotated[list[float], Field(min_length=2, max_length=2)]
_STROKE = Annotated[list[Annotated[list[float | None], Field(min_length=1)]], Field(min_length=2, max_length=3)]
_BOX: Any = [[[0, 90, 90, 0, 0], [0, 0, 60, 60, 0]]]


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Error(Open):
    error: str


class Row(Open):
    """A Quick, Draw! row. y points down."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"word": "box", "drawing": _BOX}]})
    drawing: list[_STROKE] = Field(min_length=1, description="Each stroke is [xs, ys] or [xs, ys, milliseconds].")
    key_id: str | None = None
    word: str | None = Field(None, description="The label.")
    colors: list[str | None] | None = None
    widths: list[float | None] | None = None
    pressures: list[list[float | None] | None] | None = None
    mm_per_unit: float | None = None
    ordered: bool = Field(True, description="False if the order of drawing is not known, as for traced strokes.")


class Guess(Open):
    label: str
    confidence: float


class Recognition(Open):
    id: str | None
    guesses: list[Guess]
    unsure: bool


class Piece(Open):
    """Angles are degrees, positive from +x toward +y."""

    type: Literal["dot", "line", "arc", "circle", "ellipse"]
    start: Point | None = None
    end: Point | None = None
    center: Point | None = None
    radii: Point | None = None
    angle: float | None = None
    sweep: float | None = None


class StrokePieces(Open):
    pieces: list[Piece]


class Segmentation(Open):
    id: str | None
    strokes: list[StrokePieces]


class Shape(Open):
    kind: Kind
    strokes: list[int]
    confidence: float
    dashed: bool
    pieces: list[Piece]
    svg: str = Field(description="The `d` of an SVG path.")
    tail: Point | None = None
    tip: Point | None = None
    source: int | None = Field(None, alias="from", description="An index into `shapes`.")
    to: int | None = None


class Tidied(Open):
    id: str | None
    shapes: list[Shape]
    untouched: list[int]


class NamedShape(Shape):
    """Here `from` and `to` are ids."""

    id: int


class Change(Open):
    added: list[NamedShape]
    updated: list[NamedShape] = Field(description="These have not moved, but have other strokes or ties.")
    removed: list[int]


class Part(Guess):
    strokes: list[int]
    spans: list[list[int]] = Field(description="Each is [stroke, first point, last point].")


class Explanation(Recognition):
    parts: list[Part]
    tree: dict[str, Any]
    sentence: str


class Drawn(Open):
    sketches: list[Row]


class Contents(Open):
    sketches: list[Row | Error]
    more: bool
    notes: list[str] = Field(description="What the file holds that a sketch cannot.")


class Taught(Open):
    model: str = Field(description="Give this as the option `model`.")
    labels: list[str]
    accuracy: dict[str, Any]


class Labels(Open):
    labels: list[str]


class Health(Open):
    status: Literal["ok"]
    warm: bool = Field(description="Until this is true, the first call of a feature may wait for the compiler.")


def answers(result: type[Open] | None, *formats: str) -> dict[int | str, dict[str, Any]]:
    """Describe a route that answers with JSON, or a file in one of the formats."""
    files = {MEDIA_TYPES.get(name, OTHER_MEDIA): {} for name in formats if name != "json"}  # type: ignore[var-annotated]
    done = {"content": files} | ({"model": result} if result else {})
    return {200: done, "4XX": {"model": Error, "description": "Refused: 413 if too large, 429 if the server is busy"}}


def body(many: bool = False, required: bool = True) -> dict[str, Any]:
    """Describe a body of one row, or a list of them, or an uploaded file."""
    row = {"$ref": "#/components/schemas/Row"}
    form = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}, "required": ["file"]}
    content = {
        "application/json": {"schema": {"anyOf": [row, {"type": "array", "items": row}]} if many else row},
        "multipart/form-data": {"schema": form},
        "image/png": {"schema": {"type": "string", "format": "binary"}},
    }
    return {"requestBody": {"required": required, "content": content}}
