import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from drawn_symbols import SYMBOLS, saved, symbol, symbols

import sketchwise as sw
from sketchwise.learning import training
from sketchwise.learning.options import Options
from sketchwise.learning.scribbles import scribbles
from sketchwise.recognition.familiarity import typical_examples


@pytest.fixture(scope="module")
def taught():
    return sw.train(symbols(3))


def labels_found(sketches, model):
    return [result.label for result in sw.recognize(sketches, model)]


def test_three_examples_a_class_teach_strokes_and_pictures(taught):
    unseen = symbols(5, seed=1)
    pictures = [
        sw.sketch_of_image(255 - pixels[..., 0]) for pixels in sw.render(unseen, sw.RenderSettings(200, 0.015, 0.1))
    ]
    assert taught.method == "few-shot"
    assert labels_found(unseen, taught) == labels_found(pictures, taught) == unseen.labels
    assert np.mean([result.unsure for result in sw.recognize(unseen, taught)]) <= 0.1
    assert (taught.accuracy["count"], taught.accuracy["top1"]) == (12, 1.0)


def test_ink_unlike_any_class_is_unsure(taught):
    results = sw.recognize(scribbles(40, np.random.default_rng(5)), taught)
    assert np.mean([result.unsure for result in results]) >= 0.9


def test_the_typical_example_is_kept_and_is_not_the_odd_one(tmp_path):
    odd = sw.Sketch([[(0, 0), (50, 80), (100, 0)]], label="lamp")
    examples = sw.Sketches([odd, *symbols(3, names=["lamp", "flag"])])
    sw.train(examples, valid=examples[1:]).save(tmp_path / "model")
    typical = typical_examples(tmp_path / "model")
    assert typical.labels == ["flag", "lamp"]
    assert [len(sketch.strokes) for sketch in typical] == [1, 3]
    assert any(np.array_equal(typical[1].ink.points, sketch.ink.points) for sketch in examples)


def test_mirror_images_are_different_classes_unless_said_otherwise():
    rng, mirrored = np.random.default_rng(0), ((-1, 0), (0, 1))
    both = [symbol("flag", rng, label="right"), symbol("flag", rng, mirrored, label="left")]
    unseen = [symbol("flag", rng, matrix) for matrix in (np.eye(2), mirrored)]
    assert labels_found(unseen, sw.train(both)) == ["right", "left"]


def test_turned_and_mirrored_symbols_keep_their_class_if_asked():
    model = sw.train(symbols(1), rotate=True, mirror=True)
    unseen = symbols(3, seed=2, matrix=((0, 1), (1, 0)))
    assert labels_found(unseen, model) == unseen.labels


def test_examples_that_cannot_be_told_apart_give_no_confidence():
    dots = [sw.Sketch([[(0, 0)]], label=label) for label in "abc"]
    assert sw.recognize(dots[0], sw.train(dots)).unsure


def test_the_command_learns_class_folders_without_pytorch_and_the_model_stands_alone(tmp_path):
    names = ["=1+1 \x1b[2J", "naïve 猫", "a.b", "[red]"]
    for name, kind in zip(names, SYMBOLS, strict=True):
        sw.write(symbols(1, names=[kind])[0].replace(label=None), tmp_path / "data" / name / "one.svg")
    script = "import sys; sys.modules['torch'] = None; from sketchwise.apps.cli import main; main()"
    call = [sys.executable, "-c", script, "train", tmp_path / "data", "-o", tmp_path / "made"]
    done = subprocess.run(call, capture_output=True, text=True, check=True)
    assert "accuracy is not known" in done.stderr
    shutil.move(tmp_path / "made", tmp_path / "moved")
    model = sw.load_model(tmp_path / "moved")
    assert model.command == "sketchwise train data --out made --method few-shot"
    assert labels_found(symbols(1, seed=3), model) == names
    assert {path.suffix for path in (tmp_path / "moved").iterdir()} == {".json", ".npz", ".onnx"}


def test_a_bad_row_is_named_the_rest_are_learnt_and_nothing_is_overwritten_unasked(run, tmp_path):
    data, out = saved(tmp_path / "data.ndjson", symbols(1)), tmp_path / "model"
    data.write_text(data.read_text() + '{"drawing": 7}\n')
    first = run("train", data, "-o", out, "--json")
    assert first.status == 1
    assert "data.ndjson" in first.err
    assert first.rows[0]["labels"] == sorted(SYMBOLS)
    card = (out / "model.json").read_bytes()
    refused = run("train", data, "-o", out, "--seed", 1)
    assert (refused.status, (out / "model.json").read_bytes()) == (2, card)
    assert "--overwrite" in refused.err
    run("train", data, "-o", out, "--seed", 1, "--overwrite")
    assert json.loads((out / "model.json").read_text())["training"]["seed"] == 1
    assert run("train", data, "-o", tmp_path, "--overwrite").status == 2


@pytest.mark.parametrize(
    ("labels", "words", "status", "message"),
    [
        ([None, None], [], 1, "none of the 2 sketches has a label"),
        (["a", "b", None], [], 1, "1 of 3 sketches have no label"),
        (["a", "a"], [], 1, "only one class, 'a'"),
        (["cat", "cat ", "dog"], [], 1, "'cat' and 'cat ' look the same"),
        (["caf\xe9", "cafe\u0301"], [], 1, "look the same"),
        (["a", "b"], ["--method", "magic"], 2, "no method 'magic'"),
        (["a", "b"], ["--epochs", "0"], 2, "epochs must be"),
        (["a", "b"], ["--hold-out", "0.9"], 2, "from 0 to 0.5"),
        (["a", "b"], ["--method", "hog-svm", "--fine-tune"], 2, "fine-tune is an option of the method pretrained"),
        (["a", "b"], ["--method", "few-shot", "--from-scratch"], 2, "from-scratch is an option of the method compact"),
        (["a", "b"], ["--method", "alexnet", "--size", "48"], 2, "at least"),
    ],
)
def test_what_cannot_be_learnt_gets_a_message_and_no_folder(run, tmp_path, labels, words, status, message):
    data = saved(tmp_path / "data.ndjson", [sw.Sketch([[(0, 0), (1, 1)]], label=label) for label in labels])
    outcome = run("train", data, "-o", tmp_path / "model", *words)
    assert outcome.status == status
    assert message in outcome.err
    assert list(tmp_path.iterdir()) == [data]


def test_a_copy_of_a_learnt_sketch_is_not_held_out_and_is_said_where_it_is_scored(run, tmp_path):
    data = saved(tmp_path / "data.ndjson", symbols(2))
    (model,) = run("train", data, data, "-o", tmp_path / "svm", "--method", "hog-svm", "--json").rows
    assert (model["training"]["examples"], model["accuracy"]) == (16, {})
    assert "8 sketches are exact copies" in run("train", data, data, "-o", tmp_path / "twice").err
    given = run("train", data, "--valid", data, "-o", tmp_path / "valid", "--method", "hog-svm")
    assert "8 sketches are exact copies" in given.err


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_a_folder_that_cannot_be_made_is_refused_before_training(run, tmp_path, command):
    data = saved(tmp_path / "data.ndjson", symbols(2))
    outcome = run(command, data, "--method", "hog-svm", "-o", data / "a" / "b")
    assert outcome.status == 2
    assert "data.ndjson: it is a file" in outcome.err


def test_a_file_beside_the_class_folders_is_no_class(run, tmp_path):
    for name in "lamp/a.svg", "flag/b.svg", "loose.svg":
        sw.write(sw.Sketch([[(0, 0), (9, 9)]]), tmp_path / "data" / name)
    outcome = run("train", tmp_path / "data", "-o", tmp_path / "model")
    assert outcome.status == 1
    assert "loose.svg lies beside the class folders" in outcome.err


def test_the_method_follows_the_amount_of_data(monkeypatch):
    def suited(count, classes, **options):
        sketches = symbols(1)[:1][np.zeros(count, int)]
        labelled = sw.Sketches(sketch.replace(label=str(at % classes)) for at, sketch in enumerate(sketches))
        return training.suited_method(labelled, Options(**options))

    assert [suited(100, 4), suited(5000, 1000), suited(5000, 10)] == ["few-shot", "few-shot", "compact"]
    assert suited(10, 2, backbone="any") == "pretrained"
    monkeypatch.setattr(training, "find_spec", lambda name: None)
    assert suited(5000, 10) == "few-shot"


def test_a_killed_fine_tune_goes_on_and_leaves_no_checkpoints(run, tmp_path, monkeypatch):
    from sketchwise.learning import loop

    call = "train", saved(tmp_path / "data.ndjson", symbols(9)), "-o", tmp_path / "model", "--epochs", 4
    save = loop._save

    def save_and_die(*state):
        save(*state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop, "_save", save_and_die)
        assert run(*call).status != 0
    assert not (tmp_path / "model").exists()
    outcome = run(*call)
    assert "going on from step 1" in outcome.err
    assert "on 4 held-out sketches" in outcome.out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.ndjson", "model"]
    model = sw.load_model(tmp_path / "model")
    assert (model.method, model.training["examples"]) == ("compact", 32)
    assert labels_found(typical_examples(model), model) == sorted(SYMBOLS)
    assert np.mean([result.unsure for result in sw.recognize(scribbles(20, np.random.default_rng(5)), model)]) >= 0.9
