from xml.etree import ElementTree

import numpy as np
import pytest

from sketchwise.core.preview import DARK_PAPER, GREY_PAPER, Frame, numbers, sheet_svg, sketch_svg
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.pictures import sketch_of_raster

ODD = '</title><script>alert("x")</script> & \x00\ud800'


def tags(svg):
    return [element.tag.rpartition("}")[2] for element in ElementTree.fromstring(svg).iter()]


def test_a_label_stays_text():
    sketch = Sketch([[(0, 0), (5, 5)]], label=ODD, id=ODD)
    assert tags(sketch._repr_svg_()) == ["svg", "title", "rect", "path"]
    assert "script" not in tags(Sketches([sketch])._repr_svg_())


@pytest.mark.parametrize("points", [[(0, 0)], [(1e9, 1e9)], [(0, 0), (1e-9, 0)], [(-1e140, 0), (1e140, 5)]])
def test_a_frame_holds_any_ink(points):
    frame = Frame.of(sketch := Sketch([points]))
    assert all(
        frame.left < x < frame.left + frame.width and frame.top < y < frame.top + frame.height for x, y in points
    )
    assert frame.pen > 0 and "path" in tags(sketch_svg(sketch))


def test_numbers_are_exact_and_short():
    assert numbers(np.array([10.0, 0.1 + 0.2, -2.5, 100.0])) == "10 0.30000000000000004 -2.5 100"
    assert numbers(np.array([1.26, 3.0]), 1) == "1.3 3"


def test_white_ink_gets_dark_paper():
    assert DARK_PAPER in sketch_svg(Sketch([[(0, 0), (5, 5)]], colors=["white"]))
    assert GREY_PAPER in sketch_svg(Sketch([[(0, 0)], [(5, 5)]], colors=["white", None]))


def test_a_picture_shows_its_pixels_untraced():
    sketch = sketch_of_raster(255 * np.eye(40, dtype=np.uint8))
    assert "image" in tags(sketch_svg(sketch)) and "ink" not in vars(sketch.info.picture)


def test_a_sheet_has_a_cell_for_each_sketch():
    assert tags(sheet_svg([Sketch([[(0, 0), (5, 5)]], label="a")] * 11)).count("text") == 11
    assert tags(sheet_svg([])) == ["svg", "rect"]
