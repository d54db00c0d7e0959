"""Undo a photo's perspective, given the edges of a rectangular sheet.

The camera is a pinhole over the middle of the picture. Its focal length is the one at which the sheet's sides are
square to each other (Zhang and He, "Whiteboard scanning and image enhancement", 2007). A tilt about one axis does not
settle it, so the usual phone lens and the usual paper sizes have a say too.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sketchwise.core.arrays import Floats, Pixels
from sketchwise.imaging.decoding import WORKING_PIXELS
from sketchwise.imaging.masks import mapped
from sketchwise.imaging.sheet import region_of


@dataclass(frozen=True)
class PerspectiveSettings:
    focal: float = 0.68  # a phone's usual focal length, in diagonals of the picture
    focal_spread: float = 0.35  # of its logarithm
    stated_focal_spread: float = 0.03  # the same, when the camera has stated it
    skew: float = math.radians(0.15)  # the error with which a right angle is measured
    papers: tuple[float, ...] = (math.sqrt(2), 11 / 8.5, 1.0)  # long side over short: ISO, US letter, sticky notes
    paper_spread: float = 0.004  # of its logarithm
    paper_odds: float = 2.5  # the cost of being none of them, in squared standard deviations
    steepest: float = math.radians(65)  # a sheet that seems more tilted than this has been misjudged
    trim: float = 0.008  # left out at each edge, as a share of the picture, for its shadow and curl


SETTINGS = PerspectiveSettings()
Margins = tuple[int, ...]  # pixels at the top, bottom, left and right


class Sheet(NamedTuple):
    pixels: Pixels
    outside: Pixels | None = None  # 1 where `pixels` shows no paper
    to_photo: Floats | None = None  # 3x3, between the middles of pixels
    tilt: float = 0.0  # radians
    margins: Margins = (0, 0, 0, 0)  # that were cut off the picture, and that its coordinates still count


def straightened(pixels: Pixels, edges: Floats, focal: float | None) -> Sheet:
    """Return the sheet as seen from above. With too few edges it is only cut out. `focal` is in diagonals."""
    inset = edges - [0, 0, SETTINGS.trim * max(pixels.shape) + 1]
    corners, paper = region_of(edges, pixels.shape), region_of(inset, pixels.shape)
    to_photo, tilt = _pose(edges, corners, pixels.shape, focal) or (None, 0.0)
    if to_photo is not None:
        flat = mapped(corners, np.linalg.inv(to_photo))
        low, size = flat.min(0), np.ptp(flat, axis=0)
        scale = min(math.sqrt(WORKING_PIXELS / size.prod()), 1)
        to_photo = to_photo @ [[1 / scale, 0, low[0] + 0.5], [0, 1 / scale, low[1] + 0.5], [0, 0, 1]]
        paper = mapped(paper, np.linalg.inv(to_photo))
        how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        shape = np.maximum(size * scale, 1).round().astype(int).tolist()
        pixels = cv2.warpPerspective(pixels, to_photo, shape, flags=how, borderMode=cv2.BORDER_REPLICATE)
    outside = cv2.fillConvexPoly(np.ones(pixels.shape[:2], np.uint8), paper.round().astype(np.int32), 0)
    return Sheet(pixels, outside, to_photo, tilt)


def _pose(edges: Floats, corners: Floats, shape: tuple[int, ...], focal: float | None) -> tuple[Floats, float] | None:
    """Return the map from the flat sheet, upright and at the photo's scale, to the photo, and the sheet's tilt."""
    cosines = edges[:, :2] @ edges[:, :2].T
    if cosines.min() > -0.72:
        return None
    facing = np.unravel_index(cosines.argmin(), cosines.shape)
    first, second = edges[list(facing)], np.delete(edges, facing, axis=0)
    if not len(second):  # then take it that the sheet leans straight away from the camera
        along = np.array([first[0, 1] - first[1, 1], first[1, 0] - first[0, 0]])
        second = np.array([[*along, -along @ corners.mean(0)]])

    stated, usual = (focal, SETTINGS.stated_focal_spread), (SETTINGS.focal, SETTINGS.focal_spread)
    likely, spread = stated if focal else usual
    doubts = np.linspace(-4, 4, 401) if len(second) == 2 else np.zeros(1)
    cameras = np.tile([[1, 0, (shape[1] - 1) / 2], [0, 1, (shape[0] - 1) / 2], [0, 0, 1]], (len(doubts), 1, 1))
    cameras[:, 0, 0] = cameras[:, 1, 1] = likely * np.exp(doubts * spread) * math.hypot(*shape[:2])
    rays = np.linalg.inv(cameras)
    one = _unit(rays @ np.cross(*first))
    if len(second) == 2:
        two = _unit(rays @ np.cross(*second))
        costs = doubts**2 + ((one * two).sum(1) / SETTINGS.skew) ** 2
        spokes = rays @ np.array([np.cross(a, b) for a in first for b in second]).T
        flat = spokes / np.einsum("fi,fij->fj", np.cross(one, two), spokes)[:, None]
        sides = np.linalg.norm(flat[..., 1:3] - flat[..., :1], axis=1)
        misses = np.abs(np.log(sides[:, :1] / sides[:, 1:])) - np.log(SETTINGS.papers)
        best = int((costs + np.minimum((misses / SETTINGS.paper_spread) ** 2, SETTINGS.paper_odds).min(1)).argmin())
    else:
        two, best = _unit(np.cross(one, second[0] @ cameras)), 0

    middle = np.array([*corners.mean(0), 1])
    axes = np.array([one[best], two[best]]) @ cameras[best].T
    moves = axes[:, :2] - axes[:, 2:] * middle[:2]  # what a step along each does in the photo
    order = [0, 1] if abs(moves[0, 0] * moves[1, 1]) >= abs(moves[0, 1] * moves[1, 0]) else [1, 0]
    axes = axes[order] * np.sign(np.diag(moves[order]))[:, None] / np.linalg.norm(moves, 2)
    to_photo = np.column_stack([*axes, middle])
    tilt = math.acos(min(abs(_unit(np.cross(one, two))[best, 2]), 1))
    depths = np.column_stack([corners, np.ones(len(corners))]) @ np.linalg.inv(to_photo)[2]
    return (to_photo, tilt) if tilt < SETTINGS.steepest and depths.min() > 0.3 else None


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
