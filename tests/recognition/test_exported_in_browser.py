"""Exported files in Chromium, through onnxruntime-web and the example page."""

import mimetypes
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browser import browser_page, chromium, documented_script  # noqa: F401
from drawn_symbols import symbols
from exported import assert_like_python, assortment

import sketchwise as sw

EXAMPLE = Path(__file__).parents[2] / "examples" / "web"
PATIENCE = 120_000  # milliseconds
expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.skipif(
    not (EXAMPLE / "node_modules" / "onnxruntime-web").is_dir(), reason="run `npm install` in examples/web"
)
RECOGNIZE = """async (sketches) => {
    const recognize = await (await import("./recognizer.js")).loadRecognizer("model.onnx");
    const answers = [];
    for (const strokes of sketches) answers.push(await recognize(strokes));
    return answers;
}"""


@pytest.fixture
def opened(browser_page, tmp_path):  # noqa: F811
    """Open the example with a model. Every request is answered from files, so none leaves the browser."""

    def send(route):
        name = urlsplit(route.request.url).path.lstrip("/")
        path = (tmp_path if name == "model.onnx" else EXAMPLE) / name
        if path.is_file():
            route.fulfill(path=path, content_type=mimetypes.guess_type(name)[0])
        else:
            route.fulfill(status=404)

    def open_with(model, verdict="Draw something"):
        if model:
            sw.export(tmp_path / "model.onnx", model)
        browser_page.route("**/*", send)
        browser_page.goto("http://localhost/index.html", timeout=PATIENCE)
        expect(browser_page.locator("#verdict")).to_have_text(verdict, timeout=PATIENCE)
        return browser_page

    return open_with


@pytest.mark.parametrize("taught", [False, True], ids=["shipped", "taught"])
def test_chromium_answers_as_python_does(opened, taught):
    model = replace(sw.train(symbols(4)), labels=("猫", "<b>", "é", "a b")) if taught else sw.load_model()
    sketches = assortment()
    answers = opened(model).evaluate(RECOGNIZE, [[stroke.tolist() for stroke in one.strokes] for one in sketches])
    for sketch, answer in zip(sketches, answers, strict=True):
        guesses = {guess["label"]: guess["confidence"] for guess in answer["guesses"]}
        assert_like_python(guesses, answer["unsure"], sketch, model)


def test_the_page_names_what_is_drawn_on_it(opened):
    page = opened(sw.load_model())
    paper = page.locator("#paper").bounding_box()
    page.mouse.move(paper["x"] + 60, paper["y"] + 320)
    page.mouse.down()
    for x, y in (210, 60), (360, 320), (60, 320):
        page.mouse.move(paper["x"] + x, paper["y"] + y, steps=4)
    page.mouse.up()
    expect(page.locator("#verdict")).to_have_text("triangle", timeout=PATIENCE)
    expect(page.locator("#guesses li")).to_have_count(5)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#verdict")).to_have_text("Draw something", timeout=PATIENCE)


def test_the_page_says_how_to_get_a_missing_model(opened):
    expect(opened(None, "The model did not load").locator("#guesses")).to_contain_text("sketchwise export")


def test_the_example_in_the_docs(opened):
    script = f"async () => {{ {documented_script('export.md')}return [best, unsure.data[0]]; }}"
    assert opened(sw.load_model()).evaluate(script) == ["triangle", 0]
