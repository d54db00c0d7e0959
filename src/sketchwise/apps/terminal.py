"""Printing results and messages. Users' text is never markup, and never drives the terminal."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import msgspec
import typer

from sketchwise.core.results import Failure, Result

R = TypeVar("R", bound=Result)


def printable(text: object) -> str:
    r"""Spell out control characters.

    >>> print(printable("café\x1b[2J"))
    café\x1b[2J
    """
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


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
                say(f"error: {result.error}")
            elif not as_json:
                show(result)
    if failed:
        raise typer.Exit(1)


class MessageHandler(logging.Handler):
    """Shows what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
