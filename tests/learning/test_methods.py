import numpy as np
import pytest
import torch
from drawn_symbols import symbols
from sklearn.svm import SVC

import sketchwise as sw
from sketchwise.learning import channel_nets, svm
from sketchwise.learning.channel_nets import AlexNet, ChannelNet
from sketchwise.learning.feature_cache import cached_features
from sketchwise.learning.fitting import with_symmetries
from sketchwise.learning.options import Options
from sketchwise.recognition.methods.crops import CROPS, crop

DOT = sw.Sketch([[(3, 3)]])
LARGE = sw.Sketch([np.random.default_rng(0).normal(size=(5000, 2)).cumsum(0)])


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    """A small image encoder with random weights, saved as Hugging Face would."""
    from transformers import ResNetConfig, ResNetModel

    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=16, hidden_sizes=[64], depths=[1], layer_type="basic")
    ResNetModel(config).save_pretrained(folder := tmp_path_factory.mktemp("encoder"))
    return str(folder)


def check_round_trip(model, tmp_path, least):
    model.save(tmp_path / "model")
    unseen = symbols(3, seed=9)
    results = sw.recognize([*unseen, DOT, LARGE], tmp_path / "model")
    assert sw.recognize([], tmp_path / "model") == []
    assert np.mean([result.label == label for result, label in zip(results, unseen.labels, strict=False)]) >= least
    assert [sum(guess.confidence for guess in result.guesses) for result in results] == pytest.approx(
        [1] * 14, abs=1e-4
    )
    # What was measured while training is what the saved model does.
    assert sw.evaluate(symbols(2, seed=7), tmp_path / "model").top1 == model.accuracy["top1"]


@pytest.mark.parametrize("method", ["hog-svm", "mkl-svm", "sift-fisher", "fv-sp"])
def test_a_classical_baseline_learns_saves_and_loads(method, tmp_path):
    check_round_trip(sw.train(symbols(3), method, valid=symbols(2, seed=7)), tmp_path, least=1)


def test_a_classical_baseline_takes_dots():
    model = sw.train([DOT.replace(label="a"), DOT.replace(label="b")], "fv-sp")
    assert sw.recognize(LARGE, model).confidence == pytest.approx(0.5, abs=0.1)


def test_the_double_channel_network_learns_saves_and_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(channel_nets, "WIDTHS", (8, 16, 16, 16, 32))
    monkeypatch.setattr(channel_nets, "FUSED", 64)
    model = sw.train(symbols(4), "double-channel", valid=symbols(2, seed=7), size=64, epochs=80)
    check_round_trip(model, tmp_path, least=0.9)


def test_a_frozen_encoder_learns_saves_and_loads(backbone, tmp_path):
    model = sw.train(symbols(6), valid=symbols(2, seed=7), backbone=backbone, size=32)
    assert (model.method, model.training["cached_features"]) == ("pretrained", 0)
    check_round_trip(model, tmp_path, least=0.7)


def test_a_fine_tuned_encoder_votes_with_the_compact_network(backbone, tmp_path, monkeypatch):
    from sketchwise.learning.methods import compact

    def quickly(sketches, valid, options):  # the compact network's own training is tested elsewhere
        return sw.Model("compact", (), dict(shipped.files), shipped.settings)

    shipped = sw.load_model()
    examples = symbols(1)[np.arange(len(shipped.labels)) % 4]
    examples = [sketch.replace(label=label) for sketch, label in zip(examples, shipped.labels, strict=True)]
    monkeypatch.setattr(compact, "fit", quickly)
    sw.train(examples, backbone=backbone, fine_tune=True, combine=True, size=32, epochs=0.1).save(tmp_path / "model")
    triangle = sw.Sketch([[(0, 90), (50, 0), (100, 90), (0, 90)]])
    assert sw.recognize(triangle, tmp_path / "model").label == "triangle"


def test_a_backbone_that_is_not_there_is_a_clear_error(tmp_path):
    with pytest.raises(sw.ModelError, match="cannot load the backbone"):
        sw.train(symbols(1), backbone=str(tmp_path))


def test_the_branches_are_alike_and_share_no_weights():
    double, single = ChannelNet(5, 2), ChannelNet(5, 1)
    ink, contour = (list(branch.parameters()) for branch in double.branches)
    assert [weight.shape for weight in ink] == [weight.shape for weight in contour]
    assert [weight.shape for weight in ink] == [weight.shape for weight in single.branches.parameters()]
    assert not torch.equal(ink[0], contour[0])


def test_alexnet_has_its_published_shape():
    with torch.device("meta"):
        network = AlexNet(1000, 225)
        assert network(torch.zeros(2, 1, 225, 225)).shape == (2, 1000)
    assert round(sum(weight.numel() for weight in network.parameters()) / 1e6) == 62


def test_the_ten_crops_are_the_centre_the_corners_and_their_mirror_images():
    picture = np.arange(256 * 256).reshape(256, 256)
    crops = [crop(picture, which, 225) for which in range(CROPS)]
    assert [divmod(cut[0, 0], 256) for cut in crops[:5]] == [(15, 15), (0, 0), (31, 0), (0, 31), (31, 31)]
    assert all(np.array_equal(cut[:, ::-1], mirrored) for cut, mirrored in zip(crops[:5], crops[5:], strict=True))


def test_svms_grown_from_a_few_examples_are_those_of_the_whole_set(monkeypatch):
    monkeypatch.setattr(svm, "ADDED_A_ROUND", 10)
    rng, classes = np.random.default_rng(0), np.arange(300) % 3
    points = rng.normal(size=(300, 3)) + 2 * np.eye(3)[classes]
    kernel = np.exp(-np.square(points[:, None] - points).sum(2) / 4).astype(np.float32)
    weights, bias = svm.one_against_all(kernel, classes, 1.0)
    wanted = [SVC(kernel="precomputed").fit(kernel, classes == own).decision_function(kernel) for own in range(3)]
    assert (kernel @ weights + bias) / svm.LOGITS_A_MARGIN == pytest.approx(np.transpose(wanted), abs=0.05)


def test_too_many_sketches_for_a_kernel_matrix_are_refused(monkeypatch):
    monkeypatch.setattr(svm, "MOST_EXAMPLES", 7)
    with pytest.raises(sw.LimitError, match="at most 7"):
        sw.train(symbols(1), "hog-svm", mirror=True)


def test_symmetries_add_turned_and_mirrored_copies():
    copies = with_symmetries(sw.Sketches([sw.Sketch([[(2, 1)]], label="a")]), Options(rotate=True, mirror=True))
    places = {tuple(point) for point in copies.ink.points.round(6).tolist()}
    assert (len(places), set(copies.labels)) == (16, {"a"})
    assert {(2, 1), (-2, 1), (-1, 2), (1, 2)} <= places


def test_features_are_computed_once_for_each_maker():
    def compute(sketches):
        return np.array([sketch.bounds for sketch in sketches], np.float32)

    sketches = symbols(2)
    assert cached_features("one", sketches[:3], compute)[1] == 3
    rows, computed = cached_features("one", sketches[::-1], compute)
    assert (rows.tolist(), computed) == (compute(sketches[::-1]).tolist(), 5)
    assert cached_features("other", sketches, compute)[1] == 8
