import json
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from drawn_parts import figure, house, ice_cream
from hypothesis import given
from hypothesis import strategies as st

import sketchwise as sw
from sketchwise.imaging.pictures import sketch_of_raster
from sketchwise.recognition import explaining
from sketchwise.recognition.explanation import Branch
from sketchwise.recognition.prediction import Prediction


def names_of(result):
    held = {stroke: part.label for part in result.parts for stroke in part.strokes}
    return [held[stroke] for stroke in range(len(held))]


def test_parts_are_named_without_being_told_the_class():
    face, ice = sw.explain([sw.Sketch(figure("face").strokes), ice_cream()])
    assert (face.parts_of, names_of(face)) == ("face", ["head", "eye", "eye", "nose", "mouth"])
    assert (ice.parts_of, names_of(ice)[:2]) == ("ice cream", ["cone", "scoop"])


def test_a_stroke_may_run_through_two_parts():
    parts = {part.label: part for part in sw.explain(ice_cream(in_one_stroke=True)).parts}
    (_, start, corner), (stroke, onward, end) = parts["cone"].spans[0], parts["scoop"].spans[0]
    assert (stroke, start, onward, end) == (0, 0, corner, 46)
    assert corner == pytest.approx(22.5, abs=3)


def test_a_picture_has_parts():
    raster = sw.render(sw.Sketches([figure("face")]), sw.RenderSettings(size=300, pen=0.01))[0, ..., 0]
    assert sorted(names_of(sw.explain(sketch_of_raster(raster)))) == ["eye", "eye", "head", "mouth", "nose"]


@pytest.mark.parametrize("sketch", [house(), sw.Sketch([[(5, 5)]])])
def test_no_names_are_invented_outside_the_known_classes(sketch):
    result = sw.explain(sketch)
    assert (result.parts, result.parts_of) == ((), None)
    assert "no part names" in result.sentence
    assert not any(branch.evidence for branch in result.tree)


def test_a_class_is_judged_against_the_best_guess_and_unfamiliar_ink_has_none():
    probabilities = np.array([[0.15, 0.85], [0.4, 0.6], [0.9, 0.1], [0.9, 0.1]])
    beliefs = explaining._beliefs(Prediction(probabilities, np.arange(4) == 3), np.array([0, -1]))
    assert beliefs.tolist() == [[0.15 / 0.85, 0], [0.4 / 0.6, 0], [1, 0], [0, 0]]


def test_a_taught_model_with_other_labels_is_still_explained_by_parts():
    taught = sw.train([figure("face").replace(label="person"), house()])
    face, other = sw.explain([figure("face", 1), house()], taught)
    assert (face.label, face.parts_of, set(names_of(face))) == ("person", "face", {"head", "eye", "nose", "mouth"})
    assert face.sentence.endswith("(its parts are named as for face).")
    assert (other.label, other.parts) == ("house", ())


@pytest.mark.parametrize("removal", [False, True])
def test_guesses_are_those_of_recognize_alone_or_in_a_batch(removal):
    sketches = [figure("face"), house(), ice_cream(), figure("face", 1)]
    together = sw.explain(sketches, removal=removal)
    assert together == [sw.explain(sketch, removal=removal) for sketch in sketches]
    for result, plain in zip(together, sw.recognize(sketches), strict=True):
        assert result.to_json().items() >= plain.to_json().items()
        assert result.evidence_by == ("removal" if removal else "activation")


def confidence_without(result, name):
    kept = [stroke for stroke, own in zip(result.sketch.strokes, names_of(result), strict=True) if own != name]
    return dict(sw.recognize(sw.Sketch(kept), top=1000).guesses)[result.label]


def test_the_part_said_to_matter_most_hurts_more_than_the_others():
    results = sw.explain([*(figure("face", seed) for seed in range(8)), ice_cream()])
    left = [[confidence_without(result, name) for name in result.tree[0].evidence] for result in results]
    assert np.mean([row[0] for row in left]) < np.mean([np.mean(row) for row in left])


def test_evidence_by_removal_is_the_fall_in_log_odds():
    result = sw.explain(figure("face"), removal=True)
    now, then = result.confidence, confidence_without(result, "nose")
    assert result.tree[0].evidence["nose"] == pytest.approx(np.log(now / (1 - now) * (1 - then) / then), abs=0.02)


def test_any_label_can_be_explained():
    result = sw.explain(figure("face"), label="Bicycle")
    assert [branch.label for branch in result.tree[:2]] == ["bicycle", result.label]
    assert sum(result.tree[0].evidence.values()) < 0
    assert "rather than bicycle" in result.sentence
    assert sw.explain(figure("face"), label="pig").sentence.endswith("(its parts are named as for pig).")
    with pytest.raises(sw.UsageError, match="did you mean 'pig'"):
        sw.explain(figure("face"), label="pigg")


def test_the_sentence_names_the_strongest_parts_each_way():
    tree = (Branch("face", 0.9, {"nose": 2.0, "eye": 1.0, "head": 0.9, "mouth": -0.5}),)
    result = sw.explain(figure("face"))
    result = replace(result, guesses=(result.guesses[0]._replace(label="face", confidence=0.9),), tree=tree)
    assert replace(result, unsure=False).sentence == (
        "Recognised as face (90%): the nose and the eye speak most for it, and the mouth speaks against it."
    )


def assert_all_ink_is_named_once(result):
    strokes = result.sketch.strokes
    assert sorted(stroke for part in result.parts for stroke in part.strokes) == list(range(len(strokes)))
    reached = [0] * len(strokes)
    for stroke, first, last in sorted(span for part in result.parts for span in part.spans):
        assert first == reached[stroke]
        reached[stroke] = last
    assert reached == [len(stroke) - 1 for stroke in strokes]
    json.dumps(result.to_json(), allow_nan=False)


POINTS = st.tuples(st.integers(-50, 50), st.integers(-50, 50))


@given(st.lists(st.lists(POINTS, min_size=1, max_size=12), min_size=1, max_size=6), st.booleans())
def test_spans_cover_any_ink(strokes, removal):
    assert_all_ink_is_named_once(sw.explain(sw.Sketch(strokes), label="pig", removal=removal))


def test_more_strokes_than_the_network_reads_follow_their_neighbours():
    specks = np.random.default_rng(0).uniform(0, 200, (3000, 1, 2))
    assert_all_ink_is_named_once(sw.explain(sw.Sketch([*figure("face").strokes, *specks]), label="face"))


def test_the_drawing_has_a_colour_for_each_part_and_keeps_text_as_text():
    result = sw.explain(figure("face"))
    hostile = replace(result, tree=(result.tree[0]._replace(label="<script>&"),))
    root = ElementTree.fromstring(hostile.to_svg())
    colors = {group.get("data-part"): group.get("stroke") for group in root.iterfind(".//{*}g")}
    assert set(colors) == {"head", "eye", "nose", "mouth"}
    assert len(set(colors.values())) == 4
    assert "<script>&" in [text.text for text in root.iterfind(".//{*}text")]


def test_no_two_parts_share_a_colour_however_many_there_are():
    result = sw.explain(figure("face"))
    parts = tuple(result.parts[0]._replace(label=str(at)) for at in range(30))
    many = replace(result, parts=parts, tree=(Branch("face", 0.9, {part.label: 1.0 for part in parts}),))
    assert len({group.get("stroke") for group in ElementTree.fromstring(many.to_svg()).iterfind(".//{*}g")}) == 30


def test_explaining_needs_no_pytorch():
    code = "import sys, sketchwise as sw; sw.explain(sw.Sketch([[(0, 0), (5, 9)]])); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_shipped_part_model_is_small():
    assert sum(map(len, sw.load_model(None, "parts").files.values())) < 5_000_000
