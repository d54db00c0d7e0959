"""The report: static pages that open from disk, a sound for each class, and the same facts as JSON."""

import re
from collections import defaultdict
from functools import cache
from os import PathLike
from pathlib import Path

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined

from sketchwise.collection.findings import Exploration
from sketchwise.collection.portraits import Portraits, mean_address
from sketchwise.core.errors import UsageError
from sketchwise.core.files import staged
from sketchwise.core.progress import tracked

INDEX, FACTS, SIGNATURE = "index.html", "report.json", '<meta name="generator" content="sketchwise explore">'
OWN_FILES = re.compile(r"index\.html|report\.(json|css|js)|classes|classes/\d+\.(html|wav)|(.*/)?\.DS_Store")
SHOWN = {
    "suspects": 96,
    "duplicates": 48,
    "copies": 5,
    "of_a_way": 6,
    "errors": 50,
    "tints": 40,
}  # at most; the JSON has them all


def check_free(folder: Path) -> None:
    """Raise unless the folder is new, empty, or holds an earlier report and nothing else."""
    if str(folder) == "-":
        raise UsageError("a report is a folder, and cannot go to standard output; --json prints its facts")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise UsageError(f"{folder} is a file; a report needs a folder")
    is_report = (folder / INDEX).is_file() and SIGNATURE.encode() in (folder / INDEX).read_bytes()[:1000]
    for name in (path.relative_to(folder).as_posix() for path in folder.rglob("*")):
        if name != ".DS_Store" and not (is_report and OWN_FILES.fullmatch(name)):
            raise UsageError(f"{folder} holds {name}, which is no part of a report: choose a new or empty folder")
    if Path.cwd().is_relative_to(folder.resolve()):  # whoever stands in it would be left in a deleted folder
        raise UsageError(f"a report replaces its folder, and you are working in {folder}: leave it, or name a new one")


def write_report(found: Exploration, folder: str | PathLike[str], title: str | None) -> None:
    check_free(folder := Path(folder))
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True,
        lstrip_blocks=True,
    )  # fmt: skip
    pages.filters["thousands"] = "{:,}".format
    suspects = defaultdict(list)
    for suspect in found.suspects:
        suspects[suspect.label].append(suspect)
    pages.globals |= {
        "found": found,
        "title": title or "Sketches",
        "signature": SIGNATURE,
        "shown": SHOWN,
        "portraits": Portraits(found.sketches),
        "ranks": {kind.label: rank for rank, kind in enumerate(found.classes, 1)},
        "mean_of": cache(lambda part: mean_address(part.mean)),
        "suspects_in": suspects,
    }
    with staged(folder) as made:
        (made / "classes").mkdir(parents=True)

        def write(name: str, template: str, **facts: object) -> None:
            (made / name).write_text(pages.get_template(template).render(facts), "utf-8", errors="replace")

        for rank, kind in enumerate(tracked(found.classes, "writing"), 1):
            (made / f"classes/{rank}.wav").write_bytes(kind.sound.wav)
            if len(found.classes) > 1:  # a lone class is on the first page
                write(f"classes/{rank}.html", "class.html", kind=kind, rank=rank, root="../")
        write(INDEX, INDEX, root="")
        for name in "report.css", "report.js":
            write(name, name)
        (made / FACTS).write_bytes(msgspec.json.encode(found.to_json()) + b"\n")
