import gzip
import io
import zipfile

import pytest
from sample_files import error_in, notebook, opened, points_of

PEN = '<stroke tool="pen" color="blue" width="2 1 0.5">0 0 72 0\n72,5 9</stroke>'


def test_a_page_with_ink_is_a_sketch():
    marker = '<stroke tool="highlighter" color="yellow" width="8">1 1</stroke><stroke tool="eraser">9 9</stroke>'
    first, second, bad = opened("a.xopp", notebook(PEN, "", marker, "<stroke>1 2 3</stroke>"))
    assert (first.id, second.id, bad.error) == ("a.xopp:1", "a.xopp:3", "a.xopp:4: stroke 0 has an x without its y")
    assert points_of(first) == [[[0, 0], [72, 0], [72.5, 9]]]
    assert (first.colors, first.widths, first.pressures[0].tolist()) == (("#3333cc",), (2,), [0.5, 0.25, 0.25])
    assert first.mm_per_unit * 72 == pytest.approx(25.4)
    assert second.colors == ("#ffff007f",)


def test_a_packaged_notebook():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", gzip.decompress(notebook(PEN)))
    assert [sketch.id for sketch in opened("a.xopp", packed.getvalue()) if not sketch.error] == ["a.xopp"]


def test_typed_text_is_mentioned_once(run, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.xoj").write_bytes(notebook(PEN + "<text>hi</text>" * 2, "<text>there</text>"))
    assert run("convert", tmp_path, "-").err.count("typed text") == 1
    assert "no ink" in error_in("a.xopp", notebook("<text>hi</text>"))
