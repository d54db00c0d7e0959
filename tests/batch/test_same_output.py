"""Each command gives the same bytes on a scheduler's workers as in a plain run."""

import json
import logging
import shutil
from functools import partial
from pathlib import Path

import dask.config
import numpy as np
import pytest
from distributed import Client, LocalCluster
from doodles import doodles, save_as_pictures
from drawn_parts import drawn
from pen_strokes import inked, through

import sketchwise as sw
from sketchwise.collection import looking
from sketchwise.formats import ndjson, parts
from sketchwise.geometry import piece_scoring
from sketchwise.learning import part_scoring


@pytest.fixture(scope="module")
def address():
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", silence_logs=logging.ERROR, **options
        ) as ours,
    ):
        yield ours.scheduler_address


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    mixed = save_as_pictures(doodles(3), folder / "mixed")
    sw.write(doodles(12, seed=1), rows := mixed / "rows.ndjson")
    rows.write_bytes(rows.read_bytes() + b'{"drawing": 3}\n' + rows.read_bytes())
    sw.write(doodles(4, seed=2), mixed / "table.parquet")
    sw.write(doodles(2, seed=3), mixed / "drawings", "svg")
    (mixed / "broken.png").write_bytes(b"not a picture")
    for stray in "stray.xml", "stray.ink":
        (mixed / stray).write_text("<notes/>")
    (mixed / "typed.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><path stroke="red" d="M0 0L9 5"/><text>a</text></svg>'
    )
    shutil.make_archive(folder / "mixed", "zip", mixed)
    sw.write(drawn(6), folder / "parts.ndjson")
    corners = (inked(through(0, 99, 99 + 99j), noise=0.5, seed=seed) for seed in range(12))
    sw.write([sw.Sketch([stroke], fields={"pieces": "LL"}) for stroke in corners], folder / "pieces.ndjson")
    sw.train(doodles(5, seed=4)).save(folder / "taught")
    return folder


@pytest.fixture(autouse=True)
def small_parts(made, monkeypatch):
    """Many parts, and inputs named by paths that lead nowhere from the workers' own folder."""
    monkeypatch.chdir(made)
    for module, name in (parts, "PART_ROWS"), (parts, "PART_FILES"), (ndjson, "BATCH_ROWS"), (looking, "JOB"):
        monkeypatch.setattr(module, name, 7)
    monkeypatch.setattr(looking, "SAMPLE", 40)
    monkeypatch.setattr(piece_scoring, "BATCH", 5)
    monkeypatch.setattr(part_scoring, "BATCH", 5)


def contents_of(path):
    files = [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))
    return {file.relative_to(path): file.read_bytes() for file in files}


@pytest.mark.parametrize(
    "line",
    [
        "recognize mixed --json",
        "recognize mixed.zip --csv --top 2",
        "recognize mixed --model taught",
        "segment mixed --json",
        "segment mixed --params mid-range --method segsgeo -o OUT",
        "tidy mixed --json -o OUT.parquet",
        "tidy mixed --model taught --shapes-only --format svg -o OUT",
        "explain mixed --json",
        "convert mixed OUT.ndjson.gz --simplify",
        "convert mixed OUT.parquet",
        "convert mixed OUT.json",
        "convert mixed OUT.npy",
        "convert mixed OUT.npz",
        "convert mixed.zip OUT --format inkml",
        "evaluate mixed --model taught --json",
        "evaluate parts.ndjson --json",
        "explore mixed -o OUT --json",
    ],
)
def test_a_command_gives_the_same_output(run, address, tmp_path, line):
    words = line.replace("OUT", str(tmp_path / "out")).split()
    plain, written = run(*words), contents_of(tmp_path)
    shutil.rmtree(tmp_path)
    shared = run(*words, "--scheduler", address)
    assert (shared.status, shared.out, contents_of(tmp_path)) == (plain.status, plain.out, written)
    assert sorted(shared.err.splitlines()) == sorted(plain.err.splitlines())
    assert (plain.out or written) and plain.status == ("mixed" in line)
    assert plain.err.count("left out typed text") == ("mixed" in line) and "stray" not in plain.err


def test_scores_that_hold_times_differ_only_in_those(run, address):
    plain, shared = (
        run("evaluate", "pieces.ndjson", "--json", *more).rows[0] for more in ([], ["--scheduler", address])
    )
    assert plain | {"seconds": 0} == shared | {"seconds": 0} and plain["count"] == 12

    with sw.Cluster(scheduler=address) as cluster:
        plain, shared = (sw.evaluate(doodles(6), method="few-shot", folds=3, cluster=c).runs for c in (None, cluster))
    assert [(run.fold, run.answers) for run in shared] == [(run.fold, run.answers) for run in plain] != []


@pytest.mark.parametrize(("feature", "options"), [(sw.recognize, {"model": "taught"}), (sw.segment, {}), (sw.tidy, {})])
def test_map_gives_the_results_of_a_loop_and_keeps_them_if_stopped(address, feature, options, monkeypatch):
    def mapped(cluster):
        found = cluster.map(feature, "mixed", doodles(3), **options)
        return [json.dumps(result.to_json()) for results in found for result in results]

    plain = [feature(batch, **options) for batch in [*sw.stream("mixed"), doodles(3)]]
    with pytest.raises(KeyboardInterrupt), sw.Cluster(scheduler=address) as cluster:
        first = mapped(cluster)
        raise KeyboardInterrupt
    assert first == [json.dumps(result.to_json()) for results in plain for result in results]
    monkeypatch.setattr("sketchwise.batch.connecting.Client", None)  # so that it cannot ask a worker again
    with sw.Cluster(scheduler=address) as cluster:
        assert mapped(cluster) == first


def test_a_callers_own_function_runs_and_is_never_resumed(address):
    def widths(batch, scale):
        return [scale * np.ptp(sketch.ink.points[:, 0]) for sketch in batch]

    with sw.Cluster(scheduler=address) as cluster:
        assert sum(cluster.map(widths, doodles(5), scale=2), []) == widths(doodles(5), 2)  # noqa: RUF017
        assert not list(Path(sw.core.files.cache_folder("parts")).iterdir())


def test_a_changed_model_folder_or_collection_is_never_answered_from_kept_parts(address, tmp_path):
    model, collection = str(tmp_path / "model"), str(tmp_path / "collection.ndjson")
    for label in "before", "after":
        sketches = [sketch.replace(label=f"{label} {sketch.label}") for sketch in doodles(3)]
        sw.train(sketches).save(model, overwrite=True)
        sw.write(sketches, collection)
        with pytest.raises(KeyboardInterrupt), sw.Cluster(scheduler=address) as cluster:
            (named,) = cluster.map(partial(sw.recognize, model=model), doodles(1))
            (found,) = cluster.map(sw.search, doodles(1), collection=collection)
            raise KeyboardInterrupt
        assert label in str(named[0].to_json()) and label in str(found[0].to_json())


def test_neither_the_caller_nor_the_scheduler_holds_on_to_the_parts_that_were_sent(address, monkeypatch):
    def logged(dask_scheduler):
        return sum(len(stream.recent_message_log) for stream in dask_scheduler.stream_comms.values())

    monkeypatch.setattr("sketchwise.batch.dispatching.RECOUNT_SECONDS", -1)
    with sw.Cluster(scheduler=address) as cluster:
        assert sum(cluster.spread(abs, range(60))) == sum(range(60))
        assert not cluster._client().scheduler_comm.recent_message_log
    with Client(address, set_as_default=False) as client:
        assert client.run_on_scheduler(logged) < 30


def test_a_cache_that_cannot_be_written_costs_only_resuming(run, address, monkeypatch):
    monkeypatch.setenv("SKETCHWISE_CACHE", "parts.ndjson")
    outcome = run("recognize", "parts.ndjson", "--scheduler", address)
    assert (outcome.status, outcome.out) == (0, run("recognize", "parts.ndjson").out)
    assert outcome.err.count("\n") == outcome.err.count("cannot be kept for resuming") == 1


def test_a_cluster_works_in_each_with_block_and_not_outside_one(address):
    cluster = sw.Cluster(scheduler=address)
    for _ in range(2):
        with pytest.raises(sw.UsageError, match="inside `with"):
            list(cluster.map(len, doodles(1)))
        with cluster:
            assert list(cluster.map(len, doodles(1))) == [len(doodles(1))]


def test_a_wrong_option_on_a_worker_is_the_callers_error(address):
    with pytest.raises(sw.UsageError, match="top must be"), sw.Cluster(scheduler=address) as cluster:
        list(cluster.map(sw.recognize, doodles(1), top=0))


def test_a_worker_with_other_code_is_refused(run, address, monkeypatch):
    monkeypatch.setattr("sketchwise.batch.tasks.code_digest", lambda: b"another")
    outcome = run("recognize", "parts.ndjson", "--scheduler", address)
    assert (outcome.status, outcome.out) == (1, "") and "another version of sketchwise" in outcome.err
