"""Tell solid areas of ink from pen lines. A solid is traced by its outline, where thinning would give a skeleton."""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Floats, Pixels
from sketchwise.imaging.masks import opened, square


@dataclass(frozen=True)
class SolidSettings:
    swelling: float = 2.6  # ink this many times as thick as the line that it is part of is a solid
    stubby: float = 5.0  # a mark whose area is less than this many squares of its thickness is no line
    least_blot: float = 0.05  # and is a solid, not a dot or dash, if it is thicker than this share of the picture
    widest_pen: float = 0.12  # ink thicker than this share of the picture is always a solid
    outline: float = 0.004  # the width of the line round a solid that has none, as a share of the picture


SETTINGS = SolidSettings()


def hollowed(mask: Pixels, depth: Floats, side: int) -> Pixels | None:
    """Return the mask with only the rim of each solid, or None if it has no solids. `side` is the picture's."""
    if depth.max() < SETTINGS.swelling + 1:
        return None
    count, labels = cv2.connectedComponents(mask)
    places = np.flatnonzero(mask.view(bool))
    marks, depths = labels.take(places), depth.take(places)
    on_ridge = depths >= cv2.dilate(depth, square(3)).take(places) - 0.25
    ridge_marks, ridge_depths = marks[on_ridge], depths[on_ridge]
    ridge_depths = ridge_depths[np.lexsort((ridge_depths, ridge_marks))]
    lengths = np.bincount(ridge_marks, minlength=count)[1:]
    stops = lengths.cumsum()
    pen, deepest = ridge_depths[stops - 1 - lengths // 2], ridge_depths[stops - 1]
    stubby = np.bincount(marks, minlength=count)[1:] < SETTINGS.stubby * (2 * deepest) ** 2
    all_solid = (stubby & (2 * pen > SETTINGS.least_blot * side)) | (2 * pen > SETTINGS.widest_pen * side)
    swollen = deepest > SETTINGS.swelling * pen + 0.5
    if not (all_solid | swollen).any():
        return None
    all_solid |= swollen & (2 * pen > SETTINGS.least_blot * side / 2) & stubby
    rims = np.where(all_solid, max(SETTINGS.outline * side, 2), np.maximum(2 * pen - 1, 2))
    seeds = np.where(all_solid, rims, np.where(swollen, SETTINGS.swelling * pen + 0.5, np.inf))
    inside = np.zeros_like(mask)
    inside.put(places[depths > rims[marks - 1]], 1)
    count, hollows = cv2.connectedComponents(opened(inside, 3), connectivity=4)
    is_deep = np.zeros(count, np.uint8)
    is_deep[hollows.take(places[depths > seeds[marks - 1]])] = 1
    is_deep[0] = 0
    return mask - is_deep.take(hollows)
