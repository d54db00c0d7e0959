"""Pictures as phones, scanners and paint programs save them. The content decides the format, not the suffix."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from sketchwise.core.errors import InputError, LimitError, SketchwiseError, UsageError, needs_extra
from sketchwise.core.limits import MAX_PIXELS
from sketchwise.core.sketch import Sketch
from sketchwise.formats.pages import read_pages
from sketchwise.formats.sources import Source
from sketchwise.imaging.decoding import check_size, decode, tags_of
from sketchwise.imaging.pictures import sketch_of_decoded

MM_PER_INCH = 25.4
LEAST_SCAN_DPI, LEAST_FAX_DPI = 99, 50
SCREEN_DPIS = (120, 144, 168, 192, 216, 288, 384)  # 72 or 96, times a display's scale factor

_DECODERS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "AVIF")  # some of Pillow's others start programs
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_TIFF_EXTRAS = (1, 4, 5)  # the kinds of frame that are a page's thumbnail or mask
_CAMERA_TAGS = (ExifTags.Base.ExposureTime, ExifTags.Base.FNumber, ExifTags.Base.FocalLength)
_SCANNERS = re.compile(
    r"scan|lide|pixma|series|mf[cp]|epson|fujitsu|brother|xerox|kyocera|lexmark|hewlett|\bhp\b|plustek|doxie|avision"
    r"|bizhub|e-studio|aficio|imagerunner|\b(ir-adv|dr-|sharp (mx|bp)-|ricoh (mp|im) )",  # office copiers
    re.I,
)

# The limit on pixels is ours, and is lower than the size at which Pillow warns.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module="PIL")
warnings.filterwarnings("ignore", "(possibly )?corrupt EXIF", module="PIL")


def read(source: Source) -> Iterator[Sketch]:
    """Yield one sketch, or one for each page of a TIFF."""
    with decoding():
        image = opened(source.read_bytes())
        frames = _pages_of(image)

    def page(index: int) -> Sketch:
        with decoding():
            if image.format == "TIFF":
                image.seek(frames[index])
            square = _with_square_pixels(image)
            decoded = decode(square, may_draft=True)
            mm_per_pixel = _mm_per_pixel(image, square.info.get("dpi", (0, 0)))
        sketch = sketch_of_decoded(decoded, mm_per_pixel)
        return sketch.replace(label=image.info.get("Title") or None) if _is_ours(image) else sketch

    with image:
        yield from read_pages(source, len(frames), page)


def _pages_of(image: Image.Image) -> list[int]:
    if image.format != "TIFF":  # other formats' further frames are an animation, a preview or a depth map
        return [0]
    kinds = [frame.getexif().get(ExifTags.Base.NewSubfileType) for frame in ImageSequence.Iterator(image)]
    return [at for at, kind in enumerate(kinds) if kind not in _TIFF_EXTRAS] or [0]


def opened(content: bytes) -> Image.Image:
    """Return the picture in a file's bytes, not yet decoded. Use it within `decoding`."""
    if content[4:8] != b"ftyp" or content[8:12] not in _HEIF_BRANDS:
        return Image.open(io.BytesIO(content), formats=_DECODERS)
    try:
        with needs_extra("heic", "reading HEIC"):
            from pillow_heif import HeifImageFile
    except UsageError as missing:  # the other files of a folder still get their answers
        raise InputError(str(missing)) from missing
    image: Image.Image = HeifImageFile(io.BytesIO(content))
    return image


@contextmanager
def decoding() -> Iterator[None]:
    """Turn the many ways in which a decoder fails into `InputError`."""
    try:
        yield
    except SketchwiseError:
        raise
    except Image.DecompressionBombError as fault:
        raise LimitError(f"the picture is past the limit of {MAX_PIXELS // 10**6} megapixels") from fault
    except UnidentifiedImageError as fault:
        raise InputError("not a picture, or damaged at its start") from fault
    except (ValueError, SyntaxError, EOFError, TypeError, LookupError, RuntimeError, struct.error) as fault:
        raise InputError(f"damaged picture: {fault}") from fault
    except OSError as fault:
        if fault.errno:  # the file could not be read at all
            raise
        raise InputError(f"damaged picture: {fault}") from fault


def _with_square_pixels(image: Image.Image) -> Image.Image:
    """Stretch a TIFF that was scanned more coarsely one way, as a fax is."""
    dpi = [float(each) for each in image.info.get("dpi", (0, 0))]
    if image.format != "TIFF" or not (min(dpi) >= LEAST_FAX_DPI and 1.01 * min(dpi) < max(dpi) <= 5 * min(dpi)):
        return image
    if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):  # its size is the upright one already
        dpi.reverse()
    width, height = (round(side * max(dpi) / each) for side, each in zip(image.size, dpi, strict=True))
    check_size(width, height)
    square = image.resize((width, height), Image.Resampling.NEAREST)
    square.info["dpi"] = max(dpi), max(dpi)
    return square


def _mm_per_pixel(image: Image.Image, dpi: tuple[float, float]) -> float | None:
    """Return a scan's scale. Cameras and screenshots state a dpi too, but theirs says nothing about the drawing."""
    across, down = map(float, dpi)
    if not 0 < across < 1e6 or not abs(across - down) <= 0.01 * across:
        return None
    if not _is_ours(image):
        tags = tags_of(image)
        device = " ".join(str(tags.get(tag, "")) for tag in (ExifTags.Base.Make, ExifTags.Base.Model)).strip()
        is_camera = any(tag in tags for tag in _CAMERA_TAGS)
        if (
            is_camera
            or (device and not _SCANNERS.search(device))
            or round(across) in SCREEN_DPIS
            or across < LEAST_SCAN_DPI
        ):
            return None
    # PNG counts whole pixels to the metre, so 300 dpi comes back as 299.9994.
    return MM_PER_INCH / (round(across) if abs(across - round(across)) < 0.013 and across > 50 else across)


def _is_ours(image: Image.Image) -> bool:
    return image.info.get("Software") == "sketchwise"
