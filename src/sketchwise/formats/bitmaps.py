"""Quick, Draw!'s `.npy` files: 28 by 28 bitmaps, a row of 784 for each sketch, with 0 for paper."""

import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats import sketch_rnn
from sketchwise.formats.npy import Header, read_array, read_header, write_header
from sketchwise.formats.sources import OtherContentError, Source

SIDE = 28
PEN = MARGIN = 16 / 304  # Google drew 256 units with a pen of 16, and left 24 round them
_SHAPES = ((SIDE * SIDE,), (SIDE, SIDE))


def read(source: Source) -> Iterator[Sketch | Sketches]:
    with source.open() as file:
        header = read_header(file)
        if sketch_rnn.holds_strokes(header):
            yield from sketch_rnn.batches_of(sketch_rnn.read_moves(file, header), source)
            return
        sides = tuple(side for side in header.shape if side != 1)
        if header.dtype.kind not in "biuf" or (sides not in _SHAPES and sides[1:] not in _SHAPES):
            raise OtherContentError(f"its array, of shape {header.shape}, holds neither 28 by 28 bitmaps nor strokes")
        count = 1 if sides in _SHAPES else sides[0]
        label = source.class_name if count > 1 else None
        for number, bitmap in enumerate(_bitmaps(file, header, count), 1):
            try:
                yield _sketch_of(bitmap).replace(id=source.id_of(number, count), label=label)
            except InputError as fault:
                yield source.failed(fault, source.id_of(number, count))


def pack(batch: Sketches) -> bytes:
    from sketchwise.imaging.render import RenderSettings, render

    bitmaps = np.empty((len(batch), SIDE, SIDE), np.uint8)
    shapes = [info.picture and info.picture.pixels.shape for info in batch.infos]
    ready = np.array([shape == (SIDE, SIDE) for shape in shapes])
    bitmaps[ready] = np.array([sketch.raster for sketch in batch[ready]]).reshape(-1, SIDE, SIDE)
    bitmaps[~ready] = render(batch[~ready], RenderSettings(SIDE, PEN, MARGIN))[..., 0]
    return bitmaps.tobytes()


def write(packs: Iterable[bytes], file: IO[bytes]) -> None:
    with tempfile.TemporaryFile() as body:  # the header comes first, and has to give the count
        body.writelines(packs)
        write_header(file, "|u1", body.tell() // SIDE**2, SIDE**2)
        body.seek(0)
        shutil.copyfileobj(body, file)


def _bitmaps(file: io.BufferedIOBase, header: Header, count: int) -> Iterator[NDArray[Any]]:
    if header.fortran_order:
        yield from read_array(file, header).reshape(count, SIDE, SIDE)
    else:
        one = header._replace(shape=(SIDE, SIDE))
        yield from (read_array(file, one) for _ in range(count))


def _sketch_of(bitmap: NDArray[Any]) -> Sketch:
    from sketchwise.imaging.pictures import sketch_of_raster

    if bitmap.dtype != np.uint8:
        if not 0 <= bitmap.min() <= bitmap.max() <= 255:
            raise InputError("its pixels should lie between 0 and 1, or between 0 and 255")
        bitmap = np.rint(bitmap * (255.0 if bitmap.max() <= 1 else 1.0)).astype(np.uint8)
    dark_on_white = bitmap[:: SIDE - 1, :: SIDE - 1].min() > 127  # by the corners
    return sketch_of_raster(255 - bitmap if dark_on_white else np.ascontiguousarray(bitmap))
