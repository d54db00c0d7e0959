"""Printing results and messages. Users' text is never markup, and never drives the terminal."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, TypeVar

import msgspec

from sketchwise.core.results import Failure, Result

R = TypeVar("R", bound=Result)
Printed = list[bytes | str | Failure]  # JSON and text for standard output, and failures for standard error
Layout = Callable[[Sequence[Any]], Printed]  # of a batch of results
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


def in_json(results: Sequence[Result]) -> Printed:
    return [msgspec.json.Encoder().encode_lines(result.to_json() for result in results), *failures_in(results)]


def in_words(describe: Callable[[R], str], results: Sequence[R | Failure]) -> Printed:
    """Return the lines that describe each result, with the failures in their places."""
    printed: Printed = []
    for failed, run in groupby(results, lambda result: isinstance(result, Failure)):
        alike: list[Any] = list(run)
        printed += alike if failed else ["\n".join(map(describe, alike)) + "\n"]
    return printed


def failures_in(results: Sequence[object]) -> Printed:
    return [result for result in results if isinstance(result, Failure)]


def print_out(printed: Printed) -> int:
    """Print what a layout made, and return how many failures it holds."""
    for piece in printed:
        if isinstance(piece, Failure):
            say(f"error: {piece.error}")
            continue
        if isinstance(piece, bytes):
            sys.stdout.buffer.write(piece)
        else:
            sys.stdout.write(piece)
        sys.stdout.flush()  # for a program that waits at the other end of a pipe, and for the order under `2>&1`
    return len(failures_in(printed))


class MessageHandler(logging.Handler):
    """Shows what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
