import os
import sys
from pathlib import Path

import numpy as np
import pytest
from doodles import doodles, save_as_pictures
from PIL import Image

import sketchwise as sw
from sketchwise.recognition import indexing


@pytest.fixture
def embedded(monkeypatch):
    """The ids of the sketches that are embedded for an index."""
    ids, real = [], indexing.search_vectors
    monkeypatch.setattr(indexing, "search_vectors", lambda batch, model: ids.extend(batch.ids) or real(batch, model))
    return ids


def test_embeddings_are_unit_vectors_that_do_not_depend_on_the_batch():
    sketches = doodles(12)
    vectors = sw.embed([sw.Sketch.failed("x", "bad"), *sketches])
    assert np.isnan(vectors[0]).all() and np.linalg.norm(vectors[1:], axis=1) == pytest.approx(1, abs=1e-5)
    assert sw.embed(sketches[35]) == pytest.approx(vectors[36], abs=1e-5)
    assert sw.embed([]).shape == (0, vectors.shape[1])


def test_a_sketch_finds_itself_and_then_its_kind():
    sketches = doodles(6)
    for query, found in zip(sketches, sw.search(sketches, sketches, top=3), strict=True):
        assert (found.matches[0].id, found.matches[0].similarity) == (query.id, 1)
        assert {match.label for match in found.matches} == {query.label}
    assert len(sw.search(sketches[0], sketches, top=99).matches) == 18


def test_a_picture_finds_the_strokes_that_it_shows(run, tmp_path):
    sw.write(sketches := doodles(6), data := tmp_path / "set.ndjson")
    query = save_as_pictures(sketches[4:5], tmp_path) / "house/house-1.png"
    (found,) = run("search", query, "--in", data, "--top", 2, "--json", "--sheet", tmp_path / "found.png").rows
    assert found["matches"][0]["id"] == "house-1" and found == sw.search(sw.read(query)[0], data, top=2).to_json()
    assert Image.open(tmp_path / "found.png").size == (384, 128)
    assert "house-1" in run("search", query, "--in", data).out


def test_only_files_that_changed_are_embedded_again(tmp_path, embedded):
    folder, query = save_as_pictures(doodles(2), tmp_path / "set"), doodles(1, seed=1)[0]
    first = sw.search(query, folder)
    assert sw.search(query, folder) == first and len(embedded) == 6
    (folder / "house/house-0.png").write_bytes((folder / "ring/ring-0.png").read_bytes())
    (folder / "ring/ring-0.png").unlink()
    found = sw.search(query, folder).matches
    assert embedded[6:] == [str(folder / "house/house-0.png")] and len(found) == 5
    assert {Path(match.id).stem for match in found[:2]} == {"house-0", "ring-1"}


def test_sketches_in_memory_are_embedded_once(embedded):
    sketches = doodles(2)
    assert sw.search(sketches[0], sketches) == sw.search(sketches[0], sketches) and len(embedded) == 6


def test_a_damaged_cache_is_made_again(tmp_path):
    sw.write(sketches := doodles(2), data := tmp_path / "set.ndjson")
    first = sw.search(sketches[0], data)
    (cache,) = Path(os.environ["SKETCHWISE_CACHE"], "search").iterdir()
    cache.write_bytes(cache.read_bytes()[:999])
    assert sw.search(sketches[0], data) == first


def test_a_bad_row_is_never_a_match_and_is_reported_every_time(run, tmp_path):
    sw.write(doodles(1), query := tmp_path / "query.ndjson")
    (data := tmp_path / "set.ndjson").write_text('{"drawing": 7}\n' + query.read_text())
    for _ in range(2):
        outcome = run("search", query, "--in", data, "--json")
        assert outcome.status == 1 and "set.ndjson:1" in outcome.err
        assert sorted(match["index"] for match in outcome.rows[0]["matches"]) == [1, 2, 3]


@pytest.mark.parametrize("name", ["missing.ndjson", "empty"])
def test_nothing_to_search(tmp_path, name):
    (tmp_path / "empty").mkdir()
    with pytest.raises(sw.InputError, match=name):
        sw.search(doodles(1)[0], tmp_path / name)


def test_a_sheet_never_replaces_a_picture_of_the_collection(run, tmp_path):
    folder = save_as_pictures(doodles(1), tmp_path / "set")
    before = (kept := folder / "house/house-0.png").read_bytes()
    assert run("search", folder / "ring", "--in", folder, "--top", 1, "--sheet", kept).status == 2
    assert kept.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_change_is_seen_in_a_file_whose_name_is_not_utf8(tmp_path):
    folder = save_as_pictures(doodles(1), tmp_path / "set")
    odd = (folder / "house/house-0.png").rename(folder / "house" / os.fsdecode(b"caf\xe9.png"))
    (query,) = sw.read(ring := folder / "ring/ring-0.png")
    assert sw.search(query, folder).matches[1].similarity < 1
    odd.write_bytes(ring.read_bytes())
    assert sw.search(query, folder).matches[1].similarity == 1


def test_a_file_that_failed_once_is_tried_again(tmp_path, monkeypatch):
    folder, query, real = save_as_pictures(doodles(1), tmp_path / "set"), doodles(1)[0], indexing.read_source

    def failing(source, **options):
        return [sw.Sketch.failed(source.name, "disk error")] if source.label == "ring" else real(source, **options)

    with monkeypatch.context() as patch:
        patch.setattr(indexing, "read_source", failing)
        assert len(sw.search(query, folder).matches) == 2
    assert len(sw.search(query, folder).matches) == 3
