import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchwise as sw

MOTION = sw.RenderSettings(motion=True)
strokes = st.lists(st.tuples(st.integers(0, 255), st.integers(0, 255)), min_size=1, max_size=8)


def drawn(*strokes, settings=MOTION, **options):
    return sw.render(sw.Sketches([sw.Sketch(strokes, **options)]), settings)[0].astype(int)


def test_a_slanted_line_matches_its_closed_form():
    y, x = np.mgrid[:64, :64] - 31.5
    end = np.array([1, 0.4]) * 64 * 0.9 / 2
    along = np.clip((x * end[0] + y * end[1]) / (end @ end), -1, 1)
    expected = np.clip(64 * MOTION.pen / 2 + 0.5 - np.hypot(x - along * end[0], y - along * end[1]), 0, 1)
    assert np.abs(drawn([(0, 0), (100, 40)])[..., 0] - 255 * expected).max() <= 1


@given(st.lists(strokes, min_size=1, max_size=3), st.sampled_from([2.0**-30, 0.5, 2.0**60]))
def test_place_and_unit_do_not_matter(drawing, scale):
    assert np.array_equal(drawn(*drawing), drawn(*((np.array(stroke) + 512) * scale for stroke in drawing)))


def test_motion_gives_order_and_direction_and_is_blank_without_them():
    rightward = drawn([(0, 0), (9, 0)])[31, 5:-5]
    assert (np.diff(rightward[:, 1]) < 0).all()
    assert (rightward[:, 2] == rightward[:, 0]).all()
    assert not drawn([(9, 0), (0, 0)])[..., 2].any()
    assert not drawn([(0, 0), (9, 0)], ordered=False)[..., 1:].any()


def test_dense_and_sparse_sampling_look_alike():
    corners = np.array([(0, 0), (200, 30), (90, 200)])
    dense = np.concatenate([np.linspace(corners[0], corners[1], 900), np.linspace(corners[1], corners[2], 900)])
    assert np.abs(drawn(corners) - drawn(dense.round())).mean() < 1


@pytest.mark.parametrize("stroke", [[(5, 5)], [(5, 5)] * 9, [(0, 0), (1e-300, 0)]])
def test_a_dot_is_ink_in_the_middle(stroke):
    assert drawn(stroke)[31:33, 31:33, 0].min() > 100


def test_a_picture_shows_its_centrelines_or_its_own_pixels():
    filled = sw.Sketches([sw.sketch_of_image(np.pad(np.zeros((80, 80), np.uint8), 60, constant_values=255))])
    batch = sw.Sketches([*filled, sw.Sketch(filled[0].strokes)])
    assert np.array_equal(*sw.render(batch, sw.RenderSettings()))
    assert sw.render(batch, sw.RenderSettings(pixels=True))[:, 32, 32, 0].tolist() == [255, 0]


def test_one_sketch_is_a_batch_of_one_and_nonsense_settings_are_refused():
    assert sw.render(sw.Sketch([[(0, 0), (5, 5)]]), sw.RenderSettings(size=8)).shape == (1, 8, 8, 1)
    with pytest.raises(sw.UsageError, match="pen from 0 to 1"):
        sw.RenderSettings(pen=3)
