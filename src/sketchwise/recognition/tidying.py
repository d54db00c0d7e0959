"""`tidy` as users call it: geometry's tidying, joined to a taught model that finds symbols."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

from sketchwise.core.results import Failure
from sketchwise.core.sketch import Sketch
from sketchwise.geometry import tidying
from sketchwise.geometry.tidy.sizing import Length
from sketchwise.geometry.tidying import Tidied, Units

if TYPE_CHECKING:
    from sketchwise.recognition.model import ModelLike


@overload
def tidy(
    sketches: Sketch, *, sensitivity: float = 0.5, grid: Length | None = None, width: Length | None = None,
    units: Units = "mm", ruling: Length | None = None, shapes_only: bool = False, model: ModelLike = None,
) -> Tidied: ...  # fmt: skip
@overload
def tidy(
    sketches: Iterable[Sketch], *, sensitivity: float = 0.5, grid: Length | None = None, width: Length | None = None,
    units: Units = "mm", ruling: Length | None = None, shapes_only: bool = False, model: ModelLike = None,
) -> list[Tidied | Failure]: ...  # fmt: skip
def tidy(
    sketches: Sketch | Iterable[Sketch], *, sensitivity: float = 0.5, grid: Length | None = None,
    width: Length | None = None, units: Units = "mm", ruling: Length | None = None, shapes_only: bool = False,
    model: ModelLike = None,
) -> Tidied | list[Tidied | Failure]:  # fmt: skip
    """Find the shapes and arrows on one page, or on many, and make them as regular as the hand meant them.

    `sensitivity` runs from 0, which changes only what is certain, to 1, which changes whatever might be a shape.
    `grid` is a spacing in the sketch's own coordinates, or a real one such as "5mm". `width` is the real width of the
    outline, and `ruling` the side of the squares on a photographed sheet; bare numbers are in `units`, as files are.
    `shapes_only` leaves the untouched strokes out of what `save` writes.
    `model` is one made by `train`, or its folder: its classes are found too, as shapes of kind "symbol".
    """
    finder = None
    if model is not None:
        from sketchwise.recognition.spotting import spotter_of

        finder = spotter_of(model)
    return tidying.tidy(
        sketches, sensitivity=sensitivity, grid=grid, width=width, units=units, ruling=ruling, shapes_only=shapes_only,
        find_symbols=finder,
    )  # fmt: skip
