"""Writing so that an output appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or a folder, which takes `target`'s place if the block ends well."""
    if target.exists() and not (target.is_file() or target.is_dir()):  # renaming would put a file in its place
        raise FileExistsError(f"{target} is a device or a pipe; name an ordinary file")
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".sketchwise-", dir=target.parent) as scratch:
        made = Path(scratch, "new", target.name)
        made.parent.mkdir()
        yield made
        if target.exists():
            if made.is_dir() != target.is_dir():
                raise FileExistsError(f"{target} is a {'folder' if target.is_dir() else 'file'}; choose another name")
            shutil.copymode(target, made)  # a private file stays private
        old = Path(scratch, "old")
        try:
            if target.is_dir():
                target.rename(old)
            made.replace(target)
        finally:
            if old.exists() and not target.exists():  # stopped between the two steps
                old.rename(target)


def cache_folder(*names: str) -> Path:
    """Return a folder for downloads and cached features, under `SKETCHWISE_CACHE` or the user's cache."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sketchwise")
    folder = Path(os.environ.get("SKETCHWISE_CACHE") or default, *names)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
