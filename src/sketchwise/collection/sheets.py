"""Contact sheets: many small pictures as one."""

import io
import math
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from sketchwise.core.arrays import Pixels
from sketchwise.core.errors import UsageError
from sketchwise.core.sketches import Sketches
from sketchwise.formats.outputs import Output
from sketchwise.imaging.render import RenderSettings, render

MOST_CELLS = 2500
CELL = RenderSettings(size=128, pen=0.016, margin=0.07, pixels=True)


def tiled(cells: Pixels, columns: int) -> Pixels:
    """Lay (cells, height, width) out in rows.

    >>> tiled(np.arange(1, 4, dtype=np.uint8).reshape(3, 1, 1), 2).tolist()
    [[1, 2], [3, 0]]
    """
    count, height, width = cells.shape
    rows = math.ceil(count / columns)
    grid = np.pad(cells, ((0, rows * columns - count), (0, 0), (0, 0))).reshape(rows, columns, height, width)
    return grid.swapaxes(1, 2).reshape(rows * height, columns * width)


def png_of(ink: Pixels) -> bytes:
    """Return ink, where 0 is paper, as dark on white."""
    Image.fromarray(255 - ink).save(packed := io.BytesIO(), "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return packed.getvalue()


def write_sheet(
    batches: Iterable[Sketches], count: int, path: Path, columns: int = 10, inputs: Sequence[Path] = ()
) -> None:
    """Write `count` sketches as one PNG. The batches are not asked for until the call is known to be right."""
    output = Output(path, inputs)
    if path.suffix.lower() != ".png":
        raise UsageError(f"a sheet is a .png file, which {path} is not")
    if count > MOST_CELLS:
        raise UsageError(f"a sheet holds at most {MOST_CELLS:,} pictures, not {count:,}")
    cells = np.concatenate([render(batch, CELL)[..., 0] for batch in batches])
    with output.file() as file:
        file.write(png_of(tiled(cells, min(columns, count))))
