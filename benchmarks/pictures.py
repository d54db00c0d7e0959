"""Pictures to strokes: python benchmarks/pictures.py [--photo FILE] [--sketches FILE] [--count N]

Times a 12-megapixel photo beside scikit-image's Sauvola threshold and skeletonize. With labelled sketches, also draws
them in every style of picture and reports what recognition loses.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

import sketchwise as sw
from sketchwise.imaging.pictures import sketch_of_image

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import scenes


def make_photo(path: Path) -> None:
    """Save a page of boxes, circles and scribbles that lies aslant on a desk."""
    rng, strokes = np.random.default_rng(0), []
    for x in range(250, 2800, 550):
        for y in range(200, 1900, 450):
            strokes += [scenes.box(x, y, x + 400, y + 280), scenes.circle(x + 80, y + 80, 45)]
            strokes += [rng.normal((6, 0), 9, (40, 2)).cumsum(0) + np.array([x + 50, y + 190])]
    page = scenes.inked(scenes.PAPER, scenes.coverage(strokes, (2970, 2100), 6))
    view = scenes.on_desk(page, (4000, 3000), rng, turn=5, share=0.8)[0]
    Image.fromarray(scenes.photographed(view, rng)).save(path, quality=90)


def ours(path: Path) -> tuple[float, float]:
    return measured(lambda: sw.read(path)[0].strokes)


def peer(path: Path) -> tuple[float, float]:
    """From grey pixels that are decoded already to a skeleton, which is not yet strokes."""
    from skimage.filters import threshold_sauvola
    from skimage.morphology import skeletonize

    grey = np.asarray(Image.open(path).convert("L"))
    return measured(lambda: skeletonize(grey < threshold_sauvola(grey, 51)))


def measured(job: Callable[[], object]) -> tuple[float, float]:
    """Return the best of three CPU times, in seconds, and the process's peak memory in MB."""
    cv2.setNumThreads(1)
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def apart(job: Callable[[Path], Any], path: Path) -> Any:
    """Run in a new process, so that peak memory is the job's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, path).result()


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
        rng, traced, seconds = np.random.default_rng(0), [], 0.0
        for sketch in sketches:
            pixels = scenes.picture(sketch.strokes, style, rng)
            start = time.process_time()
            try:
                traced.append(sw.Sketch(sketch_of_image(pixels).strokes, ordered=False))
            except sw.NoInkError:
                traced.append(sw.Sketch([[(0, 0)]]))
            seconds += time.process_time() - start
        batch, each = sw.Sketches(traced), 1000 * seconds / len(sketches)
        likeness = (seen(batch) * seen(sketches)).sum(1).mean()
        print(f"  {style:15} top-1 {top_1(batch):5.1f} %   likeness {likeness:.3f}   {each:5.1f} ms a picture")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photo", type=Path)
    parser.add_argument("--sketches", type=Path)
    parser.add_argument("--count", type=int, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not (photo := options.photo):
            apart(make_photo, photo := Path(folder) / "photo.jpg")
        (seconds, memory), (peer_seconds, peer_memory) = apart(ours, photo), apart(peer, photo)
    print(f"file to strokes:       {seconds:.2f} s, {memory:.0f} MB")
    print(f"Sauvola + skeletonize: {peer_seconds:.2f} s, {peer_memory:.0f} MB")
    print(f"{peer_seconds / seconds:.1f} times as fast")
    if options.sketches:
        cv2.setNumThreads(1)
        styles(sw.read(options.sketches)[: options.count])


if __name__ == "__main__":
    main()
