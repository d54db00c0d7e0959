"""Find the sheet in a photo: the straight edges at which paper gives way to something else."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from sketchwise.core.arrays import Flags, Floats, Pixels, Points
from sketchwise.imaging.masks import grey, opened, quantile, rim, sampled, scaled, shrunk, square, strongest, weakest
from sketchwise.imaging.paper import THUMBNAIL, is_light_ink, without_ink


@dataclass(frozen=True)
class SheetSettings:
    step: float = 0.05  # the least change in brightness across an edge, as a share
    shortest_edge: float = 0.14  # as a share of the picture's longer side
    seen: float = 0.65  # the share of each edge that must show; a thumb or a pen may hide the rest
    seen_alone: float = 0.88  # the same when only one or two are in view
    least_area: float = 0.08  # as a share of the picture
    least_dark_area: float = 0.2  # the same for a sheet that is darker than the desk, and so might be a fill
    framed: float = 0.4  # a smaller sheet with a dark line round it is part of a drawing, not a framed board
    ink: float = 0.18  # the share of the light that a mark must take, to count as ink here
    shade: float = 0.4  # a shadow leaves at least this share of the light
    tint: float = 0.12  # and changes the channels alike, to within this share
    most_edges: int = 10
    chroma: int = 30  # levels between the channels from which a page on a flat ground has a colour
    attached: float = 0.2  # and is a fill, if this share of the drawing that it belongs to lies outside it


SETTINGS = SheetSettings()
_GAP = 3.0  # thumbnail pixels either side of an edge at which it is sampled


class Edge(NamedTuple):
    line: Floats  # (a, b, c): a x + b y + c is the distance into the sheet
    points: Points  # a thumbnail pixel apart, right across the picture
    shows: Flags  # at which of them the step is there

    def flipped(self) -> "Edge":
        return self._replace(line=-self.line)


def find_sheet(pixels: Pixels, *, only_light: bool = False) -> Floats | None:
    """Return the one to four edges of the sheet that are in view, as rows like `Edge.line`, or None."""
    small, block = shrunk(pixels, THUMBNAIL)
    if min(small.shape[:2]) < 48:
        return None
    found = _find(small, only_light)
    if len(found) < 3 and not only_light and _has_chalk(small):
        found = _find(~small, True)
    if not found:
        return None
    return np.array([_refined(pixels, edge, block) for edge in found])


def is_a_fill(edges: Floats, pixels: Pixels, strength: Pixels) -> bool:
    """Say whether what seems a sheet on a flat ground is a coloured part of a larger drawing, such as a wall."""
    (small, block), drawn = shrunk(pixels, THUMBNAIL), shrunk(strength, THUMBNAIL)[0] > 255 * SETTINGS.ink
    rows, columns = np.indices(drawn.shape) * block
    inside = drawn & np.all([a * columns + b * rows + c > 0 for a, b, c in edges], axis=0)
    if not inside.any() or np.median((strongest(small) - weakest(small))[inside]) <= SETTINGS.chroma:
        return False
    labels = cv2.connectedComponents(drawn.view(np.uint8))[1]
    return bool(inside.sum() < (1 - SETTINGS.attached) * np.isin(labels, labels[inside]).sum())


def _has_chalk(small: Pixels) -> bool:
    height, width = small.shape[:2]
    middle = grey(small)[height // 4 : -height // 4, width // 4 : -width // 4]
    return quantile(middle, 0.5) < 128 and is_light_ink(middle)


def _find(small: Pixels, only_light: bool) -> list[Edge]:
    smooth = cv2.medianBlur(small, 5)
    bare = without_ink(smooth)
    found = _edges(grey(bare))
    marks = strongest(cv2.subtract(bare, small))
    is_tinted = np.ptp(cv2.subtract(strongest(bare), weakest(bare))) > 255 * SETTINGS.tint
    if not found and not is_tinted and rim(marks[8:-8, 8:-8]).mean() < 255 * SETTINGS.step:
        return []  # plain paper from edge to edge
    best = _choice(found, bare, marks, only_light)
    # A desk as bright as the paper differs in its darker grain or pattern, and yellow on white in one channel only.
    planes = (without_ink(opened(grey(small), grain)) if grain else weakest(bare) for grain in (7, 0))
    while len(best[1]) < 4 and (plane := next(planes, None)) is not None:
        best = max(best, _choice(_edges(plane), bare, marks, only_light), key=lambda pair: pair[0])
    return best[1]


def _choice(steps: list[Edge], bare: Pixels, marks: Pixels, only_light: bool) -> tuple[float, list[Edge]]:
    """Return the edges that make the best sheet, lighter or darker than the desk, and their score."""
    ink = marks > scaled(strongest(bare), SETTINGS.ink)
    # The fewer the edges, the surer each must be: a shadow can have a straight edge too, with ink beyond it.
    faint, clear, sure = [], [], []
    for edge in (edge for edge in steps if edge.shows.any()):
        left = _light_left(edge, bare)
        is_untinted, is_crossed = np.ptp(left) <= SETTINGS.tint, _is_crossed(edge, ink)
        if is_untinted and is_crossed:
            continue
        faint.append(edge)
        may_be_shade = is_untinted and left.min() >= SETTINGS.shade and not _brings_grain(edge, marks)
        if left.min() < 1 - 2 * SETTINGS.step or not may_be_shade:
            clear.append(edge)
        if not is_crossed and not may_be_shade:
            sure.append(edge)
    for edges, least in (faint, 4), (clear, 3), (sure, 0):
        score, chosen = _enclosure(edges, ink.shape, SETTINGS.least_area)
        if len(chosen) >= least:
            break
    if _is_drawn(chosen, bare, marks):
        return 0, []
    if len(chosen) < 3 and not only_light:
        dark_score, dark = _enclosure([edge.flipped() for edge in sure], ink.shape, SETTINGS.least_dark_area)
        if dark and _holds_the_ink(dark, ink) and (len(dark) > 2 or not chosen or not _holds_the_ink(chosen, ink)):
            return dark_score, dark
    return score, chosen


def _edges(plane: Pixels) -> list[Edge]:
    """Return the longest straight steps in brightness, each facing its brighter side."""
    logs = np.log(np.arange(256, dtype=np.float32) + 16).take(plane)
    dx, dy = cv2.Sobel(logs, cv2.CV_32F, 1, 0, scale=250), cv2.Sobel(logs, cv2.CV_32F, 0, 1, scale=250)
    crests = cv2.Canny(
        dx.astype(np.int16), dy.astype(np.int16), 500 * SETTINGS.step, 700 * SETTINGS.step, L2gradient=True
    )
    shortest = SETTINGS.shortest_edge * max(plane.shape)
    if cv2.countNonZero(crests) < shortest:
        return []
    votes = cv2.HoughLines(crests, 1.5, math.pi / 120, int(0.7 * shortest))
    rows, columns = np.nonzero(crests)
    spots = np.column_stack([columns, rows]).astype(np.float32)
    slopes = np.column_stack([dx[rows, columns], dy[rows, columns]])
    slopes /= np.hypot(*slopes.T)[:, None]
    edges: list[Edge] = []
    for distance, angle in [] if votes is None else votes.reshape(-1, 2)[:80].tolist():
        normal = np.array([math.cos(angle), math.sin(angle)])
        facing = (slopes @ normal) * (np.abs(spots @ normal - distance) < 2.5)
        sign = 1 if facing.sum() > 0 else -1
        if np.count_nonzero(members := sign * facing > 0.9) < 0.6 * shortest:
            continue
        line = _fitted(spots[members], sign * normal)
        free = (np.abs(spots @ line[:2] + line[2]) > _GAP) | (slopes @ line[:2] < 0.8)
        spots, slopes = spots[free], slopes[free]
        side = math.hypot(*plane.shape)
        points = np.outer(np.arange(-side, side), [-line[1], line[0]]) - line[2] * line[:2]
        points = points[((points >= 0) & (points <= np.array(plane.shape[::-1]) - 1)).all(1)]
        if len(points) >= shortest:
            rise = sampled(logs, points + _GAP * line[:2]) - sampled(logs, points - _GAP * line[:2])
            wider = sampled(logs, points + 3 * _GAP * line[:2]) - sampled(logs, points - 3 * _GAP * line[:2])
            edges.append(
                Edge(line, points, (np.minimum(rise, 2 * wider) > SETTINGS.step) & (rise > 0.55 * wider))
            )  # not a slope of shade
    return sorted(edges, key=lambda edge: -edge.shows.sum())[: SETTINGS.most_edges]


def _fitted(points: Floats, towards: Floats) -> Floats:
    along_x, along_y, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_HUBER, 0, 0.01, 0.001).ravel().tolist()
    line = np.array([-along_y, along_x, along_y * x - along_x * y])
    return line if line[:2] @ towards > 0 else -line


def _light_left(edge: Edge, bare: Pixels) -> Floats:
    """Return the share of each channel that is left on the dark side of the step."""
    points, normal = edge.points[edge.shows], edge.line[:2]
    lit, unlit = (sampled(bare, points + way * _GAP * normal).reshape(len(points), -1) + 1.0 for way in (1, -1))
    return np.median(unlit / lit, axis=0)


def _brings_grain(edge: Edge, marks: Pixels) -> bool:
    band = np.arange(2 * _GAP, 6 * _GAP)[:, None, None] * edge.line[:2]
    near, far = (
        quantile(sampled(marks, (edge.points[edge.shows] + way * band).reshape(-1, 2)), 0.6) for way in (1, -1)
    )
    return far > 2 * near + 3


def _is_crossed(edge: Edge, ink: Flags) -> bool:
    """Say whether a pen line runs over the edge, at any angle."""
    offsets = np.arange(-2 * _GAP, 2 * _GAP + 1)[:, None, None] * edge.line[:2]
    band = sampled(ink, (edge.points + offsets).reshape(-1, 2)).reshape(len(offsets), -1)
    labels = cv2.connectedComponents(band.view(np.uint8))[1][:, edge.shows]
    return bool(np.intersect1d(labels[0], labels[-1]).any())


def _enclosure(edges: list[Edge], shape: tuple[int, ...], least_area: float) -> tuple[float, list[Edge]]:
    """Return the edges that best bound a convex sheet, with the frame for any side that is out of view."""

    def bits(flags: Flags) -> int:
        return int.from_bytes(np.packbits(flags).tobytes())

    shows = [bits(edge.shows) for edge in edges]
    within = [[bits(edge.points @ other.line[:2] + other.line[2] > -1) for other in edges] for edge in edges]
    scored = []
    for count in range(1, 5):
        for chosen in combinations(range(len(edges)), count):
            score = 0.0
            for one in chosen:
                stretch = within[one][one]
                for other in chosen:
                    stretch &= within[one][other]
                length, seen = stretch.bit_count(), (stretch & shows[one]).bit_count()
                if (
                    seen < (SETTINGS.seen if count > 2 else SETTINGS.seen_alone) * length
                    or length < SETTINGS.shortest_edge * max(shape) / 2
                ):
                    break
                score += 2 * seen - length
            else:
                scored.append((score * (1 + count / 4), chosen))
    for score, chosen in sorted(scored, reverse=True):
        lines = np.array([edges[one].line for one in chosen])
        if _could_be_a_rectangle(lines) and cv2.contourArea(region_of(lines, shape)) >= least_area * math.prod(shape):
            return score, [
                edges[one]._replace(shows=edges[one].shows & _among(edges[one].points, lines)) for one in chosen
            ]
    return 0, []


def _among(points: Points, lines: Floats) -> Flags:
    return np.asarray((points @ lines[:, :2].T + lines[:, 2] > -1).all(1))


def _could_be_a_rectangle(lines: Floats) -> bool:
    cosines = (lines[:, :2] @ lines[:, :2].T)[np.triu_indices(len(lines), 1)]
    facing = np.count_nonzero(cosines < -0.72)
    return bool((cosines < 0.65).all()) and facing in {1: (0,), 2: (0, 1), 3: (1,), 4: (2,)}[len(lines)]


def _is_drawn(edges: list[Edge], bare: Pixels, marks: Pixels) -> bool:
    """Say whether these are the edges of a pale box in a coloured-in drawing: small, with a pen line round it."""
    lines = np.array([edge.line for edge in edges]).reshape(-1, 3)
    if cv2.contourArea(region_of(lines, marks.shape)) > SETTINGS.framed * marks.size:
        return False
    is_pen = cv2.dilate((marks > scaled(strongest(bare), 2 * SETTINGS.ink)).view(np.uint8), square(_GAP))
    return sum(sampled(is_pen, edge.points[edge.shows]).mean() > 0.5 for edge in edges) >= 2


def _holds_the_ink(edges: list[Edge], ink: Flags) -> bool:
    """Tell a dark sheet from a coloured-in box, which has a pen line round it or more of the drawing beside it."""
    lines = np.array([edge.line for edge in edges])
    rows, columns = np.nonzero(ink)
    depths = (np.column_stack([columns, rows]) @ lines[:, :2].T + lines[:, 2]).min(1)
    inside = np.count_nonzero(depths > _GAP)
    return bool(inside > max(0.15 * max(ink.shape), 3 * (len(depths) - inside)))


def region_of(lines: Floats, shape: tuple[int, ...]) -> Floats:
    """Return the corners of the part of the picture that lies inside all the lines."""
    right, bottom = shape[1] - 0.5, shape[0] - 0.5
    corners = np.array([(-0.5, -0.5), (right, -0.5), (right, bottom), (-0.5, bottom)])
    for line in lines:
        depths, kept = corners @ line[:2] + line[2], []
        for i in range(len(corners)):
            if (depths[i - 1] > 0) != (depths[i] > 0):
                kept.append(corners[i] + (corners[i - 1] - corners[i]) * depths[i] / (depths[i] - depths[i - 1]))
            if depths[i] > 0:
                kept.append(corners[i])
        corners = np.array(kept or [(0, 0)])
    return corners.astype(np.float32)


def _refined(pixels: Pixels, edge: Edge, block: int) -> Floats:
    """Find the edge again in the full picture, where the step across it is steepest."""
    normal = edge.line[:2]
    offsets = np.arange(-_GAP * block, _GAP * block + 0.5, 0.5)
    points = (edge.points[edge.shows] + 0.5) * block - 0.5
    profiles = sampled(pixels, (points[:, None] + offsets[:, None] * normal).reshape(-1, 2))
    profiles = profiles.reshape(len(points), len(offsets), -1).astype(np.float32)
    steps = cv2.GaussianBlur(np.abs(profiles[:, 2:] - profiles[:, :-2]).sum(2), (5, 3), 0)
    return _fitted(points + offsets[1:-1][steps.argmax(1)][:, None] * normal, normal)
