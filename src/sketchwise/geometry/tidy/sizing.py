"""Real size: lengths as users write them, and the scale that gives a drawing a wanted width."""

import math
import re

from sketchwise.core.errors import UsageError
from sketchwise.geometry.tidy.figures import Figure

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, '"': 25.4, "ft": 304.8}
Length = float | str


def parsed(length: Length, name: str) -> tuple[float, float | None]:
    """Return a length's number, and the millimetres in its unit if it names one.

    >>> parsed("8 cm", "width"), parsed("1/4in", "ruling"), parsed(20, "grid")
    ((8.0, 10.0), (0.25, 25.4), (20.0, None))
    """
    match = re.fullmatch(rf"\s*([\d.e+-]+)(?:/([1-9]\d*))?\s*({'|'.join(MILLIMETRES)})?\s*", str(length).lower())
    try:
        number = float(match[1]) / float(match[2] or 1) if match else math.nan
    except ValueError:
        number = math.nan
    if not match or not 1e-100 < number < 1e100:
        raise UsageError(f"{name} must be a positive length such as 20, 80mm, 8cm or 1/4in, not {length!r}")
    return number, MILLIMETRES.get(match[3])


def millimetres(length: Length, name: str, units: str) -> float:
    number, unit = parsed(length, name)
    return number * (unit or MILLIMETRES[units])


def outline_width(figures: list[Figure]) -> float:
    """Return the width of the closed figures, so that notes and dimension lines do not count; failing those, of all."""
    boxes = [figure.bounds() for figure in [figure for figure in figures if figure.closed] or figures]
    return max(box[2] for box in boxes) - min(box[0] for box in boxes) if boxes else 0.0
