"""The fields of tldraw's records that are read, in every spelling since tldraw 2, and its default theme."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

PEN_WIDTHS = {"s": 2, "m": 3.5, "l": 5, "xl": 10}
FONT_SIZES = {"s": 18, "m": 24, "l": 36, "xl": 44}
COLORS = {  # of the pen, and of the highlighter
    "black": ("#1d1d1d", "#fddd00"), "grey": ("#9fa8b2", "#cbe7f1"), "white": ("#ffffff", "#ffffff"),
    "violet": ("#ae3ec9", "#c77cff"), "light-violet": ("#e085f4", "#ff88ff"),
    "blue": ("#4465e9", "#10acff"), "light-blue": ("#4ba1f1", "#00f4ff"),
    "green": ("#099268", "#00ffc8"), "light-green": ("#4cb05e", "#65f641"),
    "red": ("#e03131", "#ff636e"), "light-red": ("#f87777", "#ff7fa3"),
    "yellow": ("#f1ac4b", "#fddd00"), "orange": ("#e16919", "#ffa500"),
}  # fmt: skip


class Vector(Struct, gc=False):
    x: float = 0
    y: float = 0
    z: float | None = 0.5
    index: str = ""


class Terminal(Struct, rename="camel"):
    """An arrow's end, or the props of the binding record that took over its ties in tldraw 2.2."""

    x: float = 0
    y: float = 0
    terminal: str = ""
    bound_shape_id: str | None = None
    normalized_anchor: Vector = field(default_factory=Vector)
    is_exact: bool = False
    is_precise: bool = True


class Segment(Struct):
    points: list[Vector] | str = []
    path: str | None = None
    dim: Literal[2, 3] = 3


class Props(Struct, rename="camel"):
    color: str = "black"
    size: str = "m"
    dash: str = "draw"
    fill: str = "none"
    opacity: str = "1"  # before it moved to the shape
    scale: Annotated[float, Meta(gt=0)] = 1
    text: str = ""
    rich_text: dict[str, Any] = {}
    # Boxes
    geo: str = "rectangle"
    w: float = 200  # a note's side
    h: float = 200
    grow_y: float = 0
    flip_x: bool = False
    flip_y: bool = False
    # Pen strokes
    segments: list[Segment] = []
    is_pen: bool | None = None
    is_closed: bool = False
    scale_x: float = 1
    scale_y: float = 1
    # Lines
    spline: str = "line"
    handles: dict[str, Vector] = {}
    points: dict[str, Vector] | list[Vector] = []
    # Arrows
    kind: str = "arc"
    start: Terminal = field(default_factory=Terminal)
    end: Terminal = field(default_factory=Terminal)
    bend: float = 0
    elbow_mid_point: float = 0.5
    arrowhead_start: str = "none"
    arrowhead_end: str = "arrow"

    @property
    def line_count(self) -> int:
        """How many lines of typed text the shape holds."""
        paragraphs = self.rich_text.get("content")
        if isinstance(paragraphs, list) and any(isinstance(line, dict) and line.get("content") for line in paragraphs):
            return len(paragraphs)
        return len(self.text.splitlines())


class Record(Struct, rename="camel"):
    id: str
    type_name: str
    type: str = ""
    index: str = ""
    parent_id: str = ""
    x: float = 0
    y: float = 0
    rotation: float = 0
    opacity: float = 1
    props: dict[str, Any] = {}
    from_id: str = ""
    to_id: str = ""


class Schema(Struct):
    sequences: dict[str, int] = {}


class File(Struct):
    """A .tldr file, or the snapshot of a store."""

    schema: Schema
    records: list[dict[str, Any]] = []
    store: dict[str, dict[str, Any]] = {}
