"""Sketches as SVG: notebook previews, and the building blocks of every SVG that sketchwise writes.

>>> frame = Frame.around([np.array([(0, 0), (100, 50)])])
>>> stroke_element(np.array([(0, 0), (100, 50.5)]), "#e03131", 2, data_part="<ear>")
'<path d="M0 0L100 50.5" stroke="#e03131" stroke-width="2" data-part="&lt;ear&gt;"/>'
>>> document(frame, []).startswith("<svg")
True
"""

import base64
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape

import msgspec
import numpy as np

from sketchwise.core.arrays import Floats, Points, starts_of
from sketchwise.core.sketch import Picture, Sketch

INK, PAPER, GREY_PAPER, DARK_PAPER = "#1e1e1e", "#ffffff", "#d0d0d0", "#212529"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACES = str.maketrans({"\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})  # an attribute would turn these into spaces


@dataclass(frozen=True)
class Frame:
    """The part of the plane that a drawing shows, in the drawing's own coordinates."""

    left: float
    top: float
    width: float
    height: float
    pen: float  # the width of a stroke that has none of its own

    @classmethod
    def around(cls, lines: Sequence[Points], widths: Iterable[float | None] = ()) -> "Frame":
        """Return the frame that holds the lines, with room for their pens and a margin."""
        points, starts = np.concatenate(lines), starts_of([len(line) for line in lines])[:-1]
        lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        (left, top), (width, height) = lows.min(0).tolist(), (highs.max(0) - lows.min(0)).tolist()
        widest = max(filter(None, widths), default=0)
        side = max(width, height, 8 * widest)
        if side < 1e-12 * max(abs(left), abs(top), 1e-100):  # a lone dot has no size to go by
            side = max(100.0, 1e-6 * abs(left), 1e-6 * abs(top))
        # Handwriting on a large page needs a finer pen than a single doodle.
        usual = sorted((highs - lows).max(1).tolist())[len(lines) // 2]
        pen = float(f"{min(max(usual / 20, side / 1000), side / 128):.2g}")
        margin = float(f"{side / 25 + max(widest, pen) / 2:.3g}")
        return cls(left - margin, top - margin, width + 2 * margin, height + 2 * margin, pen)

    @classmethod
    def of(cls, sketch: Sketch) -> "Frame":
        return cls.around(sketch.strokes, sketch.widths)

    @property
    def side(self) -> float:
        return max(self.width, self.height)

    @property
    def decimals(self) -> int:
        """How many decimal places a coordinate needs on a screen."""
        return 3 - math.floor(math.log10(self.side))


def escaped(text: object) -> str:
    r"""Return users' text as it must be written in an element or an attribute.

    >>> escaped('<b id="x">tea & café\x00')
    '&lt;b id=&quot;x&quot;&gt;tea &amp; café�'
    """
    return escape(_NOT_XML.sub("\ufffd", str(text))).translate(_SPACES)


def numbers(values: Floats, decimals: int | None = None) -> str:
    """Spell numbers with spaces between them, exactly unless `decimals` is given. NaN is "null"."""
    flat = (values if decimals is None else values.round(decimals)).ravel().tolist()
    return (msgspec.json.encode(flat)[1:-1].decode() + ",").replace(".0,", ",")[:-1].replace(",", " ")


def element(tag: str, content: str | None = None, /, **attributes: object) -> str:
    """Return an element round `content`, which is markup. `stroke_width` is `stroke-width`; None is left out."""
    spelled = ""
    for name, value in attributes.items():
        if value is not None:
            text = f"{value:.15g}" if isinstance(value, float) else escaped(value)
            spelled += f' {name.rstrip("_").replace("_", "-")}="{text}"'
    return f"<{tag}{spelled}/>" if content is None else f"<{tag}{spelled}>{content}</{tag}>"


def pen_attributes(color: str | None, width: float | None) -> dict[str, object]:
    """Return the attributes of a pen. Opacity stands apart, as drawing programs do not all read "#rrggbbaa"."""
    opacity = round(int(color[7:], 16) / 255, 3) if color and len(color) == 9 else None
    return {"stroke": color[:7] if color and opacity is not None else color, "stroke_width": width,
            "stroke_opacity": opacity}  # fmt: skip


def stroke_element(
    points: Points, color: str | None = None, width: float | None = None, decimals: int | None = None,
    **attributes: object,
) -> str:  # fmt: skip
    """Return one stroke as a path. A lone point is a dot."""
    x, y, *rest = numbers(points, decimals).split(" ", 2)
    return element(
        "path", d=f"M{x} {y}" + (f"L{rest[0]}" if rest else "h0"), **pen_attributes(color, width) | attributes
    )


def document(
    frame: Frame, body: Iterable[str], *, title: str | None = None, size: float | None = None,
    paper: str | None = None, **attributes: object,
) -> str:  # fmt: skip
    """Return an `svg` that shows the frame, with a round pen for whatever has none.

    `size` is the longer side in pixels, `paper` is a background colour, and `attributes` go on the root.
    """
    scale = size / frame.side if size else 1
    box = {"x": frame.left, "y": frame.top, "width": frame.width, "height": frame.height}
    root: dict[str, object] = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": " ".join(f"{value:.15g}" for value in box.values()),
        "width": f"{frame.width * scale:.6g}",
        "height": f"{frame.height * scale:.6g}",
        "fill": "none",
        **pen_attributes(INK, frame.pen),
        "stroke_linecap": "round",
        "stroke_linejoin": "round",
    }
    heading = [element("title", escaped(title))] if title else []
    background = [element("rect", **box, fill=paper, stroke="none")] if paper else []
    return element("svg", "\n".join(["", *heading, *background, *body, ""]), **root | attributes)


def paper_for(colors: Iterable[str | None]) -> str:
    """Return the paper on which all the pens can be seen: white, unless some of them are too."""
    darkness = [255 - min(bytes.fromhex((color or INK)[1:7])) for color in set(colors)] or [255]
    return DARK_PAPER if max(darkness) < 56 else GREY_PAPER if min(darkness) < 16 else PAPER


def sketch_svg(sketch: Sketch, size: float = 256) -> str:
    """Return a preview whose longer side is `size` pixels. A picture shows its pixels, and is not traced."""
    frame, body, paper = _preview(sketch, size)
    return document(frame, body, title=sketch.label, size=size, paper=paper)


def sheet_svg(sketches: Sequence[Sketch], columns: int = 8, cell: int = 96) -> str:
    """Return a contact sheet with each sketch's label under it."""
    caption, gap = 16, 4
    cells = []
    for at, sketch in enumerate(sketches):
        x, y = at % columns * cell, at // columns * (cell + caption)
        frame, body, paper = _preview(sketch, cell)
        place = {"x": x + gap, "y": y + gap, "width": cell - 2 * gap, "height": cell - 2 * gap}
        cells.append(document(frame, body, title=sketch.id, paper=paper, size=None, **place))
        if label := sketch.label:
            shown = escaped(label if len(label) <= cell // 6 else label[: cell // 6 - 1] + "…")
            cells.append(element("text", shown, x=x + cell / 2, y=y + cell + caption / 2, fill=INK, stroke="none"))
    rows = max(1, math.ceil(len(sketches) / columns))
    sheet = Frame(0, 0, cell * max(1, min(columns, len(sketches))), rows * (cell + caption), 1)
    return document(sheet, cells, paper=PAPER, font_family="sans-serif", font_size=11, text_anchor="middle")


def _preview(sketch: Sketch, size: float) -> tuple[Frame, list[str], str]:
    if picture := sketch.info.picture:
        height, width = picture.raster.shape
        return Frame(0, 0, width, height, 1), [_image(picture, 2 * round(size))], PAPER
    frame = Frame.of(sketch)
    thinnest = frame.side / size  # one pixel
    strokes = zip(sketch.strokes, sketch.colors, sketch.widths, strict=True)
    body = [
        stroke_element(points, color, width and max(width, thinnest), frame.decimals)
        for points, color, width in strokes
    ]
    return replace(frame, pen=max(frame.pen, thinnest)), body, paper_for(sketch.colors)


def _image(picture: Picture, side: int) -> str:
    from PIL import Image

    image = Image.fromarray(255 - picture.raster)
    width, height = image.size
    image.thumbnail((side, side))
    image.save(packed := io.BytesIO(), "PNG")
    address = "data:image/png;base64," + base64.b64encode(packed.getvalue()).decode()
    return element("image", width=width, height=height, href=address)
