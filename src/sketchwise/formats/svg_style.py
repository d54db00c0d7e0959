"""The part of CSS that drawing programs use: attributes, `style`, and rules on tags, classes and ids."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sketchwise.core.errors import LimitError
from sketchwise.core.limits import MAX_SVG_STYLE_TESTS
from sketchwise.formats.xml_tree import local_name

Style = dict[str, str]
MARKERS = "marker-start", "marker-mid", "marker-end"
_INHERITED = {
    "color", "fill", "fill-opacity", "fill-rule", "stroke", "stroke-dasharray", "stroke-opacity", "stroke-width",
    "visibility", *MARKERS,
}  # fmt: skip
_OWN = {"background", "background-color", "display", "opacity", "stop-color", "transform", "vector-effect"}
_KNOWN = _INHERITED | _OWN
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_COMPOUND = re.compile(r"(?:\*|[\w-]++)?(?:[.#][\w-]++)*+")
_VARIABLE = re.compile(r"(?<![\w-])(--[\w-]++)\s*+:([^;]{0,200})")
_VAR = re.compile(r"var\(\s*+(--[\w-]++)\s*+(?:,(.*))?\)")
_LIGHT = re.compile(r"light-dark\(((?:[^,()]|\([^()]*+\))++),")
_NAME = re.compile(r"[.#]?[\w-]+")


class _Rule(NamedTuple):
    weight: tuple[int, ...]  # ids, classes, tags, and then its place in the sheet
    steps: list[tuple[bool, frozenset[str]]]  # whether a child and not any descendant, and the names that it needs
    declared: tuple[Style, Style]


class Sheet:
    """The rules of a file's `style` elements. At-rules and other kinds of selector are passed over."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.rules: dict[str, list[_Rule]] = defaultdict(list)  # under a name that their last step needs
        self.known: dict[Element, Style] = {}
        self.tests = 0
        text = "".join(element.text or "" for element in root.iter() if local_name(element) == "style")
        blocks = list(_blocks(_COMMENT.sub("", text)))
        self.variables = dict(_VARIABLE.findall(";".join([*(block for _, block in blocks), root.get("style", "")])))
        for place, (selectors, block) in enumerate(blocks):
            for selector in selectors.split(","):
                self._add(selector, place, block)
        self.parents = {child: parent for parent in root.iter() for child in parent} if self.rules else {}

    def _add(self, selector: str, place: int, block: str) -> None:
        words = selector.replace(":root", "svg").replace(">", " > ").split()
        if words and words[-1] != ">" and all(word == ">" or _COMPOUND.fullmatch(word) for word in words):
            steps = [
                (words[at - 1] == ">", frozenset(_NAME.findall(word))) for at, word in enumerate(words) if word != ">"
            ]
            weight = selector.count("#"), selector.count("."), sum(word[0].isalpha() for word in words), place
            self.rules[min(steps[-1][1], default="*")].append(_Rule(weight, steps, _declared(block)))

    def style_of(self, element: Element, inherited: Style) -> Style:
        if (own := self.known.get(element)) is None:
            layers = [rule.declared for rule in self._matching(element)] + [_declared(element.get("style", ""))]
            own = {name: value.strip() for name, value in element.items() if name in _KNOWN}
            for layer in [plain for plain, _ in layers] + [important for _, important in layers]:
                own |= layer
            own = self.known[element] = {name: self._resolved(v) for name, v in own.items() if v != "inherit"}
        return {name: value for name, value in inherited.items() if name not in _OWN} | own

    def _resolved(self, value: str) -> str:
        """Follow `var`, whose names count for the whole file here, and take the light side of `light-dark`."""
        for _ in range(8):
            if found := _LIGHT.match(value):
                value = found[1].strip()
            elif found := _VAR.fullmatch(value):
                value = (self.variables.get(found[1]) or found[2] or "black").strip()
            else:
                break
        return value

    def _matching(self, element: Element) -> list[_Rule]:
        if not self.rules:
            return []
        rules = [rule for name in ("*", *_names(element)) for rule in self.rules.get(name, ())]
        line = [element]
        while line[-1] in self.parents and any(len(rule.steps) > 1 for rule in rules):
            line.append(self.parents[line[-1]])
        self.tests += len(line) * sum(len(rule.steps) for rule in rules)
        if self.tests > MAX_SVG_STYLE_TESTS:
            raise LimitError(f"its style rules are past the limit of {MAX_SVG_STYLE_TESTS:,} tests against elements")
        names = [_names(ancestor) for ancestor in reversed(line)]
        return sorted((rule for rule in rules if _matches(rule, names)), key=lambda rule: rule.weight)


def _names(element: Element) -> set[str]:
    return {local_name(element), f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())}


def _matches(rule: _Rule, line: list[set[str]]) -> bool:
    reached = {-1}  # the depths at which the steps so far can end
    for child, needed in rule.steps:
        depths = [depth + 1 for depth in reached] if child else range(min(reached) + 1, len(line))
        if not (reached := {depth for depth in depths if depth < len(line) and needed <= line[depth]}):
            return False
    return len(line) - 1 in reached


def _blocks(text: str) -> Iterable[tuple[str, str]]:
    """Yield the selectors and the body of each rule at the top level."""
    depth, selectors, pieces = 0, "", re.split("([{}])", text)
    for before, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{" and depth == 0:
            selectors = before.rpartition(";")[2]
        elif brace == "}" and depth == 1:
            yield selectors, before
        depth = max(depth + (1 if brace == "{" else -1), 0)


@lru_cache(256)
def _declared(block: str) -> tuple[Style, Style]:
    """Return a block's plain declarations, and its important ones."""
    found: tuple[Style, Style] = {}, {}
    for declaration in _COMMENT.sub("", block).split(";"):
        name, _, value = declaration.partition(":")
        name, (value, important, _) = name.strip().lower(), value.partition("!important")
        for known in MARKERS if name == "marker" else [name] if name in _KNOWN else []:
            found[bool(important)][known] = value.strip()
    return found
