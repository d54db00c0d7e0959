import base64
import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sketchwise.core.errors import InputError, NoInkError
from sketchwise.formats import excalidraw, tldraw
from sketchwise.formats.sources import Source
from sketchwise.formats.tldraw_paths import geo_lines


def scene(*elements):
    (sketch,) = excalidraw.read(Source.of_bytes("a.excalidraw", json.dumps({"elements": elements}).encode()))
    return sketch


def tldr(content):
    return list(tldraw.read(Source.of_bytes("a.tldr", json.dumps(content).encode())))


def board(*records, version=2, pages="p"):
    listed = [{"typeName": "page", "id": page, "index": page} for page in pages]
    return tldr({"schema": {"sequences": {"com.tldraw.shape.draw": version}}, "records": [*records, *listed]})


def shape(id, kind, props=(), **fields):
    return {"typeName": "shape", "id": id, "type": kind, "index": id, "parentId": "p", "props": dict(props)} | fields


def packed(*arrays):
    return base64.b64encode(b"".join(array.tobytes() for array in arrays)).decode()


def test_excalidraw_freedraw(caplog):
    pen = {"type": "freedraw", "x": 10, "y": 20, "points": [[0, 0], [4, 0]], "strokeColor": "#e03131", "opacity": 50}
    pressed = pen | {"simulatePressure": False, "pressures": [0.2, 0.9], "angle": math.pi / 2}
    dot, text = pen | {"points": [[0, 0], [1e-4, 1e-4]]}, {"type": "text"}
    sketch = scene(pen, pressed, dot, pen | {"isDeleted": True}, text, text, {"type": "frame"})
    assert_allclose(np.concatenate(sketch.strokes), [(10, 20), (14, 20), (12, 18), (12, 22), (10, 20)])
    assert sketch.pressures[0] is None and sketch.pressures[1].tolist() == [0.2, 0.9]
    assert sketch.colors[0] == "#e0313180" and caplog.text.count("left out") == 1


@pytest.mark.parametrize("kind", ["rectangle", "ellipse", "diamond"])
def test_excalidraw_shapes_turn_about_their_middle(kind):
    sketch = scene({"type": kind, "x": 0, "y": 40, "width": 100, "height": 20, "angle": math.pi / 2, "roundness": {}})
    assert_allclose(sketch.bounds, (40, 0, 60, 100), atol=1e-9)
    assert_allclose(sketch.strokes[0][0], sketch.strokes[0][-1])


def test_excalidraw_arrows_have_heads_and_lines_do_not():
    arrow = {"type": "arrow", "points": [[0, 0], [100, 0]]}
    shaft, head = scene(arrow).strokes
    assert_allclose(head, [(76.5, -8.55), (100, 0), (76.5, 8.55)], atol=0.01)
    assert len(scene(arrow | {"startArrowhead": "circle_outline"}).strokes) == 3
    assert len(scene(arrow | {"endArrowhead": None}, arrow | {"type": "line"}).strokes) == 2
    assert len(scene({"type": "draw", "points": [[0, 0], [50, 50], [100, 0]]}).strokes[0]) > len(shaft) + 10


def test_excalidraw_faults_are_placed():
    with pytest.raises(InputError, match=r"element 1: .*\$\.x"):
        scene({"type": "text"}, {"type": "line", "x": "left"})
    with pytest.raises(NoInkError):
        scene({"type": "text"}, {"type": "rectangle", "strokeColor": "transparent"})


ROWS = np.array([(0, 0, 0.25), (1, 2, 0.5), (3, 1, 0.75)])
STEPS = np.diff(ROWS, axis=0).astype("<f2")


@pytest.mark.parametrize(
    ("version", "segment"),
    [
        (1, {"points": [dict(zip("xyz", row, strict=True)) for row in ROWS.tolist()]}),
        (3, {"points": packed(ROWS.astype("<f2"))}),
        (4, {"path": packed(ROWS[0].astype("<f4"), STEPS)}),
        (5, {"path": packed(ROWS[0, :2].astype("<f4"), STEPS[:, :2]), "dim": 2}),
        (6, {"path": "AAyB" + "oGwMA" + "oG3SA"}),
    ],
)
def test_tldraw_points_in_every_encoding(version, segment):
    (sketch,) = board(shape("a", "draw", {"segments": [segment], "isPen": True, "scaleY": 2}), version=version)
    assert_allclose(sketch.strokes[0], ROWS[:, :2] * (1, 2))
    assert sketch.pressures[0] is None if "dim" in segment else sketch.pressures[0].tolist() == [0.25, 0.5, 0.75]


def test_tldraw_groups_frames_and_pages(caplog):
    box = {"w": 10, "h": 15, "growY": 5, "color": "red", "text": "hello"}
    first, third = board(
        shape("a", "frame", x=100, rotation=math.pi / 2),
        shape("b", "group", parentId="a", x=50, opacity=0.5),
        shape("c", "geo", box, parentId="b"),
        shape("d", "geo", box, parentId="r"),
        shape("e", "geo", box, parentId="e"),
        pages="rqp",
    )
    assert_allclose(first.bounds, (80, 50, 100, 60))
    assert (first.id, third.id, first.colors) == ("a.tldr:1", "a.tldr:3", ("#e0313180",))
    assert caplog.text.count("typed text") == 1


@pytest.mark.parametrize("as_records", [False, True])
def test_tldraw_tied_arrows_stop_at_their_shapes(as_records):
    boxes = [shape(id, "geo", {"w": 100, "h": 100}, x=x) for id, x in (("a", 0), ("b", 300))]
    ties = {"start": "a", "end": "b"}
    aim = {"normalizedAnchor": {"x": 0.1, "y": 0.1}, "isPrecise": False}
    if as_records:
        tie = {"typeName": "binding", "type": "arrow", "fromId": "c"}
        more = [tie | {"id": end, "toId": to, "props": aim | {"terminal": end}} for end, to in ties.items()]
        more.append(shape("c", "arrow"))
    else:
        more = [shape("c", "arrow", {end: aim | {"boundShapeId": to} for end, to in ties.items()})]
    *_, shaft, head = board(*boxes, *more)[0].strokes
    assert_allclose([*shaft, head[1]], [(100, 50), (286.5, 50), (286.5, 50)])


def test_tldraw_bent_and_elbow_arrows():
    assert_allclose(board(shape("a", "arrow", {"end": {"x": 100}, "bend": 50}))[0].bounds[3], 50, atol=0.1)
    elbow = board(shape("a", "arrow", {"end": {"x": 100, "y": 40}, "kind": "elbow"}))[0].strokes[0]
    assert elbow.tolist() == [[0, 0], [50, 0], [50, 40], [100, 40]]


@pytest.mark.parametrize(
    "props",
    [
        {"handles": {"end": {"x": 9, "index": "a2"}, "start": {"x": 1, "index": "a1"}}},
        {"handles": {"a2": {"x": 9}, "a1": {"x": 1}}},
        {"points": [{"x": 1}, {"x": 9}]},
        {"points": {"b": {"x": 1, "index": "a1"}, "a": {"x": 9, "index": "a2"}}},
    ],
)
def test_tldraw_lines_in_every_version(props):
    assert board(shape("a", "line", props))[0].strokes[0].tolist() == [[1, 0], [9, 0]]


GEOS = """rectangle ellipse oval triangle diamond pentagon hexagon octagon star rhombus rhombus-2 trapezoid arrow-left
    arrow-right arrow-up arrow-down x-box check-box heart cloud"""


@pytest.mark.parametrize("geo", GEOS.split())
def test_tldraw_ready_made_shapes_are_closed_and_fill_their_box(geo):
    outline = geo_lines(geo, 200, 100)[0]
    assert_allclose([outline.min(0), outline.max(0), outline[-1] - outline[0]], [(0, 0), (200, 100), (0, 0)], atol=1)


def test_tldraw_1():
    handles = {"start": {"point": [0, 0]}, "bend": {"point": [50, 0]}, "end": {"point": [100, 0]}}
    shapes = {
        "b": {"type": "draw", "point": [5, 5], "childIndex": 2, "points": [[0, 0, 0.2], [1, 1, 0.4]]},
        "a": {"type": "ellipse", "point": [0, 0], "childIndex": 1, "radius": [20, 10], "rotation": math.pi / 2},
        "c": {"type": "arrow", "point": [0, 0], "childIndex": 3, "handles": handles, "decorations": {"end": "arrow"}},
    }
    (sketch,) = tldr({"document": {"pages": {"page": {"shapes": shapes}}}})
    oval, pen, _, head = sketch.strokes
    assert_allclose([oval.min(0), *pen, head[1]], [(10, -10), (5, 5), (6, 6), (100, 0)])
    assert sketch.pressures[1].tolist() == [0.2, 0.4]


def test_a_damaged_tldraw_page_spoils_no_other():
    bad, good = board(shape("a", "draw", {"segments": [{"path": "AAA"}]}), shape("b", "geo", parentId="q"), pages="pq")
    assert "a.tldr:1: a: its packed points" in bad.error and len(good.strokes) == 1
    with pytest.raises(NoInkError):
        board(shape("a", "text"))
    with pytest.raises(InputError, match="not a tldraw"):
        tldr([1])


@pytest.mark.parametrize("version", [4, 6])
def test_empty_strokes_and_huge_numbers(version):
    empty, bent = (
        shape("a", "draw", {"segments": [{"path": ""}]}),
        shape("b", "arrow", {"end": {"x": 1}, "bend": 1e308}),
    )
    assert board(empty, bent, version=version)[0].strokes[0].tolist() == [[0, 0], [1, 0]]
    assert len(scene({"type": "freedraw"}, {"type": "ellipse", "width": 5, "angle": 1e308}).strokes) == 1
