"""`sketchwise tune`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.options import AsJson, Seed
from sketchwise.apps.terminal import print_json, say
from sketchwise.core.errors import UsageError


def command(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA", help='One-stroke sketches with a "pieces" field, such as "LLA".')
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="Where to write the file for --params.")],
    method: Annotated[str | None, typer.Option(metavar="NAME", help="learned (the default) or segsgeo.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The plots, as PNG, SVG or PDF. Default: OUT-plots.png.")
    ] = None,
    alpha: Annotated[float, typer.Option(help="The largest move, as a share of each parameter's range.")] = 0.1,
    hold_out: Annotated[float, typer.Option(help="The share of the writers that only measure the result.")] = 0.25,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Anneal the segmentation parameters on labelled strokes."""
    from sketchwise.formats.outputs import Output
    from sketchwise.formats.reading import read
    from sketchwise.geometry.tuning import tune
    from sketchwise.geometry.tuning_plots import format_of

    # Both paths are checked before minutes are spent.
    plot = plot or out.parent / f"{out.stem}-plots.png"
    format_of(plot)
    if str(out) == "-" or out.is_dir() or plot.is_dir() or out.resolve() == plot.resolve():
        raise UsageError("the parameters and the plots each need a file of their own")
    for path in out, plot:
        Output(path, data)  # refuses one of the inputs

    tuning = tune(read(*data), method, seed=seed, alpha=alpha, hold_out=hold_out)
    tuning.save(out)
    tuning.plot(plot)
    if as_json:
        print_json([tuning.to_json()])
    else:
        print(f"Held out: {tuning.held_out}\n{'':<20}{'strokes right':>14}{'pieces right':>14}")
        for name, score in (
            ("before (mid-range)", tuning.before),
            ("after", tuning.after),
            ("as shipped", tuning.shipped),
        ):
            print(f"{name:<20}{score.accuracy:>14.1%}{score.piece_accuracy:>14.1%}")
    if tuning.after.accuracy < tuning.shipped.accuracy:
        say("note: the shipped parameters do better on the held-out strokes")
    say(f"Wrote {out} and {plot}")
