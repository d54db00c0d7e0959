from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import scenes
from PIL import Image
from scenes import PAPER, as_bytes, box, circle, coverage, inked, on_desk, photographed, ruled

from sketchwise.core.errors import InputError, LimitError, NoInkError, UsageError
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.masks import mapped
from sketchwise.imaging.pictures import sketch_of_image
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.imaging.ruling import to_ruling

SIZE = (500, 400)
HOUSE = [box(120, 180, 380, 360), np.array([(100, 180), (250, 40), (400, 180), (100, 180)]), circle(250, 270, 40)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def likeness(sketch, strokes=HOUSE):
    """The cosine between small renderings of the two."""
    one, two = render(Sketches([sketch, Sketch(strokes)]), RenderSettings(pen=0.035)).reshape(2, -1).astype(float)
    return one @ two / np.linalg.norm(one) / np.linalg.norm(two)


def page(strokes=HOUSE, paper=PAPER, pen=scenes.PEN, size=SIZE):
    return inked(paper, coverage(strokes, size, 3), pen)


def sides(sketch):
    return np.ptp(sketch.ink.points, axis=0)


@pytest.mark.parametrize("style", scenes.STYLES)
def test_every_style_gives_the_drawing_back(style, rng):
    assert likeness(sketch_of_image(scenes.picture(HOUSE, style, rng))) > 0.95


@pytest.mark.parametrize("style", ["flat fills", "crayon"])
def test_the_raster_keeps_the_colouring(style, rng):
    assert (sketch_of_image(scenes.picture(HOUSE, style, rng)).raster > 0).mean() > 0.1


def test_flat_colours_with_no_pen_give_their_borders():
    pixels = np.full((400, 500, 3), 255, np.uint8)
    pixels[100:300, 100:250], pixels[100:300, 250:400] = (250, 215, 70), (200, 40, 40)
    assert likeness(sketch_of_image(pixels), [box(100, 100, 400, 300), [(250, 100), (250, 300)]]) > 0.95


BLANKS = {
    "white": lambda rng: np.full((200, 200), 255, np.uint8),
    "black": lambda rng: np.zeros((200, 200, 3), np.uint8),
    "clear": lambda rng: np.zeros((200, 200, 4), np.uint8),
    "ramp": lambda rng: as_bytes(np.tile(np.linspace(90, 250, 400), (300, 1))),
    "noisy": lambda rng: as_bytes(rng.normal(200, 14, (300, 400))),
    "shaded": lambda rng: photographed(np.full((400, 500, 3), PAPER), rng, noise=8, shade=0.35),
    "dusty": lambda rng: as_bytes(rng.normal(235, 4, (300, 400)) - 200 * (rng.random((300, 400)) < 3e-4)),
    "squared": lambda rng: photographed(ruled(SIZE, 25), rng),
    "lined": lambda rng: photographed(ruled(SIZE, 25, squared=False), rng),
    "on a desk": lambda rng: photographed(on_desk(np.full((400, 500, 3), PAPER), (640, 480), rng, turn=7)[0], rng),
}


@pytest.mark.parametrize("kind", BLANKS)
def test_a_blank_picture_has_no_ink(kind, rng):
    with pytest.raises(NoInkError, match="no ink"):
        sketch_of_image(BLANKS[kind](rng))


def test_specks_on_a_noisy_scan_are_not_strokes(rng):
    scan = 235 - 200 * coverage([[(20, 100), (180, 100)]], (200, 200), 5)[..., 0] + rng.normal(0, 8, (200, 200))
    scan[rng.random(scan.shape) < 1e-3] = 30
    (stroke,) = sketch_of_image(as_bytes(scan)).strokes
    assert stroke[:, 1] == pytest.approx(100, abs=1.5)


@pytest.mark.parametrize(
    "pose",
    [{}, {"swing": 12, "turn": -10, "focal": 0.9}, {"tilt": 0, "swing": 30}, {"turn": 8, "share": 0.95}],
    ids=str,
)
def test_a_sheet_is_straightened_to_its_true_proportions(pose, rng):
    view, to_view = on_desk(page([box(100, 100, 400, 300)], size=(566, 400)), (800, 600), rng, **pose)
    sketch = sketch_of_image(photographed(view, rng))
    (stroke,) = sketch.strokes
    assert np.divide(*sides(sketch)) == pytest.approx(1.5, rel=0.015)
    on_page = mapped(stroke, np.linalg.inv(to_view) @ sketch.info.picture.homography)
    assert [*on_page.min(0), *on_page.max(0)] == pytest.approx([100, 100, 400, 300], abs=2)


@pytest.mark.parametrize(
    ("paper", "pen", "desk"), [((250, 235, 120), (30, 30, 40), (240,) * 3), ((40, 60, 50), (230,) * 3, (220, 210, 200))]
)
def test_a_sheet_may_be_darker_than_what_is_round_it(paper, pen, desk, rng):
    view = on_desk(page(paper=paper, pen=pen), (700, 560), rng, desk=desk, grain=0, turn=8)[0]
    assert likeness(sketch_of_image(photographed(view, rng))) > 0.95


@pytest.mark.parametrize("fill", [PAPER, (250, 215, 70)])
def test_a_drawn_box_is_no_sheet(fill, rng):
    strokes, paper = [box(50, 50, 450, 350), circle(250, 200, 50)], np.full((400, 500, 3), PAPER)
    paper[50:350, 50:450] = fill
    sketch = sketch_of_image(photographed(page(strokes, paper), rng))
    assert sketch.info.picture.homography is None
    assert likeness(sketch, strokes) > 0.95


def test_ink_beyond_a_straight_shadow_is_kept(rng):
    pixels = page([circle(120, 200, 80), circle(380, 200, 80)])
    pixels[:, 250:] *= 0.55
    assert len(sketch_of_image(photographed(pixels, rng)).strokes) == 2


def test_a_drawn_grid_is_ink(rng):
    grid = [[(x, 40), (x, 360)] for x in range(90, 411, 40)] + [[(90, y), (410, y)] for y in range(40, 361, 40)]
    assert likeness(sketch_of_image(photographed(page(grid, pen=(130, 130, 130)), rng)), grid) > 0.9


def test_a_line_drawn_along_the_ruling_is_ink(rng):
    strokes = [box(62.5, 62.5, 437.5, 337.5)]
    assert likeness(sketch_of_image(photographed(page(strokes, ruled(SIZE, 25)), rng)), strokes) > 0.97


@pytest.mark.parametrize("share", [0.8, 1.6], ids=["whole sheet", "no edge in view"])
def test_squared_paper_gives_scale_and_perspective(share, rng):
    sheet = page([box(250, 230, 650, 510)], ruled((900, 760), 20, width=1.5), size=(900, 760))
    view, to_view = on_desk(sheet, (1100, 850), rng, swing=8, turn=6, share=share)
    sketch = to_ruling(sketch_of_image(photographed(view, rng)).replace(label="plate"), 5)
    assert sides(sketch) * sketch.mm_per_unit == pytest.approx([100, 70], rel=0.01)
    assert (np.array(sketch.bounds) * sketch.mm_per_unit + 2.5) % 5 == pytest.approx(2.5, abs=0.5)
    on_page = mapped(sketch.ink.points, np.linalg.inv(to_view) @ sketch.info.picture.homography)
    assert on_page.min(0) == pytest.approx([250, 230], abs=2)
    columns, rows = (sketch.ink.points / sketch.info.picture.pixel_size).astype(int).T
    assert np.median(sketch.raster[rows, columns]) > 128
    assert sketch.label == "plate"


def test_measuring_needs_squared_paper(rng):
    lined = sketch_of_image(photographed(page(paper=ruled(SIZE, 25, squared=False)), rng))
    for sketch in Sketch(HOUSE), sketch_of_image(photographed(page(), rng)), lined:
        with pytest.raises(InputError, match="no squared paper"):
            to_ruling(sketch, 5)
    with pytest.raises(UsageError):
        to_ruling(lined, 0)


def test_arrays_may_hold_any_range_of_levels():
    ink = coverage(HOUSE, SIZE, 3)
    for array in ink, ink[..., 0] > 0.5, (65535 * (1 - ink)).astype(np.uint16), (255 * ink).astype(int):
        assert likeness(sketch_of_image(array)) > 0.98


@pytest.mark.parametrize(
    "array", [np.zeros(9), np.zeros((9, 9, 7)), np.zeros((0, 9)), np.eye(6, 60000), np.full((9, 9), np.nan)]
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(InputError):
        sketch_of_image(array)


def test_a_texture_is_refused_before_it_is_traced():
    weave = np.tile(np.eye(3, dtype=bool), (500, 500))
    with pytest.raises(LimitError, match="not a drawing"):
        sketch_of_image(~np.pad(weave, 200))


@pytest.mark.parametrize("shape", [(5, 300), (300, 10)])
def test_the_grain_of_a_narrow_strip_is_not_ink(shape):
    with pytest.raises(NoInkError, match="too narrow"):
        sketch_of_image(np.random.default_rng(0).normal(200, 8, shape).astype(np.uint8))


def test_a_coloured_wall_on_a_dark_page_is_no_sheet():
    page = np.full((600, 800, 3), (17, 34, 51), np.uint8)
    wall, roof = [(250, 285), (552, 285), (550, 500), (252, 505)], [(232, 282), (400, 110), (570, 285)]
    door = [(372, 390), (436, 392), (434, 500), (370, 502)]
    for corners, color in (wall, (255, 215, 0)), (roof, (255, 0, 0)), (door, (165, 42, 42)):
        cv2.fillPoly(page, [np.array(corners)], color)
        cv2.polylines(page, [np.array(corners)], True, (255, 255, 255), 4)
    assert sketch_of_image(page).bounds == pytest.approx((232, 110, 570, 505), abs=8)


@pytest.mark.parametrize("pen", [(0, 0, 0), (200, 30, 30)])
def test_a_palette_gives_what_its_colours_would(pen):
    indexed = Image.fromarray(as_bytes(page(paper=(255, 255, 255), pen=pen))).quantize(16)
    one, two = sketch_of_image(indexed), sketch_of_image(indexed.convert("RGB"))
    assert np.array_equal(one.ink.points, two.ink.points)
    assert (one.colors, one.widths) == (two.colors, two.widths)


def test_pictures_are_traced_alike_in_several_threads(rng):
    pictures = [scenes.picture(HOUSE, style, rng) for style in scenes.STYLES]

    def traced(picture):
        return sketch_of_image(picture).ink.points.tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(traced, pictures)) == list(map(traced, pictures))
