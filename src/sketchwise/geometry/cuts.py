"""What a segmentation method decides, and what it has to provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchwise.geometry.sampling import Density, Samples

Codes = NDArray[np.int8]

LINE, ARC, STOP = 1, 2, 3  # marks: a piece of this kind begins at the sample, or the last piece ends there
DOT, WHOLE = 0, 4  # the other kinds of piece; a whole circle or ellipse is marked as one arc that closes
OPEN, CORNER, SMOOTH = 0, 1, 2  # seams: the ends stay apart, meet at a vertex, or meet in the middle of a piece


class Fitting(NamedTuple):
    """How cuts become pieces."""

    roundness: float = 0.87  # an ellipse whose short radius is this share of its long one is a circle
    off_circle: float = 0.012  # an arc that is further from a circle, as a share of its extent, may be elliptical
    stray: float = 0.048  # a piece that is further from its ink, as a share of the stroke's size, is split
    mend: bool = True  # whether cuts that are plainly wrong are corrected


class Cuts(NamedTuple):
    """Where the pieces of a batch of strokes begin and end. Samples before the first or after the last are hooks."""

    marks: Codes  # for each sample; 0 where nothing happens
    seams: Codes  # for each stroke
    fitting: Fitting


@dataclass(frozen=True)
class Method:
    """A way to segment, in two steps so that tuning repeats only the second."""

    name: str
    ranges: dict[str, tuple[float, float]]  # each parameter, and where tuning first looks for it
    bounds: tuple[float, float]  # what no parameter may pass, however far a range is widened
    density: Density
    measure: Callable[[Samples], Any]  # all that does not depend on the parameters
    cut: Callable[[Samples, Any, dict[str, float]], Cuts]

    @property
    def mid_range(self) -> dict[str, float]:
        return {name: (low + high) / 2 for name, (low, high) in self.ranges.items()}
