import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchwise as sw
from sketchwise.core.results import answer
from sketchwise.core.sketch import Picture

points = st.tuples(st.integers(-99, 99), st.integers(-99, 99))
drawings = st.lists(st.lists(points, min_size=1, max_size=5), min_size=1, max_size=4)


def listed(sketch):
    return [stroke.tolist() for stroke in sketch.strokes]


def test_a_sketch_copies_its_input_and_cannot_be_changed():
    stroke = np.array([[0.0, 0.0], [3.0, 4.0]])
    sketch = sw.Sketch([stroke])
    stroke[0] = 9
    assert listed(sketch) == [[[0, 0], [3, 4]]]
    with pytest.raises(ValueError, match="read-only"):
        sketch.strokes[0][0, 0] = 1
    with pytest.raises(AttributeError):
        sketch.label = "cat"


@pytest.mark.parametrize(
    ("strokes", "options", "message"),
    [
        ([], {}, "no ink"),
        ([[(0, 0)], [(1, float("nan"))]], {}, "stroke 1 has the coordinate nan"),
        ([[(0, 1e200)]], {}, "stroke 0 has the coordinate 1e"),
        ([[(0, 0), (1,)]], {}, "stroke 0 is not a list of"),
        ([[(0, 0, 0)]], {}, "stroke 0 is not a list of"),
        ([[(0, 0), (1, 1)]], {"times": [[0, 1, 2]]}, "times of stroke 0 should be 2 numbers"),
        ([[(0, 0)]], {"colors": ["red", "blue"]}, "one entry a stroke"),
        ([[(0, 0)]], {"colors": ['"><script>']}, "is not a colour"),
        ([[(0, 0)]], {"widths": [-1]}, "negative"),
        ([[(0, 0)]], {"mm_per_unit": 0}, "positive"),
    ],
)
def test_bad_strokes_are_named(strokes, options, message):
    with pytest.raises(sw.InputError, match=message):
        sw.Sketch(strokes, **options)


def test_columns_that_only_some_have_survive_a_batch():
    styled = sw.Sketch([[(0, 0), (1, 1)], [(2, 2)]], times=[[0, 8], None], colors=["red", None], widths=[None, 2])
    batch = sw.Sketches.join([sw.Sketches([sw.Sketch([[(5, 5)]])]), sw.Sketches([styled])])
    plain, again = batch
    assert (plain.times, plain.colors, plain.widths) == ((None,), (None,), (None,))
    assert (again.times[0].tolist(), again.times[1]) == ([0, 8], None)
    assert (again.colors, again.widths) == (("#ff0000", None), (None, 2))


@given(st.lists(drawings, min_size=1, max_size=5), st.data())
def test_a_batch_indexes_like_a_list(drawn, data):
    apart = sw.Sketches(map(sw.Sketch, drawn))
    packed = sw.Sketches.trusted(apart.ink, apart.infos)
    chosen = data.draw(st.lists(st.integers(-len(drawn), len(drawn) - 1)))
    cut = data.draw(st.slices(len(drawn)))
    for batch in apart, packed, pickle.loads(pickle.dumps(packed)):
        assert [listed(sketch) for sketch in batch[chosen]] == [listed(sw.Sketch(drawn[at])) for at in chosen]
        assert [listed(sketch) for sketch in batch[cut]] == [listed(sw.Sketch(one)) for one in drawn[cut]]


def test_a_picture_is_traced_once_and_only_when_its_strokes_are_wanted():
    calls = []
    picture = Picture(np.full((4, 4), 255, np.uint8), lambda: calls.append(1) or sw.Sketch([[(2, 2)]]).ink)
    batch = sw.Sketches([sw.Sketch.of_picture(picture).replace(label="dot")])
    assert (batch[:1].labels, calls) == (["dot"], [])
    assert (batch.ink.points.tolist(), listed(batch[0]), calls) == ([[2, 2]], [[[2, 2]]], [1])


def test_failures_keep_their_places_and_a_lone_one_is_raised():
    good, bad = sw.Sketch([[(0, 0)]], id="a"), sw.Sketch.failed("b", "b: broken")
    assert answer([bad, good, bad], lambda batch: batch.ids) == [
        sw.Failure("b", "b: broken"),
        "a",
        sw.Failure("b", "b: broken"),
    ]
    assert answer(good, lambda batch: batch.ids) == "a"
    with pytest.raises(sw.InputError, match="b: broken"):
        answer(bad, lambda batch: batch.ids)
    with pytest.raises(sw.UsageError, match=r"sw\.read"):
        answer("cat.png", lambda batch: batch.ids)


def test_ids_and_labels_become_plain_text():
    sketch = sw.Sketch([[(0, 0)]], id=np.int64(7), label=np.str_("cat"))
    assert (sketch.id, type(sketch.label), sketch.replace(label=3).label) == ("7", str, "3")
