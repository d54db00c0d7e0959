import json

import pytest
from defusedxml import ElementTree
from pen_strokes import FIGURES, inked

import sketchwise as sw

HEAD = {"format": "sketchwise-segmentation-parameters", "version": 1, "method": "segsgeo"}


@pytest.fixture
def drawing(tmp_path):
    sw.write(sw.Sketch([inked(*FIGURES["LAL"]), [(9, 9)]], id="slot"), tmp_path / "slot.ndjson")
    return tmp_path / "slot.ndjson"


def test_the_command_answers_as_the_library_does(run, drawing):
    assert run("segment", drawing, "--json").rows == [sw.segment(sw.read(drawing)[0]).to_json()]
    assert "radius" in run("segment", drawing).out


def test_the_text_tells_places_apart_far_from_the_origin(run, tmp_path):
    sw.write(sw.Sketch([[(500_000, 0), (500_003.25, 0)]]), tmp_path / "far.ndjson")
    assert "(500000, 0) to (500003.25, 0)" in run("segment", tmp_path / "far.ndjson").out


def test_the_picture_has_ink_pieces_and_vertices(run, drawing, tmp_path):
    assert run("segment", drawing, "-o", tmp_path / "out.svg").status == 0
    ink, pieces, vertices = ElementTree.parse(tmp_path / "out.svg").findall("{*}g")
    assert [piece.get("class") for piece in pieces] == ["line", "arc", "line", "dot"]
    assert (len(ink), len({piece.get("stroke") for piece in pieces}), len(vertices)) == (2, 3, 4)


def test_a_bad_row_keeps_its_place_and_the_rest_are_drawn(run, drawing, tmp_path):
    drawing.write_text(drawing.read_text() + "{nonsense\n" + drawing.read_text())
    done = run("segment", drawing, "--json", "-o", tmp_path / "all")
    assert done.status == 1 and ["error" in row for row in done.rows] == [False, True, False]
    assert len(list((tmp_path / "all").rglob("*.svg"))) == 2


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "cannot be used"),
        ("[1]", "cannot be used"),
        (json.dumps(HEAD | {"version": 2}), "later sketchwise"),
        (json.dumps(HEAD | {"method": "other", "params": {}}), "'other' is none of"),
        (json.dumps(HEAD | {"params": {"TOL_CORNER": 3}}), "no parameter TOL_CORNER"),
        (json.dumps(HEAD | {"params": {"TOL_CORNERS": -3}}), "must be a number"),
    ],
)
def test_a_bad_parameter_file_is_named(run, drawing, tmp_path, content, why):
    (tmp_path / "params.json").write_text(content)
    done = run("segment", drawing, "--params", tmp_path / "params.json")
    assert done.status and "params.json" in done.err and why in done.err and not done.out


def test_a_file_of_version_one_opens_with_few_or_extreme_values(run, drawing, tmp_path):
    params = {"TOL_CORNERS": 1e300, "TOL_VERTICESTEMP": 0, "MIN_PERIMETER": 1e300}
    (tmp_path / "params.json").write_text(json.dumps(HEAD | {"params": params}), encoding="utf-8-sig")
    assert run("segment", drawing, "--params", tmp_path / "params.json", "--json").rows[0]["strokes"][0]["pieces"]
