import importlib
import logging
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba import njit
from numba.core.errors import TypingError

import sketchwise
from sketchwise.core import jit_cache, jit_shortcuts
from sketchwise.core.jit import inner, kernel

KERNEL = """
from sketchwise.core.jit import kernel
from made_helper import OFFSET, Pair, scaled

@kernel
def answer(pair: Pair):
    return scaled(pair.first) + OFFSET
"""
HELPER = """
from typing import NamedTuple
from made_constants import FACTOR
from sketchwise.core.jit import inner

OFFSET = 1

class Pair(NamedTuple):
    first: int
    second: int

@inner
def scaled(x):
    return FACTOR * x
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Write three modules, and return a function that imports them anew and gives the answer and the cache's hits."""
    sources = {"made_kernel": KERNEL, "made_helper": HELPER, "made_constants": "FACTOR = 2"}
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))

    def started():
        jit_cache._source_digest.cache_clear()
        made = importlib.import_module("made_kernel")
        try:
            return made.answer(made.Pair(first=10, second=20)), sum(made.answer.stats.cache_hits.values())
        finally:
            for name in sources:
                del sys.modules[name]

    return started


def uncached(source, name, **scope):
    exec(source, scope)  # has no file, so Numba finds no folder for it
    return scope[name]


def test_a_kernel_runs_where_no_cache_can_be_kept():
    assert kernel(uncached("def double(x): return 2 * x", "double"))(4) == 8


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("made_helper", "FACTOR * x", "FACTOR + x", 13),
        ("made_helper", "OFFSET = 1", "OFFSET = 5", 25),
        ("made_constants", "2", "3", 31),
    ],
)
def test_a_change_in_another_file_compiles_the_kernel_again(start, tmp_path, name, old, new, expected):
    assert [start(), start()] == [(21, 0), (21, 1)]
    path = tmp_path / f"{name}.py"
    path.write_text(path.read_text().replace(old, new))
    assert [start(), start()] == [(expected, 0), (expected, 1)]
    assert len(list(tmp_path.rglob("*.kernel"))) == 1


@pytest.mark.parametrize(
    "damaged",
    [lambda whole: b"", lambda whole: whole[:100], lambda whole: whole[:300] + bytes(64) + whole[364:]],
    ids=["empty", "cut short", "zeros in its machine code"],
)
def test_a_damaged_cache_is_replaced(start, tmp_path, damaged):
    start()
    (path,) = tmp_path.rglob("*.kernel")
    path.write_bytes(damaged(path.read_bytes()))
    assert [start(), start()] == [(21, 0), (21, 1)]


def test_compiled_code_names_nothing_whose_change_the_cache_would_miss():
    """Such as a constant that is reached through its module, an enum, or a variable of an outer function."""
    package, functions = Path(sketchwise.__file__).parent, set()
    for path in package.rglob("*.py"):
        if re.search(r"^@(partial\()?(kernel|inner|inlined)\b", path.read_text("utf-8"), re.MULTILINE):
            module = importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
            functions |= {value.py_func for value in vars(module).values() if hasattr(value, "as_inner")}
    assert len(functions) > 50
    for function in functions:
        assert function.__closure__ is None, function
        for name in function.__globals__.keys() & jit_cache._names(function.__code__):
            value = function.__globals__[name]
            is_seen = jit_cache._described(value) is not None or type(value).__module__.startswith("numba.")
            assert is_seen or getattr(value, "__name__", "") in ("numpy", "math", "cmath"), (function, name)


def test_a_second_process_compiles_nothing():
    script = (
        "import sketchwise as sw; from numba.core.event import install_recorder\n"
        "with install_recorder('numba:compile') as seen: sw.segment(sw.Sketch([[(0, 0), (8, 0), (8, 5)]]))\n"
        "print(len(seen.buffer))"
    )
    counts = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert counts[1] == "0\n"


INDEXING = """
def shuffle(table, row):
    made = np.zeros(table.shape, np.int16)
    for i in range(-len(table), len(table)):
        made[i, -1, 0] += table[i, 0, -2] ** 2
        made[0, i % 3, 1] = row[i] * 1.5 + min(table[i, 1, 1], 3)
    return made
"""


@pytest.mark.parametrize("table", [np.arange(24.0).reshape(2, 3, 4), np.arange(24, dtype=np.uint8).reshape(4, 3, 2).T])
def test_the_shortcuts_fit_this_numba_and_change_no_answer(table, caplog):
    shuffle, row = uncached(INDEXING, "shuffle", np=np), np.float32([-3, 5])
    quick = kernel(shuffle)
    with caplog.at_level(logging.DEBUG, "sketchwise.core.jit"):
        assert np.array_equal(quick(table, row), njit(shuffle)(table, row))
    assert "without shortcuts" not in caplog.text


def test_a_helper_is_compiled_once_whatever_constants_it_gets():
    helper = inner(uncached("def add(x, y): return x + y", "add"))
    assert kernel(uncached("def total(x): return add(x, 1) + add(2, x)", "total", add=helper))(5) == 13
    assert len(helper.signatures) == 1
    with pytest.raises(KeyError, match="only kernels can call add"):
        helper(1, 2)


def test_a_helper_does_not_take_fastmath_from_its_first_caller():
    helper = inner(uncached("def lost(x, y): return x + y - y", "lost"))
    kernel(uncached("def hasty(x, y): return lost(x, y)", "hasty", lost=helper), fastmath=True)(1.0, 1e30)
    assert kernel(uncached("def exact(x, y): return lost(x, y)", "exact", lost=helper))(1.0, 1e30) == 0


@pytest.mark.parametrize("name", ["gone", "get_executable"])
def test_a_numba_that_the_shortcuts_do_not_fit_still_compiles(monkeypatch, name):
    stand_in = jit_shortcuts.CPUContext, name, lambda context, *_: context.gone
    monkeypatch.setattr(jit_shortcuts, "_STAND_INS", [*jit_shortcuts._STAND_INS, stand_in])
    helper = inner(uncached("def same(x): return x", "same"))
    assert kernel(uncached("def double(x): return 2 * same(x)", "double", same=helper))(4) == 8


def test_numba_is_left_as_it_was_even_by_a_faulty_kernel():
    before = [vars(owner)[name] for owner, name, _ in jit_shortcuts._STAND_INS]
    with pytest.raises(TypingError):
        kernel(uncached("def faulty(x): return x.missing", "faulty"))(4)
    assert before == [vars(owner)[name] for owner, name, _ in jit_shortcuts._STAND_INS]
