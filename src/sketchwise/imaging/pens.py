"""Which pen drew a stroke: cut traced strokes where the colour changes, and name colours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Pixels
from sketchwise.imaging.skeleton import Track


@dataclass(frozen=True)
class PenSettings:
    change: float = math.radians(21)  # between the colours that two pens absorb; black and red are 29 degrees apart
    run: float = 5.0  # pen widths for which a colour must last, so that a crossing line makes no cut
    white: int = 200  # ink this light in every channel is chalk, which would vanish on a page: it gets no colour


SETTINGS = PenSettings()


def name_of(red: int, green: int, blue: int) -> str | None:
    return None if min(red, green, blue) >= SETTINGS.white else f"#{red:02x}{green:02x}{blue:02x}"


def cut_between_pens(
    strokes: list[tuple[Track, Indexes]], points: Track, colors: Pixels, widths: Floats
) -> Iterator[tuple[Track, Indexes]]:
    """Yield the strokes, in parts where one pen's line runs on into another's. The arrays are per chain point."""
    absorbed = 275.0 - colors  # its direction is the same however hard the pen was pressed
    absorbed /= np.linalg.norm(absorbed, axis=1, keepdims=True)
    is_one_pen = np.linalg.norm(np.ptp(absorbed, axis=0)) < SETTINGS.change
    for track, run in strokes:
        cuts = [] if is_one_pen or len(run) < 30 else _changes(absorbed[run], widths[run].mean())
        places = [int(np.abs(track - points[run[cut]]).argmin()) for cut in cuts]
        if places != sorted(set(places)):  # a stroke that passes one spot twice
            cuts = places = []
        parts = zip(pairwise([0, *places, len(track)]), pairwise([0, *cuts, len(run)]), strict=True)
        for (first, last), (start, stop) in parts:
            yield track[first : last + 1], run[start:stop]


def _changes(absorbed: Floats, width: float) -> list[int]:
    window = max(round(SETTINGS.run * width), 15)
    sums = absorbed.cumsum(0)
    means = (sums[window:] - sums[:-window]) / window
    steps = np.linalg.norm(means[window:] - means[:-window], axis=1)
    cuts = []
    while len(steps) and steps[at := int(steps.argmax())] > SETTINGS.change:
        cuts.append(at + window + 1)
        steps[max(at - window, 0) : at + window] = 0
    return sorted(cuts)
