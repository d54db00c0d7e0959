"""Pictures to strokes: python benchmarks/pictures.py [SKETCHES] [--photo FILE] [--count N]

Times a 12-megapixel photo beside scikit-image's Sauvola threshold and skeletonize. With labelled sketches, also draws
them in every style of picture and reports what recognition loses.
"""

import argparse
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import made
import numpy as np
from made import scenes
from PIL import Image
from timing import seconds, timed

import sketchwise as sw
from sketchwise.imaging.decoding import reduction_of
from sketchwise.imaging.pictures import sketch_of_image


def ours(path: Path) -> tuple[float, float]:
    return measured(lambda: sw.read(path)[0].strokes)


def peer(path: Path, shrunk: bool) -> tuple[float, float]:
    """From the file to a skeleton, which is not yet strokes. If `shrunk`, it works on as few pixels as we do."""
    from skimage.filters import threshold_sauvola
    from skimage.morphology import skeletonize

    def skeleton() -> object:
        with Image.open(path) as image:
            factor = reduction_of(*image.size) if shrunk else 1
            image.draft("L", size := (image.width // factor, image.height // factor))
            grey = np.asarray(image.convert("L").resize(size))
        return skeletonize(grey < threshold_sauvola(grey, 51 // factor | 1))

    return measured(skeleton)


def measured(job: Callable[[], object]) -> tuple[float, float]:
    """Return the best of three CPU times, in seconds, and the process's peak memory in MB."""
    cv2.setNumThreads(1)
    taken = seconds(job)[0]
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def apart(job: Callable[[Path], Any], path: Path) -> Any:
    """Run in a new process, so that peak memory is the job's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, path).result()


def traced(pixels: np.ndarray) -> sw.Sketch:
    try:
        return sw.Sketch(sketch_of_image(pixels).strokes, ordered=False)
    except sw.NoInkError:
        return sw.Sketch([[(0, 0)]])


def styles(sketches: sw.Sketches) -> None:
    def top_1(batch: sw.Sketches) -> float:
        return 100 * np.mean(
            [found.label == label for found, label in zip(sw.recognize(batch), sketches.labels, strict=True)]
        )

    def seen(batch: sw.Sketches) -> np.ndarray:
        pixels = sw.render(batch, sw.RenderSettings()).reshape(len(batch), -1).astype(float)
        return pixels / np.linalg.norm(pixels, axis=1, keepdims=True)

    print(f"top-1 on {len(sketches)} sketches, from strokes: {top_1(sketches):.1f} %")
    for style in scenes.STYLES:
        rng = np.random.default_rng(0)
        pictures = (scenes.picture(sketch.strokes, style, rng) for sketch in sketches)
        found, costs = zip(*(timed(partial(traced, pixels)) for pixels in pictures), strict=True)
        batch, each = sw.Sketches(found), 1000 * np.mean([cost.cpu for cost in costs])
        likeness = (seen(batch) * seen(sketches)).sum(1).mean()
        print(f"  {style:15} top-1 {top_1(batch):5.1f} %   likeness {likeness:.3f}   {each:5.1f} ms a picture")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photo", type=Path)
    parser.add_argument("sketches", nargs="?", type=Path)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not (photo := options.photo):
            apart(made.photo, photo := Path(folder) / "photo.jpg")
        own, memory = apart(ours, photo)
        print(f"file to strokes: {own:.2f} s, {memory:.0f} MB")
        for name, shrunk in ("full size", False), ("our working size", True):
            taken, memory = apart(partial(peer, shrunk=shrunk), photo)
            print(f"Sauvola + skeletonize at {name}: {taken:.2f} s, {memory:.0f} MB, {taken / own:.1f} times as long")
    if options.sketches:
        cv2.setNumThreads(1)
        styles(sw.read(options.sketches)[: options.count])


if __name__ == "__main__":
    main()
