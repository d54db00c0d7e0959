import numpy as np
import pytest

import sketchwise as sw
from sketchwise.core.simplify import simplified


def test_the_result_fits_255_and_stays_near_the_ink():
    rng = np.random.default_rng(0)
    walks = [rng.normal(size=(count, 2)).cumsum(0).cumsum(0) + 1e4 for count in (2, 50, 5000)]
    for walk, sketch in zip(walks, simplified(sw.Sketches(sw.Sketch([walk]) for walk in walks)), strict=True):
        (line,), scaled = sketch.strokes, (walk - walk.min(0)) * 255 / np.ptp(walk, axis=0).max()
        assert (line == np.rint(line)).all()
        assert 0 <= line.min() <= 2 < 253 <= line.max() <= 255
        assert len(line) < 40
        along = np.concatenate([np.linspace(a, b, 200) for a, b in zip(line, line[1:], strict=False)])  # noqa: RUF007
        assert np.linalg.norm(scaled[::7, None] - along, axis=2).min(1).max() < 2.8


def test_dots_loops_and_failures_survive():
    loop = [(0, 0), (10, 0), (10, 10), (0, 0)]
    dot, failed, looped = simplified(
        sw.Sketches([sw.Sketch([[(7, 7)]]), sw.Sketch.failed("a", "why"), sw.Sketch([loop])])
    )
    assert (dot.strokes[0].tolist(), failed.error, len(looped.strokes[0])) == ([[0, 0]], "why", 4)


def test_sizes_follow_the_scale():
    fields = {"homography": np.eye(3).tolist()}
    sketch = sw.Sketch([[(10, 20), (61, 20)]], times=[[0, 9]], widths=[2], mm_per_unit=1, fields=fields)
    (small,) = simplified(sw.Sketches([sketch]))
    assert (small.widths, small.mm_per_unit, small.times) == ((10,), 0.2, (None,))
    assert np.dot(small.fields["homography"], (255, 0, 1)) == pytest.approx((61, 20, 1))
