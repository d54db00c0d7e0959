"""A local cluster: who can reach it, and what happens when its processes are killed."""

import os
import pickle
import signal
import subprocess
import sys
import time
import zlib

import psutil
import pytest
from doodles import doodles

import sketchwise as sw
from sketchwise.batch import connecting
from sketchwise.batch.journal import KEPT_DAYS, Journal
from sketchwise.core.files import cache_folder


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    sw.write(doodles(100), path := tmp_path_factory.mktemp("rows") / "rows.ndjson")
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[n % 300].replace(b'"key_id":"', b'"key_id":"%d-' % n) for n in range(12_000)))
    return path


def started(*words):
    """Return the command once it has printed a line. It cannot end until the rest is read from its pipe."""
    command = [sys.executable, "-m", "sketchwise", *map(str, words)]
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    return process, process.stdout.readline()


def workers_of(process):
    return [child for child in process.children(recursive=True) if "spawn_main" in " ".join(child.cmdline())]


def test_it_listens_on_loopback_only_and_a_killed_worker_loses_nothing(run, rows):
    process, first = started("recognize", rows, "--json", "--workers", 2)
    with process:
        sockets = [socket for one in (process, *process.children(recursive=True)) for socket in one.net_connections()]
        assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        for worker in workers_of(process):
            worker.kill()
        out, err = first + process.stdout.read(), process.stderr.read()
    assert (process.returncode, err) == (0, "")
    assert out == run("recognize", rows, "--json").out
    assert not list(cache_folder("parts").iterdir())


def test_a_killed_run_takes_its_workers_with_it_and_goes_on_when_run_again(run, rows):
    process, _ = started("segment", rows, "--json", "--workers", 1)
    with process:
        workers = workers_of(process)
        process.send_signal(signal.SIGKILL)
    _, left = psutil.wait_procs(workers, timeout=20)
    assert len(workers) == 1 and all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
    assert list(cache_folder("parts").iterdir())
    again = run("segment", rows, "--json", "--workers", 1)
    assert (again.out, again.err) == (run("segment", rows, "--json").out, "going on from a run that was stopped\n")
    assert not list(cache_folder("parts").iterdir())


def test_ctrl_c_while_the_workers_start_ends_the_run_quietly(rows):
    command = [sys.executable, "-m", "sketchwise", "recognize", rows, "--workers", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with psutil.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes) as process:
        while process.poll() is None and not workers_of(process):
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        _, err = process.communicate()
    assert (process.returncode, err) == (130, "")


def test_ctrl_c_while_a_part_is_awaited_ends_the_run_quietly():
    script = """if True:
        import os, signal, sys, time
        import sketchwise as sw
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with sw.Cluster(1) as cluster:
                list(cluster.spread(lambda pid: (os.kill(pid, signal.SIGINT), time.sleep(1)), [os.getpid()]))
        except KeyboardInterrupt:
            sys.exit(130)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_part_that_kills_every_worker_is_named(rows, monkeypatch):
    monkeypatch.setitem(connecting._LOCAL_CLUSTER, "distributed.scheduler.allowed-failures", 0)
    environment = dict(os.environ)
    with pytest.raises(sw.ClusterError, match=r"starts at .*rows.ndjson:1 died"), sw.Cluster(1) as cluster:
        list(cluster.map(lambda batch: os._exit(1), rows))
    assert dict(os.environ) == environment


def test_kept_results_are_data_and_never_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    journal, whole = Journal(), zlib.compress(pickle.dumps([sw.Failure("a", "why")]))
    for name, reply in ("trap", zlib.compress(pickle.dumps(Trap()))), ("cut", whole[:-3]), ("whole", whole):
        journal.keep(name, reply)
    for name in "trap", "cut", "absent":
        with pytest.raises(KeyError):
            journal.recall(name)
    assert journal.recall("whole") == [sw.Failure("a", "why")] and not (tmp_path / "ran").exists()


def test_results_of_a_run_that_was_given_up_are_removed_in_time():
    for name, days in ("old", KEPT_DAYS + 1), ("recent", KEPT_DAYS - 1):
        Journal().keep(name, b"")
        os.utime(path := cache_folder("parts") / name, (0, path.stat().st_mtime - days * 86_400))
    Journal()
    assert [path.name for path in cache_folder("parts").iterdir()] == ["recent"]


@pytest.mark.parametrize(
    "words", [("--workers", 0), ("--workers", 2, "--scheduler", "tcp://127.0.0.1:1"), ("--scheduler", "nowhere")]
)
def test_a_wrong_cluster_is_a_wrong_call(run, rows, words):
    outcome = run("recognize", rows, *words)
    assert (outcome.status, outcome.out) == (2, "")
