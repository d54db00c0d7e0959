"""From the paths that a user gives to the files that they hold."""

import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, cast

from sketchwise.core.errors import InputError
from sketchwise.formats.archives import open_archive, open_member
from sketchwise.formats.notices import Notices
from sketchwise.formats.sources import Source, label_in
from sketchwise.formats.table import format_of

STDIN = "stdin.ndjson"
# Where macOS, Windows, Linux and network drives keep thumbnails and deleted files, in lower case.
_SYSTEM_FOLDERS = {
    "__macosx",
    "$recycle.bin",
    "system volume information",
    "lost+found",
    "@eadir",
    "#recycle",
    "@recycle",
}


def is_collection(path: Path) -> bool:
    """Whether the path is a folder or an archive."""
    return path.is_dir() or path.suffix.lower() == ".zip"


def sources_in(path: Path, notices: Notices | None = None) -> Iterator[Source]:
    """Yield the file itself, or the sketch files in a folder or a zip archive, in order of name."""
    notices = notices or Notices()
    if str(path) == "-":
        yield Source(STDIN, lambda: cast(IO[bytes], nullcontext(sys.stdin.buffer)), live=True, notices=notices)
    elif path.is_dir():
        yield from _in_folder(path, notices, frozenset())
    elif is_collection(path):
        yield from _in_archive(path, notices)
    else:
        path.stat()  # a missing file is reported as that, whatever its suffix
        yield Source(name_of(path), _opener(path), live=not path.is_file(), notices=notices)


def reopen(name: str) -> bytes:
    """Return the bytes of the file that an `Info.source` names, also if it lies inside a zip archive."""
    holder = file_behind(name)
    if holder and name_of(holder) == name_of(Path(name)):
        return Source(name, _opener(holder)).read_bytes()
    if holder and is_collection(holder):
        archive, members = _opened(holder.resolve(), holder.stat().st_mtime_ns)
        if member := members.get(name.removeprefix(f"{name_of(holder)}/")):
            return Source(name, partial(open_member, archive, member)).read_bytes()
    raise InputError(f"{name}: there is no such file")


def file_behind(name: str) -> Path | None:
    """Return the file on disk that an `Info.source` names, or the archive that holds it."""
    unspelt = re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), name)  # undoes `name_of`
    paths = (path for given in map(Path, (name, unspelt)) for path in (given, *given.parents))
    return next(filter(os.path.isfile, paths), None)


def name_of(path: Path | str) -> str:
    """Return a path as text that can be printed and stored, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _in_folder(folder: Path, notices: Notices, above: frozenset[Path]) -> Iterator[Source]:
    if (real := folder.resolve()) in above:  # a link that leads back up
        return
    label = label_in(name_of(real.name if folder.name in ("", "..") else folder.name)) or None
    try:
        names = sorted(path.name for path in folder.iterdir())
    except OSError as fault:
        yield Source(name_of(folder), partial(_fail, fault), live=True, notices=notices)  # so it is opened, and fails
        return
    for path in (folder / name for name in names if not _is_hidden(name)):
        if path.is_dir():
            yield from _in_folder(path, notices, above | {real})
        elif _is_sketch_file(str(path), notices) and (path.is_file() or not path.exists()):  # not a pipe or a device
            yield Source(name_of(path), _opener(path), label, notices=notices)


def _in_archive(path: Path, notices: Notices) -> Iterator[Source]:
    with open_archive(path) as archive:
        for inner, member in sorted(_members(archive).items(), key=lambda entry: entry[0].split("/")):
            name, parts = f"{name_of(path)}/{inner}", [name_of(path.stem), *inner.split("/")]
            if not any(map(_is_hidden, parts[1:])) and _is_sketch_file(name, notices):
                yield Source(name, partial(open_member, archive, member), label_in(parts[-2]) or None, notices=notices)


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Return the files by names that lead nowhere outside the archive, and that differ even if theirs do not."""
    members: dict[str, zipfile.ZipInfo] = {}
    for number, member in enumerate(archive.infolist(), 1):
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS and zip write UTF-8 without saying so; Windows does mean code page 437
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        *folders, last = name.replace("\\", "/").split("/")
        folders = [folder for folder in folders if folder not in ("", ".", "..")]
        if last:
            inner = "/".join([*folders, last])
            members["/".join([*folders, f"{number}-{last}"]) if inner in members else inner] = member
    return members


@lru_cache(maxsize=2)
def _opened(path: Path, changed_at: int) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    archive = open_archive(path)  # kept, since listing a large archive takes far longer than reading a member
    return archive, _members(archive)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FOLDERS


def _is_sketch_file(name: str, notices: Notices) -> bool:
    if name.lower().endswith(".zip"):
        notices.left_out("archives inside a folder or another archive; give them by name to read them", name)
    return bool((row := format_of(name)) and row.reader)


def _opener(path: Path) -> Callable[[], IO[bytes]]:
    return lambda: path.open("rb")


def _fail(fault: OSError) -> IO[bytes]:
    raise fault
