import gzip
import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_files import error_in, opened, points_of

import sketchwise as sw
from sketchwise.core.sketch import Info
from sketchwise.formats import ndjson
from sketchwise.formats.ndjson_scan import scan
from sketchwise.formats.rows import parse_row, row_of

GOOD = '{"word": "tick", "drawing": [[[0, 9], [0, 4], [0, 16]], [[3.5], [3]]]}'
BAD = {
    '{"drawing": [[[0, NaN], [0, 5]]]}': "NaN",
    '{"drawing": [[[0, null], [0, 5]]]}': "stroke 0 has the coordinate nan",
    '{"drawing": [[[1], [1]], [[0, 1], [0]]]}': "stroke 1 has 2 x values but 1 y values",
    '{"drawing": [[[0, 1], [0, 1], [5]]]}': "2 x values but 1 times",
    '{"drawing": [[[0, "a"], [0, 1]]]}': "other than numbers",
    '{"drawing": [[[1e200], [0]]]}': "not within",
    '{"drawing": [[[], []]]}': "stroke 0 has no points",
    '{"drawing": []}': "no ink",
    '{"drawing": "cat"}': 'needs "drawing"',
    '{"drawing": [[[1], [1]]], "word": ["a"]}': '"word" should be text',
    '{"drawing": [[[1], [1]]], "colors": ["plaid"]}': "not a colour",
    '{"drawing": [[[1], [1]]], "widths": 3}': "one entry a stroke",
    '{"drawing": [[[1], [1]]], "a": ' + "[" * 300 + "]" * 300 + "}": "nested past the limit",
    '{"drawing": ' + "[" * 200_000: "nested past the limit",
    '{"drawing": [[[1, 2': "cut short",
    "[1, 2]": 'needs "drawing"',
}


@pytest.fixture(autouse=True, scope="module", params=[0, 1e18], ids=["scanned", "row by row"])
def each_way(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ndjson, "SCAN_AFTER_BYTES", request.param)
        yield


@pytest.mark.parametrize(("row", "why"), BAD.items(), ids=range(len(BAD)))
def test_a_bad_row_is_named_and_spoils_no_other(row, why):
    first, bad, last = opened("a.ndjson", f"{GOOD}\n\n{row}\n{GOOD}")
    assert bad.error.startswith("a.ndjson:3: ")
    assert why in bad.error
    assert (first.id, last.id) == ("a.ndjson:1", "a.ndjson:4")
    for sketch in first, last:
        assert points_of(sketch) == [[[0, 0], [9, 4]], [[3.5, 3]]]
        np.testing.assert_equal(sketch.times, ([0, 16], None))


@given(
    st.lists(st.sampled_from([GOOD, '{"key_id":5,"drawing":[[[1],[2]]],"widths":[2]}', *list(BAD)[:13]]), min_size=2)
)
def test_batches_agree_with_rows_read_alone(lines):
    for line, sketch in zip(lines, opened("a.ndjson", "\n".join(lines)), strict=True):
        if line in BAD:
            assert BAD[line] in sketch.error
        else:
            assert row_of(sketch.replace(id=None)) == row_of(parse_row(line.encode()).replace(id=None))


@given(st.lists(st.floats(-1e150, 1e150) | st.integers() | st.floats(-1e3, 1e3).map(lambda x: round(x, 9)), min_size=1))
def test_numbers_are_exact(numbers):
    _, ink, _ = scan([json.dumps({"drawing": [[numbers] * 3]}).encode()])
    assert ink.points[:, 1].tolist() == ink.times.tolist() == list(map(float, numbers))


def test_the_scanner_takes_no_row_that_the_parser_would_read_otherwise():
    row = rb'{"a":"\"drawing\":[","b":{"drawing":[1]}, "drawing" : [ [[0, -9.5e1], [0.25, 4], [0, 16]], [[3],[10]]]}'
    chance, taken = random.Random(0), 0
    for _ in range(3000):
        at, noise = chance.randrange(len(row)), bytes(chance.choices(b'[]{},:"\\-.019 e+\0', k=chance.randrange(3)))
        if found := scan([line := row[:at] + noise + row[at + chance.randrange(3) :]]):
            assert row_of(sw.Sketch.trusted(found[1], Info(fields=found[2][0]))) == row_of(parse_row(line))
            taken += 1
    assert taken > 300


def test_ids_labels_and_fields():
    rows = [{"key_id": 2**63, "word": 7, "writer": "w", "drawing": [[[1], [2]]]}, {"key_id": "k", "drawing": []}]
    good, bad = opened("a.ndjson", "\n".join(map(json.dumps, rows)))
    assert (good.id, good.label, good.fields) == (str(2**63), "7", {"writer": "w"})
    assert bad.id == "k"
    assert opened("a.ndjson", GOOD + "\n")[0].id == "a.ndjson"


@pytest.mark.parametrize("text", [f"\ufeff{GOOD}\r\n \r\n{GOOD}\r\n", f"{GOOD}\r{GOOD}\r"])
def test_as_other_systems_save_it(text):
    assert [sketch.label for sketch in opened("A.NDJSON", text)] == ["tick"] * 2


def test_other_spellings_get_a_message_with_the_fix():
    assert "save it as UTF-8" in error_in("a.ndjson", GOOD.encode("utf-16"))
    assert "save it as UTF-8" in error_in("a.ndjson", GOOD.replace("tick", "café").encode("latin1"))
    assert "name the file .json" in error_in("a.ndjson", json.dumps(json.loads(GOOD), indent=1))


def test_rows_before_the_damage_in_a_gzip_file_are_kept():
    *sound, last = opened("a.ndjson.gz", gzip.compress(f"{GOOD}\n".encode() * 3000)[:-30])
    assert len(sound) > 1000
    assert not any(sketch.error for sketch in sound)
    assert "cut short" in last.error


def test_rows_are_counted_across_blocks_and_a_huge_one_is_passed_over(monkeypatch):
    monkeypatch.setattr(ndjson, "BLOCK_BYTES", 100)
    monkeypatch.setattr(ndjson, "MAX_ROW_BYTES", 1000)
    found = opened("a.ndjson", "\n".join([GOOD] * 5 + ["x" * 20_000] + [GOOD] * 5))
    assert [sketch.id for sketch in found] == [f"a.ndjson:{number}" for number in range(1, 12)]
    assert [at for at, sketch in enumerate(found) if sketch.error] == [5]
    assert "past the limit" in found[5].error


def test_a_field_cannot_take_the_place_of_the_strokes():
    with pytest.raises(sw.InputError, match="'drawing'"):
        row_of(sw.Sketch([[(0, 0)]], fields={"drawing": 1}))
