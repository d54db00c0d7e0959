import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from sketchwise.apps.cli import main

# The networks here are tiny, and PyTorch's threads only get in the way of the other test process.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None,
    suppress_health_check=[HealthCheck.too_slow],
)  # fmt: skip
settings.load_profile("seeded")
# Or it mixes in the constants of whatever has been imported, and the examples depend on which tests ran before.
providers._get_local_constants = providers.Constants


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys):
    """Run the command line in this process."""

    def call(*words):
        with pytest.raises(SystemExit) as ended:
            main([str(word) for word in words])
        return Outcome(ended.value.code, *capsys.readouterr())

    return call


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SKETCHWISE_CACHE", str(tmp_path_factory.mktemp("cache")))
