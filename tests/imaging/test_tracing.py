import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scenes import as_bytes, box, circle, coverage, inked

from sketchwise.core.errors import NoInkError
from sketchwise.imaging.pictures import sketch_of_image, sketch_of_raster

WIDTHS = [2, 5, 11]


def traced(strokes, width):
    return sketch_of_raster(as_bytes(255 * coverage(strokes, (300, 300), width)[..., 0]))


def spoke(degrees, length=130):
    return 150 + length * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def length(stroke):
    return np.hypot(*np.diff(stroke, axis=0).T).sum()


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("angle", [0, 17, 45, 90])
def test_one_pen_line_is_one_stroke_of_its_width(width, angle):
    ends = np.array([spoke(angle), spoke(angle + 180)])
    sketch = traced([ends], width)
    (stroke,) = sketch.strokes
    assert min(np.abs(stroke[[0, -1]] - way).max() for way in (ends, ends[::-1])) < 1 + width / 3
    assert sketch.widths[0] == pytest.approx(width, abs=0.6)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("angle", [30, 60, 90])
def test_crossings_pass_through(width, angle):
    strokes = traced([[spoke(a), spoke(a + 180)] for a in (10, 10 + angle)], width).strokes
    assert [np.hypot(*(s[-1] - s[0])) for s in strokes] == pytest.approx([260, 260], abs=6)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_branch_ends_on_the_line_that_it_meets(width):
    stem, bar = sorted(traced([[(20, 100), (280, 100)], [(150, 100), (170, 250)]], width).strokes, key=length)
    assert np.abs(bar[:, 1] - 100).max() < 1.5
    assert np.hypot(*(stem - (150, 100)).T).min() < 2


@pytest.mark.parametrize("width", WIDTHS)
def test_a_sharp_corner_keeps_its_tip_and_grows_no_spur(width):
    (stroke,) = traced([[spoke(0), (150, 150), spoke(25)]], width).strokes
    assert np.hypot(*(stroke - 150).T).min() < 1 + width / 2


@pytest.mark.parametrize("width", WIDTHS)
def test_small_loops_and_dots_survive(width):
    dot, loop, line = sorted(
        traced([[(20, 20), (280, 20)], circle(100, 150, width + 2), [(200, 150)]], width).strokes, key=length
    )
    assert np.abs(dot - (200, 150)).max() < 1.5
    assert (loop[0] == loop[-1]).all()
    assert np.hypot(*(loop - (100, 150)).T) == pytest.approx(width + 2, abs=1)
    assert length(line) > 250


def test_each_stroke_has_its_own_colour_and_width():
    page = np.full((200, 300, 3), 255)
    for y, width, color in (40, 3, (224, 49, 49)), (100, 12, (0, 0, 0)), (160, 5, (255, 235, 60)):
        page = inked(page, coverage([[(20, y), (280, y)]], (300, 200), width), color)
    sketch = sketch_of_image(as_bytes(page))
    assert sketch.colors == ("#e03131", "#000000", "#ffeb3c")
    assert sketch.widths == pytest.approx((3, 12, 5), abs=0.4)


def test_lines_of_two_pens_that_meet_end_to_end_stay_two():
    page = inked((255, 255, 255), coverage([[(20, 20), (200, 20)]], (300, 200), 4), (224, 49, 49))
    page = inked(page, coverage([[(200, 20), (200, 180)], [(100, 5), (100, 90)]], (300, 200), 4), (25, 113, 194))
    assert sorted(sketch_of_image(as_bytes(page)).colors) == ["#1971c2", "#1971c2", "#e03131"]


def test_a_solid_gives_its_outline_and_stays_filled_in_the_raster():
    raster = np.zeros((300, 300), np.uint8)
    raster[100:200, 50:250] = 255
    sketch = sketch_of_raster(raster)
    (outline,) = sketch.strokes
    assert length(outline) == pytest.approx(600, abs=20)
    assert sketch.raster[150, 150] == 255


def test_a_fat_marker_beside_a_fine_pen_is_still_a_line():
    ink = np.maximum(coverage([box(20, 20, 280, 280)], (300, 300), 2), coverage([circle(150, 150, 70)], (300, 300), 22))
    assert sorted(sketch_of_raster(as_bytes(255 * ink[..., 0])).widths) == pytest.approx([2, 22], abs=1)


def test_a_tiny_bitmap_is_traced_in_its_own_pixels():
    (ring,) = sketch_of_raster(as_bytes(255 * coverage([circle(14, 14, 10)], (28, 28), 1.6)[..., 0])).strokes
    assert np.hypot(*(ring - 14).T) == pytest.approx(10, abs=0.5)


def test_a_diagonal_of_single_pixels_holds_together():
    assert len(sketch_of_raster(255 * np.eye(28, dtype=np.uint8)).strokes) == 1


def test_a_picture_can_be_pickled_before_it_is_traced():
    picture = traced([circle(150, 150, 80)], 3).info.picture
    packed = pickle.dumps(picture)
    assert np.array_equal(pickle.loads(packed).ink.points, picture.ink.points)
    assert len(packed) < picture.raster.size / 2


@given(arrays(np.uint8, st.tuples(st.integers(1, 30), st.integers(1, 120))))
def test_any_raster_is_blank_or_has_strokes_within_it(raster):
    try:
        sketch = sketch_of_raster(raster)
    except NoInkError:
        assert raster.max() < 12
        return
    left, top, right, bottom = sketch.bounds
    assert min(left, top) > -1
    assert right < raster.shape[1] + 1
    assert bottom < raster.shape[0] + 1
