from dataclasses import replace

import numpy as np
import pytest
from drawn_parts import drawn, figure, house, ice_cream

import sketchwise as sw
from sketchwise.learning import part_cnn
from sketchwise.learning.methods import parts, semantic_tree, sra
from sketchwise.learning.options import Options
from sketchwise.learning.part_labels import joined, labelled, traced
from sketchwise.recognition.methods.parts import split
from sketchwise.recognition.methods.semantic_tree import Fusion, fused, voted
from sketchwise.recognition.methods.sra import atoms, codes, sparse_codes
from sketchwise.recognition.part_features import boxes_of, divider_of

UNSEEN = drawn(3, first_seed=100)


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """Both networks, fitted once, with a tiny image CNN."""
    import torch
    from transformers import ResNetConfig, ResNetModel

    torch.manual_seed(0)
    backbone = tmp_path_factory.mktemp("backbone")
    config = ResNetConfig(embedding_size=16, hidden_sizes=[16, 32], depths=[1, 1], layer_type="basic")
    ResNetModel(config).save_pretrained(backbone)
    return part_cnn.study(drawn(16), Options("sra", epochs=40, size=32, backbone=str(backbone)))


@pytest.fixture
def trained(studied, monkeypatch, tmp_path):
    def train(method):
        for module in semantic_tree, sra:
            monkeypatch.setattr(
                module, "study", lambda _, __: replace(studied, base=replace(studied.base, method=method))
            )
        sw.train(studied.sketches, method, valid=drawn(2, first_seed=50)).save(tmp_path / method)
        return sw.load_model(tmp_path / method)

    return train


def test_users_can_teach_their_own_classes_and_parts(studied, tmp_path):
    divider_of(studied.base).save(tmp_path / "parts")
    result = sw.explain(figure("cart", 99), tmp_path / "parts")
    assert result.label == "cart"
    assert {part.label: part.strokes for part in result.parts} == {"box": (0,), "wheel": (1, 2), "handle": (3,)}
    assert sw.evaluate(UNSEEN, tmp_path / "parts").strokes == 1


@pytest.mark.parametrize(("extra", "foreign"), [([], True), ([house()], False)])
def test_other_things_are_generated_unless_the_user_gives_some(monkeypatch, extra, foreign):
    def stop(sketches, data, others, labels, rng):
        raise StopIteration(set(others.labels))

    monkeypatch.setattr(parts, "_forms", stop)
    monkeypatch.setattr(parts, "generate", lambda n, seed: sw.Sketches([*sw.generate("cat"), *sw.generate("face")]))
    with pytest.raises(StopIteration) as shown:
        parts.fit(sw.Sketches([*drawn(2), *extra]), UNSEEN, Options("parts"))
    assert shown.value.value == ({"cat"} if foreign else {"house"})


@pytest.mark.parametrize("method", ["semantic-tree", "part-vote", "sra", "sparse-coding"])
def test_each_method_classifies_and_is_explained_by_its_own_parts(trained, method):
    model = trained(method)
    assert [result.label for result in sw.recognize(UNSEEN, model)] == UNSEEN.labels
    odd = [sw.Sketch([[(1, 1)]]), sw.Sketch(np.random.default_rng(0).random((400, 9, 2)))]
    assert all(0 < result.confidence <= 1 for result in sw.recognize(odd, model))
    assert set(sw.explain(figure("cart", 99), model).tree[0].evidence) == {"box", "wheel", "handle"}


def test_a_code_can_be_read_through_its_atoms(trained):
    model = trained("sra")
    found, named = codes(UNSEEN, model), atoms(model)
    assert found.shape == (len(UNSEEN), 2, len(named))
    assert 0 < (found[:, 0] > 0).mean() < 0.3
    assert [named[at].label for at in found[:, 1].argmax(1)] == UNSEEN.labels
    wheel = next(atom for atom in named if atom.part == "wheel").examples[0]
    assert (wheel.id[:5], len(wheel.strokes)) == ("cart-", 2)
    assert sw.embed(UNSEEN, model).shape == (len(UNSEEN), 2 * len(named))
    with pytest.raises(sw.ModelError, match="no sparse codes"):
        codes(UNSEEN, None)


def test_context_settles_whether_two_rings_are_wheels_or_eyes():
    tree, data = labelled(drawn(8))
    leaves = [(label, name) for label, names in tree.items() for name in names]
    learnt = semantic_tree.grown(split(data.ink, data.leaves), data.classes, [len(names) for names in tree.values()])
    seen = split(figure("cart").ink, data.take(np.array([1])).leaves)
    logits = np.zeros((3, len(leaves)))  # to the CNN, the rings are more like eyes, and the rest could be anything
    logits[2, [leaves.index(("face", "eye")), leaves.index(("cart", "wheel"))]] = 5, 4
    logits[:2, leaves.index(("face", "head"))] = 0.5
    scores, beliefs = fused(learnt, logits, boxes_of(seen), Fusion())
    assert list(tree)[voted(learnt, logits).argmax()] == "face"
    assert list(tree)[scores.argmax()] == "cart"
    assert [tree["cart"][at] for at in beliefs[:, 0].argmax(1)] == ["box", "handle", "wheel"]


def test_sparse_codes_are_those_of_the_lasso():
    from sklearn.linear_model import Lasso

    rng = np.random.default_rng(0)
    dictionary, signals = rng.normal(size=(12, 16)) / 4, rng.normal(size=(5, 16)) / 4
    exact = Lasso(0.1 / 16, positive=True, fit_intercept=False, tol=1e-9).fit(dictionary.T, signals.T).coef_
    assert sparse_codes(signals, dictionary, 0.1) == pytest.approx(exact, abs=1e-3)


def test_refining_a_dictionary_lowers_its_error():
    rng = np.random.default_rng(0)
    signals, start = np.eye(8)[rng.integers(4, size=200)] + rng.normal(0, 0.02, (200, 8)), np.eye(8)[:4] * 0.6 + 0.2
    before, after = (
        np.abs(signals - sparse_codes(signals, each, 0.1) @ each).mean()
        for each in (start, sra.refined(start, signals))
    )
    assert after < before / 2


def test_labels_follow_the_ink_when_it_is_joined_or_traced():
    tree, data = labelled(sw.Sketches([ice_cream().replace(fields={"parts": ["cone", "scoop", "scoop"]})]))
    assert tree == {"sketch": ["cone", "scoop"]}
    one = joined(data, np.random.default_rng(0), shuffle=False)
    assert one.ink.stroke_count == 1
    for form in one, traced(data, sw.RenderSettings(size=200, pen=0.01)):
        heights = (form.ink.points[:, 1] - form.ink.points[:, 1].min()) / np.ptp(form.ink.points[:, 1])
        assert (set(form.leaves[heights > 0.4]), set(form.leaves[heights < 0.25])) == ({0}, {1})


def test_packed_lines_hold_every_stretch_once():
    bounds = np.cumsum([0, *np.random.default_rng(0).integers(1, 40, 50)])
    members, owners = parts._lines(bounds)
    assert sorted(members[owners >= 0]) == list(range(bounds[-1]))
    assert (owners[owners >= 0] == bounds.searchsorted(members[owners >= 0], "right") - 1).all()


@pytest.mark.parametrize(
    ("method", "fields", "message"),
    [
        ("parts", {}, 'none of the sketches has "parts"'),
        ("parts", {"parts": ["a", "b"]}, "h: .* 2 names for 3 strokes"),
        ("parts", {"parts": [3]}, "h: .* a name for each stroke"),
        ("parts", {"parts": ["a", " ", "b"]}, "h: .* a name for each stroke"),
        ("sra", {}, "does not know the class 'other'"),
    ],
)
def test_missing_or_wrong_part_names_are_reported(method, fields, message):
    with pytest.raises(sw.InputError, match=message):
        sw.train([house().replace(fields=fields, label=label) for label in ("other", "star")], method)
