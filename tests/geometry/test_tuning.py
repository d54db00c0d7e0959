import json

import numpy as np
import pytest
from pen_strokes import FIGURES, inked

import sketchwise as sw
from sketchwise.geometry.annealing import Schedule, anneal, sweep
from sketchwise.geometry.parameters import choose
from sketchwise.geometry.piece_scoring import labelled, score_pieces
from sketchwise.geometry.tuning import cost_function


@pytest.fixture(scope="module")
def strokes():
    return [
        sw.Sketch(
            [inked(*parts, noise=1.2, seed=seed)],
            label=meant,
            fields={"pieces": meant, "closed": meant in ("O", "LLLL"), "writer": f"w{seed % 4}"},
        )
        for seed in range(8)
        for meant, parts in FIGURES.items()
    ]


def test_annealing_finds_a_minimum_by_the_papers_rules():
    tried = []

    def cost_of(solution):
        tried.append(solution)
        return float(np.abs(solution - (2, 70, 0)).dot((10, 1, 10)))

    ranges = np.array([(0, 10), (0, 100), (0, 10)], float)
    run = anneal(cost_of, ranges.mean(1), ranges, Schedule(cooling=0.9), np.random.default_rng(0))
    assert run.best_cost == min(run.costs) == cost_of(run.best) < 15
    assert (np.array(tried) >= ranges[:, 0]).all() and (np.array(tried) <= ranges[:, 1]).all()
    assert (np.abs(np.diff(tried[:101], axis=0)) <= (1, 10, 1)).all()
    temperatures, lengths = np.unique(run.temperatures[1:], return_counts=True)
    assert np.allclose(temperatures[:-1] / temperatures[1:], 0.9) and set(lengths) <= {3, 4, 5, 6}
    assert (np.diff(run.costs) > 0).any()


def test_a_range_is_widened_and_centred_on_a_minimum_beyond_it():
    found = sweep(lambda p: abs(p[0] - 40) / 10, np.array([30.0]), 0, (0, 30), (0, np.inf), Schedule())
    assert np.mean(found.corrected) == 40 and found.corrected[1] > 55


def test_a_range_is_narrowed_round_a_steep_minimum():
    found = sweep(lambda p: abs(p[0] - 10), np.array([10.0]), 0, (0, 30), (0, np.inf), Schedule())
    assert found.corrected == (6.25, 13.75)


@pytest.mark.parametrize("name", ["segsgeo", "learned"])
def test_the_cost_is_the_share_of_strokes_that_score_as_wrong(strokes, name):
    method, params = choose(name, None)
    mislabelled = [sketch.replace(fields={"pieces": "ALL"}) for sketch in strokes[:16]]
    cost = cost_function(method, *labelled(strokes + mislabelled))(np.array(list(params.values())))
    assert 20 <= cost == pytest.approx(100 - 100 * score_pieces(strokes + mislabelled, name).accuracy, abs=1.5)


def test_scores_count_pieces_and_let_closed_figures_start_anywhere():
    def score(pieces, closed):
        return score_pieces([sw.Sketch([inked(*FIGURES["LLA"])], fields={"pieces": pieces, "closed": closed})])

    assert (score("ALL", True).accuracy, score("ALL", False).accuracy) == (1, 0)
    assert (score("LLLA", False).piece_accuracy, score("LLLA", False).mixed_accuracy) == (0.75, 0)


@pytest.mark.parametrize(
    ("fields", "why"),
    [({}, "no sketch has"), ({"pieces": "LX"}, "'LX'"), ({"pieces": "L", "closed": "no"}, "true or false")],
)
def test_unusable_labels_are_named(fields, why):
    with pytest.raises(sw.InputError, match=why):
        sw.tune([sw.Sketch([[(0, 0), (1, 1)]], fields=fields)] * 4)


def test_tuning_is_seeded_and_helps_writers_that_it_never_saw(strokes):
    tuning = sw.tune(strokes, "segsgeo", seed=1)
    assert tuning.params == sw.tune(strokes, "segsgeo", seed=1).params != sw.tune(strokes, "segsgeo", seed=2).params
    assert tuning.held_out == "16 strokes by 1 of 4 writers" and tuning.tuned_on == 48
    assert tuning.after.accuracy > tuning.before.accuracy and len(tuning.params) == len(tuning.sweeps) == 14


def test_tuning_teaches_the_default_method_a_users_habit():
    hooked = [inked(np.linspace(12j, 0, 6), np.linspace(0, 200, 50), noise=0.3, seed=seed) for seed in range(12)]
    tuning = sw.tune([sw.Sketch([stroke], fields={"pieces": "LL"}) for stroke in hooked])
    assert (tuning.before.accuracy, tuning.after.accuracy) == (0, 1)


def test_the_command_writes_plots_and_a_file_that_segment_takes(run, strokes, tmp_path):
    data, out = tmp_path / "mine.ndjson", tmp_path / "mine.json"
    sw.write(strokes, data)
    done = run("tune", data, "-o", out, "--method", "segsgeo")
    assert done.status == 0 and "before" in done.out and "after" in done.out
    assert (tmp_path / "mine-plots.png").read_bytes().startswith(b"\x89PNG")
    stored = json.loads(out.read_text())
    found = sw.segment(sw.read(data), "segsgeo", stored["params"])
    assert stored["version"] == 1 and run("segment", data, "--params", out, "--json").rows == [
        r.to_json() for r in found
    ]
    assert run("segment", data, "--params", out, "--method", "learned").status == 2
    assert run("tune", data, "-o", data).status == 2 and len(sw.read(data)) == len(strokes)


def test_a_stream_is_scored_as_its_sketches_are_together():
    rows = [sw.Sketch([inked(*FIGURES["LLA"])], fields={"pieces": pieces}) for pieces in ("LLA", None, "LL", "LLA")]
    score = score_pieces(sw.Sketches(rows).batches(1))
    assert (score.count, score.accuracy, score.piece_accuracy) == (3, 2 / 3, 7 / 8)
    assert (score.mixed_count, score.mixed_accuracy, score.figures) == (2, 1, {"LL": 0, "LLA": 1})
