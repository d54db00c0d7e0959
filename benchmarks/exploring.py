"""Time the report, search, the map, sound and the generator: python benchmarks/exploring.py [DATA]

Times are CPU seconds. With no DATA, 6,000 sketches are made up.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from timing import seconds

import sketchwise as sw
from sketchwise.collection.layout import MapSettings, cells_of


def command(*words: object) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of one command."""
    process = subprocess.Popen([sys.executable, "-m", "sketchwise", *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{words[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def made_up(path: Path) -> Path:
    rng = np.random.default_rng(0)
    forms = rng.normal(0, 20, (30, 3, 12, 2)).cumsum(2)
    sw.write(
        (sw.Sketch(forms[n % 30] + rng.normal(0, 6, forms[0].shape), label=f"form {n % 30}") for n in range(6000)), path
    )
    return path


def main() -> None:
    from sklearn.manifold import TSNE

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SKETCHWISE_CACHE"] = scratch
        data = Path(sys.argv[1]) if sys.argv[1:] else made_up(Path(scratch, "made-up.ndjson"))
        some = sw.Sketches(islice((sketch for batch in sw.stream(data) for sketch in batch), MapSettings().most))
        sw.explore(some[:50])  # compiles whatever has not been compiled
        sw.write(some[0], query := Path(scratch, "query.ndjson"))

        recognising, _ = command("recognize", data, "--json")
        exploring, memory = command("explore", data, "-o", Path(scratch, "report"))
        print(f"explore {exploring:.1f} s, {memory:,.0f} MB: {exploring / recognising:.2f} times as long as recognize")
        (first, _), (again, _) = (command("search", query, "--in", data) for _ in range(2))
        print(f"search {first:.1f} s at first, then {again:.2f} s: {first / again:.0f} times as fast")

        features = sw.embed(some)
        features -= features.mean(0)
        mapping = partial(cells_of, features, np.random.default_rng(0))
        ours, theirs = seconds(mapping, lambda: TSNE(random_state=0).fit_transform(features), repeats=1)
        print(f"map of {len(some):,}: {ours:.2f} s, {theirs / ours:.0f} times as fast as scikit-learn's t-SNE")
        print(f"sonify: {seconds(lambda: sw.sonify(some[:50]))[0] / 50 * 1000:.1f} ms for 3 s of sound")
        sw.generate("cat", seed=0)
        one = seconds(lambda: [sw.generate("cat", seed=seed) for seed in range(5)])[0] / 5
        each = seconds(lambda: sw.generate("cat", 32, seed=0))[0] / 32
        print(f"generate: {1000 * one:.0f} ms for one cat, {1000 * each:.0f} ms each for 32")


if __name__ == "__main__":
    main()
