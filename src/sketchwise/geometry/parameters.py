"""The segmentation methods by name, and the versioned files that hold their parameters."""

import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from sketchwise.core.errors import InputError, UsageError
from sketchwise.geometry.cuts import Method

METHODS = "learned", "segsgeo"  # each has a module of its name; the first is the default
FORMAT, VERSION = "sketchwise-segmentation-parameters", 1
SHIPPED = Path(__file__).parent.parent / "models" / "segmentation"
MOST_FILE_BYTES = 1 << 20
MID_RANGE = "mid-range"  # in the place of a file: the middle of each range, as before any tuning

Params = str | PathLike[str] | Mapping[str, float] | None


class ParameterFile(msgspec.Struct):
    """What `tune` writes. Fields that a later release adds are passed over."""

    format: str
    version: int
    method: str
    params: dict[str, float]
    tuning: Any = None  # how the parameters were found; never read back


def choose(method: str | None, params: Params) -> tuple[Method, dict[str, float]]:
    """Return a method and a value for each of its parameters. A file names its own method."""
    place = "params"
    if str(params) == MID_RANGE:
        params = method_named(method).mid_range
    if params is not None and not isinstance(params, Mapping):
        stored, place = read_parameters(Path(params)), str(params)
        if method is not None and method_named(method).name != stored.method:
            raise UsageError(f"{params} holds parameters for the method {stored.method}, not {method}")
        method, params = stored.method, stored.params
    chosen = method_named(method)
    low, high = chosen.bounds
    for name, value in (params or {}).items():
        if name not in chosen.ranges:
            raise UsageError(f"{place}: {chosen.name} has no parameter {name}; it has {', '.join(chosen.ranges)}")
        if not (isinstance(value, Real) and low <= value <= min(high, sys.float_info.max)):
            raise UsageError(f"{place}: {name} must be a number from {low:g} to {high:g}, not {value!r}")
    return chosen, _shipped(chosen.name) | dict(params or {})


def method_named(name: str | None) -> Method:
    if name is None or name == "default":
        name = METHODS[0]
    if name not in METHODS:
        raise UsageError(f"there is no segmentation method {name!r}; choose from {', '.join(METHODS)}")
    return import_module(f"sketchwise.geometry.{name}").METHOD


def read_parameters(path: Path) -> ParameterFile:
    try:
        with path.open("rb") as file:
            fields = msgspec.json.decode(file.read(MOST_FILE_BYTES).decode("utf-8-sig"), type=dict)
        if fields.get("format") != FORMAT:
            raise ValueError(f'its "format" is not "{FORMAT}"')
        if isinstance(version := fields.get("version"), int) and version > VERSION:
            raise ValueError(f"it has version {version}, which needs a later sketchwise")
        stored = msgspec.convert(fields, ParameterFile)
        if stored.method not in METHODS:
            raise ValueError(f"its method {stored.method!r} is none of {', '.join(METHODS)}")
        return stored
    except OSError as fault:
        raise InputError(f"{path}: {fault.strerror}") from None
    except (ValueError, RecursionError, msgspec.DecodeError) as fault:
        raise InputError(f"{path} cannot be used as a parameter file from tune: {fault}") from None


@cache
def _shipped(name: str) -> dict[str, float]:
    """Return the tuned parameters that come with a method. One that has none works best at mid-range."""
    path = SHIPPED / f"{name}.json"
    return read_parameters(path).params if path.exists() else method_named(name).mid_range
