"""Names for the kinds of array that pass between modules, and the index arithmetic of ragged ones."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]  # (n, 2): x to the right, y down
Floats = NDArray[np.floating]
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]
Pixels = NDArray[np.uint8]


def starts_of(counts: ArrayLike) -> Indexes:
    """Return where each run begins, and where the last one ends.

    >>> starts_of([2, 0, 3])
    array([0, 2, 2, 5])
    """
    return np.concatenate([[0], np.cumsum(np.asarray(counts, np.int64))])


def take_runs(starts: Indexes, chosen: Indexes) -> tuple[Indexes, Indexes]:
    """Return the members of the chosen runs, and where each run begins among them.

    >>> take_runs(np.array([0, 2, 2, 5]), np.array([2, 0]))
    (array([2, 3, 4, 0, 1]), array([0, 3, 5]))
    """
    counts = starts[chosen + 1] - starts[chosen]
    new_starts = starts_of(counts)
    return np.arange(new_starts[-1]) + np.repeat(starts[chosen] - new_starts[:-1], counts), new_starts
