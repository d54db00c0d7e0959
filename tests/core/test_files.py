import os
import subprocess
import sys
from pathlib import Path

import pytest

from sketchwise.core.files import staged


def test_a_failed_write_keeps_the_old_file_and_leaves_no_litter(tmp_path):
    (target := tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(RuntimeError), staged(target) as file:
        file.write_text("half")
        raise RuntimeError
    assert target.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [target]


def test_a_replaced_file_stays_private(tmp_path):
    (target := tmp_path / "out.txt").touch(mode=0o600)
    with staged(target) as file:
        file.write_text("new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_file_never_replaces_a_folder(tmp_path):
    (tmp_path / "out" / "mine").mkdir(parents=True)
    with pytest.raises(FileExistsError), staged(tmp_path / "out") as file:
        file.write_text("new")
    assert (tmp_path / "out" / "mine").exists()


def test_the_old_folder_comes_back_if_the_swap_is_interrupted(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "out" / "mine").mkdir(parents=True)
    monkeypatch.setattr(type(tmp_path), "replace", interrupt)
    with pytest.raises(KeyboardInterrupt), staged(tmp_path / "out") as folder:
        folder.mkdir()
    assert (tmp_path / "out" / "mine").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(FileExistsError, match="a device or a pipe"), staged(pipe) as file:
        file.write_text("new")
    assert pipe.is_fifo()


KILLED = """import os, pathlib, sys
from sketchwise.core.files import staged
with staged(pathlib.Path(sys.argv[1])) as made:
    made.write_text("half")
    os._exit(9)"""


def test_what_a_killed_run_left_is_removed_by_the_next(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "out"], check=False)
    assert [path.read_text() for path in tmp_path.glob(".*/new/out")] == ["half"]
    with staged(tmp_path / "out") as made:
        made.write_text("whole")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]


def test_a_run_that_is_still_going_keeps_its_work(tmp_path):
    with staged(tmp_path / "out") as slow:
        slow.write_text("slow")
        with staged(tmp_path / "out") as quick:
            quick.write_text("quick")
        assert (tmp_path / "out").read_text() == "quick"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["slow"]


def test_a_folder_that_cannot_be_written_is_reported_by_the_name_that_was_given(run, tmp_path, monkeypatch):
    (source := tmp_path / "in.ndjson").write_text('{"drawing": [[[0, 9], [0, 9]]]}')
    mkdir = Path.mkdir

    def refusing(path, *arguments, **options):  # permissions would not stop root
        if path.parent == tmp_path:
            raise PermissionError(13, "Permission denied", str(path))
        mkdir(path, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", refusing)
    outcome = run("convert", source, tmp_path / "out.ndjson")
    assert (outcome.status, outcome.err) == (1, f"error: {tmp_path / 'out.ndjson'}: Permission denied\n")
