"""Read a neighbourhood again, and decide which of the shapes that it had give way to what is read now."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sketchwise.core.shapes import Arrow, Shape
from sketchwise.core.sketch import Sketch
from sketchwise.geometry.live.standing import figure_of, is_closed
from sketchwise.geometry.tidy.aligning import align, snap
from sketchwise.geometry.tidy.cutting import cut_up
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.finding import find_figures
from sketchwise.geometry.tidy.index import components
from sketchwise.geometry.tidy.meeting import join_up
from sketchwise.geometry.tidy.placing import shapes_of


@dataclass(frozen=True)
class RevisingSettings:
    settling: int = 12  # strokes after its last, from which on a closed shape is no longer doubted
    same: float = 0.05  # a closed shape that gains ink stays put if no side would move more, as a share of its size


SETTINGS = RevisingSettings()


class Scene(NamedTuple):
    """A neighbourhood. Strokes are numbered as on the whole page."""

    sketch: Sketch
    strokes: list[int]  # those of `sketch`
    focus: set[int]  # those whose reading may change
    as_drawn: Collection[int]  # those that must stay ink
    shapes: Mapping[int, Shape]
    first_new: int


def revise(scene: Scene, least: float, grid: float | None, ids: Iterator[int]) -> dict[int, Shape]:
    """Return the neighbourhood's shapes as they now are. One that keeps its id keeps its pieces."""
    cut = cut_up(scene.sketch)
    strokes_of = [[scene.strokes[span.stroke] for span in spans] for spans in cut.spans]
    strand_of = {stroke: strand for strand, strokes in enumerate(strokes_of) for stroke in strokes}
    read = {
        figure: {stroke for strand in figure.members for stroke in strokes_of[strand]}
        for figure in find_figures(cut.sheet, least)
    }
    read = {figure: strokes for figure, strokes in read.items() if not any(at in scene.as_drawn for at in strokes)}
    standing = {
        id: figure
        for id, shape in scene.shapes.items()
        if (figure := figure_of(shape, sorted({strand_of[stroke] for stroke in shape.strokes}), cut))
    }

    shapes, fresh = dict(scene.shapes), list[Figure]()
    for olds, news in _rivals(scene, read):
        if len(olds) == len(news) == 1 and _is_same(shapes[olds[0]], standing.get(olds[0]), news[0], read[news[0]]):
            shapes[olds[0]] = replace(shapes[olds[0]], strokes=tuple(sorted(read[news[0]])))
        elif all(_gives_way(shapes[id], [read[figure] for figure in news], scene.first_new) for id in olds):
            fresh += news
            for id in olds:
                del shapes[id]
    if not fresh:
        return shapes

    fresh.sort(key=lambda figure: min(figure.members))
    placed = {id: figure for id, figure in standing.items() if id in shapes} | {next(ids): new for new in fresh}
    names, figures = list(placed), list(placed.values())
    align(figures)
    join_up(figures, grid=False)
    if grid:
        for figure in fresh:
            snap(figure, grid / cut.scale, -cut.origin / cut.scale)
        join_up(figures, grid=True)
    for (id, figure), shape in zip(placed.items(), shapes_of(figures, cut, scene.sketch)[0], strict=True):
        own = shapes[id] if figure.fixed else replace(shape, strokes=tuple(sorted(read[figure])))
        if isinstance(own, Arrow) and isinstance(shape, Arrow):
            before = (own.source, own.target) if figure.fixed else (None, None)
            source, target = (
                old if at is None or (old is not None and (old in shapes or old not in scene.shapes)) else names[at]
                for old, at in zip(before, (shape.source, shape.target), strict=True)
            )
            own = replace(own, source=source, target=target)
        shapes[id] = own
    return shapes


def _rivals(scene: Scene, read: Mapping[Figure, set[int]]) -> list[tuple[list[int], list[Figure]]]:
    """Group the earlier shapes and the figures that claim the same ink. Only groups that reach the focus count."""
    place = {stroke: at for at, stroke in enumerate(scene.strokes)}
    claims = [*(shape.strokes for shape in scene.shapes.values()), *read.values()]
    pairs = np.array([(place[min(claim)], place[at]) for claim in claims for at in claim], np.int64).reshape(-1, 2)
    family = components(len(place), pairs[:, 0].copy(), pairs[:, 1].copy()).tolist()
    groups: dict[int, tuple[list[int], list[Figure]]] = {family[place[at]]: ([], []) for at in scene.focus}
    for id, shape in scene.shapes.items():
        groups.get(family[place[shape.strokes[0]]], ([], []))[0].append(id)
    for figure, strokes in read.items():
        groups.get(family[place[min(strokes)]], ([], []))[1].append(figure)
    return list(groups.values())


def _is_same(shape: Shape, standing: Figure | None, figure: Figure, strokes: set[int]) -> bool:
    """Say whether a figure is an earlier shape read again, or that shape gone over with the pen."""
    if strokes == set(shape.strokes):
        return (shape.kind == "arrow") == (figure.kind == "arrow")
    if not (standing and figure.closed and figure.kind == shape.kind and strokes > set(shape.strokes)):
        return False
    box = np.array(standing.bounds())
    return bool(abs(box - figure.bounds()).max() < SETTINGS.same * np.hypot(*(box[2:] - box[:2])))


def _gives_way(shape: Shape, claims: list[set[int]], first_new: int) -> bool:
    """A settled shape gives way only to one that is made of all its ink and more."""
    if is_closed(shape) and max(shape.strokes) < first_new - SETTINGS.settling:
        return any(claim > set(shape.strokes) for claim in claims)
    return True
