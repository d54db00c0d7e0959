"""A page of shapes as plain strokes, for the formats that know nothing else."""

from sketchwise.core.shapes import Page
from sketchwise.core.sketch import Sketch
from sketchwise.formats.figures import Stroke, figures_of, polylines
from sketchwise.formats.rows import fields_of

_PER_STROKE_FIELDS = ("parts", "groups")  # they count strokes, so they are wrong once the strokes have changed


def flattened(page: Page) -> Sketch:
    """Return the page's shapes, as points along them, and its untouched ink, in drawing order. It must not be blank."""
    sketch = page.sketch
    if not page.shapes and len(page.untouched) == sketch.ink.stroke_count:
        return sketch
    strokes: list[Stroke] = []
    for figure in figures_of(page):
        if isinstance(figure, Stroke):
            strokes.append(figure)
        else:
            strokes += [Stroke(line, figure.color, figure.width) for line in polylines(figure.pieces)]
    points, colors, widths, times, pressures = zip(*strokes, strict=True)
    ink = Sketch(points, times=times, pressures=pressures, colors=colors, widths=widths).ink
    fields = {key: value for key, value in fields_of(sketch.info).items() if key not in _PER_STROKE_FIELDS}
    return Sketch.trusted(ink, sketch.info._replace(picture=None, fields=fields))
