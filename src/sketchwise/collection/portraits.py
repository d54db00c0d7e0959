"""A sketch as the report shows it: a picture as its original, strokes as SVG, each with its name."""

import base64
import io
import os
from contextlib import suppress
from functools import cache

import numpy as np
from markupsafe import Markup
from PIL import Image

from sketchwise.collection.means import at_full_contrast
from sketchwise.collection.sheets import png_of
from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError
from sketchwise.core.preview import element, sketch_svg
from sketchwise.core.simplify import SimplifySettings, simplified
from sketchwise.core.sketches import Sketches
from sketchwise.formats.finding import reopen
from sketchwise.formats.sources import DAMAGE

SIDE = 320  # pixels, at most
KEPT_AS_IT_IS = 12_000  # bytes: a PNG this small, with no metadata, is not encoded again
MOST_POINTS = 400  # a sketch with more is simplified, by less than can be seen
PLAIN_PNG = {"dpi", "gamma", "srgb", "chromaticity", "aspect", "interlace"}


class Portraits:
    """Pictures lie within the pages, so that no later command takes a report's files for sketches."""

    def __init__(self, sketches: Sketches) -> None:
        self._sketches = sketches
        folders = {source.rpartition(os.sep)[0] + os.sep for info in sketches.infos if (source := info.source)}
        # The folders that all the files share say nothing about a sketch, and may say much about its owner.
        self._root = os.path.commonprefix([*folders]).rpartition(os.sep)[0] + os.sep  # noqa: RUF071
        self.picture = cache(self._picture)

    def name(self, sketch: int) -> str:
        info = self._sketches.infos[sketch]
        return self.shortened(info.id) if info.id else f"no. {sketch + 1}"

    def shortened(self, text: str) -> str:
        return text.removeprefix(self._root)

    def label(self, sketch: int) -> str | None:
        return self._sketches.infos[sketch].label

    def _picture(self, at: int) -> Markup:
        sketch = self._sketches[at]
        if sketch.info.picture:
            if sketch.id and sketch.id == sketch.info.source:  # not one page of several
                with suppress(InputError, *DAMAGE):
                    return Markup(element("img", src=_original(reopen(sketch.id)), alt=""))
        elif len(sketch.ink.points) > MOST_POINTS:
            sketch = simplified(Sketches([sketch]), SimplifySettings(side=1000, tolerance=1.5))[0]
        return Markup(sketch_svg(sketch.replace(label=None), 88))


def mean_address(ink: Floats) -> str:
    return _address(
        png_of(at_full_contrast(ink) & np.uint8(0xF8)), "png"
    )  # 32 greys look the same as 256, in half the bytes


def _original(content: bytes) -> str:
    """Return a picture small and upright, without its metadata, which may say where it was taken."""
    from sketchwise.formats.picture import decoding, opened
    from sketchwise.imaging.decoding import decode
    from sketchwise.imaging.paper import flattened

    with decoding(), opened(content) as image:
        if image.format == "PNG" and len(content) <= KEPT_AS_IT_IS and image.mode in ("1", "L", "P", "RGB"):
            image.load()  # text may follow the pixels
            if image.info.keys() <= PLAIN_PNG:
                return _address(content, "png")
        image.draft(None, (SIDE, SIDE))
        pixels, alpha, *_ = decode(image)
    small = Image.fromarray(pixels if alpha is None else flattened(pixels, alpha))
    small.thumbnail((SIDE, SIDE))
    small.save(packed := io.BytesIO(), "JPEG", quality=80)
    return _address(packed.getvalue(), "jpeg")


def _address(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
