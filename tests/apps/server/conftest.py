import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest


@pytest.fixture(scope="session")
def server():
    """The address of the real command, on a free port."""
    command = [sys.executable, "-m", "sketchwise", "serve", "--port", "0", "--allow-origin", "http://localhost:5173"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, ThreadPoolExecutor(1) as reader:
        try:
            opening = ""
            while not (found := re.search(r"Draw at (http://127\.0\.0\.1:\d+)", opening)):
                line = process.stderr.readline()
                assert line, opening
                opening += line
            rest = reader.submit(process.stderr.read)  # a full pipe would stall the server
            yield found[1]
        finally:
            process.terminate()
        log = rest.result()  # this ends only when the workers have gone too
    assert "Traceback" not in log and "could not be prepared" not in log, log


@pytest.fixture(scope="session")
def warm_server(server):
    """The same, with nothing left to compile: for tests whose every step has a time limit."""
    while not httpx.get(f"{server}/api/health", timeout=300, trust_env=False).json()["warm"]:
        time.sleep(0.5)
    return server


@pytest.fixture
def api(server):
    with httpx.Client(base_url=f"{server}/api", timeout=300, trust_env=False) as client:
        yield client
