"""The JavaScript of the docs, in Chromium."""

import pytest
from browser import browser_page, chromium, documented_script  # noqa: F401


@pytest.fixture
def run_script(browser_page, warm_server):  # noqa: F811
    def run(page, then):
        script = documented_script(page).replace("http://127.0.0.1:8000", warm_server)
        logging = "const logged = [], console = { log: (value) => logged.push(value) };"
        return browser_page.evaluate(f"async () => {{ {logging}\n{script}\n{then} }}")

    browser_page.goto(f"{warm_server}/api/health", timeout=120_000)
    return run


def test_asking_about_strokes(run_script):
    guesses, path, why = run_script("serve.md", "return [...logged, await ask('tidy', []).catch((e) => e.message)]")
    assert len(guesses) == 3 and "square" in [guess["label"] for guess in guesses]
    assert path.endswith("Z") and "no ink" in why


def test_tidying_live(run_script):
    sides = "[[0, 200], [0, 0]], [[200, 200], [0, 120]], [[200, 0], [120, 120]], [[0, 0], [120, 0]]"
    shapes = run_script("live.md", f"for (const side of [{sides}]) await add(...side); return [...shapes.values()]")
    assert [(shape["kind"], sorted(shape["strokes"])) for shape in shapes] == [("rectangle", [0, 1, 2, 3])]
