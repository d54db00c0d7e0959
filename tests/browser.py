"""A real browser for tests: import both `browser_page` and `chromium`."""

import re
import shutil
from pathlib import Path

import pytest

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        pytest.skip(f"none of {', '.join(PROGRAMS)} is on the PATH")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def browser_page(chromium):
    """A Playwright page. An error in its scripts fails the test."""
    errors = []
    with chromium.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(120_000)  # milliseconds; the other test process may be compiling
        page = context.new_page()
        page.on("pageerror", errors.append)
        yield page
    assert not errors


def documented_script(page):
    """The JavaScript example of a page in docs/."""
    text = (Path(__file__).parents[1] / "docs" / page).read_text("utf-8")
    (script,) = re.findall(r"^```js\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return script
