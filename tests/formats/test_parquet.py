import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_files import HOUSE, error_in, opened, points_of, written

import sketchwise as sw
from sketchwise.formats.parquet import SCHEMA, VERSION_KEY
from sketchwise.formats.rows import row_of


def saved(rows, schema=None):
    pq.write_table(pa.Table.from_pylist(rows, schema), file := io.BytesIO())
    return file.getvalue()


def test_a_file_of_version_1_still_opens():
    assert [row_of(sketch) for sketch in sw.read(Path(__file__).with_name("version-1.parquet"))] == [
        {"key_id": "7", "word": "tick", "writer": "a", "mm_per_unit": 0.5, "ordered": False,
         "drawing": [[[0, 9.5], [0, 4], [0, 16]], [[3], [3]]],
         "colors": ["#ff0000", None], "widths": [None, 2], "pressures": [None, [0.5]]},
    ]  # fmt: skip


def test_a_later_version_is_refused():
    assert "later release" in error_in("a.parquet", saved([{}], SCHEMA.with_metadata({VERSION_KEY: b"2"})))


@pytest.mark.parametrize(
    "change",
    [{"x": None}, {"y": [[1.0]]}, {"x": [[None], [1]], "y": [[1], [1]]}, {"colors": ["red"]}, {"widths": [-1, 1]},
     {"times": [[1], [2]]}, {"colors": ['"><b>', None]}, {"mm_per_unit": 0}, {"fields": "[]"}, {"x": [], "y": []}],
)  # fmt: skip
def test_a_bad_row_spoils_no_other(change):
    (row,) = pq.read_table(io.BytesIO(written("a.parquet", sw.Sketch(HOUSE)))).to_pylist()
    first, bad, last = opened("a.parquet", saved([row, row | change, row], SCHEMA))
    assert points_of(first) == points_of(last) == points_of(sw.Sketch(HOUSE))
    assert bad.error.startswith("a.parquet:2: ")


@pytest.mark.parametrize("drawing", [[[[0, 9], [1, 4]]], "[[[0, 9], [1, 4]]]", {"x": [[0, 9]], "y": [[1, 4]]}])
def test_another_programs_table(drawing):
    (sketch,) = opened("a.parquet", saved([{"word": "tick", "recognized": True, "drawing": drawing}]))
    assert (points_of(sketch), sketch.label, sketch.fields) == ([[[0, 1], [9, 4]]], "tick", {"recognized": True})


def test_columns_that_pandas_adds_become_fields():
    ours = pq.read_table(io.BytesIO(written("a.parquet", sw.Sketch(HOUSE))))
    for table in ours, pa.table({"drawing": [[[[0, 9], [0, 4]]]]}):
        pq.write_table(table.append_column("when", pa.array([1], pa.timestamp("ns"))), file := io.BytesIO())
        assert opened("a.parquet", file.getvalue())[0].fields == {"when": "1970-01-01 00:00:00.000000001"}


def test_a_table_that_was_cut_down_or_partitioned_elsewhere(tmp_path):
    table = pq.read_table(io.BytesIO(written("a.parquet", sw.Sketch(HOUSE, label="ice cream/2"))))
    table = table.select(["word", "x", "y"]).append_column("__index_level_0__", [[7]])
    pq.write_to_dataset(table, tmp_path, partition_cols=["word"])
    (tmp_path / "other.parquet").write_bytes(saved([{"x": 1, "y": 2}]))
    (sketch,) = sw.read(tmp_path)
    assert (sketch.label, sketch.fields, points_of(sketch)) == ("ice cream/2", {}, points_of(sw.Sketch(HOUSE)))
