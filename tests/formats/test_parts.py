import gzip
import pickle

import pytest
from doodles import doodles, save_as_pictures

import sketchwise as sw
from sketchwise.formats import parts
from sketchwise.formats.notices import Notices
from sketchwise.formats.parts import each_batch, parts_of
from sketchwise.formats.rows import row_of


def described(batch):
    return [(sketch.id, sketch.info.source, sketch.error or row_of(sketch)) for sketch in batch]


@pytest.fixture
def folder(tmp_path):
    folder = save_as_pictures(doodles(2), tmp_path / "set")
    sw.write(doodles(900), rows := folder / "rows.ndjson.gz")
    (folder / "cut.ndjson.gz").write_bytes(rows.read_bytes()[:50_000])
    (folder / "odd.ndjson").write_bytes(b"\n\nnot a row\n" + gzip.decompress(rows.read_bytes())[:9000])
    sw.write(doodles(2), folder / "drawings", "svg")
    for name in "empty.png", "empty.svg", "empty.ndjson":
        (folder / name).touch()
    (folder / "gone.svg").symlink_to("nowhere")
    (tmp_path / "strays").mkdir()
    (tmp_path / "strays" / "notes.xml").write_text("<notes/>")
    return folder


@pytest.mark.parametrize("largest", [100, parts.LARGEST_SENT])
def test_parts_hold_what_a_stream_does_even_once_the_files_are_gone(folder, largest, monkeypatch):
    monkeypatch.setattr(parts, "LARGEST_SENT", largest)
    inputs = [folder, folder.parent / "strays", folder / "absent.svg"]
    streamed = [row for batch in sw.stream(*inputs) for row in described(batch)]
    assert [row for rows in each_batch(described, inputs) for row in rows] == streamed

    sent = [pickle.dumps(part) for part in parts_of(inputs, Notices())]
    folder.rename(folder.with_name("moved"))
    assert len(sent) > 2
    assert [
        row for part in sent for batch in pickle.loads(part).batches(Notices()) for row in described(batch)
    ] == streamed


def test_only_a_few_parts_are_read_ahead(monkeypatch):
    monkeypatch.setenv("SKETCHWISE_THREADS", "2")
    monkeypatch.setattr(parts, "PART_ROWS", 1)
    seen = []
    results = each_batch(seen.append, [doodles(50)])
    next(results)
    results.close()
    assert 0 < len(seen) <= 5
