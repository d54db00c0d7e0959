"""Take a drawing's real size, and the photo's perspective, from the squared paper that it is on."""

import math
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.ink import Ink
from sketchwise.core.sketch import Picture, Sketch
from sketchwise.core.sparse import SparseRaster
from sketchwise.imaging.masks import between_corners, mapped
from sketchwise.imaging.ruled import families_of


@dataclass(frozen=True)
class GridSettings:
    least_lines: int = 4  # each way
    finest: float = 0.006  # the smallest square, as a share of the ruled area's side
    regular: float = 0.5  # how well the lines must keep to one pitch: 1 is perfectly, 0 is not at all
    miss: float = 0.2  # a piece further than this from its grid line, in squares, is something else
    agreeing: float = 0.6  # the share of the pieces, by length, that must lie on the grid


SETTINGS = GridSettings()


def to_ruling(sketch: Sketch, pitch_mm: float) -> Sketch:
    """Return the same strokes as seen from straight above, at their real size, given the side of the paper's squares.

    The ruled lines then lie at whole multiples of the pitch. Raises `InputError` if no grid can be seen.
    """
    if not 0 < pitch_mm < math.inf:
        raise UsageError(f"the side of the paper's squares must be a positive length, not {pitch_mm}")
    picture = sketch.info.picture
    if picture is None:
        raise InputError("no squared paper to measure: this sketch is strokes, not a photo or scan")
    to_squares = None if picture.ruling is None else _grid(picture.ruling)
    if picture.ruling is None or to_squares is None:
        raise InputError("no squared paper found: the picture must show at least six ruled lines each way")

    # As many units to a square as the picture had, so that pen widths and the raster keep their scale.
    pitch = 1 / _scale(to_squares, np.mean(sketch.ink.points, axis=0))
    height, width = picture.pixels.shape
    rows, columns = np.divmod(picture.pixels.places, width)
    seen = mapped((np.column_stack([columns, rows]) + 0.5) * picture.pixel_size, to_squares)
    low, high = np.floor(seen.min(0)) - 1, np.ceil(seen.max(0)) + 1
    change = np.array([[pitch, 0, -pitch * low[0]], [0, pitch, -pitch * low[1]], [0, 0, 1]]) @ to_squares
    size = np.minimum((high - low) * pitch / picture.pixel_size, 3 * max(height, width)).astype(int).tolist()
    raster = cv2.warpPerspective(picture.raster, between_corners(change, picture.pixel_size, undo=True), size)
    to_photo = np.linalg.inv(change) if picture.homography is None else picture.homography @ np.linalg.inv(change)
    moved = Picture(
        SparseRaster.of(np.asarray(raster, np.uint8)),
        partial(_moved, picture.ink, change),
        to_photo / to_photo[2, 2],
        picture.pixel_size,
        mapped(picture.ruling, change),
    )
    return sketch.replace(picture=moved, mm_per_unit=pitch_mm / pitch)


def _moved(ink: Ink, change: Floats) -> Ink:
    return replace(ink, points=mapped(ink.points, change))


def _scale(matrix: Floats, at: Floats) -> float:
    """Return how much the map enlarges lengths near a point."""
    return math.sqrt(abs(np.linalg.det(matrix) / (matrix[2] @ [*at, 1]) ** 3))


def _grid(pieces: Floats) -> Floats | None:
    """Return the map that takes the ruled lines to x = 0, 1, 2... and y = 0, 1, 2..., or None if they are no grid."""
    middle, extent = pieces.mean((0, 1)), np.ptp(pieces, axis=(0, 1)).max()
    to_unit = np.array([[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, extent]]) / extent
    families = [
        mapped(pieces[family], to_unit) for family in families_of(pieces) if family.sum() >= SETTINGS.least_lines
    ]
    if len(families) < 2:
        return None
    families.sort(key=lambda family: np.divide(*np.abs(family[:, 1] - family[:, 0]).sum(0) + 1e-9))  # uprights first
    down, across = (_vanishing_point(family) for family in families)
    to_squares = np.linalg.pinv(np.column_stack([across * np.sign(across[0]), down * np.sign(down[1]), [0, 0, 1]]))
    lengths = [np.linalg.norm(family[:, 1] - family[:, 0], axis=1) for family in families]
    for axis, family in enumerate(families):
        if not (beat := _beat(mapped(family, to_squares)[..., axis].mean(1), lengths[axis])):
            return None
        to_squares[axis] = beat[0] * to_squares[axis] - beat[1] * to_squares[2]

    for miss in SETTINGS.miss * np.array([1.5, 1.25, 1, 1, 0.75]):
        equations, agreeing = [], []
        for axis, family in enumerate(families):
            places = mapped(family, to_squares)[..., axis]
            numbers = places.mean(1, keepdims=True).round()
            fits = (np.abs(places - numbers) < miss).all(1)
            if len(np.unique(numbers[fits])) < SETTINGS.least_lines:
                return None
            agreeing.append(lengths[axis][fits].sum() / lengths[axis].sum())
            ends = np.dstack([family, np.ones(family.shape[:2])])[fits]
            rows = np.zeros((*ends.shape[:2], 3, 3))
            rows[:, :, axis], rows[:, :, 2] = ends, -numbers[fits][..., None] * ends
            equations.append(rows.reshape(-1, 9))
        system = np.concatenate(equations)
        to_squares = np.append(np.linalg.lstsq(system[:, :8], -system[:, 8])[0], 1).reshape(3, 3)
    stretch = np.linalg.cond(to_squares[:2, :2] - np.outer(to_squares[:2, 2], to_squares[2, :2]))
    return to_squares @ to_unit if min(agreeing) >= SETTINGS.agreeing and stretch < 1.8 else None


def _vanishing_point(pieces: Floats) -> Floats:
    """Return where the pieces would meet, in homogeneous coordinates, paying ever less heed to those that miss it."""
    ends = np.dstack([pieces, np.ones(pieces.shape[:2])])
    lines = np.cross(ends[:, 0], ends[:, 1])
    weights = np.ones(len(lines))
    for _ in range(12):
        point = np.linalg.svd(lines * weights[:, None], full_matrices=False)[2][-1]
        misses = np.abs(lines @ point)
        weights = 1 / (1 + (misses / (2 * np.median(misses) + 1e-9)) ** 2)
    return point


def _beat(offsets: Floats, weights: Floats) -> tuple[float, float] | None:
    """Return the frequency and phase of lines at these offsets. Its multiples fit too, so the lowest good one wins."""
    frequencies = np.arange((SETTINGS.least_lines - 1) / np.ptp(offsets), 1 / SETTINGS.finest, 0.05)
    sums = np.exp(2j * np.pi * np.outer(frequencies, offsets)) @ weights / weights.sum()
    fits = np.abs(sums)
    if not len(fits) or fits.max() < SETTINGS.regular:
        return None
    first = int(np.argmax(fits >= 0.8 * fits.max()))
    best = first + int(fits[first : first + 20].argmax())
    return frequencies[best], np.angle(sums[best]) / (2 * np.pi)
