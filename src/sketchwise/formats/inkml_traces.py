"""The numbers in an InkML trace (W3C Recommendation of 20 September 2011, section 3.2)."""

import math
import re

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError

# A value may follow the last with no space, if its sign or its prefix parts them.
_VALUE = re.compile(r""" ?([!'"]?) ?(?:(-? ?#[0-9A-Fa-f]{1,16})|([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(\S))""")
_ORDERS = {"!": 0, "'": 1, '"': 2}  # a value, a difference, a difference of differences
_UNDECLARED = 3  # data sets often give a time or a pressure in a channel that they do not declare
_LONGEST_POINT = 10_000  # characters
_RUN_ON = "a point has far more values than there are channels: points should be parted by commas"
_WORDS = {"T": 1.0, "F": 0.0}


def decode_trace(text: str, channel_count: int) -> Floats:
    """Return (points, channels). A channel that a point leaves out keeps its value, or is NaN if it has had none.

    >>> decode_trace('''10 20,'2'3,"1"-1,**,!50'2''', 2).tolist()
    [[10.0, 20.0], [12.0, 23.0], [15.0, 25.0], [19.0, 26.0], [50.0, 28.0]]
    """
    points = [point for point in text.split(",") if point and not point.isspace()]
    if max(map(len, points), default=0) > _LONGEST_POINT:
        raise InputError(_RUN_ON)
    try:
        values = np.array([point.split() for point in points], np.float64)
    except ValueError:
        return _decode_in_full(points, channel_count)
    if values.size > len(points) * (channel_count + _UNDECLARED):
        raise InputError(_RUN_ON)
    decoded = np.full((len(points), channel_count), np.nan)
    if points:
        decoded[:, : values.shape[1]] = values[:, :channel_count]
    return decoded


def _decode_in_full(points: list[str], channel_count: int) -> Floats:
    decoded = np.empty((len(points), channel_count))
    values, orders = [math.nan] * channel_count, [0] * channel_count
    speeds, accelerations = [0.0] * channel_count, [0.0] * channel_count
    for index, point in enumerate(points):
        given = _VALUE.findall(" ".join(point.split()))[:channel_count]
        if len(given) < 2:
            raise InputError(f"point {index} needs at least two values")
        unknown = []
        for channel, (prefix, hexadecimal, number, word) in enumerate(given):
            order = orders[channel] = _ORDERS[prefix] if prefix else orders[channel]
            last = values[channel] if values[channel] == values[channel] else 0.0
            if number:
                value = float(number)
            elif word == "*":  # the same again, in the current order
                value = (last, speeds[channel], accelerations[channel])[order]
            elif word == "?":
                unknown.append(channel)
                continue
            elif hexadecimal:
                value = int(hexadecimal.replace("#", "").replace(" ", ""), 16)
            elif word in _WORDS:
                value = _WORDS[word]
            else:
                raise InputError(f"point {index} holds {word!r} where a number should be")
            speed = speeds[channel] + value if order == 2 else value if order else value - last if index else 0.0
            values[channel] = last + speed if order else value
            speeds[channel], accelerations[channel] = speed, speed - speeds[channel]
        decoded[index] = values
        if unknown:
            decoded[index, unknown] = math.nan
    return decoded
