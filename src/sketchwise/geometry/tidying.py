"""`tidy`: turn a hand-drawn page into clean shapes, and leave the rest as drawn."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal, overload

from sketchwise.core.arrays import Points
from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.lazy import cached_property
from sketchwise.core.results import Failure, answer
from sketchwise.core.shapes import Page, Shape
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.geometry.tidy.aligning import align, snap
from sketchwise.geometry.tidy.cutting import Span, cut_up
from sketchwise.geometry.tidy.finding import find_figures
from sketchwise.geometry.tidy.meeting import join_up
from sketchwise.geometry.tidy.placing import shapes_of
from sketchwise.geometry.tidy.plane import as_points, as_spots
from sketchwise.geometry.tidy.sizing import Length, millimetres, outline_box, parsed
from sketchwise.geometry.tidy.stamping import Stamp, SymbolFinder, connect, figures_between

Units = Literal["mm", "in"]


@dataclass(frozen=True)
class Tidied:
    """The shapes of one sketch. Every stroke's index is in exactly one shape, or in `untouched`."""

    id: str | None
    shapes: tuple[Shape, ...]
    untouched: tuple[int, ...]
    remnants: tuple[Span, ...]  # the parts left as drawn of traced strokes that are partly in a shape
    sketch: Sketch = field(repr=False, compare=False)  # the ink, with its real size
    units: Units = field(default="mm", repr=False)
    shapes_only: bool = field(default=False, repr=False)

    @property
    def left_out(self) -> int:
        """How many strokes, or parts of one, `shapes_only` keeps out of a file."""
        return len({*self.untouched, *(span.stroke for span in self.remnants)}) if self.shapes_only else 0

    @cached_property
    def page(self) -> Page:
        """What `save` writes."""
        sketch, untouched = self.sketch, () if self.shapes_only else self.untouched
        if self.remnants and not self.shapes_only:
            count, cut = sketch.ink.stroke_count, [span.stroke for span in self.remnants]
            sources, colors, widths = [*range(count), *cut], sketch.colors, sketch.widths
            ink = Sketch(
                [*sketch.strokes, *self._remnant_points()],
                colors=[colors[stroke] for stroke in sources],
                widths=[widths[stroke] for stroke in sources],
            ).ink
            sketch = Sketch.trusted(ink, sketch.info._replace(picture=None))
            untouched = (*sorted({*untouched} - {*cut}), *range(count, len(sources)))
        return Page(sketch, self.shapes, untouched, self.units)

    def to_json(self) -> dict[str, Any]:
        found = {"id": self.id, "shapes": [shape.to_json() for shape in self.shapes], "untouched": list(self.untouched)}
        picture = self.sketch.info.picture
        remnants = zip(self.remnants, self._remnant_points(), strict=True)
        extras = {
            "remnants": [{"span": list(span), "points": points.tolist()} for span, points in remnants] or None,
            "mm_per_unit": self.sketch.mm_per_unit,
            "homography": picture.homography.tolist() if picture and picture.homography is not None else None,
            "left_out": self.left_out if self.shapes_only else None,
        }
        return found | {name: value for name, value in extras.items() if value is not None}

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write the page as SVG, DXF, Excalidraw, PNG or any other format, named or else told by the path's suffix."""
        from sketchwise.formats.writing import write_pages

        write_pages([self.page], path, format)

    def _remnant_points(self) -> list[Points]:
        strokes = self.sketch.strokes if self.remnants else ()
        return [as_points(span.of(as_spots(strokes[span.stroke]))) for span in self.remnants]

    def _repr_svg_(self) -> str:
        from sketchwise.formats.svg_writer import page_svg

        return page_svg(self.page, size=480)


def least_confidence(sensitivity: float) -> float:
    if not 0 <= sensitivity <= 1:
        raise UsageError(f"sensitivity must be from 0 to 1, not {sensitivity}")
    return 0.99 - 0.98 * sensitivity


@overload
def tidy(
    sketches: Sketch, *, sensitivity: float = 0.5, grid: Length | None = None, width: Length | None = None,
    units: Units = "mm", ruling: Length | None = None, shapes_only: bool = False,
    find_symbols: SymbolFinder | None = None,
) -> Tidied: ...  # fmt: skip
@overload
def tidy(
    sketches: Iterable[Sketch], *, sensitivity: float = 0.5, grid: Length | None = None, width: Length | None = None,
    units: Units = "mm", ruling: Length | None = None, shapes_only: bool = False,
    find_symbols: SymbolFinder | None = None,
) -> list[Tidied | Failure]: ...  # fmt: skip
def tidy(
    sketches: Sketch | Iterable[Sketch], *, sensitivity: float = 0.5, grid: Length | None = None,
    width: Length | None = None, units: Units = "mm", ruling: Length | None = None, shapes_only: bool = False,
    find_symbols: SymbolFinder | None = None,
) -> Tidied | list[Tidied | Failure]:  # fmt: skip
    """Do the work of `sketchwise.tidy`, which describes the options and makes `find_symbols` from a model.

    >>> found = tidy(Sketch([[(0, 1), (80, 0), (81, 50), (1, 49), (0, 3)], [(30, 20)]]), grid=10)
    >>> found.shapes[0].kind, found.shapes[0].to_json()["svg"], found.untouched
    ('rectangle', 'M 0 0 L 80 0 L 80 50 L 0 50 L 0 0 Z', (1,))
    """
    least = least_confidence(sensitivity)
    if units not in ("mm", "in"):
        raise UsageError(f"units must be mm or in, not {units!r}")
    if width is not None and ruling is not None:
        raise UsageError("width and ruling each set the real size: give only one")
    spacing = None if grid is None else parsed(grid, "grid")
    width_mm = None if width is None else millimetres(width, "width", units)
    pitch_mm = None if ruling is None else millimetres(ruling, "ruling", units)

    def one(sketch: Sketch) -> Tidied | Failure:
        try:
            if pitch_mm:
                from sketchwise.imaging.ruling import to_ruling

                sketch = to_ruling(sketch, pitch_mm)
            sketch, shapes, untouched, remnants = _tidy_page(sketch, least, spacing, width_mm, find_symbols)
        except InputError as fault:
            return Failure(sketch.id, f"{sketch.id}: {fault}" if sketch.id else str(fault))
        return Tidied(sketch.id, shapes, untouched, remnants, sketch, units, shapes_only)

    def work(batch: Sketches) -> list[Tidied | Failure]:
        return [one(sketch) for sketch in batch]

    return answer(sketches, work)


def _tidy_page(
    sketch: Sketch, least: float, grid: tuple[float, float | None] | None, width_mm: float | None,
    find_symbols: SymbolFinder | None = None,
) -> tuple[Sketch, tuple[Shape, ...], tuple[int, ...], tuple[Span, ...]]:  # fmt: skip
    cut = cut_up(sketch)
    stamps = [Stamp(cut.sheet, seen) for seen in find_symbols(cut.sheet, least)] if find_symbols else []
    figures = figures_between(cut.sheet, stamps, least) if stamps else find_figures(cut.sheet, least)
    align(figures)
    join_up(figures, grid=False)
    everything, step = figures + [stamp.figure for stamp in stamps], 0.0

    def sized() -> Sketch:
        if not width_mm:
            return sketch
        across = outline_box(everything)[1] * cut.scale if everything else sketch.bounds[2] - sketch.bounds[0]
        if not across > 1e-6 * cut.scale:
            raise InputError("the drawing has no width to set")
        return sketch.replace(mm_per_unit=width_mm / across)

    if grid and everything:
        (spacing, unit), origin = grid, -cut.origin / cut.scale
        if unit:
            if not (mm_per_unit := sized().mm_per_unit):
                raise InputError("a grid in real units needs a real size: give width or ruling, or a bare number")
            spacing *= unit / mm_per_unit
        if unit and width_mm:  # the scale is the outline's own, so the grid starts at its corner
            origin = outline_box(everything)[0]
        step = spacing / cut.scale
        for figure in figures:
            snap(figure, step, origin)
        for stamp in stamps:
            stamp.snap(step, origin)
        join_up(figures, grid=True)
    if stamps:
        connect(figures, stamps, step)
    shapes, untouched, remnants = shapes_of(everything, cut, sketch)
    symbols = (stamp.symbol(shape, cut) for stamp, shape in zip(stamps, shapes[len(figures) :], strict=True))
    return sized(), (*shapes[: len(figures)], *symbols), untouched, remnants
