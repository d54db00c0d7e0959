import pytest
from tidy_hand import EXAMPLE, box

import sketchwise as sw
from sketchwise.apps.server.earlier import Shape
from sketchwise.formats.rows import row_of

LINE = {"type": "line", "start": [0, 0], "end": [9, 9]}
BOXES = row_of(sw.Sketch([box(0, 200, 120), box(300, 200, 120)]))


def test_shapes_come_back_from_json_as_they_were():
    for shape in sw.tidy(sw.read(EXAMPLE)[0]).shapes:
        assert Shape.model_validate(shape.to_json()).built().to_json() == shape.to_json()


def test_a_client_that_applies_the_changes_has_what_python_has(api):
    strokes, page, shapes, next_id = sw.read(EXAMPLE)[0].strokes[:30], sw.LivePage(), {}, 0
    for count, stroke in enumerate(strokes, 1):
        body = row_of(sw.Sketch(strokes[:count])) | {"shapes": list(shapes.values()), "next_id": next_id}
        change = api.post("live", json=body).json()
        assert change == page.add([stroke]).to_json()
        shapes = {id: shape for id, shape in shapes.items() if id not in change["removed"]}
        shapes |= {shape["id"]: shape for shape in change["added"] + change["updated"]}
        next_id += len(change["added"])
    assert shapes


@pytest.mark.parametrize(
    ("shapes", "new", "why"),
    [
        ([], 3, "only 2 strokes"),
        ([{"kind": "line", "strokes": [0]}], 1, "shapes.0.pieces"),
        ([{"kind": "line", "strokes": [1], "pieces": [LINE]}], 1, "has stroke 1"),
        ([{"kind": "line", "strokes": [0], "pieces": [LINE]}] * 2, 1, "in both"),
        ([{"kind": "arrow", "strokes": [0], "pieces": [LINE]}], 1, "shaft"),
    ],
)
def test_shapes_that_do_not_fit_the_page_are_refused(api, shapes, new, why):
    reply = api.post("live", json=BOXES | {"shapes": shapes}, params={"new": new})
    assert reply.status_code == 422 and why in reply.json()["error"]


def test_a_shape_with_no_extent_is_passed_over(api):
    speck = {"kind": "rectangle", "strokes": [0], "pieces": [LINE | {"end": [0, 0]}]}
    assert [shape["id"] for shape in api.post("live", json=BOXES | {"shapes": [speck]}).json()["added"]] == [1]


def test_a_symbol_that_tidy_found_stays(api):
    symbol = {"kind": "symbol", "strokes": [0], "pieces": [LINE, {"type": "dot", "center": [20, 5]}]}
    body = BOXES | {"shapes": [symbol]}
    change = api.post("live", json=body).json()
    assert (change["removed"], [shape["strokes"] for shape in change["added"]]) == ([], [[1]])
    for format in "svg", "dxf", "excalidraw":
        assert api.post("live", json=body, params={"format": format}).status_code == 200
