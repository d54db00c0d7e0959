import base64
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from browser import browser_page, chromium  # noqa: F401
from doodles import doodles, save_as_pictures
from PIL import Image

import sketchwise as sw

ODD_LABELS = {"ring": "<b id=odd>tea & café</b>", "house": "../up", "zigzag": '"><script>throw 1</script>'}


def pictures_in(page):
    return [base64.b64decode(text) for text in re.findall(r'base64,([^"]+)"', page.read_text())]


def test_pictures_are_shown_as_their_originals_with_their_names(run, tmp_path):
    folder = save_as_pictures(doodles(3), tmp_path / "private-folder")
    archive = shutil.make_archive(str(tmp_path / "set"), "zip", folder)
    for data in folder, archive:  # the second replaces the first
        assert run("explore", data, "-o", tmp_path / "report").status == 0
        page = tmp_path / "report/index.html"
        assert (folder / "ring/ring-1.png").read_bytes() in pictures_in(page)
        assert '"ring/ring-1.png"' in page.read_text() and str(tmp_path) not in page.read_text()


def test_a_photo_is_shown_upright_in_colour_and_without_its_metadata(run, tmp_path):
    ink = sw.render(doodles(1)[1:2], sw.RenderSettings(size=400, margin=0.2))[0, :, 50:350, 0]
    (exif := Image.Exif()).update({0x0112: 6, 0x010E: "taken at my house"})
    Image.fromarray(np.dstack([np.full_like(ink, 255), 255 - ink, 255 - ink])).save(tmp_path / "a.jpg", exif=exif)
    assert run("explore", tmp_path / "a.jpg", "-o", tmp_path / "report").status == 0
    shown = next(content for content in pictures_in(tmp_path / "report/index.html") if content.startswith(b"\xff\xd8"))
    image = Image.open(io.BytesIO(shown))
    assert image.size == (320, 240) and image.mode == "RGB" and b"my house" not in shown


def test_the_command_the_json_and_python_agree(run, tmp_path):
    sw.write(doodles(4), data := tmp_path / "set.ndjson")
    (printed,) = run("explore", data, "-o", tmp_path / "report", "--json").rows
    assert printed == json.loads((tmp_path / "report/report.json").read_text()) == sw.explore(sw.read(data)).to_json()
    (bare,) = run("explore", data, "-o", tmp_path / "report", "--json", "--no-labels").rows
    assert [kind["label"] for kind in bare["classes"]] == [None]


def test_a_report_inside_its_collection_is_not_taken_for_sketches(run, tmp_path):
    save_as_pictures(doodles(1), tmp_path)
    first, second = (run("explore", tmp_path, "-o", tmp_path / "report", "--json") for _ in range(2))
    assert second.status == 0 and first.rows == second.rows


def test_a_bad_row_is_reported_and_the_rest_explored(run, tmp_path):
    sw.write(doodles(1), data := tmp_path / "set.ndjson")
    data.write_text(data.read_text() + "{\n")
    outcome = run("explore", data, "-o", tmp_path / "report")
    assert outcome.status == 1 and "set.ndjson:4" in outcome.err
    assert "set.ndjson:4" in (tmp_path / "report/index.html").read_text()


@pytest.mark.parametrize("name", ["notes.txt", "classes/mine.html", "index.html"])
def test_nothing_of_the_users_is_replaced(run, tmp_path, name):
    sw.write(doodles(1), data := tmp_path / "set.ndjson")
    run("explore", data, "-o", out := tmp_path / "report")
    (out / name).write_text("mine")
    assert run("explore", data, "-o", out).status == 2 and (out / name).read_text() == "mine"


@pytest.mark.parametrize("out", [".", "-"])
def test_a_report_goes_neither_over_the_working_folder_nor_down_a_pipe(run, tmp_path, monkeypatch, out):
    sw.write(doodles(1), data := tmp_path / "set.ndjson")
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    assert run("explore", data, "-o", out).status == 2 and Path.cwd() == here and not list(here.iterdir())


def test_the_report_in_a_browser(browser_page, tmp_path):  # noqa: F811
    page, fetched = browser_page, []
    sketches = [sketch.replace(label=ODD_LABELS[sketch.label], id=f"<i>{sketch.id}") for sketch in doodles(8)]
    sketches[1] = sketches[1].replace(label=ODD_LABELS["ring"])
    (found := sw.explore(sketches)).save(tmp_path / "report", "<u>Mine")
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((tmp_path / "report/index.html").as_uri())
    assert page.inner_text("h1") == "<u>Mine" and page.locator("#odd, i, u").count() == 0
    assert page.locator(".cards li > a").all_inner_texts() == [kind.label for kind in found.classes]
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert "looks like ../up" in page.inner_text("#suspects")

    page.select_option("#spotlight", label="../up")
    assert page.locator(".map div:not(.dimmed)").count() == 7
    page.locator(".map div:not(.dimmed)").first.click()
    assert page.inner_text("dialog p").startswith("../up · <i>house-")
    page.keyboard.press("Escape")

    page.fill("#filter", "CAFÉ")
    page.click(".cards li:visible .play")
    page.wait_for_function("document.querySelector('audio').duration === 2")
    page.click(".cards li:visible > a")
    page.wait_for_url("**/classes/*.html")
    assert page.inner_text("h1") == ODD_LABELS["ring"] and page.locator(".way").count() >= 1
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert all(address.startswith((Path(tmp_path).as_uri(), "data:")) for address in fetched)
