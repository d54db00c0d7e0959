import gzip
import json
import os

import numpy as np
import pytest
from sample_files import HOUSE, file_of, points_of

import sketchwise as sw
from sketchwise.core.pieces import Line
from sketchwise.core.results import Failure
from sketchwise.core.shapes import Page, Shape
from sketchwise.formats.writing import write_each, write_pages

ROW = '{"drawing": [[[0, 9], [0, 4]]]}\n'


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {"in/cat/a.json": ROW, "in/cat/a.ndjson": ROW, "in/dog/deep/b.ndjson": ROW * 2}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_folder_mirrors_the_input(run, tmp_path):
    assert run("convert", "in", "out", "--format", "inkml").status == 0
    assert files_in(tmp_path / "out") == ["cat/a-2.inkml", "cat/a.inkml", "dog/deep/b-1.inkml", "dog/deep/b-2.inkml"]
    assert sw.read("out").labels == sw.read("in").labels


def test_ids_and_labels_neither_escape_nor_collide(tmp_path):
    names = ["../../up", "/abs", "..", ".hidden", "A", "a", "a-2", "x" * 999, "nul", "a.inkml", "a\0\n"]
    sketches = [sw.Sketch(HOUSE, id=id, label=label) for id in names for label in (None, *names[:3], "a.inkml")]
    sw.write(sketches, "deep/out", "inkml")
    assert sorted(path.name for path in [*tmp_path.iterdir(), *(tmp_path / "deep").iterdir()]) == ["deep", "in", "out"]
    assert len({name.lower() for name in files_in(tmp_path / "deep")}) == len(sw.read("deep/out")) == len(sketches)


def test_files_already_in_a_folder_are_never_lost(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/notes.txt").write_text("mine")
    assert [run("convert", "in", "out", "--format", "inkml").status for _ in range(2)] == [0, 0]
    (tmp_path / "out/dog/deep/b-2.inkml").write_text("edited")
    (tmp_path / "out/cat/a.inkml").unlink()
    before, again = files_in(tmp_path / "out"), run("convert", "in", "out", "--format", "inkml")
    assert again.status == 2
    assert "b-2.inkml is there already" in again.err
    assert files_in(tmp_path / "out") == before
    assert [(tmp_path / "out" / name).read_text() for name in ("notes.txt", "dog/deep/b-2.inkml")] == ["mine", "edited"]


def test_a_link_in_the_folder_leads_nothing_out_of_it(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/cat").symlink_to(tmp_path / "in")
    assert run("convert", "in", "out", "--format", "inkml").status == 2
    assert len(files_in(tmp_path / "in")) == 3


def test_an_input_is_never_the_output(run, tmp_path):
    (tmp_path / "link.ndjson").symlink_to("in/cat/a.ndjson")
    for given, out in ("in/cat/a.ndjson", "link.ndjson"), ("in", "in/cat/a.ndjson"):
        done = run("convert", given, out)
        assert (done.status, "one of the inputs" in done.err) == (2, True)
    with pytest.raises(sw.UsageError):
        sw.write(sw.read("in"), "in/cat/a.json")
    assert (tmp_path / "in/cat/a.ndjson").read_text() == ROW


def test_bad_rows_are_named_and_the_rest_written_but_not_over_an_old_output(run, tmp_path):
    (tmp_path / "mixed.ndjson").write_text(ROW + "{}\n" + ROW)
    done = run("convert", "mixed.ndjson", "out.ndjson", "--json")
    assert (done.status, done.rows[0]["count"], len(sw.read("out.ndjson"))) == (1, 2, 2)
    assert done.err.count("mixed.ndjson:2") == 1
    (tmp_path / "out.ndjson").write_text("earlier work")
    assert "left as it was" in run("convert", "mixed.ndjson", "out.ndjson").err
    assert (tmp_path / "out.ndjson").read_text() == "earlier work"


@pytest.mark.parametrize(("out", "format"), [("out.parquet", None), ("out", "inkml")])
def test_an_interrupted_output_does_not_appear(out, format, tmp_path):
    def interrupted():
        yield sw.read("in")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sw.write(interrupted(), out, format)
    assert list(tmp_path.iterdir()) == [tmp_path / "in"]


def test_gzip_standard_output_and_devices(run, tmp_path):
    os.mkfifo("pipe.ndjson")
    assert run("convert", "in", "pipe.ndjson").status == 2
    assert run("convert", "in", "out.ndjson.gz").status == 0
    assert gzip.decompress((tmp_path / "out.ndjson.gz").read_bytes()).decode() == run("convert", "in", "-").out


def test_what_a_format_cannot_hold_is_said_once(run):
    sw.write([sw.Sketch([[(0, 0)]], times=[5], colors=["red"])] * 3, "timed.ndjson")
    assert run("convert", "timed.ndjson", "out.npz").err.count("cannot hold: colour, time") == 1
    assert "note" not in run("convert", "timed.ndjson", "out.parquet").err


def test_simplify(run):
    (row,) = run("convert", "in/cat/a.json", "-", "--simplify").rows
    assert row["drawing"] == [[[0, 255], [0, 113]]]


@pytest.mark.parametrize("out", ["out.ndjson", "out.parquet", "out.inkml"])
def test_a_picture_keeps_its_homography_and_has_no_order(out, tmp_path):
    from dataclasses import replace

    (tmp_path / "a.png").write_bytes(file_of("png", HOUSE))
    (sketch,) = sw.read("a.png")
    sw.write(sw.Sketch.of_picture(replace(sketch.info.picture, homography=np.diag([2.0, 3, 1])), 0.1), out)
    (back,) = sw.read(out)
    assert (back.fields["homography"][1], back.info.ordered, back.mm_per_unit) == ([0, 3, 0], False, 0.1)
    assert points_of(back) == points_of(sketch)


def test_shapes_become_strokes_in_a_format_that_has_none():
    line = Shape(kind="line", strokes=(1,), pieces=(Line((0, 0), (5, 5)),), confidence=1, color="#ff0000")
    written = write_pages([Page(sw.Sketch(HOUSE), (line,), (0,)), Failure("x", "why")], "out.ndjson")
    (back,) = sw.read("out.ndjson")
    assert (points_of(back)[1], back.colors, written.errors) == ([[0, 0], [5, 5]], (None, "#ff0000"), ("why",))
    assert len(back.strokes[0]) == len(HOUSE[0])


def test_callers_bytes_go_to_a_file_or_a_folder(tmp_path):
    items = [(sketch, json.dumps(sketch.label).encode()) for sketch in sw.read("in")]
    write_each(items[:1], "one.txt", ".txt")
    write_each(items, "many", ".txt", inputs=["in"])
    assert (tmp_path / "one.txt").read_text() == (tmp_path / "many/cat/a.txt").read_text() == '"cat"'
    with pytest.raises(sw.UsageError):
        write_each(items, "one.png", ".txt")


def test_an_input_whose_name_is_not_utf8_is_not_replaced(tmp_path):
    (odd := tmp_path / "in" / os.fsdecode(b"caf\xe9.ndjson")).write_text(ROW)
    with pytest.raises(sw.UsageError, match="one of the inputs"):
        sw.convert("in", out=odd)
    assert odd.read_text() == ROW


def test_a_forgotten_out_does_not_replace_the_last_input(run, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.ndjson").write_text(ROW)
    assert "OUT forgotten" in run("convert", "a.ndjson", "b.ndjson", "c.ndjson").err
    assert (tmp_path / "c.ndjson").read_text() == ROW
    assert run("convert", "b.ndjson", "c.ndjson", "a.ndjson").status == 0


def test_what_out_is_spelt_as_is_what_is_made(run, tmp_path):
    assert run("convert", "in/cat/a.json", "v1.2/", "--format", "svg").status == 0
    assert files_in(tmp_path / "v1.2") == ["a.svg"]
    assert "is a folder" in run("convert", "in", "new/", "--format", "ndjson").err
    assert "archives are only read" in run("convert", "in", "all.zip", "--format", "svg").err
    (tmp_path / "loop.json").symlink_to("loop.json")
    assert "symbolic links" in run("convert", "in", "loop.json").err


def test_names_survive_a_file_that_holds_many(tmp_path):
    sw.convert("in", out="all.parquet")
    sw.convert("all.parquet", out="back", format="svg")
    assert files_in(tmp_path / "back") == ["cat/a-2.svg", "cat/a.svg", "deep/b-1.svg", "deep/b-2.svg"]


def test_a_pen_of_no_width_still_shows():
    sw.write(sw.Sketch(HOUSE, widths=[0, 2]), "a.svg")
    assert sw.read("a.svg")[0].widths == (None, 2)


@pytest.mark.parametrize("format", ["ndjson", "json", "parquet", "npz", "npy", "inkml"])
def test_a_blank_page_in_a_format_of_strokes(format, tmp_path):
    drawn = Page.as_drawn(sw.Sketch(HOUSE))
    blank = Page(drawn.sketch, (), ())
    with pytest.raises(sw.NoInkError, match="no page has shapes"):
        write_pages([blank], out := tmp_path / f"a.{format}")
    assert not out.exists()
    assert write_pages([blank, drawn], out).count == len(sw.read(out)) == 1
