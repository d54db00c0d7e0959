"""Inputs that once broke a reader under fuzz/run.py."""

from pathlib import Path

import pytest
from sample_files import check_survives

FINDS = sorted(Path(__file__).with_name("fuzz_finds").iterdir())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("path", FINDS, ids=[path.name for path in FINDS])
def test_a_find_stays_fixed(path):
    check_survives(path.name, path.read_bytes())
