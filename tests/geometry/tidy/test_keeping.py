"""What is drawn on purpose is in the result, as a shape or as ink, however small it is beside its line."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tidy_hand import EXAMPLE, arc, box, kinds, only, pen, tidied

import sketchwise as sw

BARB = np.exp(2.4j)
# Each is the end of a level line that runs to the origin, or lies on it before there. Its size is 1.
FEATURES = {
    "foot": [[0, 1j]],
    "crook": [[arc(0.5j, 0.5, -90, 90)]],
    "half a head": [[0, BARB]],
    "head": [[0, BARB, 0, BARB.conjugate()]],
    "closed head": [[0, BARB, BARB.conjugate(), 0]],
    "barb apart": [[0], [0, BARB]],
    "hop": [[arc(-9, 0.8, 180, 360), 0]],
    "zigzag": [[-12, -11.7 + 0.7j, -11.1 - 0.7j, -10.5 + 0.7j, -9.9 - 0.7j, -9.6, 0]],
    "tick": [[0], [-9 - 0.7j, -9 + 0.7j]],
    "dot": [[0], [arc(-9, 0.7)]],
}


def turned(stroke, turn):
    spots = stroke @ (1, 1j) * turn
    return np.column_stack([spots.real, spots.imag])


def with_feature(name, size, length):
    first, *others = ([size * np.asarray(knot) for knot in knots] for knots in FEATURES[name])
    return [pen(-length, *first), *(pen(*knots) for knots in others)]


def spots_of(result):
    """Return points all along the shapes, and along the ink that is left."""
    page = result.page
    runs = [piece.outline() for shape in page.shapes for piece in shape.pieces]
    runs += [page.sketch.strokes[at] for at in page.untouched]
    return np.concatenate([np.linspace(run[:-1], run[1:], 12).reshape(-1, 2) for run in runs]) @ (1, 1j)


def farthest(strokes, result):
    return abs((np.concatenate(strokes) @ (1, 1j))[:, None] - spots_of(result)).min(1).max()


@pytest.fixture(scope="module")
def notes():
    """Handwriting, whose letters are about 16 high, below the lines."""
    page = sw.read(EXAMPLE)[0]
    return [page.strokes[at] + (-400, 800) for at in sw.tidy(page).untouched]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(FEATURES)), st.floats(14, 30), st.floats(450, 700), st.sampled_from([0, 0.5, 1, 1.3, 2, 3.5])
)
def test_no_feature_of_a_letters_size_is_lost(notes, name, size, length, quarters):
    strokes = [turned(stroke, 1j**quarters) for stroke in with_feature(name, size, length)]
    assert farthest(strokes, tidied(*strokes, *notes)) < 0.4 * size


@pytest.mark.parametrize("name", ["foot", "crook", "half a head", "head", "hop"])
def test_nor_is_one_in_a_photo(name, tmp_path):
    pixels, strokes = np.full((400, 900), 240, np.uint8), [np.add(s, (800, 200)) for s in with_feature(name, 24, 720)]
    cv2.polylines(pixels, [(stroke * 16).astype(np.int32) for stroke in strokes], False, 30, 2, cv2.LINE_AA, 4)
    cv2.imwrite(str(tmp_path / "line.png"), pixels)
    assert farthest(strokes, sw.tidy(sw.read(tmp_path / "line.png")[0])) < 9


def test_the_hook_that_a_pen_leaves_is_no_piece(notes):
    assert only(pen(3 - 7j, -1 - 4j, 0, 200)).kind == "line"
    assert kinds(tidied(pen(2 - 3j, 0, 600), *notes)).count("line") == kinds(tidied(*notes)).count("line") + 1


def test_an_arrow_keeps_the_short_legs_at_its_ends(notes):
    strokes = pen(20j, 0, 600, 600 + 26j), pen(593 + 16j, 600 + 26j, 607 + 16j)
    arrow = tidied(*strokes, *notes).shapes[0]
    assert (arrow.kind, arrow.shaft_count) == ("arrow", 3)
    assert np.allclose([arrow.tail, arrow.tip], [(0, 20), (600, 26)], atol=3)


def test_a_box_does_not_swallow_a_line_that_leads_off_in_the_same_stroke():
    stroke = pen(-70, 200, 200 + 100j, 100j, 2j)
    assert farthest([stroke], tidied(stroke)) < 8


def test_a_flick_in_a_picture_is_no_arrow():
    rung = pen(100j, 120 + 100j, 112 + 106j)
    assert "arrow" not in kinds(tidied(pen(0, 300j), pen(130, 130 + 300j), rung, pen(85j, 130 + 85j)))


def test_a_sloppy_head_between_two_boxes_is_still_one():
    strokes = box(0, 120, 70), box(320, 120, 70), pen(124 + 35j, 314 + 35j), pen(296 + 28j, 315 + 36j, 304 + 50j)
    assert kinds(tidied(*strokes)) == ["arrow", "rectangle", "rectangle"]


@pytest.mark.parametrize(
    "stroke",
    [pen(0, 200j, 300 + 200j, 300, 0, -40j, 40 - 40j, 40), pen(arc(0, 100, 0, 265), -60j, arc(0, 100, 275, 360))],
    ids=["a knob on a box", "a notch in a circle"],
)
def test_an_outline_does_not_swallow_what_stands_out_from_it(stroke):
    assert farthest([stroke], sw.tidy(sw.Sketch([stroke]))) < 12
