import pytest
from drawn_parts import figure, house

import sketchwise as sw


@pytest.fixture
def rows(tmp_path):
    sw.write([figure("face"), house()], tmp_path / "two.ndjson")
    return tmp_path / "two.ndjson"


def test_json_is_what_the_library_gives(run, rows):
    assert run("explain", rows, "--json").rows == [result.to_json() for result in sw.explain(sw.read(rows))]


def test_people_get_a_sentence_and_a_table(run, rows):
    first, heading, *table, last = run("explain", rows).out.splitlines()
    assert first.startswith("face-None: ")
    assert heading.split()[0] == "part"
    assert sorted(line.split()[0] for line in table) == ["eye", "head", "mouth", "nose"]
    assert last.endswith("there are no part names for this sketch.")


def test_many_drawings_go_in_a_folder_and_a_bad_row_keeps_its_place(run, rows, tmp_path):
    rows.write_text('{"key_id": "bad", "drawing": []}\n' + rows.read_text())
    outcome = run("explain", rows, "--json", "-o", tmp_path / "out")
    assert outcome.status == 1
    assert ["error" in row for row in outcome.rows] == [True, False, False]
    assert len(list((tmp_path / "out").rglob("*.svg"))) == 2


def test_a_wrong_label_is_a_wrong_call(run, rows):
    outcome = run("explain", rows, "--label", "no such thing")
    assert (outcome.status, outcome.out) == (2, "")


def test_evaluate_scores_rows_that_name_parts(run, tmp_path):
    wrong = figure("face").replace(fields={"parts": ["head", "eye", "eye", "nose", "ear"]})
    sw.write([figure("face"), wrong], tmp_path / "parts.ndjson")
    (score,) = run("evaluate", tmp_path / "parts.ndjson", "--json").rows
    assert (score["count"], score["strokes"], score["named"]) == (2, 0.9, 1)
    assert 0.9 < score["ink"] < 1
