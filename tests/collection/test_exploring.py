import numpy as np
import pytest
from doodles import doodle, doodles

import sketchwise as sw
from sketchwise.collection import looking
from sketchwise.collection.duplicates import DuplicateSettings, duplicates
from sketchwise.collection.layout import MapSettings, sample_for_map


@pytest.fixture(scope="module")
def found():
    sketches = list(doodles(20))
    sketches[4] = sketches[4].replace(label="ring")
    moved = sw.Sketch([3 * stroke[::-1] + 500 for stroke in sketches[7].strokes[::-1]], label="house")
    return sw.explore([sw.Sketch.failed("bad", "bad: no ink"), *sketches, moved])


def test_a_wrong_label_is_found_and_put_right(found):
    assert [suspect[:3] for suspect in found.suspects] == [(5, "ring", "house")]
    assert next(kind for kind in found.classes if kind.label == "ring").odd[0] == 5


def test_a_copy_is_found_whatever_its_place_size_and_order(found):
    assert found.duplicates[0] == ((8, 61), 1.0)


def test_an_error_keeps_its_place_and_is_in_nothing_else(found):
    members = np.concatenate([way.members for kind in found.classes for way in kind.ways])
    assert sorted(members) == sorted(place.sketch for place in found.map) == list(range(1, 62))
    assert found.errors == found.to_json()["errors"] == ["bad: no ink"]


def test_neighbours_on_the_map_are_mostly_of_one_class(found):
    cells = {(place.column, place.row): found.sketches[place.sketch].label for place in found.map}
    same = [label == cells[x + 1, y] for (x, y), label in cells.items() if (x + 1, y) in cells]
    assert len(cells) == 61 and np.mean(same) > 0.7


def test_classes_are_ranked_by_consistency():
    rng = np.random.default_rng(0)
    sketches = [doodle("house", rng, shake, label=f"shake {shake}") for shake in (25, 1, 8) for _ in range(15)]
    classes = sw.explore([*sketches, doodle("ring", rng)]).classes
    assert [kind.label for kind in classes] == ["shake 1", "shake 8", "shake 25", "ring"]
    assert classes[0].consistency < 1 and classes[-1].consistency is None


def test_ghosts_are_pulled_apart():
    rng = np.random.default_rng(0)
    upright = [doodle("zigzag", rng, 2) for _ in range(30)]
    lying = [sw.Sketch([sketch.strokes[0][:, ::-1]], label="zigzag") for sketch in upright[:12]]
    zigzag = next(kind for kind in sw.explore([*upright, *lying, doodle("ring", rng)]).classes if kind.count > 1)
    assert len(zigzag.ways) > 1 and all(len(set(way.members < 30)) == 1 for way in zigzag.ways)
    assert sum(way.mean * len(way.members) for way in zigzag.ways) / 42 == pytest.approx(zigzag.mean, abs=1e-5)


def test_without_labels_the_groups_are_the_figures():
    sketches = doodles(16)
    found = sw.explore(sketches, labels=False)
    (everything,) = found.classes
    assert everything.label is None and not found.suspects
    assert all(len(set(sketches[way.members].labels)) == 1 for way in everything.ways)
    assert "house" in [way.looks_like for way in everything.ways]


def test_a_collection_too_large_to_keep_every_feature(monkeypatch):
    monkeypatch.setattr(looking, "SAMPLE", 30)
    sketches = list(doodles(20))
    sketches[4] = sketches[4].replace(label="ring")
    assert sw.explore(sketches).suspects[0].sketch == 4


def test_copies_are_found_across_blocks():
    rng = np.random.default_rng(0)
    scribbles = [sw.Sketch([rng.random((8, 2))]) for _ in range(300)]
    sketches = sw.Sketches([*scribbles, *scribbles[:20]])
    groups = duplicates(sketches, sw.render(sketches, looking.THUMBNAIL)[..., 0], rng, DuplicateSettings(block=32))
    assert [group for group, _ in groups] == [[n, 300 + n] for n in range(20)]


def test_a_small_class_is_on_the_map_of_a_large_collection():
    classes = np.repeat([0, 1, -1], [500, 3, 100])
    chosen = sample_for_map(classes, np.random.default_rng(0), MapSettings(most=23))
    assert np.bincount(classes[chosen] + 1).tolist() == [10, 10, 3]


def test_the_same_seed_gives_the_same_facts():
    assert sw.explore(doodles(10), seed=3).to_json() == sw.explore(doodles(10), seed=3).to_json()


@pytest.mark.parametrize("count", [1, 2, 3, 40])
@pytest.mark.filterwarnings("error")
def test_identical_dots(count, tmp_path):
    found = sw.explore([sw.Sketch([[(5, 5)]], label="ab"[n % 2]) for n in range(count)])
    found.save(tmp_path / "report")
    assert len(found.map) == count and len(found.duplicates) == (count > 1) and not found.suspects


def test_nothing_to_explore():
    with pytest.raises(sw.InputError, match="no sketches"):
        sw.explore([])


def test_a_stream_too_long_to_hold_is_refused_or_sampled(run, tmp_path, monkeypatch):
    monkeypatch.setattr("sketchwise.collection.exploring.MAX_EXPLORED", 20)
    sw.write(doodles(10), rows := tmp_path / "rows.ndjson")
    rows.write_text(rows.read_text() + "not a row\n")
    refused = run("explore", rows, "-o", tmp_path / "report")
    assert refused.status == 1 and "--per-class" in refused.err and not (tmp_path / "report").exists()
    found = run("explore", rows, "-o", tmp_path / "report", "--per-class", 4, "--json").rows[0]
    assert [one["count"] for one in found["classes"]] == [4, 4, 4] and "rows.ndjson:31" in found["errors"][0]
    assert (found["count"], found["sampled_from"]) == (12, 30)
    assert "12 sketches, drawn at random from 30,\nin 3 classes" in (tmp_path / "report/index.html").read_text()
    assert sw.explore(doodles(2), per_class=4).sampled_from is None
