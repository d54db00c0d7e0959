"""Every quick example of the docs is run, in an empty folder that has the files which it reads."""

import re
import socket
from itertools import pairwise
from pathlib import Path

import pytest
from docs.furniture import furnish, variables
from docs.pages import PAGES, examples_in

EXAMPLES = [example for page in PAGES for example in examples_in(page) if example.is_run]


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("furniture")


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    look_up = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"the example asks for the host {host}: mark it as needing a network")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.place)
def test_the_example_works(example, run, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if example.language == "python":
        saved = re.findall(r'\.save\("(.*?)"', example.code)
        furnish((name for name in re.findall(r'"(.*?)"', example.code) if name not in saved), store)
        exec(compile(example.code, example.place, "exec"), variables())
        return
    for program, *words in example.commands(only_run=True):
        assert program == "sketchwise", f"{program} cannot be run here: mark it, as docs/pages.py says"
        outputs = [word for before, word in pairwise(words) if before in ("-o", ">", "--sheet") and word[0] != "-"]
        furnish((word for word in words if word not in outputs), store)
        done = run(*(words[:-2] if words[-2:-1] == [">"] else words))
        assert done.status == 0, done.err
        if words[-2:-1] == [">"]:
            Path(words[-1]).write_text(done.out, "utf-8")
        assert all(Path(output).exists() for output in outputs)
