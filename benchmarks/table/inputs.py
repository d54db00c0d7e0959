"""Files of a given size, for the features to read. Each is made once."""

import shutil
from collections.abc import Callable
from pathlib import Path

import made
import numpy as np

import sketchwise as sw

Maker = Callable[["Inputs", int], Path]


def data_file(data: Path, name: str) -> Path:
    return data / f"{name}.ndjson.gz"


class Inputs:
    """With a folder of `data`, sketches come from its test sets, over again if they are too few."""

    def __init__(self, folder: Path, data: Path | None = None) -> None:
        self._folder, self._data = folder, data

    def doodles(self, count: int) -> Path:
        return self._rows("quickdraw-test", made.doodles, count)

    def figures(self, count: int) -> Path:
        return self._rows("strokes-test", made.figures, count)

    def pages(self, count: int) -> Path:
        return self._rows("pages-test", made.pages, count)

    def symbols(self, count: int) -> Path:
        return self._rows("icons-test", made.symbols, count)

    def long_stroke(self, points: int) -> Path:
        return self._once(f"{points}-points.ndjson", lambda path: sw.write(made.zigzag(points), path))

    def large_page(self, copies: int) -> Path:
        page = sw.read(self.pages(1))[0]
        return self._once(f"{copies}-tiles.ndjson", lambda path: sw.write(made.tiled(page, copies), path))

    def photo(self, megapixels: int) -> Path:
        return self._once(f"{megapixels}-megapixels.jpg", lambda path: made.photo(path, megapixels))

    def photos(self, count: int) -> Path:
        def copies(folder: Path) -> None:
            folder.mkdir()
            for number in range(count):
                shutil.copy(self.photo(12), folder / f"{number}.jpg")

        return self._once(f"{count}-photos", copies)

    def converted(self, count: int, format: str) -> Path:
        """Return doodles in another format: a file, or for a format that holds one sketch a folder."""
        name = f"{count}-{format}" if format in ("png", "svg") and count > 1 else f"{count}.{format}"
        return self._once(name, lambda path: sw.convert(self.doodles(count), out=path, format=format))

    def _rows(self, name: str, make: Callable[[int], sw.Sketches], count: int) -> Path:
        def sketches() -> sw.Sketches:
            if self._data is None:
                return make(count)
            given = sw.read(data_file(self._data, name))
            return given[np.arange(count) % len(given)]

        return self._once(f"{count}-{name}.ndjson", lambda path: sw.write(sketches(), path))

    def _once(self, name: str, write: Callable[[Path], object]) -> Path:
        if not (path := self._folder / name).exists():
            write(path)
        return path


def doodles_as(format: str) -> Maker:
    return lambda inputs, count: inputs.converted(count, format)
