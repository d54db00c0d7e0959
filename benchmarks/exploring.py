"""Time the report, search, the map, sound and the generator: python benchmarks/exploring.py [DATA]

Times are CPU seconds. With no DATA, 6,000 sketches are made up.
"""

import os
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import made
import numpy as np
from timing import SKETCHWISE, cost_of, seconds, timed

import sketchwise as sw
from sketchwise.collection.layout import MapSettings, _assigned, cells_of


def main() -> None:
    from sklearn.manifold import TSNE, trustworthiness

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SKETCHWISE_CACHE"] = scratch
        data = Path(sys.argv[1]) if sys.argv[1:] else sw.write(made.doodles(6000), Path(scratch, "made.ndjson")).path
        some = sw.Sketches(islice((sketch for batch in sw.stream(data) for sketch in batch), MapSettings().most))
        sw.explore(some[:50])  # compiles whatever has not been compiled
        sw.write(some[0], query := Path(scratch, "query.ndjson"))

        recognising = cost_of(*SKETCHWISE, "recognize", data, "--json").cpu
        _, exploring, memory = cost_of(*SKETCHWISE, "explore", data, "-o", Path(scratch, "report"))
        print(f"explore {exploring:.1f} s, {memory:,.0f} MB: {exploring / recognising:.2f} times as long as recognize")
        first, again = (cost_of(*SKETCHWISE, "search", query, "--in", data).cpu for _ in range(2))
        print(f"search {first:.1f} s at first, then {again:.2f} s: {first / again:.0f} times as fast")

        features = sw.embed(some)
        features -= features.mean(0)
        cells, ours = timed(partial(cells_of, features, np.random.default_rng(0)))
        places, theirs = timed(partial(TSNE(metric="cosine", random_state=0).fit_transform, features))
        faster = theirs.cpu / ours.cpu
        print(f"map of {len(some):,}: {ours.cpu:.2f} s, {faster:.0f} times as fast as scikit-learn's t-SNE")
        for name, spots in ("ours", cells), ("t-SNE on the same grid", _assigned(places, cells)), ("t-SNE", places):
            print(f"  trustworthiness, {name}: {trustworthiness(features, spots, n_neighbors=10, metric='cosine'):.3f}")
        print(f"sonify: {seconds(lambda: sw.sonify(some[:50]))[0] / 50 * 1000:.1f} ms for 3 s of sound")
        sw.generate("cat", seed=0)
        one = seconds(lambda: [sw.generate("cat", seed=seed) for seed in range(5)])[0] / 5
        each = seconds(lambda: sw.generate("cat", 32, seed=0))[0] / 32
        print(f"generate: {1000 * one:.0f} ms for one cat, {1000 * each:.0f} ms each for 32")


if __name__ == "__main__":
    main()
