import numpy  # noqa: F401  # loads the library
from threadpoolctl import threadpool_limits

from sketchwise.core import blas
from sketchwise.core.spreading import spread


def blas_threads(_=None):
    return {library["num_threads"] for library in blas._libraries().info()}


def test_the_limit_holds_until_the_last_run_ends_in_whatever_order(monkeypatch):
    monkeypatch.setenv("SKETCHWISE_THREADS", "2")
    with threadpool_limits(2, "blas"):
        first, second = spread(blas_threads, range(9)), spread(blas_threads, range(9))
        assert next(first) == next(second) == {1}
        first.close()
        assert list(second) == [{1}] * 8
        assert blas_threads() == {2}
