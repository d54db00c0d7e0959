"""Features that are slow to compute, kept in the user's cache by what made them and by each sketch's ink."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.files import cache_folder
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches

SAVED_EVERY = 2048  # sketches, so that a killed run loses little


def ink_digest(sketch: Sketch) -> bytes:
    """Return 16 bytes that change with any point of the sketch."""
    return hashlib.sha256(sketch.ink.points.tobytes() + sketch.ink.stroke_starts.tobytes()).digest()[:16]


def cached_features(maker: str, sketches: Sketches, compute: Callable[[Sketches], Floats]) -> tuple[Floats, int]:
    """Return a row for each sketch, and how many had to be computed. `maker` must change whenever `compute` does."""
    rows: list[bytes] = []
    computed = 0
    with closing(sqlite3.connect(cache_folder("features") / f"{maker[:32]}.sqlite", timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS features (ink BLOB PRIMARY KEY, row BLOB)")
        for batch in sketches.batches(SAVED_EVERY):
            keys = [ink_digest(sketch) for sketch in batch]
            found = {
                key: row for key in keys for (row,) in store.execute("SELECT row FROM features WHERE ink=?", [key])
            }
            if missing := {key: at for at, key in enumerate(keys) if key not in found}:
                new = dict(zip(missing, map(bytes, compute(batch[list(missing.values())]).astype("<f4")), strict=True))
                with store:
                    store.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", new.items())
                found, computed = found | new, computed + len(new)
            rows += [found[key] for key in keys]
    return np.frombuffer(bytearray().join(rows), "<f4").reshape(len(sketches), -1), computed
