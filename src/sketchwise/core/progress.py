"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def tracked(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield the steps, with a bar that goes away when they end."""
    if not sys.stderr.isatty():
        return steps
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(steps, escape(description), total, console=Console(stderr=True), transient=True)
