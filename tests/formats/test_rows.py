import msgspec
import pytest

import sketchwise as sw
from sketchwise.formats.rows import row_of, rows_of

TIMED = sw.Sketch([[(0, 1e-7), (2.5, 1e30)], [(3, 3)]], times=[[0, 5.5], None])
DOT, FAILED = sw.Sketch([[(1, -2)]]), sw.Sketch.failed("7", "bad")
DRAWINGS = {TIMED: [[[0, 2.5], [1e-7, 1e30], [0, 5.5]], [[3], [3]]], DOT: [[[1], [-2]]], FAILED: []}


@pytest.mark.parametrize("batch", [[TIMED, DOT], [DOT, DOT, TIMED], [FAILED, DOT, FAILED, TIMED, FAILED], [FAILED]])
def test_a_drawing_is_the_same_whatever_shares_its_batch(batch):
    rows = msgspec.json.decode(msgspec.json.encode(list(rows_of(sw.Sketches(batch)))))
    assert [row["drawing"] for row in rows] == [DRAWINGS[sketch] for sketch in batch]
    assert rows == list(map(row_of, batch))
