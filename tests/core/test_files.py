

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
