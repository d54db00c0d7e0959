from itertools import pairwise

import numpy as np
import pytest
from tidy_hand import EXAMPLE, arc, box, corners, dashes, kinds, pen

import sketchwise as sw
from sketchwise.geometry.live import page as page_module

SIDES = [pen(*ends) for ends in pairwise([0, 200, 200 + 120j, 120j, 2j])]
ARROW = [pen(205 + 60j, 394 + 61j), pen(375 + 47j, 394 + 61j, 375 + 74j)]


def drawn(strokes, **options):
    page = sw.LivePage(**options)
    return page, [page.add([stroke]) for stroke in strokes]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 3, 1)])
def test_a_box_grows_from_its_sides(order):
    page, changes = drawn(SIDES[at] for at in order)
    assert [shape.kind for shape in changes[0].added.values()] == ["line"]
    assert changes[-1].removed and changes[-1].added == dict(page.shapes)
    assert [(shape.kind, shape.strokes) for shape in page.shapes.values()] == [("rectangle", (0, 1, 2, 3))]


def test_new_shapes_come_to_those_that_are_there():
    page, changes = drawn([box(0, 200, 120), box(400 + 3j, 200, 120), *ARROW])
    (arrow,) = changes[-1].added.values()
    assert (arrow.kind, arrow.source, arrow.target) == ("arrow", 0, 1)
    assert page.shapes[0] == changes[0].added[0] and page.shapes[1] == changes[1].added[1]
    assert corners(page.shapes[1]).imag.min() == pytest.approx(corners(page.shapes[0]).imag.min(), abs=1e-5)
    assert arrow.tip[0] == pytest.approx(corners(page.shapes[1]).real.min(), abs=1e-5)


def test_an_arrow_is_tied_to_a_later_shape_without_moving_and_comes_loose_again():
    page, changes = drawn([box(0, 200, 120), *ARROW, box(400, 200, 120)])
    ((id, arrow),), (target,) = changes[-1].updated.items(), changes[-1].added
    assert arrow.target == target and arrow.pieces == changes[-2].added[id].pieces
    assert (page.result().shapes[1].source, page.result().shapes[1].target) == (0, 2)
    change = page.restore(target)
    assert change.removed == (target,) and change.updated[id].target is None
    page.add([pen(450 + 125j, 451 + 300j)])
    assert 3 in page.result().untouched


def test_a_replayed_page_ends_as_tidy_reads_it_and_no_shape_ever_moves():
    sketch = sw.read(EXAMPLE)[0]
    (page, changes), whole, mirror = drawn(sketch.strokes), sw.tidy(sketch), {}
    for change in changes:
        assert not change.added.keys() & mirror.keys()
        assert all(shape.pieces == mirror[id].pieces for id, shape in change.updated.items())
        mirror = {id: shape for id, shape in mirror.items() if id not in change.removed} | change.added | change.updated
    result = page.result()
    assert mirror == page.shapes and kinds(result) == kinds(whole) and result.untouched == whole.untouched
    listed = [*result.untouched, *(stroke for shape in result.shapes for stroke in shape.strokes)]
    assert sorted(listed) == list(range(len(sketch.strokes)))


def test_dashes_a_grid_and_a_pen():
    assert kinds(drawn(dashes(box(0, 300, 200)))[0].result()) == ["rectangle"]
    (shape,) = sw.LivePage(grid=50).add(sw.Sketch([box(3 + 4j, 195, 104)], colors=["#ff0000"])).added.values()
    assert shape.color == "#ff0000" and set(corners(shape)) == {0, 200, 200 + 100j, 100j}


def test_the_ink_that_is_read_does_not_grow_with_the_page(monkeypatch):
    read, revise = [], page_module.revise
    monkeypatch.setattr(page_module, "revise", lambda scene, *rest: read.append(scene.strokes) or revise(scene, *rest))
    for side in 20, 40:
        sketch = sw.Sketch([pen(arc(300 * complex(x, y), 60)) for x in range(side) for y in range(side)])
        change = sw.LivePage(sketch, sw.tidy(sketch).shapes).add([box(3090 + 3090j, 120, 110)])
        assert list(change.added) == [side**2] and not change.removed and not change.updated
    assert len(read[1]) < 1.2 * len(read[0]) < 200


def test_dots_stay_and_bad_input_leaves_the_page_as_it_was():
    page, _ = drawn([[(5, 5)], [(5, 5)], box(50, 200, 120)])
    with pytest.raises(sw.InputError):
        page.add([[(0, np.nan)]])
    with pytest.raises(sw.UsageError, match="no shape 7"):
        page.restore(7)
    assert page.result().untouched == (0, 1)
    with pytest.raises(sw.InputError, match="has stroke 2"):
        sw.LivePage(sw.Sketch([[(0, 0)]]), page.shapes)
