"""What can go wrong, in words that are fit to show a user."""

from collections.abc import Iterator
from contextlib import contextmanager


class SketchwiseError(Exception):
    """Any failure that is the caller's to mend. The command line prints it without a traceback."""


class InputError(SketchwiseError, ValueError):
    """A file, row or sketch cannot be used."""


class NoInkError(InputError):
    """There is nothing drawn."""


class LimitError(InputError):
    """The input is past one of the limits in `core.limits`."""


class ModelError(SketchwiseError):
    """A model folder is missing, damaged, too new, or made for another job."""


class ClusterError(SketchwiseError):
    """The scheduler cannot be reached, or its workers cannot do the job."""


class UsageError(SketchwiseError, ValueError):
    """The call itself is wrong, whatever the input holds."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the import of an optional library, so that its absence says what to install."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise UsageError(
            f'{purpose} needs {missing.name}: run pip install ".[{extra}]" in the sketchwise checkout'
        ) from missing
