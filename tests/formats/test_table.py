"""Every row of the format table, on empty, one-dot, ordinary and large input."""

import io
from pathlib import Path

import numpy as np
import pytest
from sample_files import HOUSE, error_in, file_of, opened, written

import sketchwise as sw
from sketchwise.formats.table import FORMATS, TRAITS, format_to_write

READ = [pytest.param(row, id=row.name) for row in FORMATS if row.reader]
WRITTEN = [pytest.param(row, id=row.name) for row in FORMATS if row.writer]
PIXELS = ("npy", "png", "picture", "pdf")
_TURNS = np.linspace(0, 8 * np.pi, 20_000)
SPIRAL = np.array_split(np.rint(128 + 5 * _TURNS[:, None] * np.c_[np.cos(_TURNS), np.sin(_TURNS)]).astype(int), 200)
INPUTS = {"dot": [[(5, 9)]], "ordinary": HOUSE, "large": SPIRAL}


@pytest.mark.parametrize("row", READ)
@pytest.mark.parametrize("content", [b"", b"\n", b"<html>Not found</html>", bytes(300)])
def test_an_empty_or_misnamed_file_is_an_error_that_names_it(row, content):
    assert error_in(f"mine{row.suffixes[0]}", content).startswith(f"mine{row.suffixes[0]}")


@pytest.mark.parametrize("row", READ)
def test_a_file_cut_short_is_an_error(row):
    content = file_of(row.name, HOUSE)
    assert error_in(f"cut{row.suffixes[0]}", content[: len(content) // 2])


@pytest.mark.parametrize("row", READ)
@pytest.mark.parametrize("size", INPUTS)
def test_reading(row, size):
    (sketch,), drawn = opened(f"a{row.suffixes[0]}", file_of(row.name, INPUTS[size])), sw.Sketch(INPUTS[size])
    assert sketch.error is None
    assert sketch.info.source == f"a{row.suffixes[0]}"
    if row.name not in PIXELS:
        assert len(sketch.strokes) == len(drawn.strokes)
        assert sketch.bounds == pytest.approx(drawn.bounds, abs=0.01)
    elif size == "dot":
        assert sketch.raster.max() > 100
    else:
        (width, height), (true_width, true_height) = (np.ptp(s.ink.points, axis=0) for s in (sketch, drawn))
        assert width / height == pytest.approx(true_width / true_height, rel=0.15)
        assert not sketch.info.ordered


@pytest.mark.parametrize("row", WRITTEN)
def test_writing_nothing_is_an_error_and_makes_no_file(row, tmp_path):
    with pytest.raises(sw.InputError, match="no sketches"):
        sw.write([], tmp_path / f"out{row.suffixes[0]}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("row", WRITTEN)
@pytest.mark.parametrize("size", INPUTS)
def test_writing_gives_the_same_bytes_each_time(row, size, tmp_path):
    sketch = sw.Sketch(INPUTS[size])
    content = sw.write(sketch, tmp_path / f"out{row.suffixes[0]}").path.read_bytes()
    assert content == written(row.suffixes[0], sketch)
    if row.name == "dxf":
        import ezdxf

        assert len(ezdxf.read(io.StringIO(content.decode())).modelspace()) == len(sketch.strokes)


def test_the_docs_say_what_each_format_keeps():
    lines = (Path(__file__).parents[2] / "docs" / "formats.md").read_text().splitlines()
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")]
    for row in FORMATS:
        cells = next(cells for cells in table if f"`{row.suffixes[0]}`" in cells[1])
        assert tuple(trait for trait, cell in zip(TRAITS, cells[-len(TRAITS) :]) if "W" in cell) == tuple(  # noqa: B905
            trait for trait in TRAITS if trait in row.keeps
        ), row.name


@pytest.mark.parametrize(("file_name", "name"), [("a.txt", None), ("a.xopp", None), ("a", "doc"), ("a.svg", "png")])
def test_a_format_that_cannot_be_written_is_a_wrong_call(file_name, name):
    with pytest.raises(sw.UsageError):
        format_to_write(file_name, name)
