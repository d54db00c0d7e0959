import io
import json
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import ezdxf
import ezdxf.path
import numpy as np
import pytest
from drawn_pages import busy_page, lines
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image
from scipy.spatial import KDTree

from sketchwise.core.shapes import Page
from sketchwise.core.sketch import Sketch
from sketchwise.formats import curves, dxf_writer, excalidraw, excalidraw_writer, png_writer, svg, svg_writer
from sketchwise.formats.figures import frame_of
from sketchwise.formats.flattening import flattened
from sketchwise.formats.sources import Source
from sketchwise.imaging.pictures import sketch_of_image, sketch_of_raster

WRITERS = svg_writer, excalidraw_writer, dxf_writer, png_writer


def written(writer, page):
    writer.write_page(page, file := io.BytesIO())
    return file.getvalue()


def read_back(reader, content):
    (sketch,) = reader.read(Source.of_bytes("page", content))
    return sketch


def dxf_of(page):
    return ezdxf.read(io.StringIO(written(dxf_writer, page).decode()))


def png_of(page):
    return Image.open(io.BytesIO(written(png_writer, page)))


def dxf_lines(document):
    for entity in document.modelspace():
        points = [entity.dxf.location] if entity.dxftype() == "POINT" else ezdxf.path.make_path(entity).flattening(1e-4)
        yield np.array([(point.x, -point.y) for point in points])


def apart(some, others):
    """The Hausdorff distance between two sets of lines."""
    a, b = (
        np.concatenate([curves.sampled(line, np.linspace(0, curves.distances_along(line)[-1], 4000)) for line in side])
        for side in (some, others)
    )
    return max(KDTree(a).query(b)[0].max(), KDTree(b).query(a)[0].max())


@st.composite
def sketches(draw):
    scale = draw(st.sampled_from([1e-3, 1, 1e4]))
    coordinate = st.floats(-500, 500, width=32).map(lambda value: round(value, 3) * scale)
    strokes = draw(
        st.lists(st.lists(st.tuples(coordinate, coordinate), min_size=1, max_size=6), min_size=1, max_size=4)
    )

    def per_point(values):
        return [draw(st.none() | st.lists(values, min_size=len(s), max_size=len(s))) for s in strokes]

    return Sketch(
        strokes,
        times=per_point(st.floats(0, 2e12)),
        pressures=per_point(st.floats(0, 1)),
        colors=[draw(st.sampled_from([None, "#ffffff", "#1e1e1e", "#e03131", "#ffd43b66"])) for _ in strokes],
        widths=[draw(st.sampled_from([None, 0.5 * scale, 0.6 * scale, 12 * scale])) for _ in strokes],
        label=draw(st.sampled_from([None, "cat", ' <b a="1">tea & café\n</b>'])),
        mm_per_unit=draw(st.sampled_from([None, 0.25, 25.4 / 300])),
        ordered=draw(st.booleans()),
    )


@pytest.mark.parametrize(("writer", "reader"), [(svg_writer, svg), (excalidraw_writer, excalidraw)])
@given(sketch=sketches())
def test_round_trip(writer, reader, sketch):
    back = read_back(reader, written(writer, Page.as_drawn(sketch)))
    assert back.ink.stroke_starts.tolist() == sketch.ink.stroke_starts.tolist()
    assert_allclose(back.ink.points, sketch.ink.points, rtol=0, atol=1e-13 * np.abs(sketch.ink.points).max())
    for column in "times", "pressures", "widths":
        got, wanted = getattr(back.ink, column), getattr(sketch.ink, column)
        assert got is wanted is None or np.allclose(got, wanted, 1e-12, 0, equal_nan=True), column
    assert (back.colors, back.label, back.info.ordered) == (sketch.colors, sketch.label, sketch.info.ordered)
    assert back.mm_per_unit == pytest.approx(sketch.mm_per_unit)


@given(sketch=sketches())
def test_dxf_round_trip(sketch):
    document = dxf_of(Page.as_drawn(sketch))
    assert not document.audit().has_errors
    for entity, stroke in zip(document.modelspace(), sketch.strokes, strict=True):
        points = [entity.dxf.location.vec2] if entity.dxftype() == "POINT" else list(entity.vertices())
        assert_allclose(np.array(points) * (1, -1), stroke[: len(points)] * (sketch.mm_per_unit or 1))
        assert len(points) + (entity.dxftype() != "POINT" and entity.closed) in (len(stroke), 1)


@given(sketch=sketches())
def test_png_round_trip(sketch):
    page = Page.as_drawn(sketch := Sketch.trusted(replace(sketch.ink, colors=None), sketch.info))
    png_writer.write_page(page, file := io.BytesIO(), png_writer.PngSettings(most_side=400))
    image, frame = Image.open(file), frame_of(page)
    scale = max(image.size) / frame.side
    ink = np.argwhere(np.asarray(image) < 235)[:, ::-1] + 0.5
    assert KDTree(ink).query((sketch.ink.points - (frame.left, frame.top)) * scale)[0].max() < 2.5
    assert image.info.get("Title") == sketch.label and ("dpi" not in image.info or sketch.mm_per_unit)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_page_always_gives_the_same_bytes_and_may_be_empty(writer):
    assert written(writer, busy_page()) == written(writer, busy_page())
    assert written(writer, Page(busy_page().sketch, (), ()))


def test_svg_has_real_elements_that_follow_the_pieces():
    content = written(svg_writer, page := busy_page(0.5, "in"))
    root = ElementTree.fromstring(content)
    tags = [element.tag.rpartition("}")[2] for element in root]
    assert [tags.count(tag) for tag in ("rect", "circle", "ellipse", "title")] == [3, 1, 1, 1]
    assert root.get("width").endswith("in") and content.count(b"dasharray") == 2
    back = read_back(svg, content)
    assert back.mm_per_unit == 0.5 and apart(back.strokes, flattened(page).strokes) < 0.15


def test_a_skewed_rectangle_is_not_forced_square():
    page = busy_page()
    skewed = replace(page.shapes[0], pieces=lines((0, 0), (120, 0), (125, 70), (0, 70), (0, 0)))
    assert b"<rect" not in written(svg_writer, Page(page.sketch, (skewed,), ()))


@pytest.mark.parametrize(("units", "code", "scale"), [("mm", 4, 0.5), ("in", 1, 0.5 / 25.4)])
def test_dxf_is_true_geometry_and_matches_the_svg(units, code, scale):
    document = dxf_of(page := busy_page(0.5, units))
    audit, space = document.audit(), document.modelspace()
    assert not audit.errors and not audit.fixes and document.header["$INSUNITS"] == code
    assert {entity.dxftype() for entity in space.query('*[layer=="SHAPES"]')} == {"LINE", "ARC", "CIRCLE", "ELLIPSE"}
    assert [entity.dxftype() for entity in space.query('*[layer=="INK"]')] == ["LWPOLYLINE", "POINT", "LWPOLYLINE"]
    assert (space[0].rgb, space[0].dxf.lineweight) == ((0xE0, 0x31, 0x31), 158)
    assert len(space.query('*[linetype=="DASHED"]')) == 8 + 3
    shown = read_back(svg, written(svg_writer, page)).strokes
    assert apart([line / scale for line in dxf_lines(document)], shown) < 0.4


def test_dxf_label_cannot_break_the_file():
    document = dxf_of(Page.as_drawn(Sketch([[(0, 0), (1, 1)]], label="é\n  0\nEOF")))
    assert document.header.custom_vars.get("label") == "é  0EOF" and len(document.modelspace()) == 1


def test_excalidraw_has_native_shapes_and_bound_arrows():
    content = written(excalidraw_writer, page := busy_page())
    elements = json.loads(content)["elements"]
    by_id, kinds = {element["id"]: element for element in elements}, [element["type"] for element in elements]
    assert [kinds.count(kind) for kind in ("rectangle", "ellipse", "diamond", "arrow", "line")] == [3, 2, 1, 3, 3]
    arrow = elements[kinds.index("arrow")]
    tail, tip = (by_id[arrow[end]["elementId"]] for end in ("startBinding", "endBinding"))
    assert (tail["type"], tip["type"]) == ("rectangle", "ellipse")
    assert {"id": arrow["id"], "type": "arrow"} in tail["boundElements"]
    binding = arrow["startBinding"]
    assert_allclose([binding["focus"], binding["gap"], *binding["fixedPoint"]], [0, 4, 1, 0.5], atol=0.02)
    plain = replace(page, shapes=tuple(shape for shape in page.shapes if shape.kind != "arrow"))
    assert apart(read_back(excalidraw, written(excalidraw_writer, plain)).strokes, flattened(plain).strokes) < 2


def test_excalidraw_arrows_hold_on_to_polygons_through_an_unseen_box():
    page = busy_page()
    page = replace(page, shapes=(page.shapes[10], replace(page.shapes[2], source=None, target=0, double=True)))
    triangle, box, arrow, *_ = json.loads(written(excalidraw_writer, page))["elements"]
    assert arrow["endBinding"]["elementId"] == box["id"] and arrow["startArrowhead"] == "arrow"
    assert box["strokeColor"] == "transparent" and box["groupIds"] == triangle["groupIds"] != []


def test_excalidraw_freedraw_survives_its_smoothing():
    content = written(excalidraw_writer, Page.as_drawn(Sketch([[(0, 0), (200, 0), (200, 200)], [(9, 9)]])))
    corner, dot = (np.array(element["points"]) for element in json.loads(content)["elements"])
    assert np.abs(np.diff(corner, axis=0)).max() < 5 and len(dot) == 2 and dot[1].all()


def test_png_keeps_colour_width_and_real_size():
    image = png_of(Page.as_drawn(Sketch([[(0, 0), (100, 0)]], colors=["#1971c2"], widths=[2], mm_per_unit=0.5)))
    pixels = np.asarray(image)
    column = pixels[:, image.width // 2]
    assert image.info["dpi"][0] == pytest.approx(300, abs=0.1) and column.min(0).tolist() == [0x19, 0x71, 0xC2]
    assert (255 - column[:, 0]).sum() / (255 - 0x19) == pytest.approx(300 / 25.4, abs=0.4)  # one millimetre


def test_a_pictures_pixels_stay_pixels():
    raster = np.zeros((60, 80), np.uint8)
    raster[10:40, 10:50], raster[50:53, 5:70] = 255, 180
    assert (np.asarray(png_of(Page.as_drawn(sketch_of_raster(raster)))) == 255 - raster).all()
    red = np.full((120, 120, 3), 255, np.uint8)
    red[58:63, 10:110] = 220, 30, 30
    assert_allclose(np.asarray(png_of(Page.as_drawn(sketch_of_image(red))))[60, 60], (220, 30, 30), atol=20)


@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="needs librsvg")
def test_png_and_dxf_render_as_the_svg_does():
    from ezdxf.addons.drawing import Frontend, RenderContext, config, layout
    from ezdxf.addons.drawing.svg import SVGBackend

    def rendered(content, size):
        words = ["rsvg-convert", "-b", "white", "-w", str(size[0]), "-h", str(size[1])]
        return Image.open(io.BytesIO(subprocess.run(words, input=content, capture_output=True, check=True).stdout))

    def ink(image):
        points = np.argwhere(np.asarray(image.convert("L")) < 180)
        return points - points.min(0)

    page = busy_page(0.3, dashed=False)
    drawn, frame, document = png_of(page), frame_of(page), dxf_of(page)
    wanted = rendered(written(svg_writer, page), drawn.size)
    assert np.abs(np.asarray(drawn, int) - np.asarray(wanted.convert("RGB"))).mean() < 0.5
    white = config.Configuration(background_policy=config.BackgroundPolicy.WHITE)
    Frontend(RenderContext(document), backend := SVGBackend(), white).draw_layout(document.modelspace())
    sheet = layout.Page(frame.width * 0.3, frame.height * 0.3, layout.Units.mm)
    cad = rendered(backend.get_string(sheet, settings=layout.Settings(fit_page=False)).encode(), drawn.size)
    for some, others in (ink(cad), ink(wanted)), (ink(wanted), ink(cad)):
        assert np.quantile(KDTree(others).query(some[::7])[0], 0.99) < 3
