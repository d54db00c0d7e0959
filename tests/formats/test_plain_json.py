import json

import pytest
from sample_files import HOUSE, error_in, file_of, opened, points_of

LINE = [[0, 1], [2, 3], [4, 5], [6, 7]]
POINTS = [{"x": x, "y": y} for x, y in LINE]
COLUMNS = [[0, 2, 4, 6], [1, 3, 5, 7]]


@pytest.mark.parametrize(
    "document",
    [LINE, POINTS, [LINE], [POINTS], [COLUMNS], {"points": LINE}, [{"points": POINTS}], {"drawing": [COLUMNS]},
     {"strokes": [LINE]}, {"strokes": [COLUMNS]}, [{"strokes": [{"x": COLUMNS[0], "y": COLUMNS[1]}]}]],
)  # fmt: skip
def test_the_usual_spellings(document):
    assert [points_of(sketch) for sketch in opened("a.json", "\ufeff" + json.dumps(document, indent=1))] == [[LINE]]


def test_style_label_and_fields():
    stroke = {"penColor": "red", "width": 3, "points": [{"x": 1, "y": 2, "time": 9, "pressure": 0.5}]}
    good, bad = opened("a.json", json.dumps([{"label": "dot", "by": "me", "strokes": [stroke]}, {"strokes": [5]}]))
    assert (good.label, good.fields, good.colors, good.widths) == ("dot", {"by": "me"}, ("#ff0000",), (3,))
    assert (good.times[0].tolist(), good.pressures[0].tolist()) == ([9], [0.5])
    assert bad.error.startswith("a.json:2: stroke 0")


def test_what_could_be_read_two_ways_is_not_guessed():
    assert "could be points or [xs, ys]" in error_in("a.json", "[[[0, 1], [2, 3]]]")
    assert points_of(*opened("a.json", '{"strokes": [[[0, 1], [2, 3]]]}')) == [[[0, 1], [2, 3]]]


@pytest.mark.parametrize("name", ["excalidraw", "tldraw", "ndjson"])
def test_other_formats_under_this_suffix(name):
    content = file_of(name, HOUSE) * (2 if name == "ndjson" else 1)
    assert {len(sketch.strokes) for sketch in opened("a.json", content)} == {2}


def test_a_third_number_is_time_or_pressure():
    def with_thirds(*thirds):
        return opened("a.json", json.dumps([[[*point, third] for point, third in zip(LINE, thirds, strict=True)]]))[0]

    timed, pressed = with_thirds(0, 1, 17, 33), with_thirds(0.5, 0.6, 0.4, 0)
    assert (timed.times[0].tolist(), timed.pressures) == ([0, 1, 17, 33], (None,))
    assert (pressed.pressures[0].tolist(), pressed.times) == ([0.5, 0.6, 0.4, 0], (None,))
    assert "sketch-rnn" in with_thirds(0, 1, 0, 1).error


@pytest.mark.parametrize("tool", [{"tool": "eraser"}, {"compositeOperation": "destination-out"}])
def test_an_eraser_is_no_ink_and_rubs_out_its_width(tool):
    pen, eraser = {"points": [[0, 0], [100, 0]]}, tool | {"points": [[50, -50], [50, 50]]}
    assert points_of(*opened("a.json", json.dumps([pen, eraser]))) == [pen["points"]]
    left, right = opened("a.json", json.dumps([pen, eraser | {"width": 20}]))[0].strokes
    assert (left[-1, 0], right[0, 0]) == pytest.approx((40, 60), abs=1)
    assert "no ink" in error_in("a.json", json.dumps([eraser]))


@pytest.mark.parametrize(
    ("key", "numbers", "count"),
    [("strokeId", "aaab", 2), ("id", [7, 7, 9, 9], 2), ("id", [1, 2, 3, 4], 1), (None, [1, 1, 2, 2], 2),
     (None, [0, 1, 2, 3], 1), (None, [0, 0, 16, 16], 1)],
)  # fmt: skip
def test_one_list_of_points_is_cut_at_their_stroke_numbers(key, numbers, count):
    points = [{"x": x, "y": y, key: n} if key else [x, y, n] for (x, y), n in zip(LINE, numbers, strict=True)]
    (sketch,) = opened("a.json", json.dumps(points))
    assert (len(sketch.strokes), sketch.ink.points.tolist()) == (count, LINE)


def test_broken_json_is_placed_by_line():
    assert "(line 3, column 3)" in error_in("a.json", '{\n "strokes": [\n  oops]}')
