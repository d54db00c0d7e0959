"""A tidied page with every kind of figure on it, for the drawing writers' tests."""

from itertools import pairwise

import numpy as np

from sketchwise.core.pieces import Arc, Circle, Ellipse, Line
from sketchwise.core.shapes import Arrow, Page, Shape
from sketchwise.core.sketch import Sketch


def lines(*corners):
    return tuple(Line(start, end) for start, end in pairwise(corners))


def rounded(x, y, width, height, r):
    right, bottom = x + width, y + height
    return (
        Line((x + r, y), (right - r, y)),
        Arc((right - r, y), (right, y + r), (right - r, y + r), (r, r), 0, 90),
        Line((right, y + r), (right, bottom - r)),
        Arc((right, bottom - r), (right - r, bottom), (right - r, bottom - r), (r, r), 0, 90),
        Line((right - r, bottom), (x + r, bottom)),
        Arc((x + r, bottom), (x, bottom - r), (x + r, bottom - r), (r, r), 0, 90),
        Line((x, bottom - r), (x, y + r)),
        Arc((x, y + r), (x + r, y), (x + r, y + r), (r, r), 0, 90),
    )


def tilted_arc(center, radii, angle, first, sweep):
    around = Ellipse(center, radii, angle).outline(361)
    return Arc(tuple(around[first]), tuple(around[(first + sweep) % 360]), center, radii, angle, sweep)


def busy_page(mm_per_unit=None, units="mm", dashed=True):
    def shape(kind, *pieces, **style):
        return Shape(kind=kind, strokes=(0,), pieces=pieces, confidence=1, **{"width": 3} | style)

    def arrow(shaft, barbs, **more):
        ends = {"tail": shaft[0].start, "tip": shaft[-1].end, "shaft_count": len(shaft)}
        return Arrow(strokes=(0,), pieces=shaft + barbs, confidence=1, width=3, **ends, **more)

    shapes = (
        shape("rectangle", *lines((0, 0), (120, 0), (120, 70), (0, 70), (0, 0)), color="#e03131"),
        shape("circle", Circle((300, 35), (40, 40)), color="#1971c2"),
        arrow(lines((124, 35), (256, 35)), lines((240, 25), (256, 35), (240, 45)), source=0, target=1),
        shape("ellipse", Ellipse((450, 40), (30, 60), 60)),
        shape("rounded-rectangle", *rounded(0, 150, 140, 80, 20), dashed=dashed),
        shape("rectangle", *lines((220, 130), (300, 190), (270, 230), (190, 170), (220, 130))),
        shape("diamond", *lines((400, 130), (460, 180), (400, 230), (340, 180), (400, 130))),
        arrow(
            lines((60, 74), (60, 110), (100, 110), (100, 146)),
            lines((92, 132), (100, 146), (108, 132), (92, 132)),
            head="closed", source=0, target=4, dashed=dashed,
        ),
        shape("arc", Arc((0, 320), (50, 270), (50, 320), (50, 50), 0, 90)),
        shape("arc", tilted_arc((160, 310), (25, 55), 70, 20, -200), color="#2f9e44"),
        shape("triangle", *lines((250, 350), (290, 270), (330, 350), (250, 350))),
        arrow((Arc((500, 150), (500, 250), (500, 200), (50, 50), 0, 180),), lines((500, 250), (516, 240)), head="half"),
    )  # fmt: skip
    x = np.linspace(370, 500, 60)
    strokes = [[(0, 0), (120, 70)], np.c_[x, 310 + 20 * np.sin(x / 8)], [(530, 310)], [(360, 320), (470, 320)]]
    style = {"colors": [None, "#9c36b5", None, "#ffd43b80"], "widths": [3, 2, 6, 20]}
    return Page(Sketch(strokes, **style, label="plan <1>", mm_per_unit=mm_per_unit), shapes, (1, 2, 3), units)
