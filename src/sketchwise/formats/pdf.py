"""Scanned PDF. Each page is drawn as a picture, so ink that a note app saved as curves is read too."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium

from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Sketch
from sketchwise.formats.pages import read_pages
from sketchwise.formats.picture import MM_PER_INCH
from sketchwise.formats.sources import Source
from sketchwise.imaging.decoding import WORKING_PIXELS, Decoded, check_size, decode
from sketchwise.imaging.pictures import sketch_of_decoded

POINTS_PER_INCH = 72
FINEST_DPI = 300  # a large page is drawn more coarsely, to fit the working size

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, even across documents


def read(source: Source) -> Iterator[Sketch]:
    """Yield a sketch a page, with the page's real size."""
    content = source.read_bytes()
    with _pdfium():
        document = pdfium.PdfDocument(content)
        count = len(document)

    def page(index: int) -> Sketch:
        with _pdfium(), closing(document[index]) as opened:
            decoded, dpi = _drawn(opened)
        return sketch_of_decoded(decoded, MM_PER_INCH / dpi)

    try:
        yield from read_pages(source, count, page)
    finally:
        with _pdfium():
            document.close()


def _drawn(page: pdfium.PdfPage) -> tuple[Decoded, float]:
    for scan in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        check_size(*scan.get_px_size())
    width, height = (max(side, 1) for side in page.get_size())
    scale = min(FINEST_DPI / POINTS_PER_INCH, 0.99 * math.sqrt(WORKING_PIXELS / (width * height)))
    with closing(page.render(scale=scale)) as bitmap:
        return decode(bitmap.to_pil()), scale * POINTS_PER_INCH


@contextmanager
def _pdfium() -> Iterator[None]:
    try:
        with _ONE_AT_A_TIME:
            yield
    except pdfium.PdfiumError as fault:
        if fault.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise InputError("the PDF is locked with a password: save a copy without one") from fault
        raise InputError(f"not a PDF, or a damaged one: {fault}") from fault
