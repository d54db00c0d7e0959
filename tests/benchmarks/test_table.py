"""The benchmark's rows still run. Nothing here is timed."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
sys.path.append(str(BENCHMARKS))
from client import server  # noqa: E402
from peers import PEERS  # noqa: E402
from table.doors import fresh_case  # noqa: E402
from table.features import FEATURES  # noqa: E402
from table.inputs import Inputs  # noqa: E402

from sketchwise.apps.cli import COMMANDS  # noqa: E402

TINY = {"segment-long-stroke": 200}  # in place of a row's own small input
SLOW = {"tune", "train-network", "tidy-photos"}  # at any size


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return Inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module")
def running():
    with server() as found:
        yield found


def test_every_command_that_works_on_sketches_has_a_row():
    timed = {feature.command.split()[0] for feature in FEATURES if feature.command}
    assert set(COMMANDS) - timed == {"labels", "fetch", "serve"}


def test_every_script_is_among_the_peers():
    scripts = {path.stem for path in BENCHMARKS.glob("*.py") if "\ndef main(" in path.read_text("utf-8")}
    assert scripts == {"__main__", *PEERS}


def test_each_row_runs_through_each_door(inputs, running, run):
    """One test, so that a run in several processes starts one server."""
    for feature in (feature for feature in FEATURES if feature.name not in SLOW):
        count = TINY.get(feature.name, feature.small or 1)
        with fresh_case(feature.input(inputs, count), count) as case:
            feature.python(feature.prepare(case))
            if feature.http:
                load = running.load(feature.http(case), 1)
                assert load.seconds and not load.errors, feature.name
        with fresh_case(feature.input(inputs, count), count) as case:
            assert not feature.command or run(*feature.words(case)).status == 0, feature.name


def test_the_command_prints_markdown():
    call = [sys.executable, BENCHMARKS, "--no-http", "convert-from-svg"]
    lines = subprocess.run(call, capture_output=True, check=True, encoding="utf-8").stdout.splitlines()
    small, large = (line.split("|") for line in lines if line.startswith("| convert-from-svg |"))
    assert small[2].endswith("s ") and large[2] == " 100 sketches " and large[6].endswith(" MB ")
