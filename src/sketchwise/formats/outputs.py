"""Where output goes: one file, or a folder that mirrors the input. Whole or not at all, and never over an input."""

import filecmp
import gzip
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from stat import S_ISDIR, S_ISREG
from typing import IO, cast

from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.files import scratch_folder, staged
from sketchwise.core.sketch import Info
from sketchwise.formats.encoding import Encoded
from sketchwise.formats.finding import STDIN, file_behind, is_collection, name_of, sources_in
from sketchwise.formats.notices import QuietNotices
from sketchwise.formats.reading import AnyPath
from sketchwise.formats.table import format_of

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[.\s]|[.\s]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
_NAME_BYTES = 150  # leaves room for a number and a suffix within the usual 255


def names_folder(path: AnyPath) -> bool:
    """Whether a path is a folder, or is spelt as one."""
    return Path(path).is_dir() or os.fspath(path).endswith(("/", os.sep))


class Output:
    """A path to write to. Show it each batch with `admit`, so that it knows the inputs and the failures."""

    def __init__(self, path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
        self.path, self.errors, self.count = Path(path), list[str](), 0
        self.is_stdout = str(path) == "-"
        roots = dict.fromkeys(PurePath(name_of(given)) for given in map(Path, inputs) if is_collection(given))
        self._roots = {root: place for place, root in enumerate(roots)}
        self._taken: Counter[str] = Counter()
        self._placed = 0
        self._names_folder = names_folder(path)
        with suppress(FileNotFoundError):  # any other fault, such as a link that loops, is reported before the work
            if not (S_ISREG(mode := self.path.stat().st_mode) or S_ISDIR(mode)):
                raise UsageError(f"{path} is neither a file nor a folder; use - for standard output")
        for given in inputs:
            self._check_input(STDIN if str(given) == "-" else os.fspath(given))
            if Path(given).is_dir() and self.path.is_file():
                for source in sources_in(Path(given), QuietNotices()):
                    self._check_input(source.name)

    def admit(self, batch: Encoded) -> None:
        for source in batch.sources:
            self._check_input(source)
        self.errors += batch.errors
        self.count += batch.count

    @contextmanager
    def file(self) -> Iterator[IO[bytes]]:
        """Yield the one file, which is gzipped if its name says so."""
        if self.is_stdout:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        if self._names_folder:
            raise UsageError(f"{self.path} is a folder, and this format holds all the sketches in one file")
        with staged(self.path) as made, made.open("wb") as file:
            if self.path.suffix.lower() in (".gz", ".svgz"):
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield file
            if self.errors and self.path.exists():
                raise InputError(f"{self.path} is left as it was, since some input failed: remove it to write the rest")

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """Yield an empty folder to fill. Its files then join those that are there already, and replace none."""
        if self.is_stdout or self.path.is_file():
            raise UsageError(f"this format holds one sketch a file, so {self.path} has to be a folder")
        if not self.path.exists():
            with staged(self.path) as made:
                made.mkdir()
                yield made
            return
        with scratch_folder(self.path, "") as scratch:
            yield scratch
            _merge(scratch, self.path)

    def place_of(self, info: Info, suffix: str) -> Path:
        """Return a new path, relative to the folder: the input's own folders, then the label, then the name."""
        source, folders = PurePath(info.source or ""), []
        if root := self._root_of(source):
            folders = list(source.relative_to(root).parts[:-1])
            if len(self._roots) > 1:
                folders.insert(0, Path(root).resolve().name)
        if info.label and info.label != (source.parent.name if root else None):
            folders.append(info.label)
        self._placed += 1
        stem = _stem_of(info.id or info.source or str(self._placed))
        # A folder's name loses a final suffix, so that it cannot clash with a file's.
        folder = Path(*(_safe(re.sub(f"(?i){re.escape(suffix)}$", "_", name)) for name in folders))
        name = stem = _safe(stem)
        while self._taken[str(folder / name).casefold()]:  # some file systems ignore case
            self._taken[key := str(folder / stem).casefold()] += 1
            name = f"{stem}-{self._taken[key]}"
        self._taken[str(folder / name).casefold()] = 1
        return folder / f"{name}{suffix}"

    def _root_of(self, source: PurePath) -> PurePath | None:
        """Return the first of the input folders and archives that holds a file."""
        return min(self._roots.keys() & source.parents, key=self._roots.__getitem__, default=None)

    def _check_input(self, name: str) -> None:
        same = False
        if self.path.is_file():
            with suppress(OSError, ValueError):  # standard input may be closed, or no file at all
                behind = sys.stdin.fileno() if name == STDIN else file_behind(name)
                same = behind is not None and os.path.samestat(os.stat(behind), self.path.stat())  # noqa: PTH116
        if same:
            raise UsageError(f"{self.path} is one of the inputs; write to another file")


def _stem_of(id: str) -> str:
    """Shorten an id that was made from a path, by this run or an earlier one.

    >>> _stem_of("scans/day.1.pdf:2"), _stem_of("a/b.ndjson.gz"), _stem_of("writer/7")
    ('day.1-2', 'b', 'writer/7')
    """
    path, page = found.groups() if (found := re.fullmatch(r"(.*):(\d+)", id)) else (id, None)
    if not format_of(path):
        return id
    return PurePath(re.sub(r"(?i)\.gz$", "", path)).stem + (f"-{page}" if page else "")


def _safe(name: str) -> str:
    """Return text as the name of a visible file that Linux, macOS and Windows all accept.

    >>> _safe("../up"), _safe("tea & café"), _safe("NUL")
    ('_._up', 'tea & café', '_NUL')
    """
    return _UNSAFE.sub("_", name.encode(errors="replace")[:_NAME_BYTES].decode(errors="ignore")) or "_"


def _merge(made: Path, folder: Path) -> None:
    moves = [(new, folder / new.relative_to(made)) for new in sorted(made.rglob("*"))]
    for new, old in moves:
        if not old.resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"{old} is a link that leads out of {folder}; nothing was written")
        if old.exists() and not (old.is_dir() if new.is_dir() else filecmp.cmp(new, old, shallow=False)):
            raise UsageError(f"{old} is there already, and differs; nothing was written. Remove it or use a new folder")
    for new, old in moves:
        if new.is_dir():
            old.mkdir(exist_ok=True)
        elif not old.exists():
            new.rename(old)
