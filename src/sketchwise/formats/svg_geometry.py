"""SVG's lengths, transforms, path data and basic shapes. A transform is a 3x3 matrix that rows of points multiply."""

import cmath
import math
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.errors import InputError
from sketchwise.formats import curves

MM_PER_PIXEL = 25.4 / 96
REAL_UNITS = {"mm": 96 / 25.4, "cm": 96 / 2.54, "q": 96 / 101.6, "in": 96, "pt": 96 / 72, "pc": 16}  # in pixels
IDENTITY = np.eye(3)

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?+")
_LENGTH = re.compile(rf"\s*+({_NUMBER.pattern})\s*+([a-z%]*+)\s*")
_COMMAND = re.compile("([MmZzLlHhVvCcSsQqTtAa])")
_ARC = re.compile(
    "[\\s,]*+".join(["", *[f"((?>{_NUMBER.pattern}))"] * 3, *["([01])"] * 2, *[f"((?>{_NUMBER.pattern}))"] * 2])
)
_COUNTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7}  # numbers that a command takes


class Contour(NamedTuple):
    points: Points
    curved: bool = False


def numbers_of(text: str) -> list[float]:
    """Return a list of numbers in any of SVG's spellings.

    >>> numbers_of("1,2 3-4.5.5e1")
    [1.0, 2.0, 3.0, -4.5, 5.0]
    """
    try:
        return list(map(float, text.replace(",", " ").replace("-", " -").split()))
    except ValueError:
        if stray := _NUMBER.sub("", text).replace(",", " ").split():
            raise InputError(f"{stray[0][:20]!r} stands where a number should") from None
        return list(map(float, _NUMBER.findall(text)))


def unit_of(text: str | None) -> str | None:
    return found[2] if (found := _LENGTH.fullmatch((text or "").lower())) else None


def length_of(text: str | None, whole: float = 1, default: float = 0) -> float:
    """Return a length in user units. A percentage is of `whole`."""
    if not (text and (found := _LENGTH.fullmatch(text.lower()))):
        return default
    length = float(found[1]) * (REAL_UNITS.get(found[2]) or {"%": whole / 100, "em": 16, "ex": 8}.get(found[2], 1))
    return length if math.isfinite(length) else default


def matrix(a: float = 1, b: float = 0, c: float = 0, d: float = 1, x: float = 0, y: float = 0) -> Floats:
    return np.array([[a, b, 0], [c, d, 0], [x, y, 1]], np.float64)


def transform_of(text: str) -> Floats:
    """Return the matrix of a `transform`, as an attribute or as CSS spells it.

    >>> (np.array([1, 0, 1]) @ transform_of("translate(10px) rotate(90)")).round(9).tolist()
    [10.0, 1.0, 1.0]
    """
    whole = IDENTITY
    for step in text.lower().split(")")[:-1]:
        name, _, inside = step.strip(", \t\r\n").partition("(")
        values = numbers_of(re.sub("px|deg|rad|turn", " ", inside))
        if not all(map(math.isfinite, values)):
            raise InputError(f"its transform {step.strip()[:60]}) cannot be read")
        degrees = 180 / math.pi if "rad" in inside else 360 if "turn" in inside else 1
        match name.strip(), values:
            case "matrix", [a, b, c, d, x, y]:
                part = matrix(a, b, c, d, x, y)
            case "translate" | "translatex" | "translate3d", [x, *rest]:
                part = matrix(x=x, y=rest[0] if rest else 0)
            case "translatey", [y]:
                part = matrix(y=y)
            case "scale", [x, *rest]:
                part = matrix(a=x, d=rest[0] if rest else x)
            case "scalex" | "scaley", [factor]:
                part = matrix(a=factor) if "x" in name else matrix(d=factor)
            case "rotate", [angle, *center] if len(center) in (0, 2):
                x, y = center or (0, 0)
                turn = curves.rotation(angle % (360 / degrees) * degrees)
                part = matrix(x=-x, y=-y) @ matrix(*turn.ravel()) @ matrix(x=x, y=y)
            case "skewx" | "skewy", [angle]:
                slope = math.tan(math.radians(angle % (360 / degrees) * degrees))
                part = matrix(c=slope) if "x" in name else matrix(b=slope)
            case _:
                raise InputError(f"its transform {step.strip()[:60]}) cannot be read")
        whole = part @ whole
    return whole


def view_box_of(text: str | None) -> list[float] | None:
    box = numbers_of((text or "").replace("px", ""))
    return box if len(box) == 4 and min(box[2:]) > 0 and all(map(math.isfinite, box)) else None


def fitted(view_box: list[float], width: float, height: float, aspect: str) -> Floats:
    """Return the transform that shows a viewBox in a viewport, by the rule of `preserveAspectRatio`."""
    left, top, box_width, box_height = view_box
    across, down = width / box_width, height / box_height
    if "none" not in aspect:
        across = down = max(across, down) if "slice" in aspect else min(across, down)
    x = (width - box_width * across) * (0 if "xMin" in aspect else 1 if "xMax" in aspect else 0.5)
    y = (height - box_height * down) * (0 if "YMin" in aspect else 1 if "YMax" in aspect else 0.5)
    return matrix(a=across, d=down, x=x - left * across, y=y - top * down)


def contours_of(tag: str, given: dict[str, str], viewport: tuple[float, float]) -> list[Contour]:
    """Return the lines of a path or a basic shape, in its own coordinates."""
    if tag == "path":
        return path_contours(given.get("d", ""))
    if tag in ("polyline", "polygon"):
        values = numbers_of(given.get("points", ""))
        if len(values) % 2:
            raise InputError("its points have an x with no y")
        return [Contour(np.array(values + values[: 2 * (tag == "polygon")]).reshape(-1, 2))] if values else []

    def pair(across: str, down: str, default: float = 0) -> Floats:
        return np.array(
            [length_of(given.get(across), viewport[0], default), length_of(given.get(down), viewport[1], default)]
        )

    if tag == "line":
        return [Contour(np.array([pair("x1", "y1"), pair("x2", "y2")]))]
    radii = (
        np.full(2, length_of(given.get("r"), math.hypot(*viewport) / 2**0.5))
        if tag == "circle"
        else pair("rx", "ry", -1)
    )
    radii = np.where(radii < 0, radii[::-1], radii)  # one radius stands for both
    if tag == "rect":
        size = pair("width", "height")
        return [Contour(curves.box(*size, *radii) + pair("x", "y"))] if size.min() > 0 else []
    return [Contour(curves.oval(*2 * radii) - radii + pair("cx", "cy"), True)] if radii.min() > 0 else []


def path_contours(d: str) -> list[Contour]:
    """Return each subpath as points. A closed one ends exactly where it starts.

    >>> [contour.points.tolist() for contour in path_contours("m1 1h2v2zm5 0h0")]
    [[[1.0, 1.0], [3.0, 1.0], [3.0, 3.0], [1.0, 1.0]], [[6.0, 1.0], [6.0, 1.0]]]
    """
    lead, *words = _COMMAND.split("" if d.strip() == "none" else d)
    if lead.strip() or words[:1] not in ([], ["M"], ["m"]):
        raise InputError("its path does not start with M")
    pen = _Pen()
    for letter, text in zip(words[::2], words[1::2], strict=True):
        if letter in "Zz":
            pen.close()
            continue
        values = _arc_numbers(text) if letter in "Aa" else numbers_of(text)
        if len(values) % (count := _COUNTS[letter.upper()]):
            raise InputError(f"its path's {letter} takes {count} numbers at a time, and has {len(values)}")
        if values:
            pen.follow(letter.upper(), letter.islower(), values)
    pen.lift()
    return pen.contours


def _arc_numbers(text: str) -> list[float]:
    """An arc's two flags need no space after them."""
    values: list[float] = []
    at = 0
    while found := _ARC.match(text, at):
        values += map(float, found.groups())
        at = found.end()
    if text[at:].replace(",", "").strip():
        raise InputError(f"its path's arc {text[at:].strip()[:40]!r} cannot be read")
    return values


class _Pen:
    """Follows a path's commands. Points are complex numbers."""

    def __init__(self) -> None:
        self.contours: list[Contour] = []
        self.knots = [0j]  # where each segment of this subpath ends
        self.cubics: dict[int, tuple[complex, ...]] = {}  # those segments that are curves, by their place
        self.mirror = "", 0j  # the kind of the last curve, and its last control point
        self.count = 0

    def lift(self) -> None:
        if len(self.knots) > 1:
            if not self.cubics:
                points = np.array(self.knots).view(np.float64).reshape(-1, 2)
            else:
                points = curves.flattened([
                    self.cubics.get(at) or (a, (2 * a + b) / 3, (a + 2 * b) / 3, b)
                    for at, (a, b) in enumerate(pairwise(self.knots))
                ])  # fmt: skip
            self.contours.append(Contour(points, bool(self.cubics)))
            self.count += len(points)
            curves.check_points(self.count)
        self.knots, self.cubics = self.knots[:1], {}

    def close(self) -> None:
        if len(self.knots) == 1 or self.knots[-1] != self.knots[0]:
            self.knots.append(self.knots[0])
        self.lift()
        self.mirror = "", 0j

    def curve(self, first: complex, second: complex, end: complex) -> None:
        self.cubics[len(self.knots) - 1] = self.knots[-1], first, second, end
        self.knots.append(end)

    def follow(self, command: str, relative: bool, values: list[float]) -> None:
        knots, mirror, self.mirror = self.knots, self.mirror, ("", 0j)
        if command == "C" and len(values) == 6:  # by far the commonest, so it goes first
            x1, y1, x2, y2, x, y = values
            at = knots[-1] if relative else 0
            self.mirror = "C", at + complex(x2, y2)
            self.curve(at + complex(x1, y1), self.mirror[1], at + complex(x, y))
            return
        if command in "HV":
            for value in values:
                x, y = knots[-1].real, knots[-1].imag
                knots.append(complex(value + relative * x, y) if command == "H" else complex(x, value + relative * y))
            return
        if command == "A":
            for rx, ry, angle, large, clockwise, x, y in zip(*[iter(values)] * 7, strict=True):
                self.arc(abs(rx), abs(ry), angle, bool(large), bool(clockwise), complex(x, y) + relative * knots[-1])
            return
        points = list(map(complex, values[::2], values[1::2]))
        if command == "M":
            start = points.pop(0) + relative * knots[-1]
            self.lift()
            knots = self.knots = [start]
        if command in "ML":
            knots += (knots[-1] + point for point in points) if relative else points
            return
        for given in zip(*[iter(points)] * (_COUNTS[command] // 2), strict=True):
            at, kind = knots[-1], "C" if command in "CS" else "Q"
            controls = [at + point for point in given] if relative else given
            if command in "ST":
                controls = [2 * at - mirror[1] if mirror[0] == kind else at, *controls]
            mirror = kind, controls[-2]
            if kind == "Q":
                controls = [(at + 2 * controls[0]) / 3, (controls[1] + 2 * controls[0]) / 3, controls[1]]
            self.curve(*controls)
        self.mirror = mirror

    def arc(self, rx: float, ry: float, angle: float, large: bool, clockwise: bool, end: complex) -> None:
        """Add an arc as Béziers, by way of the unit circle that its ellipse stretches."""
        start, tilt = self.knots[-1], cmath.rect(1, math.radians(angle % 360))
        chord = (end - start) / tilt
        half = complex(chord.real / rx, chord.imag / ry) / 2 if rx and ry else 0j
        reach = math.hypot(half.real, half.imag)
        if not 1e-12 < reach < 1e12:
            self.knots.append(end)
            return
        if reach > 1:  # radii that are too short grow until they fit
            rx, ry, half, reach = rx * reach, ry * reach, half / reach, 1
        sweep = (math.tau - 2 * math.asin(reach) if large else 2 * math.asin(reach)) * (1 if clockwise else -1)
        first = spoke = 2 * half / (cmath.rect(1, sweep) - 1)
        count = math.ceil(abs(sweep) / (math.pi / 4))
        step, pull = cmath.rect(1, sweep / count), 4j / 3 * math.tan(sweep / count / 4)
        for left in reversed(range(count)):
            round_ones = spoke * (1 + pull) - first, spoke * step * (1 - pull) - first, spoke * step - first
            a, b, c = (start + complex(point.real * rx, point.imag * ry) * tilt for point in round_ones)
            self.curve(a, b, c if left else end)
            spoke *= step
