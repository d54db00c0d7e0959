from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from sketchwise.core.lazy import cached_property


def test_two_instances_are_worked_out_at_once_and_only_once():
    both = Barrier(2, timeout=20)

    class Slow:
        @cached_property
        def turn(self):
            return both.wait()

    pair = Slow(), Slow()
    with ThreadPoolExecutor(2) as pool:
        turns = list(pool.map(lambda slow: slow.turn, pair))
    assert sorted(turns) == [0, 1]
    assert [slow.turn for slow in pair] == turns
