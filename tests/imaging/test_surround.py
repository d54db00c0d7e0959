import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import sketchwise as sw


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
