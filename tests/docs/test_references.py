"""Whatever the docs name exists, also in the examples that are not run: commands, options, scripts, pages, headings."""

import ast
import re
from functools import cache
from importlib import import_module
from itertools import pairwise, takewhile
from pathlib import PurePath

import pytest
import typer
from docs.pages import EXCUSE, PAGES, ROOT, commands_in, examples_in, prose_of, text_of

import sketchwise as sw
from sketchwise.apps.cli import COMMANDS
from sketchwise.geometry.parameters import METHODS as SEGMENTING
from sketchwise.recognition.methods import METHODS

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
SCRIPT = re.compile(r"\b(?:benchmarks|examples|fuzz|recipes|scripts)/[\w./]*\w")


def commands_of(page):
    """Yield the commands of the examples, and those within sentences."""
    for example in examples_in(page):
        yield from () if example.language == "python" else example.commands()
    for code in re.findall(r"`((?:sketchwise|python) [^`]+)`", prose_of(page)):
        yield from commands_in(code)


def options_in(words):
    own = takewhile(lambda word: word != "|", words)
    return {found[1] for word in own if (found := re.match(r"\[?(--?[a-z][\w-]*)", word))}


@cache
def options_of(command):
    (app := typer.Typer(add_completion=False)).command()(import_module(f"sketchwise.apps.commands.{command}").command)
    return {"--help", *(name for parameter in typer.main.get_command(app).params for name in parameter.opts)}


def import_from_sketchwise(code, place):
    for node in ast.walk(ast.parse(code, place)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("sketchwise"):
            exec(compile(ast.Module([node], []), place, "exec"), {})


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_commands_have_the_options_shown(page):
    for words in commands_of(page):
        programs = [PurePath(word).name for word in words]
        if "sketchwise" in programs[:-1]:  # it may follow a launcher
            command, *rest = words[programs.index("sketchwise") + 1 :]
            assert command in COMMANDS, words
            assert options_in(rest) <= options_of(command), words
            methods = {word for before, word in pairwise(rest) if before == "--method" and word.islower()}
            assert methods <= {*METHODS, *SEGMENTING}, words


@each_page
def test_scripts_exist_and_have_the_options_shown(page):
    assert [name for name in SCRIPT.findall(text_of(page)) if not (ROOT / name).exists()] == []
    for program, *words in commands_of(page):
        if program.startswith("python") and words and SCRIPT.fullmatch(words[0]):
            source = text_of(script / "__main__.py" if (script := ROOT / words[0]).is_dir() else script)
            for option in options_in(words):
                assert re.search(rf"{option}\b|\b{option[2:].replace('-', '_')}:", source), words


@each_page
def test_python_names_exist(page):
    assert set(re.findall(r"\bsw\.(\w+)", text_of(page))) <= set(sw.__all__)
    for example in examples_in(page):
        if example.language == "python":
            import_from_sketchwise(example.code, example.place)


@pytest.mark.parametrize("folder", ["benchmarks", "fuzz", "recipes", "scripts"])
def test_what_the_scripts_import_exists(folder):
    for script in (ROOT / folder).rglob("*.py"):
        import_from_sketchwise(text_of(script), script)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        assert (path := page.parent / (target or page.name)).exists(), target
        assert not anchor or anchor in anchors_of(path), f"{target}#{anchor}"


@each_page
def test_each_excuse_gives_a_reason_and_stands_over_an_example(page):
    excuses = [example.excuse[0] for example in examples_in(page) if example.excuse]
    assert re.findall(r"<!-- not run.*", text_of(page)) == excuses, EXCUSE.pattern


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name})" not in text_of(readme)] == []
