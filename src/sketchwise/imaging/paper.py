"""Take the paper away: how far each pixel is from what the paper would look like there, whatever the lighting."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sketchwise.core.arrays import Pixels
from sketchwise.imaging.masks import grey, grown, quantile, rim, shrunk, square, strongest


@dataclass(frozen=True)
class PaperSettings:
    flat_rim: float = 0.6  # a picture is digital if this share of its edge has exactly one colour
    widest_pen: float = 0.07  # as a share of the picture; what is darker than the paper and wider is shade or a fill
    darkest: int = 40  # darker paper is not brightened any further, as that would only raise its noise
    light_ink: float = 2.0  # how much light marks must outweigh dark ones on light paper, to be the ink


SETTINGS = PaperSettings()


class Contrast(NamedTuple):
    strength: Pixels  # 0 is paper; 255 is as unlike it as can be
    noise: float  # the standard deviation of `strength` on blank paper; 0 in a digital picture
    colors: Pixels  # the picture under even light


def flat_color(pixels: Pixels) -> Pixels | None:
    """Return the background of a digital picture, or None for a photo or scan."""
    edge = rim(pixels).reshape(2 * sum(pixels.shape[:2]), -1)
    color = np.sort(edge, axis=0, kind="stable")[len(edge) // 2]
    return color if (edge == color).all(1).mean() >= SETTINGS.flat_rim else None


def against_flat(pixels: Pixels, color: Pixels) -> Contrast:
    return Contrast(strongest(cv2.absdiff(pixels, (*color.tolist(), 0, 0, 0)[:4])), 0, pixels)


def against_lit(pixels: Pixels) -> Contrast:
    """For a photo or scan: the paper's colour is estimated at every pixel."""
    small, block = shrunk(pixels, 256)
    is_light_ink = _is_light_ink(grey(small))
    original = pixels
    if is_light_ink:
        pixels, small = ~pixels, ~small
    paper = cv2.morphologyEx(cv2.blur(small, (3, 3)), cv2.MORPH_CLOSE, square(SETTINGS.widest_pen * max(small.shape)))
    paper = grown(paper, block, pixels.shape)
    strength = strongest(cv2.divide(cv2.subtract(paper, pixels), np.maximum(paper, SETTINGS.darkest), scale=255))
    strength = cv2.GaussianBlur(strength, (3, 3), 0.7)
    middle = quantile(strength, 0.5)
    noise = max(quantile(strength, 0.7) - middle, 0.5) * 2
    return Contrast(cv2.subtract(strength, middle), noise, original)


def _is_light_ink(small: Pixels) -> bool:
    around = cv2.medianBlur(small, 15)
    lighter, darker = (cv2.norm(cv2.subtract(*pair)) for pair in ((small, around), (around, small)))
    return lighter > darker * (SETTINGS.light_ink if quantile(small, 0.5) > 110 else 1 / SETTINGS.light_ink)
