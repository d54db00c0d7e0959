import json

import cv2
import ezdxf
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tidy_hand import EXAMPLE, arc, box, corners, extent, kinds, only, pen, plate, tidied

import sketchwise as sw

WHITEBOARD = ["arrow"] * 6 + ["circle"] * 2 + ["diamond", "ellipse", "parallelogram", "path"] + ["rectangle"] * 2


@pytest.fixture(scope="module")
def page():
    return sw.read(EXAMPLE)[0]


def every_stroke(result):
    return sorted([*result.untouched, *(stroke for shape in result.shapes for stroke in shape.strokes)])


def photo(path, strokes, ruled=False):
    """Draw at twice the size; ruled paper has squares of 50 pixels, and is seen aslant."""
    pixels = np.full((800, 1100, 3), 235, np.uint8)
    if ruled:
        pixels[::50] = pixels[1::50] = pixels[:, ::50] = pixels[:, 1::50] = (215, 195, 170)
    cv2.polylines(
        pixels,
        [((2 * stroke + 140) * 16).astype(np.int32) for stroke in strokes],
        False,
        (60, 40, 30),
        3,
        cv2.LINE_AA,
        4,
    )
    if ruled:
        pixels = cv2.warpPerspective(
            pixels,
            np.array([[1.1, 0.05, -50], [0.02, 1.15, -40], [3e-5, 1e-4, 1]]),
            (1100, 800),
            borderValue=(235,) * 3,
        )
    cv2.imwrite(str(path), pixels)
    return path


def test_a_page_keeps_its_handwriting_and_its_pens(page):
    result = sw.tidy(page)
    assert kinds(result) == WHITEBOARD
    assert result.untouched == tuple(at for at, color in enumerate(page.colors) if color == "#1e1e1e")
    assert all((shape.color, shape.width) == (page.colors[shape.strokes[0]], 2.6) for shape in result.shapes)
    assert result._repr_svg_().startswith("<svg")


def test_order_unit_and_place_do_not_matter(page):
    order = np.random.default_rng(0).permutation(len(page.strokes))
    moved = sw.Sketch([page.strokes[at] * 1e-4 + 7 for at in order], colors=[page.colors[at] for at in order])
    assert kinds(sw.tidy(moved)) == WHITEBOARD


def test_sensitivity_moves_the_line(page):
    left = [len(sw.tidy(page, sensitivity=level).untouched) for level in (0, 0.5, 1)]
    assert left[0] >= left[1] > left[2]


def test_strokes_of_two_colours_are_not_one_shape():
    halves = [pen(0, 200, 200 + 100j), pen(200 + 100j, 100j, 0)]
    assert kinds(sw.tidy(sw.Sketch(halves, colors=["#ff0000", "#0000ff"]))) == ["path", "path"]


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=7), min_size=1, max_size=7),
    st.booleans(),
    st.sampled_from([None, 2]),
)
def test_every_stroke_is_accounted_for_once(strokes, ordered, grid):
    result = sw.tidy(sw.Sketch(strokes, ordered=ordered), sensitivity=0.9, grid=grid)
    assert every_stroke(result) == list(range(len(strokes)))
    assert json.loads(msgspec.json.encode(result.to_json())) == result.to_json()  # finite, and of plain types


def test_grid():
    assert set(corners(only(box(21 + 18j, 80, 43), grid=20))) == {20 + 20j, 100 + 20j, 100 + 60j, 20 + 60j}
    circle = only(pen(arc(63 + 38j, 41)), grid=20).pieces[0]
    assert circle.center == (60, 40) and circle.radii == pytest.approx((40, 40))
    assert extent(only(box(0, 400, 18), grid=100))[1] == pytest.approx(18, abs=2)  # too thin to snap, and not lost


@pytest.mark.parametrize(
    ("options", "wanted"),
    [({"width": "8cm"}, 80), ({"width": 2, "units": "in"}, 2), ({"width": 80, "grid": "2mm"}, 80)],
)
def test_width_sizes_the_outline_and_not_the_notes(tmp_path, options, wanted):
    tidied(pen(*plate()), pen(-80 + 300j, 500 + 300j), **options).save(tmp_path / "plate.dxf")
    document = ezdxf.readfile(tmp_path / "plate.dxf")
    uprights = [
        line.dxf.start.x
        for line in document.modelspace().query("LINE")
        if abs(line.dxf.start.x - line.dxf.end.x) < 1e-6
    ]
    assert np.ptp(uprights) == pytest.approx(wanted, rel=1e-3)
    assert not document.audit().has_errors and document.header["$INSUNITS"] == (1 if "units" in options else 4)


def test_ruling_gives_real_size_and_undoes_perspective(tmp_path):
    result = sw.tidy(sw.read(photo(tmp_path / "plate.png", [pen(*plate())], ruled=True))[0], ruling="5mm")
    (shape,) = result.shapes
    assert shape.kind == "path" and extent(shape) * result.sketch.mm_per_unit == pytest.approx((80, 48), rel=0.01)
    assert np.shape(result.to_json()["homography"]) == (3, 3)


def test_a_traced_stroke_is_cut_where_a_shape_needs_it_and_no_ink_is_lost(tmp_path):
    turns = np.linspace(0, 16, 200)
    flourish = 200 + 3 * turns + 25 + 14j * np.sin(turns) + 9 * np.sin(2 * turns)
    path = photo(tmp_path / "box.png", [pen(0, 100j, 200 + 100j, 200), pen(0, 225, flourish)])
    result = sw.tidy(sketch := sw.read(path)[0])
    assert "rectangle" in kinds(result) and every_stroke(result) == list(range(len(sketch.strokes)))
    result.save(tmp_path / "out.ndjson")
    kept = np.concatenate(
        [np.linspace(s[:-1], s[1:], 100).reshape(-1, 2) for s in sw.read(tmp_path / "out.ndjson")[0].strokes]
    )
    assert np.linalg.norm(sketch.ink.points[:, None] - kept, axis=2).min(1).max() < 10


@pytest.mark.parametrize(
    "options",
    [
        {"sensitivity": 2},
        {"grid": 0},
        {"grid": "nan"},
        {"width": "wide"},
        {"width": "-8mm"},
        {"units": "ell"},
        {"width": 8, "ruling": 5},
    ],
)
def test_wrong_options(page, options):
    with pytest.raises(sw.UsageError):
        sw.tidy(page, **options)


@pytest.mark.parametrize("options", [{"ruling": "5mm"}, {"grid": "5mm"}, {"width": "5mm"}])
def test_a_page_that_cannot_be_sized_fails_in_its_place(options):
    (failure,) = sw.tidy([sw.Sketch([[(0, 0), (0, 90)]], id="upright")], **options)
    assert failure.error.startswith("upright: ")


def test_command(run, tmp_path, page):
    assert run("tidy", EXAMPLE, "--json").rows == [sw.tidy(page).to_json()]
    done = run("tidy", EXAMPLE, "-o", tmp_path / "out.svg")
    assert "6 arrows" in done.out and done.status == 0
    assert all(f"<{tag} " in (tmp_path / "out.svg").read_text() for tag in ("rect", "circle", "ellipse", "path"))


def test_shapes_only_says_what_it_left_out(run, tmp_path, page):
    done = run("tidy", EXAMPLE, "-o", tmp_path / "out.dxf", "--shapes-only")
    assert f"left out {len(sw.tidy(page).untouched)} strokes" in done.err
    assert {entity.dxftype() for entity in ezdxf.readfile(tmp_path / "out.dxf").modelspace()} == {
        "LINE",
        "ARC",
        "CIRCLE",
        "ELLIPSE",
    }


def test_a_bad_row_spoils_no_other(run, tmp_path):
    (tmp_path / "in.ndjson").write_text('{"drawing": [[[0, 90], [0, 0]]]}\n{"drawing": 3}\n')
    done = run("tidy", tmp_path / "in.ndjson", "--json")
    assert done.status == 1 and ["error" in row for row in done.rows] == [False, True]


def test_the_two_faces_of_a_wall_in_a_photo_are_two_lines(tmp_path):
    path = photo(tmp_path / "wall.png", [pen(0, 300), pen(14j, 300 + 14j)])
    assert kinds(sw.tidy(sw.read(path)[0])) == ["line", "line"]
