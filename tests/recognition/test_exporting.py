import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from drawn_symbols import symbols
from exported import assert_like_python, assortment, pen_points, scribble

import sketchwise as sw
from sketchwise.recognition.familiarity import CENTRES
from sketchwise.recognition.model import packed
from sketchwise.recognition.portable.graph import BYTE, FLOAT, Graph
from sketchwise.recognition.portable.rendering import rendered
from sketchwise.recognition.runtime import Network

MOTION = sw.RenderSettings(motion=True)
_TURN = np.linspace(0, 2 * np.pi, 300_000)
INKS = {
    "a dot": sw.Sketch([[(5, 5)]]),
    "a resting pen": sw.Sketch([[(5, 5)] * 4]),
    "dots among strokes": sw.Sketch([[(0, 0)], [(9, 1), (9, 1), (31, 47)], [(20, 3)], [(4, 40), (28, 9)], [(1, 30)]]),
    "a level line": sw.Sketch([[(0, 0), (7, 0)]]),
    "a retraced line": sw.Sketch([[(0, 0), (70, 31), (0, 0)] * 9]),
    "tiny": sw.Sketch([[(0, 0), (3e-12, 1e-12), (1e-12, 4e-12)]]),
    "far away": sw.Sketch([[(1e6, -1e6), (1e6 + 31, -1e6 + 7), (1e6 + 5, -1e6 + 43)]]),
    "a symbol": symbols(1)[0],
    "jitter": scribble(0, points=100),
    "long jitter": scribble(0, points=1000),
    "a slow pen": sw.Sketch([np.c_[np.cos(_TURN), 0.7 * np.sin(_TURN)].astype(np.float32)]),
}


@pytest.fixture(scope="module")
def taught():
    return sw.train(symbols(4))


@pytest.fixture(scope="module")
def shipped_file(tmp_path_factory):
    return sw.export(tmp_path_factory.mktemp("exported") / "shipped.onnx")


@pytest.fixture(scope="module")
def compact():
    """The shipped network with centres, as fine-tuning leaves it; one class in two finds nothing familiar."""
    shipped = sw.load_model()
    middle = shipped.predictor.vectors(symbols(2)).mean(0)
    classes = np.outer(np.arange(len(shipped.labels)) % 2, middle).astype(np.float32)
    centres = packed(classes=classes, scribbles=np.zeros_like(classes[:1]), least_likeness=np.float32(0.01))
    return replace(shipped, files={**shipped.files, CENTRES: centres})


@pytest.mark.parametrize("settings", [MOTION, sw.RenderSettings(size=37, pen=0.08, margin=0)], ids=["motion", "plain"])
@pytest.mark.parametrize("name", INKS)
def test_the_graph_draws_what_the_renderer_draws(name, settings):
    expected, graph = sw.render(INKS[name], settings), Graph()
    graph.output(rendered(graph.input(FLOAT, ["count", 3], "points"), settings), BYTE, expected.shape)
    whole = onnx.helper.make_model(graph.finished(), ir_version=10, opset_imports=[onnx.helper.make_opsetid("", 20)])
    (pixels,) = Network(whole.SerializeToString())(points=pen_points(INKS[name]))
    gaps = abs(pixels.astype(int) - expected)
    # Among thousands of points, one falls so near a whole pixel of travel that 32 bits keep its neighbour instead.
    assert (gaps.max(3) > 1).sum() <= (10 if name == "long jitter" else 0)


@pytest.mark.parametrize("kind", ["shipped", "taught", "compact"])
def test_the_file_answers_as_python_does(kind, request, tmp_path):
    model = sw.load_model(None if kind == "shipped" else request.getfixturevalue(kind))
    network, doubts = Network(sw.export(tmp_path / "out.onnx", model).read_bytes()), set()
    for sketch in assortment():
        probabilities, unsure, labels = network(points=pen_points(sketch))
        assert_like_python(dict(zip(labels, probabilities, strict=True)), unsure.item(), sketch, model)
        doubts.add(unsure.item())
    assert doubts == {True, False}


def test_the_command_writes_one_valid_file_with_the_labels_and_no_example(run, taught, tmp_path):
    model = replace(taught, labels=("猫", 'a "b"', "<i>", "x,\ny"))
    model.save(tmp_path / "model")
    (row,) = run("export", "--model", tmp_path / "model", "-o", out := tmp_path / "new" / "m.onnx", "--json").rows
    assert row == {"out": str(out), "bytes": out.stat().st_size}
    assert list(out.parent.iterdir()) == [out]
    onnx.checker.check_model(out, full_check=True)
    notes = {note.key: note.value for note in onnx.load(out).metadata_props}
    assert (notes["format"], tuple(json.loads(notes["labels"]))) == ("1", model.labels)
    example = model.arrays("typical.npz")["points"][:2]
    assert not any(example.astype(kind).tobytes() in out.read_bytes() for kind in (np.float32, np.float64))


@pytest.mark.parametrize("points", [np.zeros((0, 3)), [[0, 0, 0], [np.nan, 1, 0]], [[0, np.inf, 0], [1, 1, 0]]])
def test_no_usable_ink_gets_no_guess(shipped_file, points):
    probabilities, unsure, _ = Network(shipped_file.read_bytes())(points=np.array(points, np.float32))
    assert unsure.item() and not probabilities.any()


def test_pytorch_is_not_needed(tmp_path):
    script = "import sys; sys.modules['torch'] = None; import sketchwise as sw; sw.export(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, tmp_path / "out.onnx"], check=True)
    assert (tmp_path / "out.onnx").is_file()


def test_without_onnx_the_extra_is_named(run, monkeypatch, tmp_path):
    monkeypatch.delitem(sys.modules, "sketchwise.recognition.portable.recognizer", raising=False)
    monkeypatch.setitem(sys.modules, "onnx", None)
    outcome = run("export", "-o", tmp_path / "out.onnx")
    assert outcome.status == 2 and "[export]" in outcome.err


def test_other_methods_and_damaged_models_are_refused(taught, tmp_path):
    with pytest.raises(sw.ModelError, match="hog-svm model cannot be exported, only few-shot and compact"):
        sw.export(tmp_path / "out.onnx", sw.Model("hog-svm", ("a", "b"), {}))
    with pytest.raises(sw.ModelError, match="damaged"):
        sw.export(tmp_path / "out.onnx", replace(taught, labels=taught.labels[1:]))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["network.onnx", "model.json"])
def test_a_model_is_never_written_over(run, taught, tmp_path, name):
    taught.save(folder := tmp_path / "model")
    assert run("export", "--model", folder, "-o", folder / name).status == 2
    assert sw.load_model(folder).hash == taught.hash
    assert (folder / "network.onnx").read_bytes() == taught.files["network.onnx"]
