"""Take the paper away: how far each pixel is from what the paper would look like there, whatever the lighting."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sketchwise.core.arrays import Floats, Pixels
from sketchwise.imaging.masks import (
    HALF,
    closed,
    depth_of,
    grey,
    grown,
    like,
    opened,
    quantile,
    rim,
    scaled,
    shrunk,
    square,
    strongest,
    weakest,
)


@dataclass(frozen=True)
class PaperSettings:
    flat_rim: float = 0.6  # a picture is digital if this share of its edge has exactly one colour
    shaded: int = 16  # unless its broad, faint areas have this many levels
    widest_pen: float = 0.07  # as a share of the picture; what is wider is shade, or a fill
    fill_edge: float = 0.1  # a fill's edge loses at least this share of the light within 1 % of the picture
    black: int = 16  # the level to which black is lifted, so that dividing by dark paper does not raise its noise
    dim: int = 110  # level; on paper darker than this, ink is more likely light than dark
    odds: float = 2.0  # how far the unlikely kind of mark must outweigh the likely kind, to be the ink
    white: int = 235  # level; a photo's colours are given as they would be on paper this bright
    scanned: int = 160  # level; a scanner shows paper at least this bright
    even: float = 0.8  # and its dimmest part has this share of the light of its brightest
    line_like: float = 0.3  # opaque parts are the ink itself if no more than this share of them is wider than a pen
    halo_level: int = 200  # in every channel; opaque pixels this pale are white ink, or what is left of white paper
    halo_reach: float = 0.04  # they are paper if they keep within this share of the picture of darker lines
    halo_share: float = 0.9  # or at least this share of them does
    eraser: float = 1.8  # on a clear ground, white is no ink if it is this many times as wide as the dark lines


SETTINGS = PaperSettings()
THUMBNAIL = 256  # pixels a side, for whatever varies slowly across the picture
_PAPER = 200  # paper's level once the light is divided out, which leaves room for noise above it


class Contrast(NamedTuple):
    channels: Pixels  # how unlike the paper each pixel is, in each of its channels: 0 to 255
    strength: Pixels  # the greatest of those
    noise: Pixels | None  # the spread of `strength` on blank paper, at each pixel; None in a digital picture
    pixels: Pixels  # the picture, evenly lit
    is_light_ink: bool = False
    is_lit_like_a_scan: bool = True


def flat_color(pixels: Pixels) -> Pixels | None:
    """Return the background of a digital picture, or None for a photo or scan."""
    # Where the drawing is cropped tight, it may cover most of the edge but never most of the picture.
    step = max(max(pixels.shape[:2]) // 48, 1)
    for sample in rim(pixels), pixels[::step, ::step].reshape(-1, *pixels.shape[2:]):
        sample = sample.reshape(len(sample), -1)
        color: Pixels = np.sort(sample, axis=0, kind="stable")[len(sample) // 2]
        if np.count_nonzero(sample == color) >= SETTINGS.flat_rim * sample.size:
            return color
    return None


def against_flat(pixels: Pixels, color: Pixels) -> Contrast:
    ground = np.empty_like(pixels)
    ground.reshape(len(pixels), -1)[:] = np.tile(color, pixels.shape[1])  # OpenCV is slow with a bare colour
    channels = cv2.absdiff(pixels, ground)
    return Contrast(channels, strongest(channels), None, pixels, int(color.max()) < SETTINGS.dim)


def is_shaded(flat: Contrast) -> bool:
    """Say whether the ground is flat only because it is overexposed: elsewhere it fades through every faint level."""
    step = max(max(flat.strength.shape) // 160, 2)
    samples = flat.strength[::step, ::step].copy()
    is_broad = cv2.erode(((samples > 0) & (samples < 4 * SETTINGS.shaded)).view(np.uint8), square(5))
    return bool(np.count_nonzero(np.bincount(samples[is_broad > 0]) > 2) >= SETTINGS.shaded)


def is_ink_alone(pixels: Pixels, alpha: Pixels, is_reduced: bool) -> bool:
    """Say whether the opaque parts are lines, of whatever colour, and not paper or fills."""
    opaque = (shrunk(alpha, THUMBNAIL)[0] > alpha.max() // 2).view(np.uint8)
    wide = opened(opaque, max(SETTINGS.widest_pen * max(opaque.shape), 7))
    are_lines = alpha.min() < 16 and cv2.countNonZero(wide) <= SETTINGS.line_like * cv2.countNonZero(opaque)
    return are_lines and not (_has_halo(pixels, alpha, is_reduced) or _has_eraser(pixels, alpha))


def _has_halo(pixels: Pixels, alpha: Pixels, is_reduced: bool) -> bool:
    """Say whether white paper was made clear by its colour, which leaves the pale edges of lines as solid as they."""
    if not is_reduced and ((alpha > 0) & (alpha < 255)).any():
        return False
    is_pale = (alpha > 0) & (weakest(pixels) >= SETTINGS.halo_level)
    if not is_pale.any():
        return False
    reach = square(2 * min(SETTINGS.halo_reach * max(alpha.shape), 16))  # JPEG's ripples end with their block
    beside = is_pale & cv2.dilate(((alpha > 0) & ~is_pale).view(np.uint8), reach).view(bool)
    return bool(np.count_nonzero(beside) > SETTINGS.halo_share * np.count_nonzero(is_pale))


def _has_eraser(pixels: Pixels, alpha: Pixels) -> bool:
    """Say whether a broad white pen was used among dark lines, as a clear canvas on a white page is erased."""
    is_opaque = alpha >= HALF
    white, dark = is_opaque & (weakest(pixels) >= SETTINGS.white), is_opaque & (strongest(pixels) < SETTINGS.dim)
    if not white.any() or np.count_nonzero(dark) < max(alpha.shape):  # a few dark pixels are no drawing
        return False
    eraser, pen = (np.quantile(depth_of(mask.view(np.uint8))[mask], 0.9) for mask in (white, dark))
    return bool(eraser >= SETTINGS.eraser * pen)


def flattened(pixels: Pixels, alpha: Pixels) -> Pixels:
    """Lay a picture with transparent parts on white, or on black if it would not show on white."""
    on_white = ~cv2.multiply(~pixels, like(alpha, pixels), scale=1 / 255)
    is_blank_page = alpha.mean() > 200
    return on_white if on_white.min() < 224 or is_blank_page else alpha


def against_lit(pixels: Pixels, outside: Pixels | None = None) -> Contrast:
    """For a photo or scan: the paper's colour, and its grain, are estimated at every pixel."""
    small, block = shrunk(pixels, THUMBNAIL)
    on_sheet = None
    if outside is not None:
        on_sheet = (shrunk(outside * 255, THUMBNAIL)[0] == 0).view(np.uint8)
        small = _spread(small, on_sheet)
    light = is_light_ink(grey(small))
    paper = _paper(cv2.blur(_as_dark_ink(small, light), (3, 3)))
    blur = 0.5 if max(pixels.shape) < 400 else 0.7 if max(pixels.shape) < 1200 else 1.0  # pixels
    smooth = cv2.GaussianBlur(_as_dark_ink(pixels, light), (5, 5) if blur > 0.7 else (3, 3), blur)

    # Closing rides on the crests of the grain, so the paper lies a little lower than it says.
    samples = cv2.resize(smooth, paper.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    ratios = cv2.divide(samples, paper, scale=_PAPER)
    usual = [quantile(plane, 0.5, on_sheet) for plane in cv2.split(ratios)]
    paper = cv2.multiply(paper, (*(max(level, 0.85 * _PAPER) / _PAPER for level in usual), 0, 0, 0)[:4])
    full = grown(paper, block, pixels.shape)
    channels = cv2.divide(cv2.subtract(full, smooth), full, scale=255)
    if outside is not None:
        channels = cv2.copyTo(channels, 1 - outside)
    noise = grown(_grain(ratios, on_sheet), 2 * block, pixels.shape)

    brightness = strongest(paper)
    dimmest, brightest = quantile(brightness, 0.05), quantile(brightness, 0.95)
    if light:
        pixels = scaled(pixels, SETTINGS.white / np.clip(quantile(strongest(pixels), 0.999), HALF, SETTINGS.white))
    else:
        lighting = np.minimum(brightness, SETTINGS.white)
        lighting = grown(like(lighting, pixels), block, pixels.shape)
        pixels = cv2.divide(pixels, lighting, scale=SETTINGS.white)
    like_a_scan = dimmest >= max(SETTINGS.scanned, SETTINGS.even * brightest)
    return Contrast(channels, strongest(channels), noise, pixels, light, like_a_scan)


def _as_dark_ink(pixels: Pixels, is_light: bool) -> Pixels:
    gain = 1 - SETTINGS.black / 255
    return cv2.convertScaleAbs(pixels, alpha=-gain if is_light else gain, beta=255 if is_light else SETTINGS.black)


def without_ink(small: Pixels, widest: float = SETTINGS.widest_pen) -> Pixels:
    """Paint out dark lines. What is dark up to the edge of the picture stays, as it may go on beyond."""
    side = int(max(widest * max(small.shape), 7))
    padded = cv2.copyMakeBorder(small, side, side, side, side, cv2.BORDER_REPLICATE)
    return np.ascontiguousarray(closed(padded, side)[side:-side, side:-side])


def is_light_ink(small: Pixels) -> bool:
    """Say whether the thin marks in a grey thumbnail are lighter than what is round them."""
    around = cv2.medianBlur(small[::2, ::2].copy(), 11)
    around = grown(around, 2, small.shape)
    lighter = cv2.norm(cv2.subtract(small, cv2.max(around, opened(small, 11))))
    darker = cv2.norm(cv2.subtract(cv2.min(around, closed(small, 11)), small))
    return lighter > darker * (SETTINGS.odds if quantile(small, 0.5) > SETTINGS.dim else 1 / SETTINGS.odds)


def _grain(ratios: Pixels, on_sheet: Pixels | None) -> Pixels:
    """Return the standard deviation of the noise, at half the size of the thumbnail."""
    # Between the two diagonals of four neighbours, in which shade, flat fills and upright ruling all cancel.
    ratios = cv2.copyMakeBorder(ratios, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    falling = cv2.add(ratios[:-1:2, :-1:2], ratios[1::2, 1::2], dtype=cv2.CV_16S)
    rising = cv2.add(ratios[1::2, :-1:2], ratios[:-1:2, 1::2], dtype=cv2.CV_16S)
    steps = strongest(cv2.convertScaleAbs(falling - rising, alpha=0.75))
    usual = max(quantile(steps, 0.4, None if on_sheet is None else on_sheet[::2, ::2]), 1)
    local = np.clip(cv2.medianBlur(steps, 21), usual, 2.5 * usual)
    return (local * (255 / _PAPER)).round().clip(max=255).astype(np.uint8)


def _paper(small: Pixels) -> Pixels:
    """Return the thumbnail as it would be with nothing drawn on it."""
    bare = without_ink(small)
    # Painting out lines also clips the corners of a shadow or a thumb. Beside those, only fine lines are painted out.
    widest = max(SETTINGS.widest_pen * max(small.shape), 7)
    paper = np.maximum(cv2.erode(bare, square(widest)), without_ink(small, SETTINGS.widest_pen / 3))
    paper = np.asarray(cv2.erode(paper, square(3)))  # or the dark side of a crisp shadow's edge would be a line
    fills = _fills(bare)
    if fills is None:
        return paper
    paper = cv2.copyTo(bare, cv2.dilate(fills, square(1.5 * widest)), paper)
    return np.maximum(paper, _spread(paper, 1 - cv2.dilate(fills, square(7))))


def _fills(bare: Pixels) -> Pixels | None:
    """Return the sharp-edged areas that the paper surrounds, if any. Shade is soft, or comes in from outside."""
    edges = cv2.divide(cv2.morphologyEx(bare, cv2.MORPH_GRADIENT, square(3)), cv2.dilate(bare, square(3)), scale=255)
    is_smooth = strongest(edges) < 255 * SETTINGS.fill_edge
    if bare.ndim == 3:  # crayon fades out softly, but has a tint
        tints = cv2.divide(bare, like(strongest(bare), bare), scale=255)
        usual = np.array([quantile(plane, 0.5) for plane in cv2.split(tints)], np.uint8)
        is_tinted = (against_flat(tints, usual).strength > 255 * SETTINGS.fill_edge).view(np.uint8)
        is_smooth &= cv2.morphologyEx(is_tinted, cv2.MORPH_GRADIENT, square(3)) == 0
    if is_smooth.all():
        return None
    count, labels = cv2.connectedComponents(is_smooth.view(np.uint8), connectivity=4)
    is_open = np.zeros(count, np.uint8)
    is_open[rim(labels)] = 1
    is_open[0] = 0
    fills = opened(1 - is_open.take(labels), 9)
    return fills if fills.any() else None


def _spread(levels: Pixels, known: Pixels) -> Pixels:
    """Fill in the levels where `known` is 0 from ever coarser means of the rest."""
    if not known.any():
        return levels

    def filled(values: Floats, weights: Floats) -> Floats:
        if weights.min() > 0.99 or max(weights.shape[:2]) == 1:
            return values
        coarse = cv2.pyrDown(weights)
        means = cv2.pyrDown(values * weights) / np.maximum(coarse, 1e-9)
        return values * weights + grown(filled(means, np.minimum(4 * coarse, 1)), 2, values.shape) * (1 - weights)

    return filled(levels.astype(np.float32), like(known, levels).astype(np.float32)).round().astype(np.uint8)
