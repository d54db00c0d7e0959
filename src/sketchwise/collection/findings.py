"""What `explore` finds. A sketch is named by its index among those that were given."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any, NamedTuple

from sketchwise.collection.sound import Sound, SoundSettings, sound_of_mean
from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.sketches import Sketches

FORMAT_VERSION = 1
CLASS_SOUND = SoundSettings(seconds=2, rate=22_050)


@dataclass(frozen=True, eq=False)
class Way:
    """One way of drawing a class."""

    members: Indexes = field(repr=False)  # most typical first
    mean: Floats = field(repr=False)  # the share of them that have ink at each pixel
    looks_like: str | None = None  # in a collection with no classes, the recogniser's name for its typical sketches


@dataclass(frozen=True, eq=False)
class ClassFindings:
    label: str | None  # None for the sketches that have none
    count: int
    consistency: float | None  # the mean correlation between the lines of two of its sketches: 1 if all agree
    mean: Floats = field(repr=False)
    ways: tuple[Way, ...] = field(repr=False)  # most common first
    typical: tuple[int, ...]  # most typical first
    odd: tuple[int, ...]  # oddest first

    @property
    def sound(self) -> Sound:
        return sound_of_mean(self.mean, CLASS_SOUND, self.label)


class Suspect(NamedTuple):
    """A sketch that another class fits better than its own."""

    sketch: int
    label: str | None
    suggested: str | None
    probability: float  # that its own label is right


class Duplicates(NamedTuple):
    sketches: tuple[int, ...]
    similarity: float  # 1 if they are the same drawing


class Place(NamedTuple):
    """A cell of the map."""

    sketch: int
    column: int
    row: int


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    sketches: Sketches
    classes: tuple[ClassFindings, ...]  # most consistent first
    suspects: tuple[Suspect, ...]  # most doubtful first
    duplicates: tuple[Duplicates, ...]  # most alike first
    map: tuple[Place, ...]
    sampled_from: int | None = None  # how many sketches there were, if only some of each class were studied

    @property
    def count(self) -> int:
        return sum(found.count for found in self.classes)

    @property
    def errors(self) -> list[str]:
        """Why each row or file that could not be read is left out."""
        return self.sketches.errors

    def save(self, folder: str | PathLike[str], title: str | None = None) -> None:
        """Write the report, `index.html` and `report.json` among its files. It replaces only an earlier report."""
        from sketchwise.collection.report import write_report

        write_report(self, folder, title)

    def to_json(self) -> dict[str, Any]:
        def named(sketch: int) -> dict[str, Any]:
            return {"index": sketch, "id": self.sketches.infos[sketch].id}

        def of_class(found: ClassFindings) -> dict[str, Any]:
            ways = [
                {"count": len(way.members), "looks_like": way.looks_like, "members": way.members.tolist()}
                for way in found.ways
            ]
            examples = {"typical": [*map(named, found.typical)], "odd": [*map(named, found.odd)]}
            return {
                "label": found.label,
                "count": found.count,
                "consistency": found.consistency,
                **examples,
                "ways": ways,
            }

        return {
            "format": FORMAT_VERSION,
            "count": self.count,
            **({"sampled_from": self.sampled_from} if self.sampled_from else {}),
            "classes": [of_class(found) for found in self.classes],
            "suspects": [
                {**named(sketch), "label": label, "suggested": suggested, "probability": probability}
                for sketch, label, suggested, probability in self.suspects
            ],
            "duplicates": [
                {"sketches": [*map(named, sketches)], "similarity": similarity}
                for sketches, similarity in self.duplicates
            ],
            "map": [{**named(sketch), "column": column, "row": row} for sketch, column, row in self.map],
            "errors": self.errors,
            "ids": self.sketches.ids,
        }

    def __repr__(self) -> str:
        found = f"{len(self.suspects):,} suspects, {len(self.duplicates):,} groups of duplicates"
        return f"Exploration({self.count:,} sketches, {len(self.classes):,} classes, {found})"
