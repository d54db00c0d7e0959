"""An explanation as a picture: the sketch coloured by part, its tree beside it, and the sentence below."""

import colorsys
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from sketchwise.core.preview import INK, PAPER, Frame, document, element, escaped, stroke_element
from sketchwise.recognition.explanation import Branch, Explanation

# Okabe and Ito's colours, which the colour-blind can tell apart, without the yellow and with two more.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c", "#7f5539")
GREY, LINE = "#6c757d", "#ced4da"
MARGIN, PANEL, ROW, WIDTH = 16, 320, 20, 800  # pixels
ROOTS_AT, PARTS_AT, AXIS_AT, LONGEST_BAR = 480, 528, 686, 60


def explanation_svg(explanation: Explanation) -> str:
    colors = dict(zip((part.label for part in explanation.parts), _colors(), strict=False))
    body = [_sketch(explanation, colors)]
    strongest = max((abs(nats) for branch in explanation.tree for nats in branch.evidence.values()), default=0)
    if explanation.parts:
        body.append(_text("against", AXIS_AT - 6, MARGIN + 4, GREY, text_anchor="end"))
        body.append(_text("for", AXIS_AT + 6, MARGIN + 4, GREY))
    y = MARGIN + ROW + 8.0
    for branch in explanation.tree:
        body += _branch(branch, y, colors, LONGEST_BAR / max(strongest, 1), branch is explanation.tree[0])
        y += ROW * (max(len(branch.evidence), 1.5) + 0.7)
    y = max(y, PANEL + 2 * MARGIN) + 8
    for line in textwrap.wrap(explanation.sentence, 105):
        body.append(_text(line, MARGIN, y, font_size=14))
        y += ROW
    frame = Frame(0, 0, WIDTH, y, 1)
    return document(frame, body, title=explanation.sentence, paper=PAPER, font_family="sans-serif", font_size=13)


def _colors() -> Iterator[str]:
    """Users' own classes may have any number of parts; golden-ratio steps of hue keep the further ones apart."""
    yield from COLORS
    for step in count():
        yield "#" + bytes(round(255 * share) for share in colorsys.hsv_to_rgb(step * 0.618 % 1, 0.85, 0.6)).hex()


def _sketch(explanation: Explanation, colors: dict[str, str]) -> str:
    strokes = explanation.sketch.strokes
    frame = Frame.around(strokes)
    groups = [
        element(
            "g",
            element("title", escaped(part.label))
            + "".join(
                stroke_element(strokes[at][first : last + 1], decimals=frame.decimals) for at, first, last in part.spans
            ),
            stroke=colors[part.label],
            data_part=part.label,
        )
        for part in explanation.parts
    ] or [stroke_element(points, decimals=frame.decimals) for points in strokes]
    place = {"x": MARGIN, "y": MARGIN, "width": PANEL, "height": PANEL}
    return document(replace(frame, pen=3 * frame.side / PANEL), groups, title=None, size=None, paper=None, **place)


def _branch(branch: Branch, top: float, colors: dict[str, str], scale: float, leading: bool) -> list[str]:
    middle = top + ROW * max(len(branch.evidence) - 1, 0) / 2
    weight = "bold" if leading else None
    marks = [
        _text(_short(branch.label, 16), ROOTS_AT - 8, middle - 7, font_weight=weight, text_anchor="end"),
        _text(f"{branch.confidence:.1%}", ROOTS_AT - 8, middle + 8, GREY, text_anchor="end"),
    ]
    for row, (name, nats) in enumerate(branch.evidence.items()):
        y, color, bar = top + ROW * row, colors[name], round(abs(nats) * scale, 1)
        twig = f"M{ROOTS_AT} {middle:g}C{ROOTS_AT + 18} {middle:g} {ROOTS_AT + 14} {y:g} {PARTS_AT - 12} {y:g}"
        marks += [
            element("path", d=twig, stroke=LINE),
            element("circle", cx=PARTS_AT - 9, cy=y, r=4, fill=color, stroke="none"),
            _text(_short(name, 13), PARTS_AT, y),
            element("rect", x=AXIS_AT - bar * (nats < 0), y=y - 6, width=bar, height=12, fill=color, stroke="none"),
            element("path", d=f"M{AXIS_AT} {y - ROW / 2:g}v{ROW}", stroke=GREY),
            _text(f"{nats:+z.1f}", WIDTH - MARGIN, y, GREY, text_anchor="end"),
        ]
    return marks


def _text(text: str, x: float, y: float, color: str = INK, **attributes: object) -> str:
    return element("text", escaped(text), x=x, y=y + 4, fill=color, stroke="none", **attributes)


def _short(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"
