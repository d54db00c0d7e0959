import csv
import io
import json
import os
import select
import subprocess
import sys

import pytest
from plain_drawings import house, star

import sketchwise as sw


def row(sketch, key):
    return json.dumps({"key_id": key, "drawing": [stroke.T.tolist() for stroke in sketch.strokes]}) + "\n"


@pytest.fixture
def rows(tmp_path):
    (path := tmp_path / "rows.ndjson").write_text(row(house(), "=1+1") + "{broken\n" + row(star(), "\x1b[2J[bold]"))
    return path


def test_json_agrees_with_python_and_a_bad_row_keeps_its_place(run, rows):
    done = run("recognize", rows, "--json")
    assert done.status == 1
    assert done.rows == [result.to_json() for batch in sw.stream(rows) for result in sw.recognize(batch)]
    assert ["error" in answer for answer in done.rows] == [False, True, False]
    assert "rows.ndjson" in done.err


def test_people_get_bars_and_ids_cannot_drive_the_terminal(run, rows):
    lines = run("recognize", rows, "--top", 2).out.splitlines()
    assert lines[::3] == ["=1+1: house", r"\x1b[2J[bold]: star"]
    assert "█████" in lines[1]


def test_csv_holds_no_formula(run, rows):
    first, bad, last = csv.DictReader(run("recognize", rows, "--csv", "--labels", "star, house").out.splitlines())
    assert (first["id"], first["label"], first["label_2"], first["unsure"]) == ("'=1+1", "house", "star", "false")
    assert (bad["label"], last["label"], last["error"]) == ("", "star", "")
    assert "rows.ndjson" in bad["error"]


@pytest.mark.parametrize("words", [["--labels", "kat"], ["--labels", ""], ["--top", "0"], ["--csv", "--json"]])
def test_a_wrong_call_exits_with_2(run, rows, words):
    done = run("recognize", rows, *words)
    assert (done.status, done.out) == (2, "")


def test_labels_are_listed(run):
    assert tuple(run("labels").out.splitlines()) == sw.load_model().labels


def test_help_lists_every_command(run):
    from sketchwise.apps.cli import COMMANDS

    done = run("--help")
    assert done.status == 0
    assert all(name in done.out for name in COMMANDS)


def test_recognising_imports_nothing_heavy():
    script = """
import sys
from sketchwise.apps.cli import main
try:
    main(["recognize", "-", "--json"])
finally:
    print(*{"torch", "sklearn", "skimage", "matplotlib", "pyarrow"} & set(sys.modules), file=sys.stderr, end="")
"""
    done = subprocess.run([sys.executable, "-c", script], input=row(star(), "7"), capture_output=True, text=True)
    assert (json.loads(done.stdout)["guesses"][0]["label"], done.stderr) == ("star", "")


def start(*words, **options):
    """Start the real command, with its output buffered as it is for users."""
    variables = os.environ | {"PYTHONUNBUFFERED": "", **options.pop("env", {})}
    return subprocess.Popen([sys.executable, "-m", "sketchwise", *map(str, words)], env=variables, **options)


def test_labels_may_come_in_lines_or_in_several_options(run, rows):
    guesses = run("recognize", rows, "--json", "--labels", "cat\nstar,sun", "--labels", "house").rows[0]["guesses"]
    assert {guess["label"] for guess in guesses} == {"cat", "star", "sun", "house"}


def test_csv_ids_keep_their_odd_spaces_and_joiners(run, tmp_path):
    name = "Screenshot 1.02\u202fPM a\u200cb"
    (path := tmp_path / "rows.ndjson").write_text(row(star(), name) + row(star(), "a\u202eb"))
    table = csv.DictReader(run("recognize", path, "--csv").out.splitlines())
    assert [answer["id"] for answer in table] == [name, r"a\u202eb"]


@pytest.mark.skipif(os.name == "nt", reason="needs select on a pipe")
def test_an_answer_comes_while_standard_input_is_still_open():
    with start("recognize", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(row(star(), "7").encode())
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 120)[0]
        assert process.stdout.readline() == b"7: star\n"


def test_a_closed_pipe_ends_the_command_quietly():
    readable, writable = os.pipe()
    os.close(readable)  # before the command can write
    with os.fdopen(writable) as pipe, start("labels", stdout=pipe, stderr=subprocess.PIPE) as process:
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_a_terminal_without_utf8_gets_plain_bars(run, rows, monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", terminal := io.TextIOWrapper(Terminal(), "latin-1"))
        run("recognize", rows)
    assert b"#####" in terminal.buffer.getvalue()
    assert terminal.buffer.getvalue().isascii()
