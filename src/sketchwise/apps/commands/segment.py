"""`sketchwise segment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sketchwise.apps.options import AsJson, Inputs
from sketchwise.apps.terminal import print_results, printable
from sketchwise.core.pieces import Arc, Dot, Line, Piece, Point

if TYPE_CHECKING:
    from sketchwise.geometry.segmenting import Segmentation


def command(
    inputs: Inputs,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="learned (the default) or segsgeo.")] = None,
    params: Annotated[Path | None, typer.Option(metavar="FILE", help="Parameters written by tune.")] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Draw the pieces over the ink: an SVG file, or a folder for many sketches."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Split every stroke into lines, arcs, circles and ellipses."""
    from sketchwise.formats.reading import stream
    from sketchwise.geometry.parameters import choose
    from sketchwise.geometry.segmenting import segment

    chosen, values = choose(method, params)
    batches = (segment(batch, chosen.name, values) for batch in stream(*inputs))
    if out is None:
        print_results(batches, as_json, _show)
    else:
        from sketchwise.apps.drawing import draw_results

        draw_results(batches, out, as_json, [*inputs, params] if params else inputs)


def _show(result: "Segmentation") -> None:
    from sketchwise.core.preview import Frame

    lines, decimals = [printable(result.id)], Frame.of(result.sketch).decimals + 1
    for index, pieces in enumerate(result.strokes):
        for at, piece in enumerate(pieces):
            lines.append(f"  {'' if at else f'stroke {index}':<10} {piece.type:<7} {_described(piece, decimals)}")
    print("\n".join(lines))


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
