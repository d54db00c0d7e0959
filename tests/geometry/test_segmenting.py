from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pen_strokes import FIGURES, around, inked, pieces_of, spelling, through

import sketchwise as sw
from sketchwise.core.pieces import Arc, Line
from sketchwise.geometry.fit import distances
from sketchwise.geometry.signatures import mean_shift

METHODS = ["learned", "segsgeo"]
BOX = 0, 200, 200 + 120j, 120j, 0


@pytest.mark.parametrize("meant", FIGURES)
@pytest.mark.parametrize("noise", [0, 0.7])
def test_figures_are_split_as_meant(meant, noise):
    stroke = inked(*FIGURES[meant], noise=noise)
    pieces = pieces_of(stroke)
    assert spelling(stroke) == meant
    assert np.min([distances(piece, stroke) for piece in pieces], axis=0).max() < 2.5 + 3 * noise


@pytest.mark.parametrize("meant", ["L", "LLL", "LLLL", "A", "O", "AA"])
def test_segsgeo_splits_plain_figures(meant):
    assert spelling(inked(*FIGURES[meant], noise=0.2), "segsgeo") == meant


def test_mean_shift_smooths_noise_and_keeps_a_corner():
    direction = np.repeat([0.0, 1.5], 20) + np.resize([0.05, -0.05], 40)
    smoothed = np.array([mean_shift(direction, np.zeros(40), at)[0] for at in range(40)])
    assert np.allclose(smoothed, np.repeat([0, 1.5], 20), atol=0.015)


def test_exact_corners_and_their_points_are_found():
    pieces = pieces_of(inked(through(0, 100j, 150 + 100j, 150, each=10)))
    assert np.allclose([piece.end for piece in pieces], [(0, 100), (150, 100), (150, 0)], atol=1e-4)
    assert [piece.span for piece in pieces] == [(0, 10), (10, 20), (20, 30)]


@pytest.mark.parametrize(
    "pen",
    [
        pytest.param(through(9 + 9j, *BOX), id="hook"),
        pytest.param(through(*BOX, 70), id="overshoot"),
        pytest.param(through(-12, *BOX[1:-1], -12j), id="crossed ends"),
        pytest.param(through(*BOX[:-1], 14j), id="gap"),
        pytest.param(through(90, *BOX[1:], 100), id="begun in the middle of a side"),
        pytest.param(through(*BOX, *BOX[1:3]), id="retraced"),
        pytest.param(through(0, 130, 100, *BOX[1:]), id="backtrack"),
        pytest.param(np.convolve(through(*BOX, each=60), np.ones(7) / 7, "valid"), id="rounded corners"),
        pytest.param(through(*BOX, each=90) + 1.2 * np.exp(0.9j * np.arange(361)), id="shaky"),
        pytest.param(through(*BOX, each=1), id="sparse"),
        pytest.param(inked(through(*BOX, each=20_000), noise=0.5) @ (1, 1j), id="dense"),
        pytest.param(np.round(through(*BOX, each=200) * (0.3 + 0.1j)) / (0.3 + 0.1j), id="coarse pixels"),
    ],
)
def test_a_box_goes_round_once_however_it_is_drawn(pen):
    pieces = pieces_of(inked(pen))
    assert [piece.type for piece in pieces] == ["line"] * 4 and pieces[-1].end == pieces[0].start
    corners = np.array([piece.start for piece in pieces]) @ (1, 1j)
    assert np.allclose(np.roll(corners, -abs(corners).argmin()), BOX[:4], atol=4)


def test_the_side_that_the_pen_began_in_spans_the_end_of_the_stroke():
    first, last = pieces_of(inked(through(90, *BOX[1:], 90)))[0].span
    assert (first, last) == pytest.approx((120, 30), abs=3)


def test_circles_ellipses_and_elliptical_arcs_are_told_apart():
    (circle,), (ellipse,), (arc,) = (
        pieces_of(inked(around(5, 90, short, 0, sweep, 150))) for short, sweep in [(90, 400), (18, 360), (45, 180)]
    )
    assert (circle.type, ellipse.type, arc.type) == ("circle", "ellipse", "arc")
    assert np.allclose([circle.radii, ellipse.radii, arc.radii], [(90, 90), (90, 18), (90, 45)], atol=0.6)


@pytest.mark.parametrize("short", [2, 5, 8])
@pytest.mark.parametrize("first", [0, 30, 90, 200])
def test_a_thin_ellipse_is_no_pair_of_lines_and_a_slim_box_no_ellipse(short, first):
    pen = around(0, 100, short, first, first + 365, 200)
    (ellipse,) = pieces_of(inked(pen, noise=0.05))
    assert ellipse.radii == pytest.approx((100, short), rel=0.05)
    assert ellipse.span[1] - ellipse.span[0] > 160
    assert "O" not in spelling(inked(through(0, 200, 200 + 2j * short, 2j * short, 0)))


def test_a_line_drawn_there_and_back_reaches_its_tip():
    assert [(piece.start, piece.end) for piece in pieces_of([(0, 0), (100, 0), (0, 0)])] == [
        ((0, 0), (100, 0)),
        ((100, 0), (0, 0)),
    ]


def test_segsgeo_closes_a_circle_that_runs_far_past_its_start():
    assert spelling(inked(around(0, 100, 100, 0, 430, 150)), "segsgeo") == "O"


def test_segsgeo_takes_no_fine_zigzag_for_one_long_hook():
    pieces = pieces_of(inked(through(*(20 * k + k % 2 * 60j for k in range(51)))), "segsgeo")
    assert pieces[0].start[0] < 100 and pieces[-1].end[0] > 900


@pytest.mark.parametrize("value", [None, "1", [1], float("nan"), 10**400])
def test_a_parameter_that_is_no_number_is_named(value):
    with pytest.raises(sw.UsageError, match="TOL_RADIO must be a number"):
        pieces_of([(0, 0), (1, 1)], "segsgeo", {"TOL_RADIO": value})


@pytest.mark.parametrize("waves", [15, 30, 60])
def test_a_tremor_is_no_zigzag(waves):
    pen = through(0, 200, 200 + 150j, each=250)
    assert spelling(inked(pen + (1 - 1j) * np.sin(np.linspace(0, 2 * np.pi * waves, len(pen))))) == "LL"


def test_a_spiral_keeps_its_ink():
    turn = np.linspace(3, 25, 600)
    stroke = inked(turn * np.exp(1j * turn))
    assert np.min([distances(piece, stroke) for piece in pieces_of(stroke)], axis=0).mean() < 1  # the turns are 6 apart


@pytest.mark.parametrize("each", [1, 5, 40, 2000])
@pytest.mark.parametrize("height", [0.5, 1, 3])
def test_a_long_stroke_keeps_its_fifty_lines(each, height):
    assert spelling(inked(through(*(k + k % 2 * height * 1j for k in range(51)), each=each))) == "L" * 50


def test_a_long_stroke_keeps_its_fifty_lines_and_arcs():
    parts = [part for k in range(25) for part in (through(4 * k, 4 * k + 2), around(4 * k + 3, 1, 1, 180, 360))]
    assert spelling(inked(*parts, noise=0.003)) == "LA" * 25


@pytest.mark.parametrize("method", METHODS)
def test_specks_are_dots(method):
    strokes = [[(5, 5)], [(2, 0)] * 50, [(2, 0), (2 + 1e-15, 0)], [(9, 9), (9.2, 9.1)], inked(through(*BOX))]
    found = sw.segment(sw.Sketch(strokes), method).strokes
    assert [[piece.type for piece in pieces] for pieces in found[:4]] == [["dot"]] * 4
    assert found[1][0].center == (2, 0) and found[1][0].span == (0, 49)


def test_a_batch_gives_what_each_sketch_gives_alone():
    sketches = [
        sw.Sketch([inked(*parts, noise=1, seed=seed)] * (1 + seed % 3))
        for seed in range(20)
        for parts in FIGURES.values()
    ]
    found = sw.segment([*sketches, sw.Sketch.failed("bad", "why")])
    assert found[:-1] == [sw.segment(sketch) for sketch in sketches] and found[-1].error == "why"


@pytest.mark.parametrize("method", METHODS)
@given(
    meant=st.sampled_from(list(FIGURES)),
    seed=st.integers(0, 999),
    shift=st.complex_numbers(max_magnitude=1e4),
    power=st.floats(-100, 100),
    turn=st.floats(0, 7),
    direction=st.sampled_from([1, -1]),
)
def test_moving_scaling_turning_and_reversing_do_the_same_to_the_pieces(
    method, meant, seed, shift, power, turn, direction
):
    stroke, factor = inked(*FIGURES[meant], noise=0.8, seed=seed), 10**power * np.exp(1j * turn)
    plain = pieces_of(stroke, method)
    moved = pieces_of(inked((stroke @ (1, 1j) + shift) * factor)[::direction], method)[::direction]
    assert [piece.type for piece in moved] == [piece.type for piece in plain]
    for before, after in zip(plain, moved, strict=True):
        back = after.outline()[::direction] @ (1, 1j) / factor - shift
        assert distances(before, inked(back)).max() < 0.05
        assert meant == "O" or np.allclose(inked(back), before.outline(), atol=1e-3)


coordinates = st.floats(-1e150, 1e150) | st.floats(-100, 100) | st.integers(0, 3)


@pytest.mark.parametrize("method", METHODS)
@given(st.lists(st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=40), min_size=1, max_size=4))
@example([[(0, 0), (1, 0)] * 300, [(0, 0), (5e-324, 0)], [(-1e150, 1e150), (1e150, -1e150), (0, 1)]])
@example([np.random.default_rng(0).random((3000, 2)).tolist()])
def test_any_finite_ink_gives_finite_pieces_that_meet(method, strokes):
    for stroke, pieces in zip(strokes, sw.segment(sw.Sketch(strokes), method).strokes, strict=True):
        assert pieces and all(np.isfinite(piece.outline()).all() for piece in pieces)
        assert all(0 <= index < len(stroke) for piece in pieces for index in piece.span)
        assert len(pieces) == 1 or all(isinstance(piece, Line | Arc) for piece in pieces)
        assert all(before.end == after.start for before, after in pairwise(pieces))


def test_json_spells_every_kind_of_piece_as_the_piece_does():
    oval = np.exp(2j * np.pi * np.linspace(0, 1, 80))
    strokes = [inked(*figure) for figure in FIGURES.values()]
    strokes += [np.column_stack([100 * oval.real, tall * oval.imag]) for tall in (100, 50)] + [[(9, 9)]]
    results = sw.segment([sw.Sketch(strokes[:2]), sw.Sketch(strokes)])
    assert len({piece.type for pieces in results[1].strokes for piece in pieces}) == 5
    for result in results:
        spelled = [{"pieces": [piece.to_json() for piece in pieces]} for pieces in result.strokes]
        assert repr(result.to_json()["strokes"]) == repr(spelled)
