from sketchwise.core.jit import kernel


def test_a_kernel_runs_where_no_cache_can_be_kept():
    names = {}
    exec("def double(x): return 2 * x", names)  # has no file, so Numba finds no folder for it
    assert kernel(names["double"])(4) == 8
