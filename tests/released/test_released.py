"""Model folders, parameter files and Parquet that a release stored open in every later one, and answer as they did."""

import json
from pathlib import Path

import numpy as np
import pytest
from drawn_symbols import symbols
from released.answers import ANSWERS, answers_of, stored_in

import sketchwise as sw
from sketchwise.recognition.familiarity import typical_examples
from sketchwise.recognition.methods.sra import atoms

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob(f"*/{ANSWERS}"))
TOLERANCE = 0.005  # another processor may round a pixel, or an 8-bit sum, the other way


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(approximately, value))
    return pytest.approx(value, abs=TOLERANCE) if isinstance(value, float) else value


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.mark.parametrize(
    "path",
    [release / name for release in RELEASES for name in stored_in(release)],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_a_stored_file_answers_as_it_did(path):
    recorded = json.loads(path.with_name(ANSWERS).read_bytes())[path.name]
    assert answers_of(path) == (recorded if path.suffix == ".parquet" else approximately(recorded))


@pytest.mark.parametrize("method", ["few-shot", "compact"])
def test_a_taught_model_can_still_be_exported(release, method, tmp_path):
    from sketchwise.recognition.runtime import Network

    sketch = symbols(1, seed=9)[0]
    points = [(x, y, at) for at, stroke in enumerate(sketch.strokes) for x, y in stroke]
    exported = Network(sw.export(tmp_path / "model.onnx", release / method).read_bytes())
    labels, confidences = exported("labels", "probabilities", points=np.array(points, np.float32))
    wanted = dict(sw.recognize(sketch, release / method).guesses)
    assert dict(zip(labels, confidences, strict=True)) == pytest.approx(wanted, abs=0.02)


def test_the_examples_within_a_model_can_still_be_read(release):
    assert typical_examples(release / "few-shot").labels == ["diode", "flag", "ground", "lamp"]
    assert {(atom.label, len(atom.examples)) for atom in atoms(release / "sra")} == {("cart", 1), ("face", 1)}


def test_a_compact_model_still_loads_into_pytorch(release):
    import torch

    from sketchwise.learning.compact_net import load_network

    model, sketches = sw.load_model(release / "compact"), symbols(1, seed=9)
    pixels = torch.from_numpy(sw.render(sketches, sw.RenderSettings(**model.settings["render"])))
    guessed = [model.labels[at] for at in load_network(model)(pixels)[0].argmax(1)]
    assert guessed == [found.label for found in sw.recognize(sketches, model)]
