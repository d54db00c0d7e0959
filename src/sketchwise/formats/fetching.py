"""`fetch`: public data sets, from their makers' addresses into the cache."""

import logging
import os
import re
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sketchwise.core.errors import InputError, UsageError, needs_extra
from sketchwise.core.files import cache_folder
from sketchwise.formats.sources import check_unpacked

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DataSet:
    address: str  # "{}" stands for a class
    file_name: str  # in the cache, and on a mirror
    magic: bytes  # what the download starts with, so that an error page is never kept in its place
    credit: str
    wanted: str | None = None  # of a 7z archive: the folder with the sketches, which is kept as a zip

    @property
    def has_classes(self) -> bool:
        return "{}" in self.address


_GOOGLE = "https://storage.googleapis.com/quickdraw_dataset/full"
_GOOGLE_CREDIT = "Quick, Draw! is by Google and the game's players, under CC BY 4.0"
_BERLIN = "https://cybertron.cg.tu-berlin.de/eitz/projects/classifysketch"
_BERLIN_CREDIT = 'TU-Berlin is by Eitz, Hays and Alexa, "How Do Humans Sketch Objects?", 2012'
DATA_SETS = {
    "quickdraw": DataSet(_GOOGLE + "/simplified/{}.ndjson", "quickdraw/{}.ndjson", b"{", _GOOGLE_CREDIT),
    "quickdraw-raw": DataSet(_GOOGLE + "/raw/{}.ndjson", "quickdraw-raw/{}.ndjson", b"{", _GOOGLE_CREDIT),
    "tu-berlin": DataSet(f"{_BERLIN}/sketches_png.zip", "tu-berlin.zip", b"PK", _BERLIN_CREDIT),
    "tu-berlin-svg": DataSet(f"{_BERLIN}/sketches_svg.zip", "tu-berlin-svg.zip", b"PK", _BERLIN_CREDIT),
    "sketchy": DataSet(
        "https://drive.usercontent.google.com/download?id=1z4--ToTXYb0-2cLuUWPYM5m7ST7Ob3Ck&export=download&confirm=t",
        "sketchy.7z",
        b"7z",
        'Sketchy is by Sangkloy, Burnell, Ham and Hays, "The Sketchy Database", 2016',
        wanted="256x256/sketch/tx_000000000000",
    ),
}
NAMES = ", ".join(f"{name}/CLASS" if data.has_classes else name for name, data in DATA_SETS.items())


def fetch(name: str, *, mirror: str | None = None) -> Path:
    """Download a data set, such as "quickdraw/cat" or "tu-berlin", unless it is cached. Return a path for `read`.

    `mirror`, or else `SKETCHWISE_MIRROR`, is the address of a server to ask in place of the makers'.
    """
    family, _, label = name.replace(":", "/").partition("/")
    data = DATA_SETS.get(family.lower())
    if not data or not re.fullmatch(r"\w[\w -]{0,80}" if data.has_classes else "", label):
        raise UsageError(f"no data set is called {name!r}; there are: {NAMES}")
    file_name = data.file_name.format(label := label.replace("_", " "))
    target = cache_folder("data") / (Path(file_name).with_suffix(".zip") if data.wanted else file_name)
    if not target.is_file():
        mirror = mirror or os.environ.get("SKETCHWISE_MIRROR")
        _download(
            f"{mirror.rstrip('/')}/{quote(file_name)}" if mirror else data.address.format(quote(label)), data, target
        )
        log.info(data.credit)
    return target


def _download(address: str, data: DataSet, target: Path) -> None:
    import pooch

    if data.wanted:
        with needs_extra("sketchy", "unpacking Sketchy"):  # said before the download, not after it
            import py7zr  # noqa: F401

    def checked_download(url: str, part: str, _: object) -> None:
        with _Bar(target.name) as bar:
            pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 18, timeout=60)(url, part, None)
        with Path(part).open("rb") as file:
            if file.read(len(data.magic)) != data.magic:
                raise InputError(f"{url} answered with something other than the data set; try it in a browser")
        if data.wanted:
            _repack(Path(part), data.wanted)

    pooch.get_logger().setLevel(logging.WARNING)
    try:  # pooch moves the download into place only when it is whole
        pooch.retrieve(address, None, target.name, target.parent, downloader=checked_download)
    except OSError as fault:  # as all the errors of requests are
        if data.has_classes and getattr(getattr(fault, "response", None), "status_code", None) == 404:
            raise InputError(f'there is no class {target.stem!r}; spell it as "The Mona Lisa" or "ice cream"') from None
        raise InputError(f"could not download {address}: {fault}") from None


def _repack(path: Path, folder: str) -> None:
    """Replace a 7z archive by a zip of the pictures in one of its folders, as CLASS/NAME.png."""
    import py7zr

    picture = re.compile(rf"{re.escape(folder)}/(\w[\w ()-]*/\w[\w.-]*\.png)")  # no other name gets a path on disk
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        try:
            with py7zr.SevenZipFile(path) as archive:
                files = [file for file in archive.list() if file.is_file and picture.fullmatch(file.filename)]
                check_unpacked(max((file.uncompressed for file in files), default=0))
                archive.extract(scratch, [file.filename for file in files])
        except (py7zr.exceptions.ArchiveError, py7zr.exceptions.PasswordRequired, EOFError) as fault:
            raise InputError(f"the download is not a sound 7z archive: {fault}") from None
        if not files:
            raise InputError(f"the download has no pictures in {folder}")
        with zipfile.ZipFile(path, "w") as packed:
            for file in files:
                packed.writestr(file.filename.removeprefix(f"{folder}/"), Path(scratch, file.filename).read_bytes())


class _Bar:
    """Rich's progress bar, behind the few methods of tqdm that pooch calls. It shows only on a terminal."""

    total = 0

    def __init__(self, name: str) -> None:
        from rich.console import Console
        from rich.progress import DownloadColumn, Progress

        columns, hidden = (*Progress.get_default_columns(), DownloadColumn()), not sys.stderr.isatty()
        self._progress = Progress(*columns, console=Console(stderr=True), transient=True, disable=hidden)
        self._task = self._progress.add_task(name, total=None)

    def __enter__(self) -> "_Bar":
        self._progress.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._progress.stop()

    def update(self, byte_count: int) -> None:
        self._progress.update(self._task, total=self.total or None, advance=byte_count)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        pass
