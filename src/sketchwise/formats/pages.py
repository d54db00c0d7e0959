"""Files of scanned pages: a sketch a page."""

from collections.abc import Callable, Iterator

from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Sketch
from sketchwise.formats.sources import Source


def read_pages(source: Source, count: int, page: Callable[[int], Sketch]) -> Iterator[Sketch]:
    """Yield `page(0)`, `page(1)` and so on. One that is blank or damaged leaves an error in its place."""
    for index in range(count):
        name = source.id_of(index + 1, count)
        try:
            yield page(index).replace(id=name)
        except InputError as fault:
            if count == 1:
                raise
            yield source.failed(fault, name)
