"""Lifts the drawings out of ndjson rows straight into arrays, without making a Python object for each number.

The scanner takes only what is plainly sound, and never says what is wrong: `parse_row` does that for the rest.
"""

from typing import Any

import msgspec
import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Pixels, starts_of
from sketchwise.core.ink import Ink
from sketchwise.core.jit import inner, kernel
from sketchwise.core.limits import MAX_COORDINATE, MAX_NESTING

OPEN, CLOSE, BRACE, END_BRACE, COMMA, COLON, QUOTE, ESCAPE, MINUS, POINT, ZERO, NINE, SPACE = b'[]{},:"\\-.09 '
TAB, RETURN, NEWLINE, PLUS, SMALL_E, CAPITAL_E = b"\t\r\n+eE"
KEY = np.frombuffer(b'"drawing"', np.uint8)
EXACT_DIGITS = 15  # so few that the digits and the power of ten are both exact, and their quotient correctly rounded


def scan(lines: list[bytes]) -> tuple[Indexes, Ink, list[dict[str, Any]]] | None:
    """Return which lines were taken, their ink, and the rest of each row; or None if those turn out to be unsound."""
    text = np.frombuffer(b"\0".join([*lines, bytes(len(KEY))]), np.uint8)  # NUL is not JSON, so every loop ends at it
    line_starts = starts_of(list(map(len, lines))) + np.arange(len(lines) + 1)
    most = len(text) // 2  # numbers
    columns, stroke_starts = np.empty((3, most)), np.empty(most, np.int64)
    sketch_starts, taken = np.empty(len(lines) + 1, np.int64), np.empty(len(lines), np.int64)
    rest, long_text, long_places = np.empty_like(text), np.empty_like(text), np.empty(most, np.int64)
    count, rest_size, long_size, long_count = _scan(
        text, line_starts, columns, stroke_starts, sketch_starts, taken, rest, long_text, long_places
    )
    if not count:
        return None
    try:
        rows, long_numbers = (
            msgspec.json.decode(b"[%b]" % part[:-1].tobytes()) for part in (rest[:rest_size], long_text[:long_size])
        )
        columns.put(long_places[:long_count], long_numbers := np.array(long_numbers, np.float64))
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError):
        return None
    if np.abs(long_numbers).max(initial=0) > MAX_COORDINATE or any(row.pop("drawing") != 0 for row in rows):
        return None
    stroke_starts = stroke_starts[: sketch_starts[count] + 1].copy()
    x, y, times = columns[:, : stroke_starts[-1]]
    untimed = np.isnan(times[stroke_starts[:-1]]).all()
    ink = Ink(np.column_stack([x, y]), stroke_starts, sketch_starts[: count + 1], None if untimed else times.copy())
    return taken[:count], ink, rows


@kernel
def _scan(
    text: Pixels, line_starts: Indexes, columns: Floats, stroke_starts: Indexes, sketch_starts: Indexes,
    taken: Indexes, rest: Pixels, long_text: Pixels, long_places: Indexes,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Copy each row to `rest` with 0 in place of its drawing. A row that is not taken leaves nothing behind."""
    stroke_starts[0] = sketch_starts[0] = count = rest_size = long_size = long_count = 0
    for line in range(len(taken)):
        at, size, depth, in_string = _skip(text, line_starts[line]), rest_size, 0, False
        strokes, sizes = sketch_starts[count], (long_size, long_count)
        sound = text[at] == BRACE
        while sound and text[at] and (depth or size == rest_size):
            letter, last = text[at], at + 1  # the bytes up to `last` are copied as they are
            if in_string:
                in_string = letter != QUOTE
                last += 1 if letter == ESCAPE and text[last] else 0
            elif letter == QUOTE:
                value = _value_of_key(text, at) if depth == 1 else 0
                in_string, last = not value, max(value, last)
            else:
                depth += 1 if letter in (OPEN, BRACE) else -1 if letter in (CLOSE, END_BRACE) else 0
                sound = depth <= MAX_NESTING
            while at < last:
                rest[size], size, at = text[at], size + 1, at + 1
            if letter == QUOTE and not in_string and text[at - 1] != QUOTE:  # the drawing starts here
                sound = strokes == sketch_starts[count]
                at, strokes, sizes = _drawing(text, at, columns, stroke_starts, strokes, long_text, long_places, sizes)
                sound = sound and at > 0
                rest[size], rest[size + 1], size = ZERO, SPACE, size + 2
        if sound and not depth and strokes > sketch_starts[count] and _skip(text, at) == line_starts[line + 1] - 1:
            taken[count], sketch_starts[count + 1], rest[size] = line, strokes, COMMA
            count, rest_size, (long_size, long_count) = count + 1, size + 1, sizes
    return count, rest_size, long_size, long_count


@inner
def _skip(text: Pixels, at: int) -> int:
    while text[at] == SPACE or text[at] == NEWLINE or text[at] == RETURN or text[at] == TAB:
        at += 1
    return at


@inner
def _value_of_key(text: Pixels, at: int) -> int:
    """Return where the list starts, if this is the key "drawing" and has one; else 0."""
    for i in range(len(KEY)):
        if text[at + i] != KEY[i]:
            return 0
    at = _skip(text, at + len(KEY))
    if text[at] != COLON:
        return 0
    at = _skip(text, at + 1)
    return at if text[at] == OPEN else 0


@inner
def _drawing(
    text: Pixels, at: int, columns: Floats, stroke_starts: Indexes, strokes: int, long_text: Pixels,
    long_places: Indexes, sizes: tuple[int, int],
) -> tuple[int, int, tuple[int, int]]:  # fmt: skip
    """Read [[xs, ys], [xs, ys, times], ...]. Return where it ends, or 0 if it is anything else.

    A number too long to convert exactly here is copied to `long_text`, and its place in `columns` is noted.
    """
    long_size, long_count = sizes
    failed = (0, strokes, sizes)
    while text[at] != CLOSE:  # `at` is on the bracket or comma before each stroke, then run, then number
        at, first, end, column = _skip(text, at + 1), stroke_starts[strokes], 0, 0
        if text[at] != OPEN:
            return failed
        while text[at] != CLOSE:
            at, point = _skip(text, at + 1), first
            if text[at] != OPEN or column == 3:
                return failed
            while text[at] != CLOSE:
                began = at = _skip(text, at + 1)
                at, columns[column, point] = _number(text, at)
                if np.isnan(columns[column, point]):
                    if at == began:
                        return failed
                    for i in range(began, at):
                        long_text[long_size], long_size = text[i], long_size + 1
                    long_text[long_size], long_places[long_count] = COMMA, column * columns.shape[1] + point
                    long_size, long_count = long_size + 1, long_count + 1
                at, point = _skip(text, at), point + 1
                if text[at] != COMMA and text[at] != CLOSE:
                    return failed
            at = _skip(text, at + 1)
            if (text[at] != COMMA and text[at] != CLOSE) or (column and point != end):
                return failed
            end, column = point, column + 1
        at = _skip(text, at + 1)
        if (text[at] != COMMA and text[at] != CLOSE) or column < 2:
            return failed
        for point in range(first, end if column == 2 else first):
            columns[2, point] = np.nan
        strokes += 1
        stroke_starts[strokes] = end
    return at + 1, strokes, (long_size, long_count)


@inner
def _number(text: Pixels, at: int) -> tuple[int, float]:
    """Return where a number ends, and its value, or NaN unless it is a short decimal."""
    negative = text[at] == MINUS
    at = first = at + int(negative)
    digits, point, scale, plain = 0.0, 0, 1.0, True
    while True:
        letter = text[at]
        if ZERO <= letter <= NINE:
            digits = 10 * digits + (int(letter) - ZERO)
            scale *= 10.0 if point else 1.0
        elif letter == POINT:
            plain, point = plain and not point and at > first, at
        elif letter in (SMALL_E, CAPITAL_E, PLUS, MINUS):
            plain = False
        else:
            break
        at += 1
    leading_zero = text[first] == ZERO and at > first + 1 and point != first + 1
    if not plain or leading_zero or point == at - 1 or not 0 < at - first <= EXACT_DIGITS:
        return at, np.nan
    return at, (-digits if negative else digits) / scale
