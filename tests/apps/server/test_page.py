"""The page in Chromium, drawn on with the pointer."""

import json
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from browser import browser_page, chromium  # noqa: F401
from drawn_parts import figure, ring
from drawn_symbols import SYMBOLS

import sketchwise as sw

expect = pytest.importorskip("playwright.sync_api").expect
PATIENCE = 120_000  # milliseconds
pytestmark = pytest.mark.usefixtures("warm_server")
expect.set_options(timeout=PATIENCE)

BOX = [(100, 100), (300, 102), (301, 220), (99, 221), (101, 104)]
PHOTO = Path(__file__).parents[3] / "examples" / "cat.jpg"


def ready(page):
    """The scripts wait for the stored ink, so they can end after the page has loaded."""
    page.set_default_timeout(PATIENCE)
    page.wait_for_selector("body.ready")
    return page


def opened(page, server):
    page.goto(server, timeout=PATIENCE)
    return ready(page)


def reload(page):
    page.reload()
    ready(page)


@pytest.fixture
def page(browser_page, server):  # noqa: F811
    asked = []
    browser_page.on("request", lambda request: asked.append(request.url))
    yield opened(browser_page, server)
    assert all(url.removeprefix("blob:").startswith(server) for url in asked)


def draw(page, *strokes, lift=True):
    frame = page.locator("#board").bounding_box()
    for stroke in strokes:
        first, *rest = (np.add(stroke, (frame["x"], frame["y"]))).tolist()
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point, steps=3 if len(rest) < 6 else 1)
        if lift:
            page.mouse.up()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def view(page, name):
    page.get_by_role("tab", name=name).click()


def ink(page):
    return page.locator("#ink path")


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path := Path(download.value.path()).with_name(download.value.suggested_filename))
    return path


def test_guesses_come_while_the_pen_is_down_and_each_view_shows_its_result(page):
    draw(page, BOX, lift=False)
    expect(page.locator("#guesses li")).to_have_count(5)
    page.mouse.up()
    view(page, "Tidy")
    expect(page.locator("#tidy-found")).to_contain_text("rectangle")
    draw(page, ring(500, 160, 60))
    expect(page.locator("#overlay .shape")).to_have_count(2)
    page.fill("[name=width]", "wide")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("width")
    view(page, "Pieces")
    expect(page.locator("#overlay .line")).to_have_count(4)
    expect(page.locator("#pieces-found")).to_contain_text("vertex4")

    press(page, "Clear")
    view(page, "Parts")
    expect(page.locator("#part-classes")).to_contain_text("face")
    view(page, "Draw")
    draw(page, *(stroke[:: 1 + len(stroke) // 20] * 2 + 100 for stroke in figure("face").strokes))
    view(page, "Parts")
    expect(page.locator("#parts-found")).to_contain_text("eye")
    assert page.locator("#overlay .part").count() == page.locator("#parts-found li").count() > 1
    with page.expect_request("**/api/explain?label=*"):
        page.locator("#guesses button").nth(1).click()


def test_a_box_grows_as_it_is_drawn_and_one_undo_brings_its_ink_back(page):
    shapes, covered, found = page.locator("#overlay .shape"), page.locator("#ink .covered"), page.locator("#tidy-found")

    def draw_and_wait(*strokes):
        for stroke in strokes:
            with page.expect_response("**/api/live*"):
                draw(page, stroke)
            expect(found).to_have_attribute("aria-busy", "false")

    view(page, "Tidy")
    draw_and_wait(ring(560, 160, 60))
    circle = shapes.get_attribute("d")
    draw_and_wait(*pairwise(BOX))
    expect(found.locator("li")).to_have_text(["circle1", "rectangle1"])
    expect(covered).to_have_count(5)

    press(page, "Undo")
    expect(covered).to_have_count(1)
    expect(ink(page)).to_have_count(5)
    press(page, "Redo")
    expect(covered).to_have_count(5)
    press(page, "Undo")
    reload(page)
    draw_and_wait([(310, 160), (495, 161)], [(475, 147), (495, 161), (475, 174)])
    expect(found.locator("li")).to_have_text(["circle1", "arrow1"])  # the box stays as drawn
    assert shapes.first.get_attribute("d") == circle

    press(page, "Download")
    saved = downloaded(page, page.locator("[data-route=tidy] [value=excalidraw]"))
    kinds = sorted(element["type"] for element in json.loads(saved.read_text())["elements"])
    assert kinds == ["arrow", "ellipse", *["freedraw"] * 4]


def test_history_and_ink_outlive_a_reload_and_another_tab(page, server):
    draw(page, BOX, [(400, 100), (400, 200)], [(450, 100), (450, 200)])
    press(page, "Eraser")
    draw(page, [(380, 150), (470, 150)])
    expect(ink(page)).to_have_count(1)
    press(page, "Undo")
    expect(ink(page)).to_have_count(3)
    drawn = page.inner_html("#ink")

    other = opened(page.context.new_page(), server)
    press(other, "Clear")
    reload(page)
    expect(ink(page)).to_have_count(3)
    assert page.inner_html("#ink") == drawn
    press(page, "Redo")
    press(page, "Clear")
    reload(page)
    press(page, "Undo")
    expect(ink(page)).to_have_count(1)


def test_closing_a_duplicate_tab_does_not_put_its_older_ink_back(page, server):
    draw(page, BOX)
    with page.expect_popup() as popup:  # like "Duplicate tab", this copies the session's storage
        page.evaluate("void open(location.href)")
    expect(ink(twin := ready(popup.value))).to_have_count(1)
    draw(page, [(400, 100), (400, 200)])
    for tab in page, twin:
        tab.goto(f"{server}/page/logo.svg")
    assert ink(opened(page.context.new_page(), server)).count() == 2


def test_a_late_reply_does_not_come_back_over_newer_ink(page):
    held = []

    def question():
        for _ in range(PATIENCE // 20):
            if held:
                break
            page.wait_for_timeout(20)
        return held.pop(0)

    view(page, "Tidy")
    page.route("**/api/live*", lambda route: held.append(route))
    draw(page, BOX)
    older = question()
    press(page, "Clear")
    draw(page, ring(500, 160, 60))
    assert not held
    older.continue_()
    newer = question()  # it follows the answer to the older
    assert page.locator("#overlay .shape").count() == 0
    newer.continue_()
    expect(page.locator("#tidy-found li")).to_have_text(["circle1"])


def test_files_come_in_by_the_button_a_drop_and_a_paste(page):
    draw(page, BOX)
    with page.expect_file_chooser() as chooser:
        press(page, "Open")
    chooser.value.set_files(PHOTO)
    expect(ink(page)).to_have_count(len(sw.read(PHOTO)[0].strokes))
    press(page, "Undo")
    expect(ink(page)).to_have_count(1)

    hand_over = """([kind, name, text]) => {
        const data = new DataTransfer();
        data.items.add(new File([text], name));
        const Kind = kind === "drop" ? DragEvent : ClipboardEvent;
        dispatchEvent(new Kind(kind, {dataTransfer: data, clipboardData: data}));
    }"""
    rows = "\n".join(json.dumps({"drawing": [[[0, 9], [y, y]] for y in range(count)]}) for count in (2, 3))
    page.evaluate(hand_over, ["drop", "two.ndjson", rows])
    expect(ink(page)).to_have_count(2)
    press(page, "Next sketch in the file")
    expect(ink(page)).to_have_count(3)
    page.evaluate(hand_over, ["paste", "<b>.png", "no picture"])
    expect(page.get_by_role("status")).to_contain_text("<b>.png: not a picture")
    expect(ink(page)).to_have_count(3)


def test_downloads_sound_and_finishing(page):
    draw(page, BOX)
    for group, name in [
        *(("Tidied", name) for name in ("SVG", "DXF", "Excalidraw", "PNG")),
        ("As drawn", "Excalidraw"),
    ]:
        press(page, "Download")
        path = downloaded(page, page.get_by_role("group", name=group).get_by_role("button", name=name))
        assert path.suffix == f".{name.lower()}"
        if name == "Excalidraw":
            kinds = [element["type"] for element in json.loads(path.read_text())["elements"]]
            assert kinds == ["rectangle" if group == "Tidied" else "freedraw"]
        else:
            assert {"SVG": b"<svg", "DXF": b"\nLINE\n", "PNG": b"PNG"}[name] in path.read_bytes()

    page.locator("#playhead").evaluate(  # it is there only while the sound lasts, so a poll could miss it
        "line => new MutationObserver(() => (line.dataset.moved = true)).observe(line, {attributeFilter: ['d']})"
    )
    press(page, "Play")
    page.wait_for_selector("#playhead[data-moved]", state="attached")
    page.route("**/api/generate*", lambda route: route.continue_(url=f"{route.request.url}label=house&seed=1"))
    first = ink(page).get_attribute("d")
    press(page, "Finish it")
    expect(page.get_by_role("status")).to_contain_text("Finished as “house”")
    assert ink(page).count() > 1
    assert ink(page).first.get_attribute("d") == first


def test_teaching(page, api):
    view(page, "Teach")
    for name, shown in ("flag", "flag"), ("ground", "<i>ground"):
        page.get_by_label("The symbol's name").fill(shown)
        for size in (100, 90), (80, 110):
            draw(page, *(np.multiply(stroke, size) + 300 for stroke in SYMBOLS[name]))
            press(page, "Add example")
    with page.expect_response("**/api/train*") as trained:
        press(page, "Train")
    expect(page.locator("#lesson")).to_contain_text("Trained on 4 examples of 2 symbols")
    draw(page, *(np.multiply(stroke, 70) + 200 for stroke in SYMBOLS["ground"]))
    expect(page.locator("#verdict")).to_have_text("<i>ground")

    api.delete(f"models/{trained.value.json()['model']}")  # as when the server is restarted
    reload(page)
    expect(page.locator("#verdict")).to_have_text("<i>ground")
    page.route("**/api/convert*", lambda route: route.abort())  # the server has no part in saving them
    examples = downloaded(page, page.locator("#save-examples"))
    assert sw.read(examples).labels == ["flag", "flag", "<i>ground", "<i>ground"]
    zipfile.ZipFile(archive := downloaded(page, page.locator("#save-model"))).extractall(archive.parent)
    assert sw.load_model(archive.with_suffix("")).labels == ("<i>ground", "flag")
    page.set_input_files("#examples-file", examples)
    expect(page.locator("#symbols svg")).to_have_count(8)
    page.get_by_label("Take out this example of flag").first.click()
    expect(page.locator("#symbols svg")).to_have_count(7)
    page.get_by_label("Guess with my symbols").uncheck()
    expect(page.locator("#guesses li")).to_have_count(5)


def test_the_keyboard_alone_draws_a_box(page):
    for key in ["Tab"] * 3:  # the tabs, Open, the paper
        page.keyboard.press(key)
    expect(page.locator("#cursor")).to_be_visible()
    sides = ["ArrowRight"] * 6 + ["ArrowDown"] * 4 + ["ArrowLeft"] * 6 + ["ArrowUp"] * 4
    for key in ["Space", *sides, "Space", "2"]:
        page.keyboard.press(key)
    expect(page.locator("#tidy-found")).to_contain_text("rectangle")
    page.keyboard.press("Control+z")
    expect(ink(page)).to_have_count(0)


def test_on_a_phone_a_finger_draws_two_pinch_and_a_stylus_has_pressure(chromium, server):  # noqa: F811
    with chromium.new_context(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True) as phone:
        page = opened(phone.new_page(), server)
        send = phone.new_cdp_session(page).send

        def touch(*steps):
            for kind, points in zip(
                ["touchStart"] + ["touchMove"] * (len(steps) - 1) + ["touchEnd"], [*steps, []], strict=True
            ):
                fingers = [{"id": at, "x": x, "y": y} for at, (x, y) in enumerate(points)]
                send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

        touch([(60, 150)], [(150, 160)], [(250, 260)])
        expect(page.locator("#guesses li")).to_have_count(5)
        before = page.get_attribute("#world", "transform") or ""
        touch([(150, 200), (200, 200)], [(125, 200), (225, 200)])
        expect(page.locator("#world")).not_to_have_attribute("transform", before)
        assert float(page.get_attribute("#world", "transform").partition("scale(")[2][:-1]) == pytest.approx(2, 0.05)
        assert ink(page).count() == 1

        with page.expect_request(lambda request: "pressures" in (request.post_data or "")) as sent:
            for kind, x in ("mousePressed", 60), ("mouseMoved", 160), ("mouseReleased", 160):
                stylus = {"pointerType": "pen", "force": 0.75, "button": "left", "buttons": 1}
                send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": 300, **stylus})
        assert sent.value.post_data_json["pressures"][1][0] == 0.75
        for control in page.locator("header button:visible, #tools button").all():
            box = control.bounding_box()
            assert box["x"] >= 0 and box["x"] + box["width"] <= 360 and min(box["width"], box["height"]) >= 36
