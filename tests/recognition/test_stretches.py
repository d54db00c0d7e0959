import numpy as np
import pytest
from drawn_parts import figure

import sketchwise as sw
from sketchwise.recognition.stretches import SLOTS, StretchSettings, stretches_of


def stretches(*sketches):
    batch = sw.Sketches(sketches)
    return stretches_of(batch.ink, batch.ordered, StretchSettings())


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, -1e7)])
def test_place_and_size_change_nothing(scale, shift):
    moved = sw.Sketch([stroke * scale + shift for stroke in figure("face").strokes])
    assert stretches(moved).rows == pytest.approx(stretches(figure("face")).rows, abs=1e-4)


def test_a_dense_trembling_line_is_as_long_as_a_plain_one():
    line = np.linspace((0, 0), (100, 0), 5000) + np.random.default_rng(0).normal(0, 0.05, (5000, 2))
    assert stretches(sw.Sketch([line])).lengths.sum() == pytest.approx(1, abs=0.02)


def test_slots_and_points_stay_within_their_own_stroke():
    sketches = [figure("cart"), sw.Sketch([[(3, 3)]]), sw.Sketch([[(1, 1), (1, 1)], [(0, 0), (9, 9)]])]
    ink, found = sw.Sketches(sketches).ink, stretches(*sketches)
    stroke_of_point = np.repeat(np.arange(ink.stroke_count), np.diff(ink.stroke_starts))
    stroke_of_slot = np.repeat(np.arange(ink.stroke_count), SLOTS * np.diff(found.starts))
    assert (stroke_of_point[found.point_of_slot] == stroke_of_slot).all()
    assert (stroke_of_slot[found.slot_of_point] == stroke_of_point).all()
    assert np.isfinite(found.rows).all()


def test_endless_ink_makes_longer_stretches_not_more():
    assert len(stretches(sw.Sketch([np.random.default_rng(0).random((20_000, 2))])).rows) <= 48
