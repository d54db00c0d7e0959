"""`sketchwise serve`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.core.errors import needs_extra


def command(
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other devices in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    model: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A classifier, part model or generator made by train; one of each at most."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A website that may call the API, such as http://localhost:5173. Repeatable."),
    ] = None,
) -> None:
    """Serve the drawing page and the HTTP API."""
    with needs_extra("serve", "the server"):
        from sketchwise.apps.server.running import serve

    serve(host, port, model or [], allow_origin or [])
