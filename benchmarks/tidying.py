"""What tidying costs, beside one recognition and as a page grows: python benchmarks/tidying.py [PAGES]

If the rows of PAGES have `groups`, as the flowcharts do, it also says how many of them were found. Rows that
name their `shape` are only scored, and in over a thousand labelled doodles it counts those that are given an arrow.
For doodles and flowcharts, it says how much ink is far from everything in the result.
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from made import WHITEBOARD, tiled
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from timing import seconds

import sketchwise as sw
from sketchwise.core.arrays import Points
from sketchwise.core.shapes import Shape
from sketchwise.geometry.tidy.plane import as_points, as_spots
from sketchwise.geometry.tidy.strands import Strands
from sketchwise.geometry.tidying import Tidied

KINDS = {
    "process": {"rectangle", "rounded-rectangle"}, "data": {"parallelogram"}, "decision": {"diamond"},
    "terminator": {"ellipse", "circle", "rounded-rectangle"}, "connection": {"circle", "ellipse"}, "arrow": {"arrow"},
}  # fmt: skip


def follows(shape: Shape, strokes: list[Points]) -> bool:
    """Say whether a shape and the ink lie, on average and both ways, within a twentieth of the ink's diagonal."""
    ink = as_points(Strands.of_runs([as_spots(stroke) for stroke in strokes]).evenly(200).ravel())
    gaps = cdist(ink, np.concatenate([piece.outline() for piece in shape.pieces]))
    return bool(max(gaps.min(0).mean(), gaps.min(1).mean()) <= 0.05 * np.hypot(*np.ptp(ink, axis=0)))


def report_groups(pages: sw.Sketches, tidy: Callable[[sw.Sketch], Tidied] = sw.tidy) -> None:
    """A symbol is found if a shape of its kind shares nine tenths of their joint ink, and follows it."""
    hits: dict[str, list[bool]] = {"handwriting untouched": [], "nodes found": [], "arrows found": []}
    for page in pages:
        result, ink = tidy(page), np.array([np.hypot(*np.diff(stroke, axis=0).T).sum() for stroke in page.strokes])
        for group in page.fields["groups"]:
            wanted = set(group["strokes"])
            if group["kind"] == "text":
                hits["handwriting untouched"] += [stroke in result.untouched for stroke in wanted]
                continue
            found = any(
                shape.kind in KINDS[group["kind"]]
                and ink[list(wanted & {*shape.strokes})].sum() >= 0.9 * ink[list(wanted | {*shape.strokes})].sum()
                and follows(shape, [page.strokes[stroke] for stroke in wanted])
                for shape in result.shapes
            )
            hits["arrows found" if group["kind"] == "arrow" else "nodes found"].append(found)
    print(", ".join(f"{name} {np.mean(flags):.1%}" for name, flags in hits.items()))


def report_far_ink(pages: sw.Sketches, far: float) -> None:
    """Ink is far if nothing that the result draws is within that share of the page's longer side."""
    shares = []
    for page in pages:
        step, result = float(np.ptp(page.ink.points, axis=0).max()) * far / 8, sw.tidy(page).page
        drawn = [piece.outline() for shape in result.shapes for piece in shape.pieces]
        drawn += [result.sketch.strokes[at] for at in result.untouched]
        shares.append(np.mean(KDTree(spread(drawn, step)).query(spread(page.strokes, step))[0] > 8 * step))
    print(f"ink over {far:.0%} of the page from the result {np.mean(shares):.2%}")


def spread(lines: Iterable[Points], step: float) -> Points:
    """Return points a step apart along the lines."""
    runs = [(as_spots(line), np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]) for line in lines]
    places = (np.interp(np.arange(0, along[-1] + step, step), along, spots) for spots, along in runs)
    return as_points(np.concatenate(list(places)))


def report_kinds(figures: sw.Sketches) -> None:
    """A figure is named if it is one shape, of its kind, that follows it; any other is spared if at most a path."""
    hits: dict[str, list[bool]] = {"one-stroke shapes named": [], "shapes of several strokes": [], "others spared": []}
    for figure in figures:
        if kind := figure.fields.get("shape"):
            named = [shape for shape in sw.tidy(figure).shapes if shape.kind != "path"]
            got = [(shape.kind.replace("circle", "ellipse"), len(shape.strokes)) for shape in named]
            row = list(hits)[2 if kind == "other" else len(figure.strokes) > 1]
            is_right = got == ([] if kind == "other" else [(kind, len(figure.strokes))])
            hits[row].append(is_right and all(follows(shape, list(figure.strokes)) for shape in named))
    print(", ".join(f"{name} {np.mean(flags):.1%}" for name, flags in hits.items()))


def main() -> None:
    pages = sw.read(*sys.argv[1:] or [WHITEBOARD])
    if any("shape" in info.fields for info in pages.infos):
        report_kinds(pages)
        return
    if pages[0].label and "groups" not in pages[0].fields and len(pages) > 1000:
        arrows = [any(shape.kind == "arrow" for shape in sw.tidy(doodle).shapes) for doodle in pages]
        print(f"doodles given an arrow {np.mean(arrows):.1%}")
        report_far_ink(pages, 0.05)
        return
    some = list(pages[:: max(1, len(pages) // 40)])
    doodles = [sw.Sketch(page.strokes[:5]) for page in some] * (200 // len(some))
    tidying, recognising = seconds(lambda: list(map(sw.tidy, some)), lambda: list(map(sw.recognize, doodles)))
    tidying, recognising = tidying / len(some), recognising / len(doodles)
    print(f"a page: {tidying * 1e3:.1f} ms, or {tidying / recognising:.1f} recognitions of {recognising * 1e3:.2f} ms")
    larger = [tiled(some[0], copies) for copies in (1, 10, 100)]
    times = seconds(*(partial(sw.tidy, page) for page in larger))
    for page, took, before in zip(larger[1:], times[1:], times, strict=False):
        print(f"{page.ink.stroke_count:,} strokes: {took * 1e3:.0f} ms, {took / before:.1f} times a tenth as many")
    if "groups" in pages[0].fields:
        report_groups(pages)
        report_far_ink(pages, 0.02)


if __name__ == "__main__":
    main()
