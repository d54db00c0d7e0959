"""InkML's contexts and brushes: what a trace's numbers mean, and which pen drew it."""

import math
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from sketchwise.core.checking import hex_color
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_CHANNELS, MAX_NESTING
from sketchwise.formats.xml_tree import local_name

MM_PER = {"m": 1000.0, "cm": 10.0, "mm": 1.0, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "himetric": 0.01}
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


@dataclass(frozen=True)
class Brush:
    color: str | None = None
    transparency: float = 0  # 0 to 255
    width: float | None = None
    width_units: str | None = None
    erases: bool = False

    @property
    def ink_color(self) -> str | None:
        alpha = round(255 - min(max(self.transparency, 0), 255))
        return self.color if alpha == 255 else f"{(self.color or '#000000')[:7]}{alpha:02x}"


@dataclass(frozen=True)
class Context:
    channels: tuple[tuple[str, dict[str, str]], ...] = (("X", {}), ("Y", {}))  # each one's name and attributes
    mm_per_count: dict[str, float] = field(default_factory=dict)  # by channel, from its resolution
    brush: Brush = Brush()


class Definitions:
    """Follows the references in one document."""

    def __init__(self, root: Element) -> None:
        self._named = {name: element for element in root.iter() if (name := id_of(element))}
        self._contexts: dict[Element, Context] = {}
        self._brushes: dict[Element, Brush] = {}

    def find(self, element: Element, attribute: str) -> Element | None:
        """Return what an attribute refers to. References to other files are never followed."""
        if not (name := element.get(attribute, "").removeprefix("#")) or name.startswith("Default"):
            return self._named.get(name)
        if name not in self._named and attribute in ("contextRef", "traceFormatRef", "inkSourceRef"):
            raise InputError(f"its {attribute} {name[:60]!r} names nothing in this file")
        return self._named.get(name)

    def applied(self, element: Element, context: Context, depth: int = 0) -> Context:
        """Return the context with the changes that a context, trace, group, format or brush makes to it."""
        kind = local_name(element)
        if kind == "traceFormat":
            return replace(context, channels=_channels_of(element), mm_per_count={})
        if kind == "brush":
            return replace(context, brush=self._brush(element, depth))
        if (base := self.find(element, "contextRef")) is not None:
            context = self._context(base, depth + 1)
        elif element.get("contextRef"):
            context = Context()
        if kind == "context":
            device = self._part(element, "inkSource")
            formats = [self._part(part, "traceFormat") for part in (element, device) if part is not None]
            if (trace_format := next((found for found in formats if found is not None), None)) is not None:
                context = replace(context, channels=_channels_of(trace_format))
            if device is not None:
                context = replace(context, mm_per_count=_resolutions_of(device))
        brush = self._part(element, "brush") if kind == "context" else self.find(element, "brushRef")
        return context if brush is None else replace(context, brush=self._brush(brush, depth))

    def _part(self, element: Element, kind: str) -> Element | None:
        inline = element.find(f"{{*}}{kind}")
        return self.find(element, f"{kind}Ref") if inline is None else inline

    def _context(self, element: Element, depth: int) -> Context:
        if element not in self._contexts:
            _check_depth(depth)
            self._contexts[element] = self.applied(element, Context(), depth)
        return self._contexts[element]

    def _brush(self, element: Element, depth: int) -> Brush:
        if element not in self._brushes:
            _check_depth(depth)
            base = self.find(element, "brushRef")
            self._brushes[element] = _brush_of(element, Brush() if base is None else self._brush(base, depth + 1))
        return self._brushes[element]


def id_of(element: Element) -> str | None:
    return element.get(_XML_ID) or element.get("id")


def number_of(text: str | None) -> float | None:
    """Return an attribute as a finite number, or None."""
    try:
        return value if math.isfinite(value := float(text or "")) else None
    except ValueError:
        return None


def _check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise LimitError(f"its references go round in a circle, or past the limit of {MAX_NESTING} levels")


def _channels_of(trace_format: Element) -> tuple[tuple[str, dict[str, str]], ...]:
    if len(channels := trace_format.findall(".//{*}channel")) > MAX_CHANNELS:
        raise LimitError(f"its trace format is past the limit of {MAX_CHANNELS} channels")
    return tuple((channel.get("name", "").upper(), channel.attrib) for channel in channels) or Context.channels


def _resolutions_of(device: Element) -> dict[str, float]:
    # Office, known by its names, states the digitiser's resolution but always writes hundredths of a millimetre.
    if (id_of(device) or "").startswith("inkSrc") and device.find(
        ".//{*}channel[@name='X'][@type='integer']"
    ) is not None:
        return dict.fromkeys("XY", MM_PER["himetric"])
    sizes = {}
    for entry in device.iterfind(".//{*}channelProperty[@name='resolution']"):
        counts, mm = number_of(entry.get("value")), MM_PER.get(entry.get("units", "").removeprefix("1/"))
        if counts and counts > 0 and mm:
            sizes[entry.get("channel", "").upper()] = mm / counts
    return sizes


def _brush_of(element: Element, brush: Brush) -> Brush:
    given = {entry.get("name"): entry for entry in element.iterfind("{*}brushProperty")}
    values = {name: entry.get("value", "") for name, entry in given.items()}
    if values.get("color"):
        brush = replace(brush, color=hex_color(values["color"]))
    if (transparency := number_of(values.get("transparency"))) is not None:
        brush = replace(brush, transparency=transparency)
    # A highlighter's tip is narrow and tall; the mark that it leaves is as wide as the tip is tall.
    if sides := [(side, name) for name in ("width", "height") if (side := number_of(values.get(name))) is not None]:
        side, name = max(sides)
        brush = replace(brush, width=abs(side), width_units=given[name].get("units"))
    # InkML has no eraser. Devices say so in the brush's name.
    words = (id_of(element), values.get("tool"), values.get("type"))
    return replace(brush, erases=brush.erases or any("eraser" in word.lower() for word in words if word))
