"""Limits, queues and workers, in this process."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from functools import partial

import httpx
import pytest
from drawn_symbols import symbols

import sketchwise as sw
from sketchwise.apps.server import jobs
from sketchwise.apps.server.app import create_app
from sketchwise.apps.server.lanes import Lane, ProcessLane
from sketchwise.apps.server.service import Service
from sketchwise.apps.server.settings import Limits, RefusalError
from sketchwise.formats.rows import row_of

LINE = {"drawing": [[[0, 90], [0, 60]]]}


def client_of(service):
    return httpx.AsyncClient(transport=httpx.ASGITransport(create_app(service)), base_url="http://localhost/api")


def post(service, route, **body):
    return asyncio.run(client_of(service).post(route, **body))


def test_a_body_past_the_limit_is_refused_before_it_is_read():
    taken = []

    async def endless():
        while True:
            taken.append(1)
            yield b" " * 100

    service = Service(limits=Limits(body_bytes=1000))
    assert post(service, "tidy", content=endless(), headers={"content-length": "1001"}).status_code == 413
    assert not taken
    assert post(service, "tidy", content=endless()).status_code == 413
    assert len(taken) == 11


def test_a_body_that_never_comes_gives_up_its_place():
    async def stuck():
        yield b" " * 20
        await asyncio.Event().wait()

    service = Service(limits=Limits(small_bytes=10, body_seconds=0.01, files_waiting=1))
    assert [post(service, "tidy", content=stuck()).status_code for _ in range(2)] == [408, 408]


def test_a_request_that_is_cut_off_by_ctrl_c_is_told_so():
    async def story(client):
        async def stuck():
            asking.cancel()  # as Uvicorn does
            await asyncio.Event().wait()
            yield b""

        asking = asyncio.create_task(client.post("tidy", content=stuck()))
        return await asking

    reply = asyncio.run(story(client_of(Service())))
    assert (reply.status_code, reply.json()) == (503, {"error": "the server was stopped"})


def test_a_full_queue_of_files_refuses_files_and_not_strokes(monkeypatch):
    began, done = threading.Event(), threading.Event()
    monkeypatch.setattr(jobs, "read", lambda body, **options: (began.set(), done.wait(), jobs.Reply(b"{}"))[-1])
    service, photo = Service(), {"file": ("photo.jpg", b"...")}
    service.files, service.strokes = Lane(1, 1), Lane(1, 1)

    async def story(client):
        slow = asyncio.create_task(client.post("read", files=photo))
        await asyncio.to_thread(began.wait)
        try:
            refused = await client.post("read", files=photo)
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
            assert (await client.post("recognize", content=b" " * 300_000)).status_code == 429
            for route in "recognize", "tidy":
                assert (await client.post(route, json=LINE)).status_code == 200
        finally:
            done.set()
        assert (await slow).status_code == (await client.post("read", files=photo)).status_code == 200

    asyncio.run(story(client_of(service)))


@pytest.mark.parametrize(
    ("job", "seconds", "status"), [(partial(os._exit, 1), 60, 503), (partial(time.sleep, 60), 0.01, 413)]
)
def test_a_worker_that_dies_or_overruns_is_replaced(job, seconds, status):
    lane = ProcessLane(1, 1, seconds)
    try:
        with pytest.raises(RefusalError) as refusal:
            asyncio.run(lane.run(job))
        assert refusal.value.status == status
        lane._workers[0]._seconds = 60
        assert asyncio.run(lane.run(os.getpid)) != os.getpid()
    finally:
        lane.close()


def test_a_busy_worker_ends_when_its_server_is_killed():
    script = """if True:
        import asyncio, functools
        from sketchwise.apps.server.lanes import ProcessLane
        job = functools.partial(exec, "import time; print('busy', flush=True); time.sleep(100)", {})
        asyncio.run(ProcessLane(1, 1, 100).run(job))
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as server:
        began = server.stdout.readline()
        server.kill()
        assert (began, server.communicate(timeout=50)[0]) == ("busy\n", "")  # the worker holds the pipe too


def test_a_worker_that_starts_as_its_lane_closes_takes_no_job():
    lane = ProcessLane(1, 1, 60)
    lane.close()
    with pytest.raises(RefusalError):
        lane._do(os.getpid)


def test_the_model_used_longest_ago_makes_way():
    service, model = Service(limits=Limits(taught_models=2)), sw.load_model()
    first, second = service.keep(model), service.keep(model)
    service.taught(first)
    service.keep(model)
    assert service.taught(first) is model
    with pytest.raises(RefusalError):
        service.taught(second)


def test_a_users_model_is_served_and_its_place_is_not_told(tmp_path):
    sw.train(symbols(2, names=("lamp", "flag"))).save(folder := tmp_path / "mine")
    service, lamp = Service([folder]), symbols(1, seed=5)[0]
    assert post(service, "recognize", json=row_of(lamp)).json() == sw.recognize(lamp, folder).to_json()
    (folder / "model.json").unlink()
    assert post(service, "recognize", json=LINE).json()["error"].startswith("mine is not a model folder")


def test_a_served_models_symbols_are_found_by_tidy(tmp_path):
    sw.train(symbols(4)).save(folder := tmp_path / "mine")
    service, lamp = Service([folder]), symbols(1, seed=5)[0]
    try:
        found = post(service, "tidy", json=row_of(lamp)).json()
        drawn = post(service, "tidy", json=row_of(lamp), params={"format": "svg"}).text
    finally:
        service.strokes.close()
    assert [(shape["kind"], shape["label"], shape["strokes"]) for shape in found["shapes"]] == [
        ("symbol", "lamp", [0, 1, 2])
    ]
    assert 'data-symbol="lamp"' in drawn


def test_a_wrong_call_is_reported(run, tmp_path):
    assert "not a model folder" in run("serve", "--model", tmp_path).err
    for origin in "*", "localhost:5173", "https://example.org/app":
        outcome = run("serve", "--allow-origin", origin)
        assert (outcome.status, "is not an origin" in outcome.err) == (2, True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "try another --port" in run("serve", "--port", taken.getsockname()[1]).err
