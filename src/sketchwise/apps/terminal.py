"""Printing results and messages. Users' text is never markup, and never drives the terminal."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import msgspec
import typer

from sketchwise.core.results import Failure, Result

R = TypeVar("R", bound=Result)
# Controls, line breaks, changes of writing direction, and undecodable bytes. Odd spaces and joiners belong to names.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    r"""Spell out control characters.

    >>> print(printable("café\x1b[2J"))
    café\x1b[2J
    """
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def counted(count: int, noun: str) -> str:
    """Return a number with its noun.

    >>> counted(1, "page"), counted(1200, "sketch")
    ('1 page', '1,200 sketches')
    """
    return f"{count:,} {noun}{('es' if noun.endswith('ch') else 's') * (count != 1)}"


def say(message: str) -> None:
    """Print one line on standard error."""
    print(printable(message), file=sys.stderr)


def print_json(rows: Iterable[Any]) -> None:
    """Print one line of JSON for each row."""
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(rows))
    sys.stdout.buffer.flush()


def print_results(batches: Iterable[Sequence[R | Failure]], as_json: bool, show: Callable[[R], None]) -> None:
    """Print results as they come, as JSON or through `show`, then exit with status 1 if any was a failure."""
    failed = False
    for results in batches:
        if as_json:
            print_json(result.to_json() for result in results)
        for result in results:
            if isinstance(result, Failure):
                failed = True
                sys.stdout.flush()  # keeps the message in its place under `2>&1`
                say(f"error: {result.error}")
            elif not as_json:
                show(result)
        sys.stdout.flush()  # a program at the other end of a pipe may be waiting for these
    if failed:
        raise typer.Exit(1)


class MessageHandler(logging.Handler):
    """Shows what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
