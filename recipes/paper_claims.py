"""Test the claims that the papers make in words or plots, for docs/papers.md.

python recipes/paper_claims.py annealing data/strokes-train.ndjson.gz
python recipes/paper_claims.py means data/sketchy-11.zip
python recipes/paper_claims.py ngrams data/sketchy-11.zip
"""

from pathlib import Path

import numpy as np
import typer

import sketchwise as sw
from sketchwise.geometry.annealing import Schedule, anneal
from sketchwise.geometry.parameters import method_named
from sketchwise.geometry.piece_scoring import labelled
from sketchwise.geometry.tuning import cost_function

app = typer.Typer()


@app.command()
def annealing(data: Path, seeds: int = 3) -> None:
    """The percentage of the tuning strokes that SegSGeo gets wrong after each kind of search, for each seed."""
    batch, labels = labelled(sw.read(data))
    tunings = [sw.tune(batch, "segsgeo", seed=seed) for seed in range(seeds)]
    for name in "first_pass", "wide_pass", "second_pass":
        print(name, [round(getattr(tuning, name).best_cost, 1) for tuning in tunings], flush=True)
    method = method_named("segsgeo")
    cost_of, ranges = cost_function(method, batch, labels), np.array(list(method.ranges.values()), float)
    for schedule in Schedule(cooling=0.5), Schedule(cooling=0.9):
        runs = [anneal(cost_of, ranges.mean(1), ranges, schedule, np.random.default_rng(seed)) for seed in range(seeds)]
        print(f"cooling by {schedule.cooling}", [(round(run.best_cost, 1), len(run.costs)) for run in runs], flush=True)


@app.command()
def means(data: Path) -> None:
    """How each class's consistency goes with the loudness of its mean: of the whole sound, and of its loudest notes."""
    classes = sw.explore(sw.read(data)).classes
    print(", ".join(f"{found.label} {found.consistency:.2f} in {len(found.ways)} ways" for found in classes))
    for name, levels in {
        "the whole": [np.std(found.sound.samples) for found in classes],
        "the loudest 1 % of notes": [np.quantile(found.mean, 0.99) for found in classes],
    }.items():
        correlation = np.corrcoef([found.consistency for found in classes], np.log(levels))[0, 1]
        print(f"correlation with the level of {name}: {correlation:.2f}")


@app.command()
def ngrams(data: Path, count: int = 100) -> None:
    """How often a classifier of the data's classes is sure of an n-gram's picture, and of a real one."""
    sketches = sw.read(data)
    held = np.random.default_rng(0).permutation(len(sketches)) < count
    judge, drawn = sw.train(sketches[~held], "few-shot"), {"held-out sketches": sketches[held]}
    for method in "ngram-1d", "ngram-2d":
        drawn[method] = sw.generate(n=count, model=sw.train(sketches[~held], method), seed=0)
    for name, pictures in drawn.items():
        print(f"{name}: sure of {sum(not found.unsure for found in sw.recognize(pictures, judge))} of {count}")


if __name__ == "__main__":
    app()
