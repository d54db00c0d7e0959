"""The measured figures of docs/explore.md and docs/generate.md.

python recipes/collection_figures.py search data/quickdraw-test.ndjson.gz
python recipes/collection_figures.py swaps data/quickdraw-test.ndjson.gz
python recipes/collection_figures.py generator data --out runs/generated
"""

from pathlib import Path

import numpy as np
import typer

import sketchwise as sw
from sketchwise.collection.duplicates import FINELY, DuplicateSettings
from sketchwise.collection.looking import look_at, patterns
from sketchwise.collection.sheets import write_sheet
from sketchwise.collection.suspects import doubts
from sketchwise.learning.options import classes_of

app = typer.Typer()


@app.command()
def search(data: Path) -> None:
    """Precision at 10, with each sketch as the query and all the others as the collection."""
    sketches = sw.read(data)
    right = [
        [match.label == sketches.infos[query].label for match in found.matches if match.place != query][:10]
        for query, found in enumerate(sw.search(sketches, sketches, top=11))
    ]
    print(f"precision at 10: {np.mean(right):.1%}; at 1: {np.mean(right, 0)[0]:.1%}")


@app.command()
def swaps(data: Path, seeds: int = 5) -> None:
    """Give 2 % of the sketches another label at random, and count those among the report's top 4 %."""
    sketches = sw.read(data)
    (labels, classes), shares = classes_of(sketches), []
    features = look_at(sketches, sw.load_model(), np.random.default_rng(0)).features
    for rng in map(np.random.default_rng, range(seeds)):
        swapped, given = rng.choice(len(classes), len(classes) // 50, replace=False), classes.copy()
        given[swapped] = (classes[swapped] + rng.integers(1, len(labels), len(swapped))) % len(labels)
        shares.append(np.isin(swapped, [doubt.sketch for doubt in doubts(features, given, rng)[: len(classes) // 25]]))
    each = np.mean(shares, 1)
    print(f"found {each.mean():.1%} of {len(swapped)} swaps (from {each.min():.1%} to {each.max():.1%})")


@app.command()
def generator(data: Path, out: Path = Path("runs/generated"), model: Path | None = None, each: int = 10) -> None:
    """How often generated sketches are recognised, and how far they lie from the nearest training sketch."""
    train = sw.read(data / "quickdraw-train.ndjson.gz", data / "quickdraw-raw-train.ndjson.gz")
    valid, labels = sw.read(data / "quickdraw-valid.ndjson.gz"), sw.load_model(model, "generate").labels
    train_classes, valid_classes = classes_of(train, labels)[1], classes_of(valid, labels)[1]
    settings, beside = DuplicateSettings(), []
    ranks: dict[str, list[int]] = {"generated": [], "real, held out": []}
    distances: dict[str, list[float]] = {kind: [] for kind in ranks}
    for at, label in enumerate(labels):
        known = train[train_classes == at]
        drawn, seen = sw.generate(label, each, model=model, seed=at), patterns(sw.render(known, FINELY))
        for kind, sketches in zip(ranks, (drawn, valid[valid_classes == at]), strict=True):
            guesses = [[guess.label for guess in found.guesses] for found in sw.recognize(sketches)]
            ranks[kind] += [[*names, label].index(label) for names in guesses]
            alike = patterns(sw.render(sketches, FINELY)) @ seen.T
            distances[kind] += (1 - alike.max(1)).tolist()
            if sketches is drawn:
                beside += [drawn[0], known[int(alike[0].argmax())]]
    for kind in ranks:
        rank, distance = np.array(ranks[kind]), np.array(distances[kind])
        print(
            f"{kind} ({len(rank):,}): top-1 {np.mean(rank < 1):.1%}, top-5 {np.mean(rank < 5):.1%}; distance: "
            f"median {np.median(distance):.3f}, 5th percentile {np.percentile(distance, 5):.3f}; "
            f"near duplicates {np.mean(distance <= 1 - settings.alike):.1%}"
        )
    write_sheet([sw.Sketches(beside[:120])], len(beside[:120]), out / "each-beside-its-nearest.png", 12)


if __name__ == "__main__":
    app()
