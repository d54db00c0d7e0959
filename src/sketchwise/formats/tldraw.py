"""tldraw files, a sketch a page. Each shape is placed in its parent: a page, a group or a frame."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_NESTING
from sketchwise.core.sketch import Sketch
from sketchwise.formats import curves, marks, tldraw_legacy
from sketchwise.formats.figures import Stroke
from sketchwise.formats.json_tree import parse_json
from sketchwise.formats.sources import Source
from sketchwise.formats.tldraw_paths import geo_lines, unpacked
from sketchwise.formats.tldraw_records import COLORS, FONT_SIZES, PEN_WIDTHS, File, Props, Record, Terminal

_INKED = "draw", "highlight", "geo", "line", "arrow"
_NOT_INK = {"text": marks.TEXT, "note": marks.TEXT, "image": marks.PICTURES, "group": None, "frame": None}
_PREDICTIVE_SINCE = 6  # the version of the draw shape
_ARROW_GAP = 10  # pixels between an arrowhead and the shape that it points at
_LEAST_BEND = 8  # pixels
_HIGHLIGHT_OPACITY = 0.6  # tldraw draws one layer under the ink and one over it; this stands for both


def read(source: Source) -> Iterator[Sketch]:
    content = parse_json(source.read_bytes())
    content = content.get("document", content) if isinstance(content, dict) else content
    with marks.placed("not a tldraw drawing"):
        if isinstance(content, dict) and "pages" in content:
            pages = tldraw_legacy.pages_of(content, source)
        else:
            pages = _Board(marks.typed(content, File), source).pages()
    blank = True
    for number, page in enumerate(pages, 1):
        name = source.id_of(number, len(pages))
        try:
            if not (strokes := marks.gathered(page)):
                continue
            yield marks.sketch_of(strokes, id=name)
        except InputError as fault:
            if len(pages) == 1:
                raise
            yield source.failed(fault, name)
        blank = False
    if blank:
        yield marks.sketch_of([])


class _Board:
    def __init__(self, file: File, source: Source) -> None:
        self.source = source
        self.predictive = file.schema.sequences.get("com.tldraw.shape.draw", 0) >= _PREDICTIVE_SINCE
        self.children: dict[str, list[Record]] = defaultdict(list)  # the pages are under ""
        self.shapes: dict[str, Record] = {}
        self.ties: dict[tuple[str, str], Terminal] = {}
        for fields in file.records or file.store.values():
            if fields.get("typeName") in ("page", "shape", "binding"):
                with marks.placed(str(fields.get("id"))[:60]):
                    self._add(marks.typed(fields, Record))
        self.outline = cache(self._outline)

    def _add(self, record: Record) -> None:
        if record.type_name == "page":
            self.children[""].append(record)
        elif record.type_name == "shape":
            self.shapes[record.id] = record
            self.children[record.parent_id].append(record)
        elif record.type == "arrow":
            tie = marks.typed(record.props | {"boundShapeId": record.to_id}, Terminal)
            self.ties[record.from_id, tie.terminal] = tie

    def pages(self) -> list[Iterator[Stroke]]:
        return [self._within(page, 0) for page in self._take_children("")]

    def _take_children(self, parent: str) -> list[Record]:
        """Each list is handed out once, so ids that repeat or form a loop cannot multiply the work."""
        return sorted(self.children.pop(parent, []), key=lambda record: record.index)

    def _within(self, parent: Record, depth: int) -> Iterator[Stroke]:
        if depth > MAX_NESTING:
            raise LimitError(f"its groups are nested past the limit of {MAX_NESTING} levels")
        for shape in self._take_children(parent.id):
            shape.opacity *= parent.opacity
            if shape.type in _INKED:
                with marks.placed(shape.id[:60]):
                    yield from self._strokes(shape, marks.typed(shape.props, Props))
            elif what := _NOT_INK.get(shape.type, "embedded pages and other widgets"):
                self.source.left_out(what)
            yield from self._within(shape, depth + 1)

    def _on_page(self, points: Points, shape: Record | None) -> Points:
        for _ in range(MAX_NESTING + 1):
            if shape is None:
                return points
            points = curves.turned(points, shape.rotation, 0) + np.array([shape.x, shape.y])
            shape = self.shapes.get(shape.parent_id)
        raise LimitError(f"its groups are nested past the limit of {MAX_NESTING} levels")

    def _strokes(self, shape: Record, props: Props) -> Iterator[Stroke]:
        highlight = shape.type == "highlight"
        opacity = shape.opacity * {"0.1": 0.1, "0.25": 0.25, "0.5": 0.5, "0.75": 0.75}.get(props.opacity, 1)
        named = COLORS[props.color][highlight] if props.color in COLORS else props.color
        if not (color := marks.css_color(named, opacity * (_HIGHLIGHT_OPACITY if highlight else 1))):
            return
        if props.line_count:
            self.source.left_out(marks.TEXT)
        if props.fill != "none" and (shape.type == "geo" or props.is_closed):
            self.source.left_out(marks.FILLS)
        if props.dash in ("dashed", "dotted"):
            self.source.left_out(marks.DASHES)
        pen = PEN_WIDTHS.get(props.size, PEN_WIDTHS["m"])
        if shape.type in ("draw", "highlight"):
            points, pressures = self._drawn(props)
            width = 1.12 * FONT_SIZES.get(props.size, FONT_SIZES["m"]) if highlight else pen + 1
            yield Stroke(self._on_page(points, shape), color, width * props.scale, None, pressures)
        elif shape.type == "arrow":
            yield from (Stroke(line, color, pen * props.scale) for line in self._arrow(shape, props, pen * props.scale))
        else:
            lines = _geo(props) if shape.type == "geo" else [_line(props)]
            yield from (Stroke(self._on_page(line, shape), color, pen * props.scale) for line in lines)

    def _drawn(self, props: Props) -> tuple[Points, Floats | None]:
        runs: list[Floats] = [np.empty((0, 3))]
        for segment in props.segments:
            if segment.path is not None:
                run = unpacked(segment.path, "predictive" if self.predictive else "delta", segment.dim)
            elif isinstance(segment.points, str):
                run = unpacked(segment.points, "absolute")
            else:
                run = np.array([(point.x, point.y, point.z) for point in segment.points], np.float64).reshape(-1, 3)
            runs.append(run if run.shape[1] == 3 else np.column_stack([run, np.full(len(run), 0.5)]))
        rows = np.concatenate(runs)
        pressed = props.is_pen is not False and not ((rows[:, 2] == 0.5) | (rows[:, 2] == 0)).all()
        return rows[:, :2] * (props.scale_x, props.scale_y), rows[:, 2].clip(0, 1) if pressed else None

    def _outline(self, id: str) -> tuple[Points, Points] | None:
        """Return, on the page, the edge of a shape that arrows are tied to, and the corners of its box."""
        shape = self.shapes.get(id)
        if shape is None or shape.type in ("arrow", "group"):
            return None
        known = shape.type in (*_INKED, "text", "note")  # an application's own shapes may have any props
        props = marks.typed({key: value for key, value in shape.props.items() if known or key in ("w", "h")}, Props)
        if shape.type == "text":  # its height is not stored
            edge = curves.box(props.w, props.line_count * 1.35 * FONT_SIZES.get(props.size, 24)) * props.scale
        elif shape.type in ("draw", "highlight", "line"):
            edge = _line(props) if shape.type == "line" else self._drawn(props)[0]
        else:
            edge = _geo(props)[0] * (props.scale if shape.type == "note" else 1)
        if len(edge) < 2:
            return None
        corners = curves.box(*np.ptp(edge, axis=0)) + edge.min(0)
        return self._on_page(edge[:: len(edge) // 256 + 1], shape), self._on_page(corners, shape)

    def _arrow(self, shape: Record, props: Props, pen: float) -> list[Points]:
        """The file holds only what a tied end aims at, so where it meets that shape's edge is worked out here."""
        ends = self._on_page(np.array([(props.start.x, props.start.y), (props.end.x, props.end.y)]), shape)
        ties = self.ties.get((shape.id, "start"), props.start), self.ties.get((shape.id, "end"), props.end)
        edges: list[Points | None] = [None, None]
        for at, tie in enumerate(ties):
            if tie.bound_shape_id and (outline := self.outline(tie.bound_shape_id)):
                precise = tie.is_precise or ties[0].bound_shape_id == ties[1].bound_shape_id
                share = (tie.normalized_anchor.x, tie.normalized_anchor.y) if precise else (0.5, 0.5)
                ends[at] = outline[1][0] + share @ (outline[1][[1, 3]] - outline[1][0])
                edges[at] = None if tie.is_exact else outline[0]
        boxes = [edge for edge in edges if edge is not None]
        shaft = _elbow(ends, boxes, props.elbow_mid_point) if props.kind == "elbow" else _bent(ends, props)
        heads = props.arrowhead_start, props.arrowhead_end
        for edge, head in zip(edges, heads, strict=True):
            if edge is not None:
                shaft = _leaving(shaft, edge, 0 if head == "none" else _ARROW_GAP * props.scale + pen)
            shaft = shaft[::-1]
        length = min(max(curves.distances_along(shaft)[-1] / 5, pen), 3 * pen)
        lines = [shaft]
        for head, way in zip(heads, (-1, 1), strict=True):
            lines += curves.arrowhead(shaft[::way], head, length, 30) if head not in ("none", "pipe") else []
        return lines


def _geo(props: Props) -> list[Points]:
    size = np.maximum([props.w, props.h + props.grow_y], 1)
    return [np.where((props.flip_x, props.flip_y), size - line, line) for line in geo_lines(props.geo, *size)]


def _line(props: Props) -> Points:
    given = props.points or props.handles
    if isinstance(given, dict):
        given = [point for _, point in sorted(given.items(), key=lambda entry: entry[1].index or entry[0])]
    points = np.array([(point.x, point.y) for point in given]).reshape(-1, 2)
    return curves.spline(points) if props.spline == "cubic" else points


def _elbow(ends: Points, edges: list[Points], middle: float) -> Points:
    """One right angle between shapes that lie diagonally, else two. tldraw's own router also steers round shapes."""
    start, end = ends
    if not (step := end - start).all():
        return ends
    gaps = np.abs(step) - sum(np.ptp(edge, axis=0) / 2 for edge in edges)
    if len(edges) == 2 and gaps.min() > 0:
        return np.array([start, (end[0], start[1]), end])
    first = step * np.eye(2)[gaps.argmax()]
    return np.array([start, start + first * middle, end - first * (1 - middle), end])


def _bent(ends: Points, props: Props) -> Points:
    start, end = ends
    if abs(props.bend) < _LEAST_BEND * props.scale or not (step := end - start).any():
        return ends
    return curves.arc_through(start, ends.mean(0) + step[::-1] * (-1, 1) * props.bend / math.hypot(*step), end)


def _leaving(shaft: Points, edge: Points, gap: float) -> Points:
    """Return the shaft from where it first crosses the edge, less a gap."""
    a, b = shaft @ (1, 1j), edge @ (1, 1j)
    steps, sides, apart = np.diff(a)[:, None].conj(), np.diff(b), b[:-1] - a[:-1, None]
    turn = (steps * sides).imag
    on_shaft, on_edge = (apart.conj() * sides).imag / turn, -(steps * apart).imag / turn
    rows, columns = np.nonzero((on_shaft >= 0) & (on_shaft <= 1) & (on_edge >= 0) & (on_edge <= 1))
    if not len(rows):
        return shaft
    along = curves.distances_along(shaft)
    cut = (along[rows] + on_shaft[rows, columns] * np.abs(steps[rows, 0])).min()
    cut += min(gap, (along[-1] - cut) / 3)
    return np.concatenate([curves.sampled(shaft, [cut], along), shaft[along > cut]])
