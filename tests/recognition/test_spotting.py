import json
from dataclasses import replace
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest
from PIL import Image, ImageDraw
from tidy_hand import EXAMPLE

import sketchwise as sw
from sketchwise.core.errors import ModelError
from sketchwise.core.shapes import Symbol
from sketchwise.geometry.tidy.plane import as_points
from sketchwise.geometry.tidy.stamping import Sighting, as_pattern, moved
from sketchwise.geometry.tidying import tidy
from sketchwise.recognition.decoys import unsteady

RING = np.exp(1j * np.linspace(0, 2 * np.pi, 40))
ODD = 'diode <"a/b">'
DRAWINGS = {
    "lamp": [RING, np.array([-0.7 - 0.7j, 0.7 + 0.7j]), np.array([0.7 - 0.7j, -0.7 + 0.7j])],
    "resistor": [np.array([-1, -0.8 - 0.4j, -0.5 + 0.4j, -0.2 - 0.4j, 0.1 + 0.4j, 0.4 - 0.4j, 0.7 + 0.4j, 1])],
    ODD: [np.array([-1 - 0.8j, 0.8, -1 + 0.8j, -1 - 0.8j]), np.array([0.85 - 0.8j, 0.85 + 0.8j])],
}
ROW = ["lamp", "resistor", ODD, "lamp"]


def drawn(label, rng, centre=0j):
    return [stroke * 100 + centre for stroke in unsteady(DRAWINGS[label], rng, 0.5)]


def sketch(strokes, **info):
    return sw.Sketch([as_points(np.asarray(stroke, complex)) for stroke in strokes], **info)


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    return sw.train([sketch(drawn(label, rng), label=label) for label in DRAWINGS for _ in range(4)])


@pytest.fixture(scope="module")
def strokes():
    """Four symbols in a row (strokes 0 to 8), three wires between them, and a box."""
    rng = np.random.default_rng(1)
    symbols = [drawn(label, rng, complex(100 + 260 * at, 100)) for at, label in enumerate(ROW)]
    inks = [np.concatenate(symbol) for symbol in symbols]
    touch = [[ink[abs(ink - ink.mean() - side).argmin()] for side in (-400, 400)] for ink in inks]
    wires = [np.linspace(touch[at][1], touch[at + 1][0], 9) for at in range(3)]
    box = np.array([300 + 260j, 460 + 260j, 460 + 350j, 300 + 350j, 300 + 260j])
    return [*(stroke for symbol in symbols for stroke in symbol), *wires, box]


@pytest.fixture(scope="module")
def result(strokes, model):
    return sw.tidy(sketch(strokes), model=model)


def symbols_of(result):
    return sorted((shape for shape in result.shapes if isinstance(shape, Symbol)), key=lambda symbol: symbol.box)


def spots_on(pieces):
    return np.concatenate([piece.outline(200) for piece in pieces]) @ (1, 1j)


def assert_each_stroke_once(result):
    listed = [*result.untouched, *(stroke for shape in result.shapes for stroke in shape.strokes)]
    assert sorted(listed) == list(range(len(result.sketch.strokes)))


def test_symbols_are_found_between_wires_and_shapes(result, strokes):
    found = symbols_of(result)
    assert [(s.label, s.strokes) for s in found] == list(zip(ROW, [(0, 1, 2), (3,), (4, 5), (6, 7, 8)], strict=True))
    assert sorted(shape.kind for shape in result.shapes if shape not in found) == ["line"] * 3 + ["rectangle"]
    assert found[1].to_json()["box"] == pytest.approx(sketch(strokes[3:4]).bounds)
    assert_each_stroke_once(result)


def test_drawing_order_does_not_group_them(strokes, model):
    shuffled = [strokes[at] for at in np.random.default_rng(0).permutation(len(strokes))]
    assert [symbol.label for symbol in symbols_of(sw.tidy(sketch(shuffled), model=model))] == ROW


@pytest.mark.parametrize("options", [{}, {"grid": 10}, {"width": "100mm", "grid": "1mm"}])
def test_wires_end_on_the_placed_patterns(strokes, model, options):
    result = sw.tidy(sketch(strokes), model=model, **options)
    patterns = spots_on([piece for symbol in symbols_of(result) for piece in symbol.pieces])
    ends = [end for s in result.shapes if s.kind == "line" for end in (s.pieces[0].start, s.pieces[0].end)]
    assert len(ends) == 6
    assert max(abs(patterns - complex(*end)).min() for end in ends) < 2.5


def test_an_arrow_is_tied_to_a_symbol(strokes, model, tmp_path):
    tip = strokes[0][strokes[0].imag.argmax()] + 3j
    arrow = [np.linspace(tip + 200j, tip, 9), tip + np.array([-12 + 22j, 0, 12 + 22j])]
    result = sw.tidy(sketch([*strokes, *arrow]), model=model)
    (target,) = (shape.target for shape in result.shapes if shape.kind == "arrow")
    assert result.shapes[target].label == "lamp"
    result.save(tmp_path / "page.excalidraw")
    assert '"endBinding":{' in (tmp_path / "page.excalidraw").read_text()


def picture_of(strokes, folder):
    canvas = Image.new("L", (1000, 420), 255)
    for stroke in strokes:
        ImageDraw.Draw(canvas).line(as_points(stroke).ravel().tolist(), 0, 3, "curve")
    canvas.save(folder / "page.png")
    return sw.read(folder / "page.png")[0]


def test_a_picture(strokes, model, tmp_path):
    result = sw.tidy(picture_of(strokes, tmp_path), model=model)
    assert [symbol.label for symbol in symbols_of(result)] == ROW
    assert all(symbol.spans for symbol in symbols_of(result))
    assert_each_stroke_once(result)


@pytest.mark.parametrize("ink", [[[5 + 5j]], [[0, 90]], [[1j, 1j], [1j]], [RING * 50], [[0, 90, 90 + 50j, 50j, 0]]])
def test_a_page_with_no_symbol_is_tidied_as_without_a_model(model, ink):
    assert sw.tidy(sketch(ink), model=model) == sw.tidy(sketch(ink))


def test_a_symbol_alone(strokes, model):
    result = sw.tidy(sketch(strokes[:3]), model=model, width="10mm")
    assert [shape.kind for shape in result.shapes] == ["symbol"]
    assert result.sketch.mm_per_unit == pytest.approx(0.1, rel=0.1)


def test_dxf_has_a_block_for_each_class(result, tmp_path):
    result.save(tmp_path / "page.dxf")
    document = ezdxf.readfile(tmp_path / "page.dxf")
    assert not document.audit().has_errors
    names = [insert.dxf.name for insert in document.modelspace().query("INSERT")]
    assert names == ["lamp", "resistor", "diode___a_b__", "lamp"]
    assert "CIRCLE" in {entity.dxftype() for entity in document.blocks["lamp"]}


@pytest.mark.parametrize(("turn", "mirrored"), [(1, False), (1j, False), (1, True), (-1j, True)])
def test_a_turned_or_mirrored_symbol_is_placed_so_in_dxf(turn, mirrored, tmp_path):
    flag = np.array([0, 100j, 70 + 100j, 70 + 80j])
    pattern = as_pattern(list(sw.segment(sketch([flag])).strokes[0]))
    ink = (-flag.conj() if mirrored else flag) * turn + 300 + 200j
    result = tidy(sketch([ink]), find_symbols=lambda sheet, least: [Sighting((0,), "flag", 1.0, pattern)])
    assert abs(spots_on(result.shapes[0].pieces)[:, None] - ink).min(0).max() < 1
    result.save(tmp_path / "page.dxf")
    (insert,) = ezdxf.readfile(tmp_path / "page.dxf").modelspace()
    ends = np.array([complex(p.x, -p.y) for line in insert.virtual_entities() for p in (line.dxf.start, line.dxf.end)])
    assert abs(ends[:, None] - ink).min(0).max() < 1


def test_a_mirrored_arc_follows_its_points():
    (arc,) = sw.segment(sketch([(60 * RING[:22].real + 25j * RING[:22].imag) * np.exp(0.5j)])).strokes[0]
    assert spots_on(moved([arc], 2j, 7, mirrored=True)) == pytest.approx(-spots_on([arc]).conj() * 2j + 7, abs=1e-6)


def test_svg_and_excalidraw_have_a_group_for_each_symbol(result, tmp_path):
    result.save(tmp_path / "page.svg")
    groups = ElementTree.parse(tmp_path / "page.svg").findall(".//{*}g[@class='symbol']")
    assert [group.get("data-symbol") for group in groups] == ROW
    result.save(tmp_path / "page.excalidraw")
    elements = json.loads((tmp_path / "page.excalidraw").read_text())["elements"]
    labels = {e["groupIds"][0]: e["customData"]["sketchwise"]["symbol"] for e in elements if e["groupIds"]}
    assert list(labels.values()) == ROW
    assert sw.read(tmp_path / "page.excalidraw")[0].bounds == pytest.approx(result.sketch.bounds, abs=15)


def test_the_command(run, strokes, model, tmp_path):
    model.save(tmp_path / "model")
    row = {"drawing": [[stroke.real.tolist(), stroke.imag.tolist()] for stroke in strokes]}
    (tmp_path / "page.ndjson").write_text(json.dumps(row))
    printed = run("tidy", tmp_path / "page.ndjson", "--model", tmp_path / "model", "--json").out
    assert [shape["label"] for shape in json.loads(printed)["shapes"] if shape["kind"] == "symbol"] == ROW


def test_a_model_without_examples_is_refused(strokes, model):
    bare = replace(model, files={name: data for name, data in model.files.items() if name != "typical.npz"})
    with pytest.raises(ModelError, match="keeps no examples"):
        sw.tidy(sketch(strokes), model=bare)


def test_the_wires_of_a_circuit_do_not_become_one_rectangle(model):
    rng, corners = np.random.default_rng(2), np.array([0, 700, 700 + 600j, 600j, 0])
    lamps = [stroke for corner in corners[:4] for stroke in drawn("lamp", rng, corner)]
    steps = 50 * np.diff(corners) / abs(np.diff(corners))
    wires = np.linspace(corners[:-1] + steps, corners[1:] - steps, 9).T
    result = sw.tidy(sketch([*lamps, *wires]), model=model)
    assert sorted(shape.kind for shape in result.shapes) == ["line"] * 4 + ["symbol"] * 4


@pytest.mark.parametrize("traced", [False, True], ids=["strokes", "picture"])
def test_writing_inside_a_symbol_is_kept(strokes, model, traced, tmp_path):
    place = np.concatenate(strokes[:3]).mean() - 8 + 20j
    writing = [place + np.array([0, 12j, 6 + 12j]), place + np.array([11 + 3j, 14, 14 + 12j])]  # "L1"
    page = picture_of([*strokes, *writing], tmp_path) if traced else sketch([*strokes, *writing])
    result = sw.tidy(page, model=model)
    assert [symbol.label for symbol in symbols_of(result)] == ROW
    as_drawn = [result.page.sketch.strokes[at] @ (1, 1j) for at in result.page.untouched]
    left = np.concatenate([*as_drawn, *(spots_on(shape.pieces) for shape in result.shapes if shape.kind != "symbol")])
    assert abs(np.concatenate(writing)[:, None] - left).min(1).max() < 4
    assert_each_stroke_once(result)


def test_live_tidying_goes_on_from_a_page_with_symbols(result, strokes):
    page = sw.LivePage(result.sketch, result.shapes)
    tip = strokes[0][strokes[0].imag.argmax()] + 3j
    page.add(sketch([np.linspace(tip + 200j, tip, 9), tip + np.array([-12 + 22j, 0, 12 + 22j])]))
    assert symbols_of(page.result()) == symbols_of(result)
    assert "arrow" in [shape.kind for shape in page.shapes.values()]
    assert_each_stroke_once(page.result())


def test_a_letter_that_looks_like_a_symbol_stays_a_letter_unless_it_is_wired(model):
    page = sw.read(EXAMPLE)[0]
    written = [page.strokes[at] @ (1, 1j) for at in sw.tidy(page).untouched]
    height = np.median([np.ptp(stroke.imag) for stroke in written])
    place = complex(np.concatenate(written).real.max() + 3 * height, written[-1].imag.mean())
    letter = [stroke * height / 100 + place for stroke in drawn("lamp", np.random.default_rng(3))]
    assert [symbol.label for symbol in symbols_of(sw.tidy(sketch(letter), model=model))] == ["lamp"]
    assert not symbols_of(sw.tidy(sketch([*written, *letter]), model=model))
    wire = letter[0][letter[0].real.argmax()] + np.linspace(0, 8 * height, 9)
    assert [symbol.label for symbol in symbols_of(sw.tidy(sketch([*written, *letter, wire]), model=model))] == ["lamp"]
