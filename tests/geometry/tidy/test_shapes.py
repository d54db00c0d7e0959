from itertools import pairwise

import numpy as np
import pytest
from tidy_hand import arc, box, corners, dashes, extent, kinds, ngon, only, pen, plate, tidied

POLYGONS = {
    "triangle": [0, 200, 60 - 150j, 0],
    "rectangle": [0, 200, 200 + 120j, 120j, 0],
    "diamond": [0, 100 - 60j, 200, 100 + 60j, 0],
    "parallelogram": [0, 200, 150 + 90j, -50 + 90j, 0],
    "trapezoid": [0, 100, 160 + 90j, -60 + 90j, 0],
    "pentagon": ngon(5),
    "hexagon": ngon(6),
    "star": ngon(5, step=2),
}


@pytest.mark.parametrize("kind", POLYGONS)
def test_a_polygon_in_one_stroke_or_a_side_at_a_time(kind):
    knots = np.array(POLYGONS[kind])
    sides = [pen(a, b + 0.03 * (b - a))[:: (-1) ** at] for at, (a, b) in enumerate(pairwise(knots))]
    for shape in only(pen(knots)), only(*sides[::2], *sides[1::2]):
        assert shape.kind == kind and shape.confidence > 0.5
        assert abs(corners(shape)[:, None] - knots).min(1).max() < 6
        assert [piece.end for piece in shape.pieces] == [piece.start for piece in (*shape.pieces[1:], shape.pieces[0])]


@pytest.mark.parametrize(
    ("kind", "knots"),
    [
        ("line", [0, 200 + 70j]),
        ("arc", [arc(0, 100, 20, 160)]),
        ("circle", [arc(0, 100, squash=0.93)]),
        ("ellipse", [arc(0, 100, squash=0.4) * np.exp(0.5j)]),
        ("rounded-rectangle", [arc(0, 40, 90, 270), arc(160, 40, -90, 90), 40j]),
        (
            "rounded-rectangle",
            [*(arc(at, 30, 90 * k, 90 * k + 90) for k, at in enumerate([160 + 80j, 80j, 0, 160])), 190 + 80j],
        ),
        ("rectangle", [np.array([0, 400, 400 + 18j, 18j, 0])]),
        ("rectangle", [np.array([0, 200, 200 + 80j, 80j, 0]) * np.exp(0.5j)]),
        ("star", [np.column_stack([ngon(5), 0.4 * ngon(5) * np.exp(0.2j * np.pi)]).ravel()[:-1]]),
        ("path", [0, 100j, 150 + 100j, 150]),
    ],
)
def test_the_other_kinds(kind, knots):
    assert only(pen(*knots)).kind == kind


@pytest.mark.parametrize(
    ("kind", "knots"),
    [("line", [0, 300]), ("circle", [arc(0, 100, 0, 360)]), ("rectangle", [0, 256, 256 + 160j, 160j, 0])],
)
def test_dashes_are_one_outline(kind, knots):
    shape = only(*dashes(pen(*knots)))
    assert (shape.kind, shape.dashed) == (kind, True)


@pytest.mark.parametrize(
    ("head", "strokes"),
    [
        ("open", [pen(0, 200), pen(180 - 14j, 201, 180 + 14j)]),
        ("open", [pen(180 - 14j, 200), pen(200, 0), pen(200, 180 + 14j)]),
        ("open", [pen(0, 200, 175 - 16j, 200, 175 + 16j)]),
        ("closed", [pen(0, 172), pen(172 - 15j, 200, 172 + 15j, 172 - 15j)]),
        ("half", [pen(0, 200, 165 - 22j)]),
        ("open", [pen(0, -100j, 120 - 100j), pen(120 - 100j, 120, 200), pen(182 - 12j, 200, 182 + 12j)]),
        ("open", [pen(arc(100, 100, 180, 360)), pen(184 - 20j, 200, 212 - 22j)]),
    ],
)
def test_arrows(head, strokes):
    arrow = only(*strokes)
    assert (arrow.kind, arrow.head) == ("arrow", head)
    assert np.allclose([arrow.tail, arrow.tip], [(0, 0), (200, 0)], atol=7)


def test_an_arrow_with_two_heads():
    assert only(pen(0, 300), pen(280 - 12j, 300, 280 + 12j), pen(20 - 12j, 0, 20 + 12j)).double


def test_an_arrow_is_tied_to_the_shapes_that_it_joins():
    result = tidied(
        pen(arc(380 + 35j, 60)), box(0, 120, 70), pen(126 + 35j, 313 + 38j), pen(295 + 25j, 314 + 38j, 295 + 50j)
    )
    circle, rectangle, arrow = result.shapes
    assert (arrow.source, arrow.target) == (1, 0)
    assert arrow.tail[0] == pytest.approx(corners(rectangle).real.max()) and arrow.tail[1] == arrow.tip[1]
    assert np.hypot(*np.subtract(arrow.tip, circle.pieces[0].center)) == pytest.approx(circle.pieces[0].radii[0])


@pytest.mark.parametrize("slot", [24, 60])
@pytest.mark.parametrize("lifts", [False, True])
def test_a_slotted_plate_is_one_closed_path_with_tangent_arcs(slot, lifts):
    knots = plate(slot)
    shape = only(*([pen(*knots[:2]), pen(*knots[1:4]), pen(*knots[3:])] if lifts else [pen(*knots)]))
    assert shape.kind == "path" and np.allclose(extent(shape), (400, 240), atol=4)
    assert sorted(round(abs(piece.sweep)) for piece in shape.pieces if piece.type == "arc") == [90, 90, 90, 90, 180]
    for before, after in zip(shape.pieces, (*shape.pieces[1:], shape.pieces[0]), strict=True):
        assert before.end == after.start
        arriving, leaving = np.diff(before.outline(9000)[-2:] @ [1, 1j]), np.diff(after.outline(9000)[:2] @ [1, 1j])
        assert abs(np.angle(leaving / arriving)) == pytest.approx(np.pi / 2 * (before.type == after.type), abs=1e-3)


def test_a_small_notch_is_not_tidied_away():
    shape = only(pen(0, 150, 150 + 22j, 190 + 22j, 190, 400, 400 + 240j, 240j, 2j))
    assert shape.kind == "path" and len(shape.pieces) == 8


def test_a_wheel_keeps_its_keyway():
    shape = only(pen(arc(0, 100, 90, 260), -17 - 122j, 17 - 122j, arc(0, 100, 280, 450)))
    assert shape.kind == "path" and extent(shape)[1] == pytest.approx(222, abs=5)


def test_near_level_is_level_but_a_slope_stays():
    level, slope = (only(pen(0, 300 + 1j * rise)).pieces[0] for rise in (12, 60))
    assert level.start[1] == level.end[1] and slope.end[1] - slope.start[1] == pytest.approx(60, abs=3)


def test_near_parallel_lines_are_parallel():
    one, other = (
        np.subtract(s.pieces[0].end, s.pieces[0].start) @ [1, 1j]
        for s in tidied(pen(0, 200 + 140j), pen(70j, 200 + 222j)).shapes
    )
    assert np.angle(one / other) == pytest.approx(0, abs=1e-6)


def test_boxes_nearly_in_line_are_lined_up():
    one, other = tidied(box(0, 120, 70), box(220 + 4j, 120, 68)).shapes
    assert set(corners(one).imag) == set(corners(other).imag)


def test_walls_meet_and_a_doorway_stays_open():
    room, upper, lower = tidied(box(0, 500, 400), pen(200 + 7j, 203 + 160j), pen(204 + 230j, 201 + 394j)).shapes
    (top,), (bottom,) = upper.pieces, lower.pieces
    assert top.start[0] == top.end[0] == bottom.start[0] and bottom.start[1] - top.end[1] > 60
    assert {top.start[1], bottom.end[1]} == set(corners(room).imag)


def test_a_table_and_a_graph_are_not_taken_for_arrowheads():
    rules = [pen(50j * row, 400 + 50j * row) for row in range(5)] + [pen(133 * k, 133 * k + 200j) for k in range(4)]
    assert kinds(tidied(*rules)) == ["line"] * 5 + ["rectangle"]
    axes = [pen(300j, 0), pen(-10 + 18j, 0, 10 + 18j), pen(300j, 400 + 300j), pen(382 + 290j, 400 + 300j, 382 + 310j)]
    assert kinds(tidied(*axes, pen(40 + 280j, 330 + 60j))) == ["arrow", "arrow", "line"]


def test_a_scribble_stays():
    turns = np.linspace(0, 40, 400)
    assert tidied(pen(6 * turns + 30 * np.exp(1j * turns))).untouched == (0,)


@pytest.mark.parametrize("shaft", [[0, 260], [130j, 130 + 130j, 130, 260], [arc(130, 130, 270, 360)]])
@pytest.mark.parametrize("barb", [-24 * np.exp(0.5j), -30 * np.exp(-0.75j)])
def test_half_heads_in_the_shaft_or_apart(shaft, barb):
    spots = np.concatenate([np.atleast_1d(knot) for knot in shaft])
    end = 260 + barb * (260 - spots[-2]) / abs(260 - spots[-2])
    assert only(pen(spots, end)).head == only(pen(spots), pen(260, end)).head == "half"


def test_both_barbs_are_found_beside_other_ink():
    result = tidied(pen(-100, 100), pen(100, 81 - 11j), pen(100, 81 + 11j), pen(arc(0, 50)))
    assert (result.shapes[0].head, result.shapes[0].strokes) == ("open", (0, 1, 2))


def test_a_sum_of_vectors_is_arrows_and_no_triangle():
    def vector(tail, tip):
        barbs = tip + 24 * (tail - tip) / abs(tail - tip) * np.exp([0.5j, -0.5j])
        return pen(tail, tip), pen(barbs[0], tip, barbs[1])

    assert kinds(tidied(*vector(0, 300), *vector(300, 200 - 250j), *vector(200 - 250j, 0))) == ["arrow"] * 3


@pytest.mark.parametrize(
    "strokes",
    [
        [pen(0, 250), pen(0, 200 - 150j), pen(0, 240 - 80j)],
        [pen(0, 100 - 100j, 200), pen(100 - 100j, 100 + 120j), pen(-40, 50 + 20j), pen(150 + 20j, 240)],
    ],
)
def test_lines_that_end_on_one_another_are_no_arrow(strokes):
    assert "arrow" not in kinds(tidied(*strokes))


@pytest.mark.parametrize("apart", [12, 22])
def test_the_two_faces_of_a_wall_stay_two_lines_and_apart(apart):
    one, other = tidied(pen(0, 300), pen(1j * apart, 300 + 1j * apart)).shapes
    assert one.kind == other.kind == "line"
    assert other.pieces[0].start[1] - one.pieces[0].start[1] == pytest.approx(apart, abs=3)


def test_a_bracket_keeps_its_ends():
    shape = only(pen(28j, 0, 300, 300 + 28j))
    assert len(shape.pieces) == 3 and extent(shape) == pytest.approx((300, 28), abs=4)


def test_stairs_are_lines():
    stairs = [pen(30 + 1j * y, 110 + 1j * y) for y in range(300, 380, 18)]
    assert kinds(tidied(box(0, 600, 400), *stairs)) == ["line"] * 5 + ["rectangle"]


def test_a_zigzag_of_thousands_of_turns_stays():
    assert tidied(np.column_stack([np.arange(20_000), np.arange(20_000) % 2 * 4000])).untouched == (0,)
