"""`sketchwise segment`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sketchwise.apps.answering import check_one_output, draw_answers, print_answers
from sketchwise.apps.options import AsJson, Inputs, Params, Scheduler, Workers
from sketchwise.apps.terminal import failures_in, in_json, in_words, printable
from sketchwise.core.pieces import Arc, Dot, Line, Piece, Point

if TYPE_CHECKING:
    from sketchwise.geometry.segmenting import Segmentation


def command(
    inputs: Inputs,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="learned (the default) or segsgeo.")] = None,
    params: Params = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Draw the pieces over the ink: an SVG file, or a folder for many sketches."),
    ] = None,
    as_json: AsJson = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Split every stroke into lines, arcs, circles and ellipses."""
    from sketchwise.geometry.parameters import choose
    from sketchwise.geometry.segmenting import segment

    check_one_output(as_json, out)
    chosen, values = choose(method, params)
    feature = partial(segment, method=chosen.name, params=values)
    if out is None:
        print_answers(feature, in_json if as_json else partial(in_words, _listed), inputs, workers, scheduler)
    else:
        also_read = [params] if params else []
        draw_answers(feature, in_json if as_json else failures_in, inputs, workers, scheduler, out, also_read)


def _listed(result: "Segmentation") -> str:
    from sketchwise.core.preview import Frame

    lines, decimals = [printable(result.id)], Frame.of(result.sketch).decimals + 1
    for index, pieces in enumerate(result.strokes):
        for at, piece in enumerate(pieces):
            lines.append(f"  {'' if at else f'stroke {index}':<10} {piece.type:<7} {_described(piece, decimals)}")
    return "\n".join(lines)


def _described(piece: Piece, decimals: int) -> str:
    def number(value: float) -> str:
        return f"{round(value, decimals) + 0.0:.15g}"  # as fine as the sketch needs, however far from the origin

    def place(point: Point) -> str:
        return f"({number(point[0])}, {number(point[1])})"

    if isinstance(piece, Dot):
        return f"at {place(piece.center)}"
    if isinstance(piece, Line):
        return f"{place(piece.start)} to {place(piece.end)}"
    long, short = map(number, piece.radii)
    size = f"radius {long}" if long == short else f"radii {long} and {short} at {piece.angle:.0f}°"
    if isinstance(piece, Arc):
        return f"{place(piece.start)} to {place(piece.end)}, {size}, sweep {piece.sweep:.0f}°"
    return f"round {place(piece.center)}, {size}"
