import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchwise as sw
from sketchwise.imaging.contour import contours, remove_open_ends, render_contours, trace_outsides


def drawn(*strokes):
    canvas = np.zeros((128, 128), np.uint8)
    cv2.polylines(canvas, [np.array(stroke, np.int32) for stroke in strokes], False, 1)
    return canvas.astype(bool)


SQUARE = [(30, 30), (90, 30), (90, 90), (30, 90), (30, 30)]


def test_open_ends_and_lone_dots_go_and_loops_stay():
    curves = drawn(SQUARE, [(90, 60), (110, 60), (120, 50)], [(110, 60), (120, 70)], [(5, 5), (5, 5)])
    remove_open_ends(curves)
    assert not (curves & ~cv2.dilate(drawn(SQUARE).view(np.uint8), np.ones((3, 3))).view(bool)).any()
    assert curves.sum() >= drawn(SQUARE).sum() - 4


@given(st.integers(0, 10_000), st.floats(0.1, 0.7))
def test_tracing_visits_the_pixels_that_opencv_does_in_steps_of_one(seed, density):
    picture = np.pad(np.random.default_rng(seed).random((12, 12)) < density, 1)
    rings = trace_outsides(picture)
    wanted, _ = cv2.findContours(picture.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    assert {tuple(pixel) for ring in rings for pixel in ring} == {(y, x) for ring in wanted for ((x, y),) in ring}
    assert all(np.abs(ring - np.roll(ring, 1, 0)).max() <= 1 for ring in rings)


@pytest.mark.parametrize("gap", [0, 4, 20])
def test_the_contour_bridges_a_gap_and_leaves_out_the_inside_and_the_tail(gap):
    outline = [(60 + gap // 2, 30), *SQUARE[1:], (60 - gap // 2, 30)]
    (ring,) = contours(drawn(outline, [(50, 50), (70, 70)], [(90, 60), (125, 60)]))
    assert cv2.contourArea(ring.astype(np.int32)) == pytest.approx(60 * 60, rel=0.05)
    assert ring[:, 1].max() < 110  # the tail ends at 125; a wide bridge rounds off its root


def test_a_sketch_that_encloses_nothing_keeps_its_ink():
    line = drawn([(10, 20), (110, 90)])
    (ring,) = contours(line)
    assert {tuple(pixel) for pixel in ring} == set(zip(*line.nonzero(), strict=True))


def test_a_contour_is_drawn_on_its_sketch():
    sketches, look = sw.Sketches([sw.Sketch([SQUARE]), sw.Sketch([[(1, 1)]])]), sw.RenderSettings(256, 0.012, 0.07)
    ink, contour = sw.render(sketches, look)[..., 0], render_contours(sketches, look)
    for own, outline in zip(ink, contour, strict=True):
        assert outline.any()
        assert cv2.distanceTransform((own < 128).view(np.uint8), cv2.DIST_L2, 5)[outline > 128].max() <= 3
