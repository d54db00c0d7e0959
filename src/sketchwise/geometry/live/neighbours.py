"""Which strokes new ink may change the reading of, and which others are needed to read those."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.ink import Ink
from sketchwise.core.shapes import Shape
from sketchwise.geometry.tidy.index import nearest
from sketchwise.geometry.tidy.sheet import diagonals


@dataclass(frozen=True)
class NeighbourSettings:
    """Counts are of strokes, so the work does not grow with the page."""

    reach: float = 4.0  # how far a new stroke changes things, in its own sizes or in those of recent strokes
    changed: int = 24  # the most that it changes round itself
    at_end: int = 4  # and at each of its ends
    company: int = 12  # read round each stroke that may change
    around: int = 48  # and round each new one
    recent: int = 24  # the latest, which are read wherever they are


SETTINGS = NeighbourSettings()


def boxes_of(ink: Ink) -> Floats:
    starts = ink.stroke_starts[:-1]
    return np.hstack([np.minimum.reduceat(ink.points, starts), np.maximum.reduceat(ink.points, starts)])


def neighbourhood(
    ink: Ink, boxes: Floats, first: int, shapes: Mapping[int, Shape], owners: Mapping[int, int]
) -> tuple[set[int], list[int]]:
    """Return the strokes that those from `first` on may change, and all that must be read. Both hold shapes whole."""

    def near(places: Floats, count: int, reach: Floats | None = None) -> set[int]:
        found = nearest(places, np.full(len(places), np.inf) if reach is None else reach, boxes, count)
        return set(found[found >= 0].tolist())

    def ends(strokes: Indexes) -> Floats:
        return np.tile(ink.points[np.r_[ink.stroke_starts[strokes], ink.stroke_starts[strokes + 1] - 1]], 2)

    def whole(strokes: set[int]) -> set[int]:
        return strokes.union(*(shapes[id].strokes for id in {owners[at] for at in strokes if at in owners}))

    new, recent = np.arange(first, len(boxes)), np.arange(max(first - SETTINGS.recent, 0), len(boxes))
    reach = SETTINGS.reach * np.maximum(diagonals(boxes[new]), np.median(diagonals(boxes[recent])))
    focus = near(boxes[new], SETTINGS.changed, reach) | near(ends(new), SETTINGS.at_end, np.tile(reach, 2))
    focus = whole(focus | set(new.tolist()))
    inner = np.array(sorted(focus))
    window = near(np.vstack([boxes[inner], ends(inner)]), SETTINGS.company) | near(boxes[new], SETTINGS.around)
    return focus, sorted(whole(window | focus | set(recent.tolist())))
