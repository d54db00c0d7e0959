"""One sketch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sketchwise.core.arrays import Floats, Pixels, Points
from sketchwise.core.checking import PerPoint, checked_ink
from sketchwise.core.errors import InputError
from sketchwise.core.ink import NO_INK, Ink
from sketchwise.core.lazy import cached_property
from sketchwise.core.limits import MAX_COORDINATE
from sketchwise.core.sparse import SparseRaster


@dataclass(frozen=True, eq=False)
class Picture:
    """The ink found in a picture, in the coordinates that its strokes will have."""

    pixels: SparseRaster
    trace: Callable[[], Ink]  # gives the centrelines: one sketch, of at least one stroke
    homography: Floats | None = None  # 3x3, from a straightened sheet back to the photo
    pixel_size: float = 1.0  # the side of a raster pixel in those coordinates; a large photo is kept smaller
    ruling: Floats | None = None  # (n, 2 ends, x and y): straight pieces of the lines of ruled or squared paper

    @property
    def raster(self) -> Pixels:
        """(height, width): 0 is paper, 255 is ink."""
        return self.pixels.dense()

    @cached_property
    def ink(self) -> Ink:
        return self.trace()

    def __getstate__(self) -> dict[str, Any]:
        """Once traced, it travels as plain data."""
        return vars(self) | ({"trace": None} if "ink" in vars(self) else {})


class Info(NamedTuple):
    """All that is known of a sketch besides its strokes."""

    id: str | None = None
    label: str | None = None
    source: str | None = None  # the file that it came from
    mm_per_unit: float | None = None  # its real size, if it has one
    ordered: bool = True  # whether the strokes are in the order, and the direction, in which they were drawn
    fields: Mapping[str, Any] = {}  # whatever else its row held, such as "writer" or "parts"
    picture: Picture | None = None
    error: str | None = None  # why this place in a stream holds no sketch


def _text(name: object) -> str | None:
    """Ids and labels often come as numbers or NumPy strings, which results and model folders cannot hold."""
    return None if name is None else str(name)


class Sketch:
    """Immutable pen strokes, checked once when built. y points down.

    >>> sketch = Sketch([[(0, 0), (9, 4)], [(3, 3)]], label="tick")
    >>> sketch, sketch.bounds
    (Sketch(label='tick', 2 strokes), (0.0, 0.0, 9.0, 4.0))
    >>> Sketch([[(0, 0)], []])
    Traceback (most recent call last):
    sketchwise.core.errors.InputError: stroke 1 has no points
    """

    __slots__ = ("_info", "_ink")

    def __init__(
        self,
        strokes: Iterable[ArrayLike],
        *,
        times: PerPoint | None = None,
        pressures: PerPoint | None = None,
        colors: Sequence[str | None] | None = None,
        widths: Sequence[float | None] | None = None,
        id: str | None = None,
        label: str | None = None,
        mm_per_unit: float | None = None,
        ordered: bool = True,
        fields: Mapping[str, Any] | None = None,
    ) -> None:
        if mm_per_unit is not None and not 0 < mm_per_unit <= MAX_COORDINATE:
            raise InputError(f"mm_per_unit must be a positive number, not {mm_per_unit}")
        self._ink = checked_ink(strokes, times, pressures, colors, widths)
        self._info = Info(_text(id), _text(label), None, mm_per_unit, ordered, dict(fields or {}))

    @classmethod
    def trusted(cls, ink: Ink, info: Info) -> Sketch:
        """Wrap ink that has been checked already."""
        sketch = cls.__new__(cls)
        sketch._ink, sketch._info = ink, info
        return sketch

    @classmethod
    def of_picture(cls, picture: Picture, mm_per_unit: float | None = None) -> Sketch:
        """Return a sketch whose strokes are traced when they are first asked for."""
        return cls.trusted(NO_INK, Info(mm_per_unit=mm_per_unit, ordered=False, picture=picture))

    @classmethod
    def failed(cls, id: str | None, error: str) -> Sketch:
        """Return what stands in a stream where a row or file could not be read."""
        return cls.trusted(NO_INK, Info(id, error=error))

    def replace(self, **changes: Any) -> Sketch:
        """Return the same ink with other `Info`, such as `label="cat"`."""
        changes |= {name: _text(changes[name]) for name in ("id", "label") if name in changes}
        return Sketch.trusted(self.ink if "picture" in changes else self._ink, self._info._replace(**changes))

    @property
    def ink(self) -> Ink:
        return self._info.picture.ink if self._info.picture else self._ink

    @property
    def info(self) -> Info:
        return self._info

    @property
    def strokes(self) -> tuple[Points, ...]:
        return self.ink.by_stroke(self.ink.points)

    @property
    def times(self) -> tuple[Floats | None, ...]:
        """For each stroke, its points' times in milliseconds, or None."""
        return self._per_point(self.ink.times)

    @property
    def pressures(self) -> tuple[Floats | None, ...]:
        """For each stroke, its points' pressures, or None."""
        return self._per_point(self.ink.pressures)

    @property
    def colors(self) -> tuple[str | None, ...]:
        """For each stroke, "#rrggbb", "#rrggbbaa" or None."""
        return (None,) * self.ink.stroke_count if self.ink.colors is None else tuple(self.ink.colors)

    @property
    def widths(self) -> tuple[float | None, ...]:
        """For each stroke, its pen's width or None."""
        if self.ink.widths is None:
            return (None,) * self.ink.stroke_count
        return tuple(None if np.isnan(width) else width for width in self.ink.widths.tolist())

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the points."""
        (left, top), (right, bottom) = self.ink.points.min(0).tolist(), self.ink.points.max(0).tolist()
        return left, top, right, bottom

    @property
    def id(self) -> str | None:
        return self._info.id

    @property
    def label(self) -> str | None:
        return self._info.label

    @property
    def mm_per_unit(self) -> float | None:
        return self._info.mm_per_unit

    @property
    def fields(self) -> Mapping[str, Any]:
        return self._info.fields

    @property
    def raster(self) -> Pixels | None:
        """A picture's ink as pixels, 0 for paper and 255 for ink; None if the sketch was made of strokes."""
        return self._info.picture.raster if self._info.picture else None

    @property
    def error(self) -> str | None:
        return self._info.error

    def _per_point(self, column: Floats | None) -> tuple[Floats | None, ...]:
        if column is None:
            return (None,) * self.ink.stroke_count
        return tuple(None if np.isnan(run).all() else run for run in self.ink.by_stroke(column))

    def __repr__(self) -> str:
        named = [f"{name}={value!r}" for name in ("id", "label", "error") if (value := getattr(self, name))]
        return f"Sketch({', '.join([*named, 'picture' if self._info.picture else f'{self.ink.stroke_count} strokes'])})"

    def _repr_svg_(self) -> str | None:
        from sketchwise.core.preview import sketch_svg

        return None if self.error else sketch_svg(self)
