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


def outline_box(figures: list[Figure]) -> tuple[complex, float]:
    """Return the top left corner and the width of the closed figures, or if there are none of all the figures.

    Notes and dimension lines thus do not count.
    """
    lefts, tops, rights, _ = zip(*(f.bounds() for f in [f for f in figures if f.closed] or figures), strict=True)
    return complex(min(lefts), min(tops)), max(rights) - min(lefts)
