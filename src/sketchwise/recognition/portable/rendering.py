"""`imaging.render` as ONNX operators. A change to either must be made in both; a test compares them."""

import numpy as np

from sketchwise.imaging.render import RenderSettings
from sketchwise.recognition.portable.graph import BYTE, FLAG, FLOAT, INTEGER, Graph, Value

BATCH = 16  # segments measured against every pixel at once, which bounds memory however long the strokes are
TICKS = 1 << 24  # to a pixel. Distance is summed in integers, as a 32-bit float would lose the steps of a slow pen
TIE = 1e-4  # of full cover, within which a pixel stays with the earlier segment


def rendered(points: Value, settings: RenderSettings) -> Value:
    """Draw rows of x, y and stroke number as (1, size, size, channels) bytes."""
    graph, size = points.graph, settings.size
    ends, progress = _segments(points, settings)
    cover, owner = _owners(ends, settings)
    channels = [level := cover * 255.0]
    if settings.motion:
        x0, y0, dx, dy = ends[owner].columns(4)
        share, _ = _nearest(x0, y0, dx, dy, size)
        before, after = progress[owner].columns(2)
        length = graph("Sqrt", _squared_length(dx, dy))
        channels.append(level * (1.0 - before - share * (after - before)))
        channels += [level * (step / length * 0.5 + 0.5) for step in (dx, dy)]
    pixels = graph("Concat", *(channel.reshape(1, size, size, 1) for channel in channels), axis=3)
    return (pixels + 0.5).to(BYTE)


def _segments(points: Value, settings: RenderSettings) -> tuple[Value, Value]:
    """Return each segment's x, y, dx and dy in pixels, and the share of the ink drawn at its two ends."""
    graph = points.graph
    places, strokes = graph("Gather", points, [0, 1], axis=1), graph("Gather", points, 2, axis=1)
    low, high = places.reduce("Min", 0), places.reduce("Max", 0)
    scale = float(settings.size * (1 - 2 * settings.margin)) / graph("Max", (high - low).reduce("Max"), 1e-30)
    places = (places - low - (high - low) * 0.5) * scale + (settings.size - 1) / 2

    lifts = ~graph("Equal", strokes[1:], strokes[:-1])
    first, last = graph("Concat", [True], lifts, axis=0), graph("Concat", lifts, [True], axis=0)
    steps = (places - graph("Concat", places[:1], places[:-1], axis=0)).reduce("L2", 1)
    ticks = (graph("Where", first, 0.0, steps) * float(TICKS) + 0.5).to(INTEGER)
    along = graph("CumSum", ticks, 0)

    # One point is kept for each pixel travelled. A segment ends at each but a stroke's first, unless that is a dot.
    kept = _places_of(first | last | (along / TICKS > (along - ticks) / TICKS))
    previous = graph("Where", first[kept], kept, graph("Concat", kept[:1], kept[:-1], axis=0))
    drawn = _places_of((last | ~first)[kept])
    start, end = previous[drawn], kept[drawn]

    travelled = along.to(FLOAT).reshape(-1, 1)
    share = travelled / graph("Max", travelled[-1], 1.0)
    return (
        graph("Concat", places[start], places[end] - places[start], axis=1),
        graph("Concat", share[start], share[end], axis=1),
    )


def _owners(segments: Value, settings: RenderSettings) -> tuple[Value, Value]:
    """Return how far each pixel is covered, and by which segment."""
    graph, area = segments.graph, settings.size**2
    body = Graph(graph)
    turn, going = body.input(INTEGER, []), body.input(FLAG, [])
    cover, owner = body.input(FLOAT, [area]), body.input(INTEGER, [area])
    offset = (turn * BATCH).reshape(1)
    x0, y0, dx, dy = body("Slice", segments, offset, offset + BATCH, [0]).reshape(-1, 1, 4).columns(4)
    _, distance = _nearest(x0, y0, dx, dy, settings.size)
    covered = body("Min", settings.size * settings.pen / 2 + 0.5 - distance, 1.0)
    most = covered.reduce("Max", 0)
    earliest = body("ArgMax", (covered > most - TIE).to(FLOAT), axis=0, keepdims=0)
    better = most > cover + TIE
    body.output(going, FLAG, [])
    body.output(body("Where", better, most, cover), FLOAT, [area])
    body.output(body("Where", better, earliest + offset, owner), INTEGER, [area])

    turns = (graph("Shape", segments)[0] + (BATCH - 1)) / BATCH
    cover, owner = graph.several(2, "Loop", turns, True, np.zeros(area), np.zeros(area, np.int64), body=body.finished())
    return cover, owner


def _nearest(x0: Value, y0: Value, dx: Value, dy: Value, size: int) -> tuple[Value, Value]:
    """Return how far along a segment its nearest point to each pixel is, from 0 to 1, and the distance to there."""
    graph = x0.graph
    rows, columns = np.indices((size, size), float).reshape(2, -1)
    x, y = graph("Sub", columns, x0), graph("Sub", rows, y0)
    squared = _squared_length(dx, dy)
    share = graph("Clip", x * (dx / squared) + y * (dy / squared), 0.0, 1.0)
    x, y = x - share * dx, y - share * dy
    return share, graph("Sqrt", x * x + y * y)


def _squared_length(dx: Value, dy: Value) -> Value:
    return dx.graph("Max", dx * dx + dy * dy, 1e-12)


def _places_of(flags: Value) -> Value:
    return flags.graph("NonZero", flags)[0]
