import csv
import json
import socket
from contextlib import nullcontext

import numpy as np
import pytest
from drawn_symbols import saved, symbols
from PIL import Image

import sketchwise as sw
from sketchwise.learning import comparing
from sketchwise.learning.energy import Cost, metered
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.plots import confusion_png
from sketchwise.learning.scoring import Tally
from sketchwise.learning.splitting import folds_of, held_out
from sketchwise.recognition.prediction import Prediction

TRIANGLE = sw.Sketch([[(0, 90), (50, 0), (100, 90), (0, 90)]])


@pytest.fixture
def unmetered(monkeypatch):
    monkeypatch.setattr(comparing, "metered", lambda: nullcontext(Cost(1.0, 1.0, 0.5, 0.0)))


def test_a_tally_counts_ranks_confusions_and_doubt():
    tally = Tally("abcdefg")
    falling = np.array([0.7, 0.1, 0.08, 0.06, 0.03, 0.02, 0.01])
    tally.add(Prediction(np.tile(falling, (3, 1))), np.array([0, 1, 1]))
    tally.add(Prediction(falling[None], np.array([True])), np.array([6]))
    score = tally.score()
    assert (score.count, score.top1, score.top5, score.unsure) == (4, 0.25, 0.75, 0.25)
    assert score.top1_when_sure == pytest.approx(1 / 3)
    assert score.confusions[0] == {"label": "b", "guess": "a", "count": 2}
    assert score.per_class["b"] == {"count": 2, "top1": 0}


def test_labels_that_the_model_lacks_are_said_and_not_counted(run, tmp_path):
    labels = ["triangle", "Triangle", "cat", "widget", "widget", None]
    data = saved(tmp_path / "data.ndjson", [TRIANGLE.replace(label=label) for label in labels])
    (score,) = run("evaluate", data, "--json").rows
    assert (score["count"], score["unknown_labels"], score["unlabelled"]) == (3, {"widget": 2}, 1)
    assert score["top1"] == pytest.approx(2 / 3)
    assert score == sw.evaluate(sw.read(data)).to_json() == sw.evaluate(iter(sw.read(data))).to_json()
    data.write_text(data.read_text() + "nonsense\n")
    outcome = run("evaluate", data)
    assert outcome.status == 1
    assert "2 with a label that the model lacks (widget)" in outcome.out
    assert "cat taken for triangle" in outcome.out
    with pytest.raises(sw.InputError, match="none of these sketches' labels"):
        sw.evaluate([TRIANGLE.replace(label="widget")])


def test_rows_with_pieces_score_the_segmenter_unless_a_classifier_is_asked_for(run, tmp_path):
    row = TRIANGLE.replace(label="triangle", fields={"pieces": "LLL", "closed": True})
    data = saved(tmp_path / "data.ndjson", [row])
    (score,) = run("evaluate", data, "--method", "segsgeo", "--json").rows
    assert (score["method"], score["count"]) == ("segsgeo", 1)
    assert "piece accuracy" in run("evaluate", data).out
    assert sw.evaluate([row], sw.load_model()).top1 == 1


def test_numbered_sketches_get_the_published_folds_and_others_even_ones():
    sketches = symbols(8)
    folds, rule = folds_of(sketches, 4, None, seed=0)
    assert (folds.tolist(), rule) == ([at % 4 for at in range(32)], "by id mod 4")
    lopsided = sw.Sketches(sketch.replace(id=str(4 * at)) for at, sketch in enumerate(sketches))
    folds, _ = folds_of(lopsided, 4, None, seed=0)
    assert set(np.bincount(4 * classes_of(sketches)[1] + folds)) == {2}


def test_a_group_stays_in_one_fold():
    sketches = symbols(8)
    folds, _ = folds_of(sketches, 2, "writer", seed=0)
    assert len({(sketch.fields["writer"], fold) for sketch, fold in zip(sketches, folds, strict=True)}) == 4
    assert np.bincount(folds).tolist() == [16, 16]
    named = sw.Sketches(sketch.replace(id=f"x/photo{at // 2}-{at}.png") for at, sketch in enumerate(sketches))
    folds, _ = folds_of(named, 4, "prefix", seed=0)
    assert (folds[::2] == folds[1::2]).all()


def test_holding_out_never_takes_the_last_of_a_class():
    sketches = sw.Sketches(TRIANGLE.replace(label=label) for label in "a" + "bb" + "ccc" + "d" * 50)
    assert sketches[held_out(sketches, 0.1, seed=0)].labels == list("cddddd")
    assert not held_out(sketches, 0, seed=0).any()


def test_a_comparison_goes_on_after_a_kill_and_writes_its_table_and_plots(run, tmp_path, monkeypatch, unmetered):
    data, out = saved(tmp_path / "data.ndjson", symbols(2)), tmp_path / "results"
    call = "evaluate", data, "--method", "hog-svm", "--method", "sift-fisher", "--folds", 2, "-o", out
    run_one, started = comparing._run, []

    def dying_once(fold, examples, held, options, resumed):
        started.append((options.method, fold))
        assert not set(examples.ids) & set(held.ids)
        if len(started) == 2:
            raise KeyboardInterrupt
        return run_one(fold, examples, held, options, resumed)

    monkeypatch.setattr(comparing, "_run", dying_once)
    assert run(*call).status != 0
    outcome = run(*call)
    assert started == [("hog-svm", 0), ("hog-svm", 1), ("hog-svm", 1), ("sift-fisher", 0), ("sift-fisher", 1)]
    assert "8 sketches in 2 folds by id mod 2" in outcome.out
    assert "~0.500 Wh" in outcome.out
    rows = json.loads((out / "results.json").read_text())["methods"]
    assert [(row["method"], row["top1"], row["top1_spread"]) for row in rows] == [
        ("hog-svm", 1, 0),
        ("sift-fisher", 1, 0),
    ]
    assert [row["folds"] for row in csv.DictReader((out / "results.csv").read_text().splitlines())] == ["2", "2"]
    assert all(Image.open(out / f"{name}.png").width > 500 for name in ("comparison", "confusion-hog-svm"))


def test_a_test_set_and_a_few_of_each_class(unmetered):
    test = [*symbols(2, seed=1), TRIANGLE.replace(label="other")]
    (run,) = sw.evaluate(symbols(5), method="hog-svm", test=test, per_class=2).runs
    assert (run.trained_on, run.scored_on, run.not_counted, run.top1) == (8, 8, 1, 1)


def test_a_copy_of_a_scored_sketch_is_never_trained_on(unmetered):
    sketches = symbols(4)
    twice = [*sketches, sketches[0].replace(id="17")]  # in folds 0 and 1
    runs = sw.evaluate(twice, method="hog-svm", fold=[0, 2]).runs
    assert [(run.trained_on, run.scored_on) for run in runs] == [(12, 4), (13, 4)]
    (run,) = sw.evaluate(sketches, method="hog-svm", test=sketches[::4]).runs
    assert (run.trained_on, run.scored_on) == (12, 4)


def test_an_earlier_comparison_leaves_no_plot_behind(tmp_path, unmetered):
    (tmp_path / "results.json").write_text('{"format": 1, "protocol": {}}')
    for name in "confusion-alexnet.png", "confusion-mine.png":
        (tmp_path / name).touch()
    sw.evaluate(symbols(2), method="hog-svm", folds=2, fold=[0], out=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("confusion*")) == ["confusion-hog-svm.png", "confusion-mine.png"]


def test_a_kept_run_is_not_used_once_the_parts_are_corrected():
    before, after = (sw.Sketches([TRIANGLE.replace(fields={"parts": [name]})]) for name in ("roof", "sail"))
    assert comparing._digest(before, before, Options()) != comparing._digest(after, before, Options())


def test_any_text_can_label_a_confusion_matrix():
    assert confusion_png({("$\\bad{$", "猫" * 99): 2}, "method").startswith(b"\x89PNG")


def test_energy_is_metered_without_the_network_or_a_file(tmp_path, monkeypatch):
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *given: calls.append(given))
    with metered() as cost:
        sum(range(10**6))
    assert cost.cpu_wh >= 0
    assert cost.cpu_seconds > 0
    assert (calls, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--folds", 3], 2, "name a method"),
        (["--method", "hog", "--folds", 3], 2, "choose from"),
        (["--method", "hog"], 2, "is not among"),
        (["--method", "gan"], 2, "only classifiers"),
        (["--method", "hog-svm", "--folds", 1], 2, "at least 2"),
        (["--method", "hog-svm", "--fold", 4], 2, "from 0 to 3"),
        (["--method", "hog-svm", "--model", "."], 2, "not both"),
        (["--method", "hog-svm", "--test", "data.ndjson", "--folds", 2], 2, "one or the other"),
        (["--method", "hog-svm", "--test", "data.ndjson"], 1, "every training sketch is also among those to score"),
        (["--method", "hog-svm", "--group-by", "author"], 1, "no field 'author' to group by; there are: writer"),
        (["--method", "hog-svm", "-o", "."], 2, "no earlier comparison"),
    ],
)
def test_a_wrong_call_gets_a_message(run, tmp_path, monkeypatch, words, status, message):
    monkeypatch.chdir(tmp_path)
    outcome = run("evaluate", saved(tmp_path / "data.ndjson", symbols(4)), *words)
    assert outcome.status == status
    assert message in outcome.err
