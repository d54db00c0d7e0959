"""Two CPU processes under torchrun, in a network namespace of their own: its store listens on every interface."""

import json
import shutil
import subprocess
import sys

import pytest
import team_script
from drawn_symbols import saved, symbols

import sketchwise as sw


@pytest.fixture(scope="module")
def torchrun():
    if not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("a network namespace needs unshare and ip")
    for ways in ["--net"], ["--net", "--map-root-user"]:
        isolated = ["unshare", *ways, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        if not (tried := subprocess.run([*isolated, "true"], capture_output=True, text=True)).returncode:
            break
    else:
        pytest.skip(f"a network namespace cannot be made here: {tried.stderr.strip()}")
    # `timeout` asks torchrun to end, which then ends its processes too.
    launcher = [*isolated, "timeout", "600", sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    return lambda *words: subprocess.run(
        [*launcher, "--master-addr", "127.0.0.1", *map(str, words)], capture_output=True, text=True
    )


def test_streamed_sketches_teach_the_same_weights_as_loaded_ones():
    assert team_script.fitted(streamed=True) == pytest.approx(team_script.fitted(streamed=False), abs=1e-4)


def test_a_script_keeps_two_processes_in_step(torchrun, tmp_path):
    done = torchrun(team_script.__file__, tmp_path)
    assert done.returncode == 0, done.stderr
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    for name in "plain", "whole", "tiny", "resumed", "timed", "beside", "opinions", "model":
        assert first[name] == second[name], name
    assert first["plain"][0] == pytest.approx(team_script.trained(plain=True)[0], abs=1e-3)
    assert first["unshared"][0] == pytest.approx(team_script.trained(plain=True, batch=22)[0], abs=1e-3)
    assert first["normalised"] == pytest.approx(team_script.normalised(pieces=2), abs=1e-3)
    assert first["streamed"] == pytest.approx(team_script.fitted(streamed=False), abs=1e-4)
    assert first["opinions"] == team_script.opinions()
    assert (first["fault"], second["fault"]) == ("process 1 failed: a made-up fault", "a made-up fault")
    assert not [name for name in first["threads"] + second["threads"] if "gloo" in name]  # they could abort an exit
    assert first["resumed"] == [first["whole"][0], 8]
    assert first["beside"] == first["whole"]
    assert "process 1 failed: its sketches and those of process 0 differ" in first["unlike"]
    assert (len(first["share"]), len(set(first["share"] + second["share"]))) == (80, 160)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0.json", "1.json", "checkpoints-0", "model-0"]
    assert done.stderr.count("trains no network") == 1


def test_the_command_streams_in_two_processes_and_one_of_them_speaks(torchrun, tmp_path):
    data = saved(tmp_path / "data.ndjson", symbols(500))
    options = "--epochs", 0.4, "--size", 32, "--memory", 1, "--hold-out", 0.02, "--device", "cpu", "--json"
    done = torchrun("-m", "sketchwise", "train", data, "-o", tmp_path / "model", *options)
    assert done.returncode == 0, done.stderr
    (row,) = map(json.loads, done.stdout.splitlines())
    assert done.stderr.count("shuffled on disk") == 1
    assert (row["training"]["processes"], row["training"]["examples"]) == (2, 1960)
    unseen = symbols(2, seed=1)
    assert [result.label for result in sw.recognize(unseen, tmp_path / "model")] == unseen.labels
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.ndjson", "model"]
