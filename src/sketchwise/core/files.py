"""Writing so that an output appears whole or not at all."""

import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or a folder, which takes `target`'s place if the block ends well."""
    if target.exists() and not (target.is_file() or target.is_dir()):  # renaming would put a file in its place
        raise FileExistsError(f"{target} is a device or a pipe; name an ordinary file")
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(target.parent, target.name) as scratch:
        yield (made := scratch / target.name)
        if target.exists():
            if made.is_dir() != target.is_dir():
                raise FileExistsError(f"{target} is a {'folder' if target.is_dir() else 'file'}; choose another name")
            shutil.copymode(target, made)  # a private file stays private
        old = scratch.with_name("old")
        try:
            if target.is_dir():
                target.rename(old)
            made.replace(target)
        finally:
            if old.exists() and not target.exists():  # stopped between the two steps
                old.rename(target)


@contextmanager
def scratch_folder(within: Path, name: str) -> Iterator[Path]:
    """Yield an empty hidden folder in which to make `name`. What a killed run left there is removed first."""
    holder = within / f".sketchwise-{zlib.crc32(os.fsencode(name)):08x}"
    with suppress(OSError), _locked(holder):
        if [path.name for path in holder.iterdir()] == ["new"]:  # an "old" beside it is the user's own folder
            shutil.rmtree(holder)
    try:
        holder.mkdir(0o700)
    except FileExistsError:  # another run is making the same thing
        holder = Path(tempfile.mkdtemp(prefix=".sketchwise-", dir=within))
    except OSError as fault:  # the user knows nothing of the hidden folder
        raise OSError(fault.errno, fault.strerror, str(within / name)) from None
    with ExitStack() as held:
        with suppress(OSError):  # where there are no locks, nothing is ever taken for abandoned
            held.enter_context(_locked(holder))
        held.callback(shutil.rmtree, holder, ignore_errors=True)
        (holder / "new").mkdir()
        yield holder / "new"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Raises `OSError` if a living process has the lock."""
    if sys.platform == "win32":
        raise OSError("folders cannot be locked")
    import fcntl

    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


def cache_folder(*names: str) -> Path:
    """Return a folder for downloads and cached features, under `SKETCHWISE_CACHE` or the user's cache."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sketchwise")
    folder = Path(os.environ.get("SKETCHWISE_CACHE") or default, *names)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
