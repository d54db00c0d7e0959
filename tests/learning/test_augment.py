import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchwise as sw
from sketchwise.learning.augment import Augmentation, augment, crossed, cut_short, distort

points = st.tuples(st.integers(0, 30), st.integers(0, 30))
drawings = st.lists(st.lists(points, min_size=1, max_size=5), min_size=1, max_size=4)
inks = st.lists(drawings, min_size=1, max_size=4).map(lambda drawn: sw.Sketches(map(sw.Sketch, drawn)).ink)


def lengths(ink):
    sketches = (ink.span(at, at + 1) for at in range(len(ink)))
    return [sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in one.by_stroke(one.points)) for one in sketches]


@given(inks, st.floats(0, 1))
def test_cutting_short_leaves_that_share_of_the_ink(ink, share):
    assert lengths(cut_short(ink, np.full(len(ink), share))) == pytest.approx(share * np.array(lengths(ink)), abs=1e-6)


@given(inks, st.integers(0, 9))
def test_no_variant_is_empty(ink, seed):
    rng = np.random.default_rng(seed)
    pairs = ink.take(rng.integers(len(ink), size=2 * len(ink)))
    for variant in augment(ink, Augmentation(drop=1, unfinished=1, spin=1), rng), crossed(pairs, rng):
        assert len(variant) == len(ink)
        assert np.isfinite(variant.points).all()
        assert min(np.diff(variant.sketch_starts).min(), np.diff(variant.stroke_starts).min()) >= 1


def test_mirroring_flips_left_and_right_only():
    flip = Augmentation(turn=0, stretch=0, shear=0, warp=0, shift=0, mirror=1)
    flipped = distort(sw.Sketch([[(0, 0), (8, 4)]]).ink, flip, np.random.default_rng(0))
    assert flipped.points.tolist() == [[0.5, -0.25], [-0.5, 0.25]]
