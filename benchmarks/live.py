"""What a stroke costs as a page grows, and how replayed pages end: python benchmarks/live.py [PAGES [EVERY_NTH]]

Pages are replayed if their rows have `groups`, as the flowcharts do.
"""

import sys

import numpy as np
from made import WHITEBOARD, tiled
from tidying import report_groups
from timing import timed

import sketchwise as sw
from sketchwise.geometry.tidying import Tidied

TIMED = 20  # strokes, which lead up to the page's size


def replayed(page: sw.Sketch) -> Tidied:
    live = sw.LivePage()
    for stroke in page.strokes:
        live.add([stroke])
    return live.result()


def stroke_seconds(page: sw.Sketch, size: int) -> float:
    """Time the same strokes, those up to the page's 50th, with copies of the page round them to make up the size."""
    own, copies = page.strokes[:50], tiled(page, size // len(page.strokes) + 2).strokes[len(page.strokes) :]
    earlier = sw.Sketch([*copies[: size - len(own)], *own[:-TIMED]])
    live = sw.LivePage(earlier, sw.tidy(earlier).shapes)
    return timed(lambda: [live.add([stroke]) for stroke in own[-TIMED:]])[1].cpu / TIMED


def main() -> None:
    pages = sw.read(sys.argv[1] if sys.argv[1:] else WHITEBOARD)[:: int(sys.argv[2]) if sys.argv[2:] else 1]
    some = [page if len(page.strokes) >= 50 else tiled(page, 4) for page in pages[:: max(1, len(pages) // 5)]]
    replayed(sw.Sketch(some[0].strokes[:50]))  # loads the kernels
    small, large = np.mean([[stroke_seconds(page, size) for size in (50, 2000)] for page in some], axis=0)
    print(f"a stroke: {small * 1e3:.1f} ms among 50, {large * 1e3:.1f} ms among 2,000, {large / small:.2f} times")
    if "groups" in pages[0].fields:
        for name, tidy in ("whole pages", sw.tidy), ("stroke by stroke", replayed):
            print(name, end=": ")
            report_groups(pages, tidy)


if __name__ == "__main__":
    main()
