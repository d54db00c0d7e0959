"""What is drawn on purpose is in the result, as a shape or as ink, however small it is beside its line."""

import cv2
import numpy as np
import pytest
from tidy_hand import EXAMPLE, arc, box, corners, kinds, ngon, only, pen, tidied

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


def photographed(strokes, folder):
    pixels = np.full((400, 900), 240, np.uint8)
    cv2.polylines(pixels, [(stroke * 16).astype(np.int32) for stroke in strokes], False, 30, 2, cv2.LINE_AA, 4)
    cv2.imwrite(str(folder / "page.png"), pixels)
    return sw.read(folder / "page.png")[0]


@pytest.fixture(scope="module")
def notes():
    """Handwriting, whose letters are about 16 high, below the lines."""
    page = sw.read(EXAMPLE)[0]
    return [page.strokes[at] + (-400, 800) for at in sw.tidy(page).untouched]


@pytest.mark.parametrize("name", FEATURES)
def test_no_feature_of_a_letters_size_is_lost(notes, name):
    cases = (14, 552, 0), (14, 622, 1), (14.19, 614, 2), (15.88, 588, 3.5), (22, 700, 0.5), (30, 450, 1.3)
    for size, length, quarters in cases:
        strokes = [turned(stroke, 1j**quarters) for stroke in with_feature(name, size, length)]
        assert farthest(strokes, tidied(*strokes, *notes)) < 0.4 * size


@pytest.mark.parametrize("name", ["foot", "crook", "half a head", "head", "hop"])
def test_nor_is_one_in_a_photo(name, tmp_path):
    strokes = [np.add(stroke, (800, 200)) for stroke in with_feature(name, 24, 720)]
    assert farthest(strokes, sw.tidy(photographed(strokes, tmp_path))) < 9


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


# The top of a box that is 400 wide, and a place on the feature that a plain rectangle would miss by 9 or more.
TOPS = {
    "tab": ([170, 170 - 10j, 190 - 10j, 190, 400], 180 - 10j),
    "notch": ([170, 180 + 10j, 190, 400], 180 + 10j),
    "bump": ([arc(200, 16, 180, 360), 400], 200 - 16j),
    "chamfer": ([372, 400 + 28j], 386 + 14j),
}


@pytest.mark.parametrize("traced", [False, True], ids=["strokes", "photo"])
@pytest.mark.parametrize("name", TOPS)
def test_a_box_keeps_a_small_feature_and_is_still_one_closed_path(name, traced, tmp_path):
    top, place = TOPS[name]
    stroke = pen(0, *top, 400 + 240j, 240j, 2j) + 60
    result = sw.tidy(photographed([stroke], tmp_path) if traced else sw.Sketch([stroke]))
    (shape,) = result.shapes
    assert shape.kind == "path" and shape.pieces[0].start == shape.pieces[-1].end
    assert abs(spots_of(result) - (place + 60 + 60j)).min() < 4


def test_a_turn_is_judged_against_the_hand_that_made_it():
    steady = pen(0, 200, 200 + 7j, 400 + 7j, 400 + 240j, 240j, 2j)
    shaky = steady + 1.6 * np.sin(np.arange(len(steady))[:, None] * (0.5, 0.6))
    assert (only(steady).kind, only(shaky).kind) == ("path", "rectangle")


def test_a_roof_keeps_its_eaves_but_a_lone_triangle_loses_its_overshoot():
    roof = pen(-30 + 115j, 200, 430 + 115j), pen(100j, 400 + 100j)
    house = *roof, box(40 + 104j, 320, 200)
    assert only(*roof).kind == "triangle"
    assert farthest(house, tidied(*house)) < 8


@pytest.mark.parametrize(
    "mark",
    [pen(150 + 7j, 250 + 7j), pen(7 + 100j, 7 + 130j), pen(-16 + 108j, 120j, -16 + 132j)],
    ids=["a window", "a letter's stem", "a head"],
)
def test_a_box_does_not_swallow_a_stroke_beside_it(mark):
    shape = tidied(box(0, 400, 240), mark).shapes[0]
    assert (shape.kind, shape.strokes) == ("rectangle", (0,))


def test_a_ring_at_the_end_of_a_line_in_a_photo_is_no_head(tmp_path):
    strokes = pen(100 + 200j, 500 + 200j), pen(arc(512 + 200j, 12, 180, 540))
    result = sw.tidy(photographed(strokes, tmp_path))
    assert "arrow" not in kinds(result) and farthest(strokes, result) < 6


def test_a_star_has_the_lines_that_were_drawn():
    outline = np.column_stack([ngon(5), 0.38 * ngon(5) * np.exp(0.2j * np.pi)]).ravel()[:-1]
    assert [len(corners(only(pen(knots)))) for knots in (outline, ngon(5, step=2))] == [10, 5]


def test_an_arc_stays_on_its_ink_when_its_ends_run_on_to_a_line():
    crown = pen(arc(200, 120, 186, 354))
    result = tidied(pen(0, 400), crown)
    assert kinds(result) == ["arc", "line"] and farthest([crown], result) < 4
