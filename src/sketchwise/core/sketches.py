"""Many sketches as one ragged batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, overload

import numpy as np

from sketchwise.core.arrays import Flags, Indexes
from sketchwise.core.errors import UsageError
from sketchwise.core.ink import Ink
from sketchwise.core.lazy import cached_property
from sketchwise.core.sketch import Info, Sketch


class Sketches(Sequence[Sketch]):
    """A sequence of sketches whose strokes lie in one array, `ink`. Index it as you would a NumPy array.

    >>> batch = Sketches([Sketch([[(0, 0), (1, 1)]], label="a"), Sketch([[(5, 5)]], label="b")])
    >>> batch.ink.stroke_starts, batch[[1, 0]].labels
    (array([0, 2, 3]), ['b', 'a'])
    """

    _makers: tuple[Callable[[], Iterable[Info]], ...] = ()  # of a `deferred` batch: each gives a run of its infos

    def __init__(self, sketches: Iterable[Sketch] = ()) -> None:
        # Kept apart until `ink` is asked for, so that pictures are not traced before they have to be.
        self._apart: tuple[Sketch, ...] | None = tuple(sketches)
        for sketch in self._apart:
            if not isinstance(sketch, Sketch):
                raise UsageError(f"expected a Sketch, not {type(sketch).__name__}: use sw.Sketch(strokes) or sw.read")
        self.infos = tuple(sketch.info for sketch in self._apart)

    @classmethod
    def trusted(cls, ink: Ink, infos: Iterable[Info]) -> Sketches:
        """Wrap ink that has been checked already. A sketch with an `error` has no strokes."""
        batch = cls.__new__(cls)
        batch._apart, batch.infos, batch.ink = None, tuple(infos), ink
        return batch

    @classmethod
    def deferred(cls, ink: Ink, *makers: Callable[[], Iterable[Info]]) -> Sketches:
        """Wrap checked ink whose infos, none with an error or a picture, are made when they are first asked for."""
        batch = cls.__new__(cls)
        batch._apart, batch._makers, batch.ink = None, makers, ink
        return batch

    @classmethod
    def join(cls, batches: Iterable[Sketches]) -> Sketches:
        """Return all the batches as one."""
        parts = list(batches)
        if len(parts) == 1:
            return parts[0]
        if parts and all(part._makers for part in parts):
            return cls.deferred(Ink.join([part.ink for part in parts]), *chain(*(part._makers for part in parts)))
        if any(info.picture for part in parts for info in part.infos):
            return cls(sketch for part in parts for sketch in part)
        return cls.trusted(Ink.join([part.ink for part in parts]), (info for part in parts for info in part.infos))

    @cached_property
    def ink(self) -> Ink:
        return Ink.join([sketch.ink for sketch in self])

    @cached_property
    def infos(self) -> tuple[Info, ...]:
        return tuple(chain.from_iterable(make() for make in self._makers))

    @property
    def errors(self) -> list[str]:
        """The messages of the places that hold no sketch."""
        return [] if self._makers else [info.error for info in self.infos if info.error]

    @property
    def sound(self) -> Flags:
        """Which places hold a sketch, and not an error."""
        return np.ones(len(self), bool) if self._makers else np.array([not info.error for info in self.infos], bool)

    @property
    def ids(self) -> list[str | None]:
        return [info.id for info in self.infos]

    @property
    def labels(self) -> list[str | None]:
        return [info.label for info in self.infos]

    @property
    def ordered(self) -> Flags:
        """Which sketches know their drawing order."""
        return np.array([info.ordered for info in self.infos], bool)

    def without_errors(self) -> Sketches:
        """Return the places that are `sound`: this very batch, if all are."""
        return self[self.sound] if self.errors else self

    def batches(self, size: int) -> Iterator[Sketches]:
        """Yield consecutive batches of at most `size` sketches."""
        for first in range(0, len(self), size):
            yield self[first : first + size]

    def __len__(self) -> int:
        return len(self.ink if self._makers else self.infos)

    @overload
    def __getitem__(self, index: int) -> Sketch: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | Indexes | Flags) -> Sketches: ...
    def __getitem__(self, index: int | slice | Sequence[int] | Indexes | Flags) -> Sketch | Sketches:
        if isinstance(index, int | np.integer):
            at = range(len(self))[index]
            return self._apart[at] if self._apart else Sketch.trusted(self.ink.span(at, at + 1), self.infos[at])
        if isinstance(index, slice):
            run = range(len(self))[index]
            if self._apart is None and run and run.step == 1:
                return Sketches.trusted(self.ink.span(run.start, run.stop), self.infos[index])
            chosen = np.array(run, np.int64)
        else:
            chosen = np.arange(len(self))[index if isinstance(index, np.ndarray) else list(index)]
        if self._apart is not None:
            return Sketches(self._apart[at] for at in chosen.tolist())
        return Sketches.trusted(self.ink.take(chosen), (self.infos[at] for at in chosen.tolist()))

    def __getstate__(self) -> dict[str, Any]:
        """Once its infos are made, it travels as plain data."""
        return vars(self) | ({"_makers": ()} if "infos" in vars(self) else {})

    def __repr__(self) -> str:
        return f"Sketches({len(self):,})"

    def _repr_svg_(self) -> str:
        from sketchwise.core.preview import sheet_svg

        return sheet_svg([sketch for sketch in self[:40] if not sketch.error])
