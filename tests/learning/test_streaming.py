from collections import Counter
from contextlib import closing

import numpy as np
import pytest
import torch
from drawn_symbols import SYMBOLS, saved, symbols
from torch import nn

import sketchwise as sw
from sketchwise.learning import dealing, loop, training
from sketchwise.learning.augment import Augmentation
from sketchwise.learning.classifying import train_classifier
from sketchwise.learning.intake import Intake
from sketchwise.learning.methods import compact, strokes
from sketchwise.learning.options import Options
from sketchwise.learning.sampling import sample_per_class
from sketchwise.learning.shards import Shards
from sketchwise.recognition.familiarity import typical_examples


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(dealing, "SETTINGS", dealing.DealSettings(100, 1500, sample=20, sample_each=4))
    monkeypatch.setattr(dealing, "MOST_HELD_OUT", 40)
    monkeypatch.setattr("sketchwise.learning.sampling.SIFTED_EVERY", 50)


def numbered(sizes):
    """Sorted by class. A sketch's first x is its number; later classes need ever wider types to store."""
    classes = np.repeat(np.arange(len(sizes)), sizes).tolist()
    return sw.Sketches(
        sw.Sketch([[(at, 0), (1, (7, -300, 0.5, 0.1)[kind])], [(2, 2)]][: 1 + at % 2], label="dcba"[kind])
        for at, kind in enumerate(classes)
    )


def numbers(ink):
    return ink.points[ink.stroke_starts[ink.sketch_starts[:-1]], 0].astype(int).tolist()


@pytest.fixture
def deal():
    opened = []

    def call(sketches, batch=64, valid=None, **options):
        opened.append(Shards(options.get("seed", 0)))
        return dealing.dealt(sketches.batches(batch), opened[-1], valid, Options(**options))

    yield call
    for shards in opened:
        shards.close()


def test_an_epoch_holds_each_sketch_once_exactly_and_well_mixed(deal):
    sketches = numbered([1000] * 4)
    deck, held, _ = deal(sketches)
    first, second = (deck.take(epoch * len(deck) + np.arange(len(deck))) for epoch in range(2))
    assert Counter(held.labels) == dict.fromkeys("abcd", 10)
    assert sorted(numbers(first.ink) + numbers(held.ink)) == list(range(4000))
    assert sorted(numbers(first.ink)) == sorted(numbers(second.ink))
    assert np.array_equal(first.ink.points, sketches[numbers(first.ink)].ink.points)
    assert ["abcd"[at] for at in first.classes] == sketches[numbers(first.ink)].labels
    assert all(np.bincount(batch, minlength=4).min() >= 10 for batch in np.array_split(first.classes, 40))
    assert len(set(numbers(first.ink)[:200]) & set(numbers(second.ink)[:200])) < 60
    assert len(deck.sample) < 50
    assert not set(numbers(deck.sample.ink)) & set(numbers(held.ink))


def test_the_order_depends_on_the_seed_and_not_on_how_the_input_came(deal):
    sketches, places = numbered([300] * 4), np.arange(1000, 1400)
    one, same, other = (deal(sketches, batch, seed=seed)[0].take(places) for batch, seed in ((7, 0), (999, 0), (7, 1)))
    assert numbers(one.ink) == numbers(same.ink) != numbers(other.ink)


def test_rare_classes_are_learnt_and_copies_never_leak(deal):
    sketches = numbered([400, 3, 1, 1])
    deck, held, _ = deal(sw.Sketches.join([sketches, sketches[:400], sketches[np.full(500, 404)]]))
    assert Counter(held.labels) == {"d": 10, "c": 1}
    assert dealing.class_sizes(deck).tolist() == [501, 1, 2, 790]
    assert set(deck.sample.labels) == set("abcd")
    assert not set(numbers(deck.take(np.arange(len(deck))).ink)) & set(numbers(held.ink))
    deck, _, copies = deal(sketches[5:], valid=sketches[:8])
    assert (len(deck), copies) == (400, 3)


def test_a_full_or_unwritable_cache_is_named(monkeypatch):
    with closing(Shards(0)) as shards, open("/dev/full", "wb", buffering=0) as full:  # noqa: PTH123
        shards._file.close()
        shards._file = full
        with pytest.raises(sw.SketchwiseError, match=r"No space .* SKETCHWISE_CACHE"):
            dealing.dealt([numbered([5, 5])], shards, None, Options())
    monkeypatch.setenv("SKETCHWISE_CACHE", __file__)
    with pytest.raises(sw.SketchwiseError, match=r"Not a directory.* SKETCHWISE_CACHE"):
        Shards(0)


class WidthAndHeight(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(2, 3)

    def forward(self, pixels):
        inked = (pixels.flatten(3).amax(3) > 0).float()
        return (self.head(torch.stack([inked.amax(1).mean(1), inked.amax(2).mean(1)], 1) * 8),)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_rare_class_does_not_swallow_the_others(deal, streamed):
    ends = {"tall": (0, 9), "wide": (9, 0), "slanted": (9, 9)}
    each = sw.Sketches(sw.Sketch([[(0, 0), end]], label=label) for label, end in ends.items())
    sketches, look = each[np.repeat([0, 1, 2], [200, 200, 1])], sw.RenderSettings(16, motion=True)
    network, _ = train_classifier(
        WidthAndHeight, deal(sketches, hold_out=0)[0] if streamed else sketches, look, Augmentation(),
        loop.Schedule(8, batch=40, adam_rate=0.1), Options(device="cpu"),
    )  # fmt: skip
    assert network(torch.from_numpy(sw.render(each[:2], look)))[0].argmax(1).tolist() == [1, 2]


def test_a_sample_of_each_class_is_fair_and_in_order():
    sketches = numbered([2000, 500, 3])
    sample = sample_per_class(sketches.batches(37), 100, seed=1)
    found = numbers(sample.ink)
    assert Counter(sample.labels) == {"d": 100, "c": 100, "b": 3}
    assert found == sorted(found) == numbers(sample_per_class([sketches], 100, seed=1).ink)
    assert 800 < np.mean(found[:100]) < 1200
    assert len(sample_per_class([], 5)) == 0


@pytest.fixture
def class_files(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "STREAM_FROM", 0.01)
    for name, suffix in zip(SYMBOLS, ("ndjson", "ndjson.gz", "parquet", "ndjson"), strict=True):
        saved(tmp_path / "data" / f"{name}.{suffix}", symbols(70, names=[name]))
    return tmp_path / "data"


def test_a_killed_streamed_run_goes_on_to_the_same_model_and_leaves_nothing(run, class_files, tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHWISE_CACHE", str(tmp_path / "cache"))
    sw.write(symbols(1)[0].replace(label=None), class_files / "lamp" / "scan.png")
    (class_files / "worse.ndjson").write_text('{"drawing": 7}\n')
    call, save = ("train", class_files, "-o", tmp_path / "model", "--epochs", 2, "--size", 32), loop._save

    def save_and_die(checkpoint, parts, step, seconds):
        if step == 20:  # in the second epoch
            save(checkpoint, parts, step, seconds)
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop, "_save", save_and_die)
        assert run(*call).status != 0
    outcome = run(*call)
    assert outcome.status == 1
    assert all(words in outcome.err for words in ("shuffled on disk", "worse.ndjson", "going on from step 20"))
    assert "from 281 sketches" in outcome.out
    model = sw.load_model(tmp_path / "model")
    assert (model.training["examples"], model.accuracy["count"]) == (253, 28)
    assert model.accuracy["top1"] > 0.9
    assert typical_examples(model).labels == sorted(SYMBOLS)

    def compare_and_stop(network, *others):  # exporting again would take longer than training
        assert compact.packed_weights(network) == model.files["weights.npz"]
        raise KeyboardInterrupt

    monkeypatch.setattr(compact, "package", compare_and_stop)
    with pytest.raises(KeyboardInterrupt):
        sw.train(class_files, epochs=2, size=32)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "data", "model"]
    assert not list((tmp_path / "cache" / "shards").iterdir())


def test_the_generator_streams_unlabelled_sketches_too(class_files, monkeypatch):
    for slow in "to_onnx", "_with_byte_weights":  # exporting is tested with the generators
        monkeypatch.setattr(strokes, slow, lambda *arguments: b"")
    unlabelled = (sketch.replace(label=None) for batch in sw.stream(class_files) for sketch in batch)
    model = sw.train(unlabelled, "strokes", epochs=0.3)
    assert (model.labels, model.training["examples"]) == ((), 252)
    assert 0 < model.accuracy["nats_a_move"] < 20


def test_a_method_that_cannot_stream_stops_early_or_takes_a_sample(run, class_files, tmp_path):
    def endless():
        while True:
            yield symbols(50)

    with pytest.raises(sw.LimitError, match=r"hog-svm holds all its sketches in memory.* --per-class"):
        sw.train(endless(), "hog-svm", memory=0.5)
    with pytest.raises(sw.LimitError, match=r"100,000 a class take more than 0.5 MB"):
        sw.train(endless(), per_class=100_000, memory=0.5)
    outcome = run("train", class_files, "-o", tmp_path / "model", "--per-class", 3)
    assert "few-shot, 4 labels, from at most 3 a class of 280 sketches" in outcome.out
    assert sw.load_model(tmp_path / "model").training["examples"] == 12
    assert run("train", class_files, "-o", tmp_path / "other", "--per-class", 0).status == 2
    assert run("train", class_files, "-o", tmp_path / "other", "--memory", 0).status == 2


def test_with_no_method_what_does_not_fit_is_streamed_if_pytorch_is_there(monkeypatch):
    def choice():
        return training._streaming_method(Intake([symbols(5)]), None, Options(), 0.001)

    assert choice() == "compact"
    monkeypatch.setattr(training, "find_spec", lambda name: None)
    with pytest.raises(sw.LimitError, match=r"--per-class .*pip install"):
        choice()


@pytest.mark.parametrize(("label", "message"), [(None, "has no label"), ("lamp ", "look the same")])
def test_streamed_labels_are_checked_before_any_training(label, message):
    batches = [symbols(20), sw.Sketches([sw.Sketch([[(0, 0)]], label=label)])]
    with pytest.raises(sw.InputError, match=message):
        sw.train(batches, "compact", memory=0.01)
