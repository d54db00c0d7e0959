"""Ink with a part for every point: read from sketches' `parts`, and carried over to other forms of the same ink."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Indexes, Points, starts_of, take_runs
from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.simplify import simplified
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render_ink

UNNAMED_CLASS = "sketch"  # for rows that have parts but no label
JOIN_WITHIN = 0.1  # the pen may stay down between strokes this near, as a share of the sketch's longer side
Tree = dict[str, list[str]]  # each class's part names; their places in this order are the leaves


class Labelled(NamedTuple):
    ink: Ink
    leaves: Indexes  # the part of the move that led to each point
    classes: Indexes
    ordered: Flags

    @staticmethod
    def join(sets: Sequence["Labelled"]) -> "Labelled":
        inks, *columns = zip(*sets, strict=True)
        return Labelled(Ink.join(inks), *map(np.concatenate, columns))

    def take(self, chosen: Indexes, kept: Flags | None = None) -> "Labelled":
        """Return the chosen sketches, with only those of all the strokes that are `kept`."""
        strokes, starts = take_runs(self.ink.sketch_starts, chosen)
        if kept is not None:
            starts, strokes = starts_of(kept[strokes])[starts], strokes[kept[strokes]]
        points, _ = take_runs(self.ink.stroke_starts, strokes)
        ink = self.ink.regroup(strokes, starts)
        return Labelled(ink, self.leaves[points], self.classes[chosen], self.ordered[chosen])


def with_parts(sketches: Sketches) -> Flags:
    return np.array([info.fields.get("parts") is not None for info in sketches.infos], bool)


def part_names(sketch: Sketch) -> list[str]:
    """Return the name of each stroke's part, or say what is wrong with them."""
    names, count = sketch.fields.get("parts"), sketch.ink.stroke_count
    place = sketch.id or "a sketch"
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError(f'{place}: "parts" must be a list with a name for each stroke')
    if len(names) != count:
        raise InputError(f'{place}: "parts" has {len(names)} names for {count} strokes')
    return list(names)


def labelled(sketches: Sketches) -> tuple[Tree, Labelled]:
    """Return the tree of classes and parts that the sketches spell, and their ink with its leaves."""
    labels = [label or UNNAMED_CLASS for label in sketches.labels]
    pairs = [(label, name) for label, sketch in zip(labels, sketches, strict=True) for name in part_names(sketch)]
    places = {pair: at for at, pair in enumerate(sorted(set(pairs)))}
    tree: Tree = {}
    for label, name in places:
        tree.setdefault(label, []).append(name)
    whole = sketches.ink
    ink = Ink(whole.points, whole.stroke_starts, whole.sketch_starts)
    leaves = np.repeat([places[pair] for pair in pairs], np.diff(ink.stroke_starts))
    classes = {label: at for at, label in enumerate(tree)}
    return tree, Labelled(ink, leaves, np.array([classes[label] for label in labels]), sketches.ordered)


def thinned(sketches: Sketches, data: Labelled) -> Labelled:
    """The same strokes with as few points as Quick, Draw!'s simplified files have."""
    thin = simplified(sketches).ink
    leaves = np.repeat(data.leaves[data.ink.stroke_starts[:-1]], np.diff(thin.stroke_starts))
    return data._replace(ink=Ink(thin.points, thin.stroke_starts, thin.sketch_starts), leaves=leaves)


def joined(data: Labelled, rng: np.random.Generator, shuffle: bool) -> Labelled:
    """The same ink from a pen that stays down between near strokes, so that a stroke runs through several parts.

    With `shuffle`, strokes also come in any order and direction, as from a drawing program.
    """
    points, starts = data.ink.points, data.ink.stroke_starts.tolist()
    places = (points[:, 0] + 1j * points[:, 1]).tolist()
    runs: list[list[int]] = []
    counts = []
    for first, end in zip(data.ink.sketch_starts[:-1].tolist(), data.ink.sketch_starts[1:].tolist(), strict=True):
        reach = JOIN_WITHIN * rng.uniform(0.4, 1) * np.ptp(points[starts[first] : starts[end]], axis=0).max()
        left = [list(range(starts[stroke], starts[stroke + 1])) for stroke in range(first, end)]
        if shuffle:
            left = [left[at][:: 1 if rng.random() < 0.5 else -1] for at in rng.permutation(len(left))]
        before = len(runs)
        while left:
            runs.append(run := left.pop(0))
            while near := [
                (gap, at, way)
                for at, stroke in enumerate(left[:8])
                for way, tip in ((1, stroke[0]), (-1, stroke[-1]))
                if (gap := abs(places[tip] - places[run[-1]])) < reach
            ]:
                _, at, way = min(near)
                run += left.pop(at)[::way]
        counts.append(len(runs) - before)
    order = np.concatenate(runs)
    ink = Ink(points[order], starts_of([len(run) for run in runs]), starts_of(counts))
    return Labelled(ink, data.leaves[order], data.classes, data.ordered & (not shuffle))


def traced(data: Labelled, look: RenderSettings) -> Labelled:
    """The same sketches drawn as pictures and traced. Each move takes the part of the nearest original ink."""
    from scipy.spatial import KDTree

    from sketchwise.imaging.pictures import sketch_of_raster

    inks, leaves = [], []
    for at in range(len(data.ink)):
        ink = data.ink.span(at, at + 1)
        found = sketch_of_raster(render_ink(ink, np.zeros(1, bool), look)[0, ..., 0]).ink
        low, high = ink.points.min(0), ink.points.max(0)
        scale = look.size * (1 - 2 * look.margin) / max((high - low).max(), 1e-150)
        beads, sources = _beads((ink.points - (low + high) / 2) * scale + look.size / 2, ink.stroke_starts, 2.0)
        points, targets = _beads(found.points, found.stroke_starts, look.size / 40)
        starts = targets.searchsorted(found.stroke_starts)
        first = data.ink.stroke_starts[data.ink.sketch_starts[at]]
        leaves.append(data.leaves[first + sources[KDTree(beads).query(points)[1]]])
        inks.append(Ink(points, starts, found.sketch_starts))
    return Labelled(Ink.join(inks), np.concatenate(leaves), data.classes, np.zeros(len(inks), bool))


def _beads(points: Points, stroke_starts: Indexes, spacing: float) -> tuple[Points, Indexes]:
    """Add points along long moves. Return all of them, each with the original point that ends its move."""
    moves = np.diff(points, axis=0, prepend=points[:1])
    moves[stroke_starts[:-1]] = 0
    counts = np.maximum(np.ceil(np.hypot(*moves.T) / spacing), 1).astype(np.int64)
    ends = np.repeat(np.arange(len(points)), counts)
    short_by = (np.cumsum(counts)[ends] - 1 - np.arange(len(ends))) / counts[ends]
    return points[ends] - short_by[:, None] * moves[ends], ends
