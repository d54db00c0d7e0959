import numpy as np
import pytest
from PIL import Image, ImageDraw
from plain_drawings import house, star, wavered

import sketchwise as sw


def test_plain_drawings_are_named_with_confidence():
    for sketch in house(), star():
        result = sw.recognize(sketch)
        confidences = [guess.confidence for guess in result.guesses]
        assert (result.id, result.label, result.unsure) == (sketch.id, sketch.label, False)
        assert confidences == sorted(confidences, reverse=True)
        assert len(confidences) == 5


def test_a_picture_gets_the_same_name_as_its_strokes():
    image = Image.new("RGB", (300, 260), "navy")
    for stroke in house().strokes:
        ImageDraw.Draw(image).line((stroke + 25).ravel().tolist(), "yellow", 5)
    assert sw.recognize(sw.sketch_of_image(image)).label == "house"


def test_an_answer_does_not_depend_on_its_batch():
    sketches = [wavered(star(), seed) for seed in range(70)]
    assert sw.recognize(sketches) == [sw.recognize(sketch) for sketch in sketches]
    assert sw.recognize([]) == []


def test_a_scribble_is_unsure():
    walks = np.random.default_rng(0).normal(size=(20, 200, 2)).cumsum(1)
    assert sum(result.unsure for result in sw.recognize([sw.Sketch([walk]) for walk in walks])) >= 18


def test_labels_narrow_the_choice():
    result = sw.recognize(house(), labels=["Star", "house", "hot_dog"])
    assert (result.label, result.unsure) == ("house", False)
    assert {guess.label for guess in result.guesses} == {"star", "house", "hot dog"}
    assert sum(guess.confidence for guess in result.guesses) == pytest.approx(1, abs=1e-4)


def test_a_sketch_that_is_none_of_the_labels_is_unsure():
    assert sw.recognize(house(), labels=["fish"]).unsure


def test_an_unknown_label_gets_a_suggestion():
    with pytest.raises(sw.UsageError, match="did you mean 'bicycle'"):
        sw.recognize(house(), labels=["bicycel"])


@pytest.mark.parametrize("kind", [set, np.array, iter])
def test_labels_may_be_any_collection(kind):
    assert sw.recognize(house(), labels=kind(["house", "star"])).label == "house"
    with pytest.raises(sw.UsageError, match="did you mean 'cat'"):
        sw.recognize(house(), labels=kind(["house", "CATS"]))


@pytest.mark.parametrize("top", [0, 2.5, "3", None])
def test_top_must_be_a_count(top):
    with pytest.raises(sw.UsageError, match="top must be"):
        sw.recognize(house(), top=top)
