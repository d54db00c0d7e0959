"""The README and the pages of docs/, and the examples in them.

Every `sh`, `console` and `python` block is run, unless the line above its fence excuses it, or those of its commands
that hold a word:

    <!-- not run: slow, trains a network -->
    <!-- not run `serve`: server, runs until it is stopped -->
"""

import re
import shlex
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXCUSE = re.compile(r"<!-- not run(?: `(?P<word>[^`]+)`)?: (?:slow|data|network|server), \w.* -->")
BLOCK = re.compile(r"^(?P<note><!--.*-->\n)?```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$", re.MULTILINE)


class Example(NamedTuple):
    place: str
    language: str
    code: str
    excuse: re.Match | None

    @property
    def is_run(self):
        return not self.excuse or bool(self.excuse["word"])

    def commands(self, only_run=False):
        lines = self.code.replace("\\\n", " ").splitlines()
        if self.language == "console":
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        found = [words for line in lines for words in commands_in(line)]
        return [words for words in found if not (only_run and self.excuse and self.excuse["word"] in words)]


def commands_in(line):
    runs = groupby(shlex.split(line, comments=True), lambda word: word == "&&")
    commands = [list(words) for is_joint, words in runs if not is_joint]
    return commands + [inner for words in commands if words[-3:-1] == ["sh", "-c"] for inner in commands_in(words[-1])]


def text_of(page):
    return page.read_text("utf-8")


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def examples_in(page):
    text = text_of(page)
    for block in BLOCK.finditer(text):
        if block["language"] in ("sh", "console", "python"):
            line = text.count("\n", 0, block.start("language")) + 1
            yield Example(f"{page.name}:{line}", block["language"], block["code"], EXCUSE.match(block["note"] or ""))
