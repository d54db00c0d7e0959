"""Line closed figures up with their neighbours, and put them on a grid."""

import math
from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.geometry.tidy.figures import Bounds, Figure, Oval
from sketchwise.geometry.tidy.index import components, nearest, pairs_in
from sketchwise.geometry.tidy.regular import off_square, rounded_box
from sketchwise.geometry.tidy.sheet import diagonals
from sketchwise.geometry.tidy.squaring import on_grid, square_path


@dataclass(frozen=True)
class AligningSettings:
    centre: float = 0.028  # the most that a figure moves to line up, as a share of its size
    hole: float = 0.005  # or, within three times that, as a share of the size of a large neighbour
    edge: float = 0.02  # and the most that a side of a box does
    slim: float = 0.15  # neither is more than this share of its extent that way
    reach: float = 8.0  # how far off a neighbour may be, in sizes
    nested: float = 0.9  # the share of a box's width and height that lies in another that holds it


SETTINGS = AligningSettings()


def gathered(values: Floats, slack: Floats, one: Indexes, other: Indexes) -> tuple[Floats, np.ndarray]:
    """Move paired values to a common one, if each can within its slack. Return the values, and which of them met."""
    close = (abs(values[one] - values[other]) <= slack[one] + slack[other]) & (one != other)
    family, weights = components(len(values), one[close], other[close]), 1 / (slack + 1e-12)
    means = np.bincount(family, values * weights)[family] / np.bincount(family, weights)[family]
    met = abs(means - values) <= slack + 1e-9
    met &= np.bincount(family, met)[family] > 1
    return np.where(met, means, values), met


def align(figures: list[Figure]) -> None:
    """Bring together the sides of boxes, and then the centres of all closed figures, that are nearly in line."""
    closed = [figure for figure in figures if figure.closed]
    if len(closed) < 2:
        return
    boxes = np.array([figure.bounds() for figure in closed])
    sizes, is_box = diagonals(boxes), np.array([is_upright_box(figure) for figure in closed])
    one, other = pairs_in(nearest(boxes, SETTINGS.reach * sizes, boxes, 8))
    both = is_box[one] & is_box[other]
    sides = np.add.outer(2 * one[both], [0, 0, 1, 1]).ravel(), np.add.outer(2 * other[both], [0, 1, 0, 1]).ravel()
    apart = sides[0] // 2 != sides[1] // 2
    placed, loose = boxes.copy(), SETTINGS.centre * sizes
    np.maximum.at(loose, one, np.minimum(SETTINGS.hole * sizes[other], 3 * loose[one]))
    # What holds other figures stays where it is, and so does a path, whose centre means little.
    loose[one[(boxes[one, :2] < boxes[other, :2]).all(1) & (boxes[one, 2:] > boxes[other, 2:]).all(1)]] = 0
    loose[[figure.kind == "path" for figure in closed]] = 0
    for axis in range(2):
        room = SETTINGS.slim * (boxes[:, axis + 2] - boxes[:, axis]) * [not figure.fixed for figure in closed]
        slack = np.minimum(SETTINGS.edge * sizes, room)
        # Boxes one inside the other are meant to be apart, however slightly.
        slack_each, nested = slack.repeat(2), np.repeat(_nested(boxes[one[both]], boxes[other[both]]), 4)
        edges, met = gathered(
            boxes[:, axis::2].ravel(), slack_each, sides[0][apart & ~nested], sides[1][apart & ~nested]
        )
        edges, is_held = edges.reshape(-1, 2), met.reshape(-1, 2).any(1)
        centres = gathered(edges.mean(1), np.where(is_held, 0, np.minimum(loose, room)), one, other)[0]
        placed[:, axis::2] = edges + (centres - edges.mean(1))[:, None]
    for figure, old, new, stretches in zip(closed, boxes.tolist(), placed.tolist(), is_box, strict=True):
        if figure.fixed:
            continue
        if stretches:
            _refit(figure, old, new)
        else:
            figure.shift(complex(new[0] - old[0], new[1] - old[1]))


def _nested(one: Floats, other: Floats) -> np.ndarray:
    shared = np.minimum(one[:, 2:], other[:, 2:]) - np.maximum(one[:, :2], other[:, :2])
    return np.asarray(
        (shared > SETTINGS.nested * np.minimum(one[:, 2:] - one[:, :2], other[:, 2:] - other[:, :2])).all(1)
    )


def is_upright_box(figure: Figure) -> bool:
    if figure.kind not in ("rectangle", "rounded-rectangle"):
        return False
    side = figure.corners[1] - figure.corners[0]
    return abs(off_square(math.atan2(side.imag, side.real))) < 1e-9


def _refit(figure: Figure, old: Bounds, new: Bounds) -> None:
    """Stretch an upright figure from one box to another."""
    corner, half = complex(*new[:2]), complex(new[2] - new[0], new[3] - new[1]) / 2
    across, down = 2 * half.real / (old[2] - old[0]), 2 * half.imag / (old[3] - old[1])
    if figure.oval:
        long, short = sorted((half.real, half.imag), reverse=True)
        figure.oval = Oval(corner + half, long, short, 0.0 if half.real >= half.imag else math.pi / 2)
    elif figure.kind == "rounded-rectangle":
        arc = list(figure.legs())[1]
        radius = abs(arc.start - arc.center) * (min(across, down) * 0.999 if len(figure.corners) > 4 else math.inf)
        figure.through(*rounded_box(corner + half, 0.0, half, radius))
    else:
        figure.corners = [
            corner + complex((z.real - old[0]) * across, (z.imag - old[1]) * down) for z in figure.corners
        ]


def snap(figure: Figure, grid: float, origin: complex) -> None:
    """Put a figure on the grid, as far as that leaves it the kind of shape that it is."""
    left, top, right, bottom = old = figure.bounds()
    center, snapped = complex(left + right, top + bottom) / 2, [on_grid(spot, grid, origin) for spot in figure.corners]
    is_upright = is_upright_box(figure) or (
        figure.kind == "ellipse" and figure.oval and not off_square(figure.oval.angle)
    )
    if figure.kind == "diamond":
        across = figure.corners[0] - figure.corners[2]
        is_upright = min(abs(across.real), abs(across.imag)) < 1e-9
    if figure.kind == "circle" and figure.oval:
        radius = round(2 * figure.oval.long / grid) * grid / 2 or figure.oval.long
        figure.oval = Oval(on_grid(center, grid, origin), radius, radius, 0.0)
    elif is_upright:
        near, far = on_grid(complex(left, top), grid, origin), on_grid(complex(right, bottom), grid, origin)
        # What is thinner than the grid keeps its thickness.
        width, height = (far - near).real or right - left, (far - near).imag or bottom - top
        _refit(figure, old, (near.real, near.imag, near.real + width, near.imag + height))
    elif figure.kind in ("path", "arrow") and any(figure.sweeps) and len(figure.sweeps) > 1:
        square_path(figure, grid, origin)
    elif figure.oval or figure.kind in ("rectangle", "rounded-rectangle", "diamond", "pentagon", "hexagon", "star"):
        figure.shift(on_grid(center, grid, origin) - center)
    else:
        if figure.kind == "parallelogram":
            snapped[3] = snapped[0] + snapped[2] - snapped[1]
        if len({(round((z - origin).real / grid), round((z - origin).imag / grid)) for z in snapped}) == len(snapped):
            figure.corners = snapped
