"""The one check that strokes pass, on their way into a `Sketch`."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sketchwise.core.arrays import Floats, Points, starts_of
from sketchwise.core.errors import InputError, LimitError, NoInkError
from sketchwise.core.ink import Ink
from sketchwise.core.limits import MAX_COORDINATE, MAX_POINTS

PerPoint = Sequence[ArrayLike | None]  # one entry a stroke: a value for each of its points, or one for them all


def checked_ink(
    strokes: Iterable[ArrayLike],
    times: PerPoint | None = None,
    pressures: PerPoint | None = None,
    colors: Sequence[str | None] | None = None,
    widths: Sequence[float | None] | None = None,
) -> Ink:
    """Return a copy of one sketch's strokes as `Ink`, or raise an `InputError` that names the stroke at fault."""
    lines = [_points_of(stroke, index) for index, stroke in enumerate(strokes)]
    if not lines:
        raise NoInkError("no ink: the sketch has no strokes")
    counts = [len(line) for line in lines]
    if sum(counts) > MAX_POINTS:
        raise LimitError(f"{sum(counts):,} points is past the limit of {MAX_POINTS:,} in one sketch")
    points, starts = np.concatenate(lines), starts_of(counts)
    if not (usable := np.abs(points) <= MAX_COORDINATE).all():
        at = int(usable.argmin())
        stroke = starts.searchsorted(at // 2, "right") - 1
        raise InputError(f"stroke {stroke} has the coordinate {points.flat[at]}, not within ±{MAX_COORDINATE:g}")
    for name, column in ("times", times), ("pressures", pressures), ("colors", colors), ("widths", widths):
        if column is not None and len(column) != len(lines):
            raise InputError(f"{name} needs one entry a stroke: it has {len(column)} for {len(lines)} strokes")
    pen_widths = _column("widths", widths, [1] * len(lines))
    if pen_widths is not None and ((pen_widths < 0) | (pen_widths > MAX_COORDINATE)).any():
        raise InputError(f"widths cannot be negative, nor above {MAX_COORDINATE:g}")
    return Ink(
        points,
        starts,
        np.array([0, len(lines)]),
        _column("times", times, counts),
        _column("pressures", pressures, counts),
        None if colors is None or not any(colors) else np.array([hex_color(c) if c else None for c in colors], object),
        pen_widths,
    )


def hex_color(color: str) -> str:
    """Spell a CSS colour as "#rrggbb", or "#rrggbbaa" if it is translucent.

    >>> hex_color("Teal"), hex_color("#F008")
    ('#008080', '#ff000088')
    """
    from PIL.ImageColor import getrgb

    try:
        channels = bytes(getrgb(color))
    except (ValueError, TypeError, AttributeError):
        raise InputError(f'{str(color)[:40]!r} is not a colour such as "#1971c2" or "blue"') from None
    return "#" + (channels[:3] if channels[3:] == b"\xff" else channels).hex()


def _points_of(stroke: ArrayLike, index: int) -> Points:
    try:
        points = np.asarray(stroke, np.float64)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"stroke {index} is not a list of (x, y) numbers") from None
    if points.size == 0:
        raise InputError(f"stroke {index} has no points")
    if points.ndim != 2 or points.shape[1] != 2:
        raise InputError(f"stroke {index} is not a list of (x, y) numbers: its shape is {points.shape}")
    return points


def _column(name: str, entries: PerPoint | None, counts: list[int]) -> Floats | None:
    if entries is None or all(entry is None for entry in entries):
        return None
    runs = []
    for index, (entry, count) in enumerate(zip(entries, counts, strict=True)):
        try:
            runs.append(np.broadcast_to(np.asarray(entry, np.float64), count))  # None becomes NaN
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"the {name} of stroke {index} should be {count} number{'s' * (count > 1)}") from None
    column = np.concatenate(runs)
    if np.isinf(column).any():
        raise InputError(f"{name} cannot be infinite")
    return column
