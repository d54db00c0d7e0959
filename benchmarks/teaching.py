"""Five examples a class beside $P, and SVMs beside scikit-learn: python benchmarks/teaching.py [TRAIN TEST]"""

import sys

import made
import numpy as np
from numba import njit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from timing import timed

import sketchwise as sw
from sketchwise.core.arrays import Floats
from sketchwise.learning.options import classes_of
from sketchwise.learning.splitting import ranks_within
from sketchwise.learning.svm import one_against_all

CLOUD = 32  # points


def cloud(sketch: sw.Sketch) -> Floats:
    """Return evenly spaced points, scaled to a unit box round their centroid."""
    points = sketch.ink.points @ (1, 1j)
    steps = np.abs(np.diff(points, prepend=points[0]))
    steps[sketch.ink.stroke_starts[:-1]] = 1e-9
    even = np.interp(np.linspace(0, steps.sum(), CLOUD), steps.cumsum(), points)
    return (even - even.mean()) / max(np.ptp(even.real), np.ptp(even.imag), 1e-9)


@njit
def nearest_cloud(query: Floats, templates: Floats) -> int:
    """The $P recogniser (Vatavu, Anthony and Wobbrock, 2012), compiled so that the race is fair."""
    best, least = 0, np.inf
    for at, template in enumerate(templates):
        offsets = query.reshape(-1, 1) - template
        distances = np.sqrt(offsets.real**2 + offsets.imag**2)
        for between in distances, distances.T.copy():
            for start in range(0, CLOUD, int(CLOUD**0.5)):
                taken, total = np.zeros(CLOUD, np.bool_), 0.0
                for step in range(CLOUD):
                    row, match, gap = between[(start + step) % CLOUD], 0, np.inf
                    for other in range(CLOUD):
                        if row[other] < gap and not taken[other]:
                            match, gap = other, row[other]
                    taken[match] = True
                    total += (1 - step / CLOUD) * gap
                if total < least:
                    best, least = at, total
    return best


def main() -> None:
    train, test = map(sw.read, sys.argv[1:3]) if sys.argv[1:] else (made.symbols(70, seed=1), made.symbols(700, seed=2))
    five = train[ranks_within(classes_of(train)[1]) < 5]
    model, teaching = timed(lambda: sw.train(five))
    templates = np.array([cloud(sketch) for sketch in five])
    rivals = {
        "$P": lambda some: [five[nearest_cloud(cloud(sketch), templates)].label for sketch in some],
        "few-shot": lambda some: [result.label for result in sw.recognize(some, model)],
    }
    print(f"{len(five)} examples taught in {teaching.cpu:.1f} s of processor time; {len(test):,} sketches to name")
    times = []
    for name, rival in rivals.items():
        rival(test[:2])
        found, (_, seconds, _) = timed(lambda rival=rival: rival(test))
        times.append(seconds)
        right = np.mean(np.array(found) == test.labels)
        print(f"{name:<10}{right:>7.1%}{1e6 * seconds / len(test):>7.0f} µs each{times[0] / seconds:>6.1f}x")

    rng, classes = np.random.default_rng(0), np.arange(4000) % 50
    points = (rng.normal(size=(50, 64))[classes] + 2 * rng.normal(size=(len(classes), 64))).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    kernel = np.exp(1.5 * (points @ points.T - 1))
    _, theirs = timed(lambda: OneVsRestClassifier(SVC(C=10, kernel="precomputed", tol=0.01)).fit(kernel, classes))
    _, ours = timed(lambda: one_against_all(kernel, classes, 10))
    print(
        f"50 SVMs on 4,000 examples: {ours.cpu:.1f} s, {theirs.cpu / ours.cpu:.1f} times as fast as OneVsRestClassifier"
    )


if __name__ == "__main__":
    main()
