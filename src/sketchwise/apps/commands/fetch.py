"""`sketchwise fetch`."""

from typing import Annotated

import typer

from sketchwise.apps.options import AsJson
from sketchwise.apps.terminal import print_json, printable
from sketchwise.formats.fetching import NAMES, fetch


def command(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help=f"{NAMES}.")],
    mirror: Annotated[str | None, typer.Option(metavar="URL", help="Ask this server in place of the makers'.")] = None,
    as_json: AsJson = False,
) -> None:
    """Download public data sets from their makers, and print where they are kept."""
    for name in names:
        path = fetch(name, mirror=mirror)
        if as_json:
            print_json([{"name": name, "path": str(path)}])
        else:
            print(printable(path))
