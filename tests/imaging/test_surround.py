from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scenes import photographed

import sketchwise as sw
from sketchwise.imaging.masks import mapped
from sketchwise.imaging.surround import without_surround


def canvas():
    page = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(page).line([(60, 50), (60, 150), (240, 150)], "black", 4)
    return page


def bounds_of(image):
    return np.array(sw.sketch_of_image(image).bounds)


@pytest.mark.parametrize(
    ("bars", "color"), [((0, 150, 0, 150), "black"), ((40, 0, 40, 0), "black"), ((0, 30, 0, 0), "#e0e0e0")]
)
def test_bars_are_no_ink(bars, color):
    assert bounds_of(ImageOps.expand(canvas(), bars, color)) == pytest.approx(bounds_of(canvas()) + bars[:2] * 2, abs=1)


def test_a_windows_shadow_is_no_ink():
    shot = Image.new("RGBA", (400, 300))
    ImageDraw.Draw(shot).rectangle((50, 60, 350, 260), (0, 0, 0, 120))
    shot = shot.filter(ImageFilter.GaussianBlur(15))
    shot.paste(canvas(), (50, 50))
    assert bounds_of(shot) == pytest.approx(bounds_of(canvas()) + 50, abs=1)


@pytest.mark.parametrize(("depth", "color"), [(4, "black"), (30, "green")], ids=["line", "grass"])
def test_what_is_drawn_along_the_edge_stays(depth, color):
    assert bounds_of(ImageOps.expand(canvas(), (0, 0, 0, depth), color))[3] > 199


def test_a_dark_canvas_has_bars_too():
    dark = ImageOps.invert(canvas()).point(lambda level: max(level, 40))
    assert bounds_of(ImageOps.expand(dark, (0, 60), "black")) == pytest.approx((60, 110, 240, 210), abs=3)


@pytest.mark.parametrize(("margins", "color"), [((30, 30, 30, 200), "white"), ((0, 200, 0, 200), "black")])
def test_a_photo_between_plain_margins(margins, color):
    photo = Image.fromarray(photographed(np.asarray(canvas()) * 0.85, np.random.default_rng(0)))
    (stroke,) = sw.sketch_of_image(ImageOps.expand(photo, margins, color)).strokes
    assert [*stroke.min(0), *stroke.max(0)] == pytest.approx(bounds_of(canvas()) + margins[:2] * 2, abs=3)


def test_a_slanting_sheet_between_margins_leads_back_to_the_whole_picture():
    photo = Image.open(Path(__file__).parents[2] / "examples" / "cat.jpg")
    plain, padded = (sw.sketch_of_image(image) for image in (photo, ImageOps.expand(photo, 100, "white")))
    ink, moved = (mapped(each.ink.points, each.info.picture.homography) for each in (plain, padded))
    assert moved.min(0) - 100 == pytest.approx(ink.min(0), abs=3)


def test_a_thick_line_along_the_edge_is_no_bar_when_it_is_all_the_ink():
    page = Image.new("L", (210, 210), "white")
    ImageDraw.Draw(page).line([(4, 0), (4, 210)], "black", 16)
    ImageDraw.Draw(page).line([(14, 10), (14, 90)], "black", 8)
    assert without_surround(np.asarray(page)) is None
