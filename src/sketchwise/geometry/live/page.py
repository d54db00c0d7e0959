"""`LivePage`: a page that is tidied as its strokes arrive."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sketchwise.core.errors import InputError, NoInkError, UsageError
from sketchwise.core.ink import NO_INK, Ink
from sketchwise.core.shapes import Arrow, Shape
from sketchwise.core.sketch import Info, Sketch
from sketchwise.geometry.live.neighbours import boxes_of, neighbourhood
from sketchwise.geometry.live.revising import Scene, revise
from sketchwise.geometry.live.standing import is_closed
from sketchwise.geometry.tidying import Tidied, least_confidence


@dataclass(frozen=True)
class Change:
    """What differs from before. Shapes go by ids, and so do an arrow's `source` and `target`."""

    added: Mapping[int, Shape]
    updated: Mapping[int, Shape]  # these have not moved: they have gained strokes, or an arrow's ties have changed
    removed: tuple[int, ...]  # their strokes are ink again, unless an added shape has them

    def to_json(self) -> dict[str, Any]:
        added, updated = ([{"id": id} | s.to_json() for id, s in some.items()] for some in (self.added, self.updated))
        return {"added": added, "updated": updated, "removed": list(self.removed)}


class LivePage:
    """Tidy strokes as they are drawn, on a blank page or on a `sketch` with its earlier `shapes`.

    `shapes` is a mapping by id, or a list such as `tidy` gives. The strokes in `as_drawn` stay ink. New shapes are
    numbered on from the highest id, or from `next_id` if that is higher. `grid` is in the strokes' coordinates.

    >>> page = LivePage()
    >>> page.add([[(0, 0), (50, 1), (100, 0)]]).added[0].kind
    'line'
    >>> change = page.add([[(100, 0), (101, 60)], [(100, 60), (0, 61)], [(0, 60), (1, 0)]])
    >>> change.removed, change.added[1].kind, change.added[1].strokes
    ((0,), 'rectangle', (0, 1, 2, 3))
    """

    def __init__(
        self, sketch: Sketch | None = None, shapes: Mapping[int, Shape] | Iterable[Shape] = (), *,
        sensitivity: float = 0.5, grid: float | None = None, as_drawn: Iterable[int] = (), next_id: int = 0,
    ) -> None:  # fmt: skip
        if grid is not None and not 1e-100 < grid < 1e100:
            raise UsageError(f"grid must be a positive number, not {grid}")
        self._least, self._grid, self._as_drawn = least_confidence(sensitivity), grid, set(as_drawn)
        self._ink, self._info = (sketch.ink, sketch.info._replace(picture=None)) if sketch else (NO_INK, Info())
        self._boxes = boxes_of(self._ink)
        self._shapes = dict(shapes) if isinstance(shapes, Mapping) else dict(enumerate(shapes))
        self._ids = count(max(next_id, max(self._shapes, default=-1) + 1))
        self._owners: dict[int, int] = {}
        for id, shape in self._shapes.items():
            if shape.spans is not None or not shape.strokes:
                raise InputError(f"shape {id} is not made of whole strokes: tidy a traced page with tidy")
            for stroke in shape.strokes:
                if not 0 <= stroke < len(self._boxes):
                    raise InputError(
                        f"shape {id} has stroke {stroke}, but there are {len(self._boxes)} earlier strokes"
                    )
                if self._owners.setdefault(stroke, id) != id:
                    raise InputError(f"stroke {stroke} is in both shape {self._owners[stroke]} and shape {id}")

    @property
    def shapes(self) -> Mapping[int, Shape]:
        """The shapes so far, by id."""
        return MappingProxyType(self._shapes)

    def add(self, strokes: Sketch | Iterable[ArrayLike]) -> Change:
        """Put one or more strokes on the page, numbered on from the others. A `Sketch` brings colours and widths."""
        new, first = (strokes if isinstance(strokes, Sketch) else Sketch(strokes)).ink, len(self._boxes)
        if not new.stroke_count:
            raise NoInkError("there are no strokes to add")
        ink = replace(Ink.join([self._ink, new]), sketch_starts=np.array([0, first + new.stroke_count]))
        boxes = np.vstack([self._boxes, boxes_of(new)])
        focus, window = neighbourhood(ink, boxes, first, self._shapes, self._owners)
        # Only a model can read a symbol's ink, so a symbol that `tidy` found stays as it is.
        window = [at for at in window if at not in self._owners or self._shapes[self._owners[at]].kind != "symbol"]
        focus &= set(window)
        before = {id: self._shapes[id] for id in sorted({self._owners[at] for at in window if at in self._owners})}
        part = Sketch.trusted(ink.regroup(np.array(window), np.array([0, len(window)])), Info())
        after = revise(Scene(part, window, focus, self._as_drawn, before, first), self._least, self._grid, self._ids)
        self._ink, self._boxes = ink, boxes
        return self._apply(before, after)

    def restore(self, id: int) -> Change:
        """Turn a shape back into its ink, which then stays as drawn."""
        if id not in self._shapes:
            raise UsageError(f"there is no shape {id}")
        self._as_drawn.update(self._shapes[id].strokes)
        return self._apply({id: self._shapes[id]}, {})

    def result(self) -> Tidied:
        """Return the page as `tidy` would, to be saved. Its arrows' ties are places in its list of shapes."""
        if not len(self._boxes):
            raise NoInkError("the page has no strokes yet")
        ids = sorted(self._shapes, key=lambda id: min(self._shapes[id].strokes))
        places = {id: at for at, id in enumerate(ids)}
        shapes = tuple(_retied(self._shapes[id], places.get) for id in ids)
        untouched = tuple(stroke for stroke in range(len(self._boxes)) if stroke not in self._owners)
        return Tidied(self._info.id, shapes, untouched, (), Sketch.trusted(self._ink, self._info))

    def _apply(self, before: dict[int, Shape], after: dict[int, Shape]) -> Change:
        removed = tuple(id for id in before if id not in after)
        if gone := {id for id in removed if is_closed(before[id])}:  # arrows tied to these, however far off, come loose
            for id, shape in (self._shapes | after).items():
                if isinstance(shape, Arrow) and id not in removed and (shape.source in gone or shape.target in gone):
                    after[id] = _retied(shape, lambda tied: None if tied in gone else tied)
        added = {id: shape for id, shape in after.items() if id not in self._shapes}
        updated = {id: shape for id, shape in after.items() if shape != self._shapes.get(id, shape)}
        for id in removed:
            for stroke in self._shapes.pop(id).strokes:
                self._owners.pop(stroke, None)
        for id, shape in (added | updated).items():
            self._shapes[id] = shape
            self._owners.update(dict.fromkeys(shape.strokes, id))
        return Change(added, updated, removed)


def _retied(shape: Shape, instead: Callable[[int], int | None]) -> Shape:
    if not isinstance(shape, Arrow):
        return shape
    source, target = (None if tied is None else instead(tied) for tied in (shape.source, shape.target))
    return replace(shape, source=source, target=target)
