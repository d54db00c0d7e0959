"""Zip archives, which are read in place: no member is ever written to disk."""

import zipfile
from pathlib import Path
from typing import IO

from sketchwise.core.errors import InputError

_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # for other methods, zipfile unpacks without limit in one read


def open_archive(file: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError):
        raise InputError("it is not a zip archive, or it is damaged or cut short") from None


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise InputError("it is locked with a password: unpack the archive first")
    if member.compress_type not in _BOUNDED:
        raise InputError("it is packed by a method other than deflate: unpack the archive first")
    try:
        return archive.open(member)
    except (NotImplementedError, ValueError, OverflowError) as fault:
        raise InputError(f"the archive is damaged: {fault}") from None
