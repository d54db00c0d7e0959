"""From an image in any mode to upright 8-bit pixels, at a size that is quick to work on."""

import math
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from sketchwise.core.arrays import Pixels
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_PIXELS

WORKING_PIXELS = 4_200_000  # an A4 page at 200 dpi, where the finest pen is still two pixels wide
WORKING_SIDE = 8192  # of a long strip, as filters grow with the longer side

_FILM_DIAGONAL_MM = math.hypot(36, 24)
_TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Decoded(NamedTuple):
    pixels: Pixels  # (height, width) grey or (height, width, 3) RGB
    alpha: Pixels | None  # None if nothing is transparent
    pixel_size: float  # in the image's own pixels
    focal: float | None = None  # the camera's focal length in diagonals of the picture, if it states one


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(f"{width} x {height} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels")
    if width * height == 0:
        raise InputError("the picture has no pixels")


def reduction_of(width: float, height: float) -> int:
    """Return the whole factor that brings a picture down to the working size."""
    return math.ceil(max(math.sqrt(width * height / WORKING_PIXELS), max(width, height) / WORKING_SIDE))


def tags_of(image: Image.Image) -> dict[int, Any]:
    """Return the EXIF tags, a camera's included. As in a viewer, damaged ones do not spoil the pixels."""
    try:
        exif = image.getexif()
        return {**exif.get_ifd(ExifTags.IFD.Exif), **exif}
    except (SyntaxError, ValueError, struct.error):
        return {}


def decode(image: Image.Image, *, may_draft: bool = False) -> Decoded:
    """With `may_draft`, a JPEG is decoded straight at a smaller size, which is faster but changes `image`."""
    check_size(*image.size)
    drafted, full_width = 1, image.width
    if may_draft and (factor := reduction_of(*image.size)) > 1:
        factor = 1 << round(math.log2(factor))
        image.draft(None, (max(image.width // factor, 1), max(image.height // factor, 1)))
        drafted = round(full_width / image.width)
    image.load()  # a TIFF or HEIC turns itself upright here, and forgets its orientation
    tags = tags_of(image)
    turn = _TURNS.get(tags.get(ExifTags.Base.Orientation, 1))
    lens = tags.get(ExifTags.Base.FocalLengthIn35mmFilm)
    focal = lens / _FILM_DIAGONAL_MM if isinstance(lens, int) and lens > 0 else None
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bit(np.asarray(image)))
    mode = ("L" if _is_grey(image) else "RGB") + "A" * image.has_transparency_data
    if image.mode != mode:
        image = image.convert(mode)
    if (factor := reduction_of(*image.size)) > 1:
        image = image.reduce(factor)
    if turn is not None:
        image = image.transpose(turn)
    if not mode.endswith("A"):
        return Decoded(np.asarray(image), None, drafted * factor, focal)
    alpha = np.asarray(image.getchannel("A"))
    return Decoded(np.asarray(image.convert(mode[:-1])), None if alpha.min() == 255 else alpha, drafted * factor)


def _is_grey(image: Image.Image) -> bool:
    if image.mode == "P" and not image.has_transparency_data and (palette := image.getpalette()):
        return palette[::3] == palette[1::3] == palette[2::3]
    return image.mode in ("1", "L", "LA", "La")


def image_of(array: NDArray[Any]) -> Image.Image:
    """Return an array of grey, grey and alpha, RGB or RGBA pixels as an image."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or (array.ndim == 3 and 2 <= array.shape[2] <= 4)):
        raise InputError(
            f"a picture is numbers shaped (height, width) or (height, width, 1 to 4), not {array.dtype} {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    return Image.fromarray(_eight_bit(array))


def _eight_bit(array: NDArray[Any]) -> Pixels:
    """Scale levels that run to 1, to 255, or to any greater number of bits."""
    if array.dtype == np.uint8:
        return array
    low, high = min(float(array.min()), 0), float(array.max())
    if not math.isfinite(high - low):
        raise InputError("the picture holds levels that are not finite numbers")
    full = max(high, 1) if high < 2 else max(2 ** math.ceil(math.log2(int(high) + 1)) - 1, 255)
    levels = array.astype(np.float32)
    levels -= low
    levels *= 255 / (full - low)
    return levels.round(out=levels).clip(0, 255, out=levels).astype(np.uint8)
