import re
import subprocess
import sys

import httpx
import pytest


@pytest.fixture(scope="session")
def server():
    """The address of the real command, on a free port."""
    command = [sys.executable, "-m", "sketchwise", "serve", "--port", "0", "--allow-origin", "http://localhost:5173"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first = process.stderr.readline()
            assert first.startswith("Draw at"), first
            yield re.search(r"http://127\.0\.0\.1:\d+", first)[0]
        finally:
            process.terminate()
        log = process.stderr.read()  # this ends only when the workers have gone too
    assert "Traceback" not in log and "could not be prepared" not in log, log


@pytest.fixture
def api(server):
    with httpx.Client(base_url=f"{server}/api", timeout=300, trust_env=False) as client:
        yield client
