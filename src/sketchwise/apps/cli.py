"""The `sketchwise` command."""

import io
import logging
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.terminal import MessageHandler, say
from sketchwise.core.errors import SketchwiseError, UsageError

COMMANDS = (
    "recognize", "labels", "segment", "tidy", "explain", "convert", "train", "evaluate", "tune", "explore", "sonify",
    "generate", "search", "export", "fetch", "serve",
)  # fmt: skip


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("sketchwise", version("sketchwise"))
        raise typer.Exit


def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Understand free-hand sketches: what they are, what parts they have, and what geometry the hand meant."""


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # a closed pipe or a full disk, of which Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 if all went well, 1 if any input failed, 2 for a wrong call."""
    arguments = sys.argv[1:] if arguments is None else arguments
    app = typer.Typer(
        callback=_about,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # Only the command that was asked for is imported: start-up time is a feature.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(import_module(f"sketchwise.apps.commands.{name}").command)
    if sys.stdout is None:  # closed, as under some service managers
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # files and pipes get UTF-8; a terminal gets what it can show
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    log = logging.getLogger("sketchwise")
    log.handlers, log.propagate = [MessageHandler()], False
    log.setLevel(logging.INFO)
    try:
        try:
            app(arguments, prog_name="sketchwise")
        finally:
            _flush_output()
    except BrokenPipeError:  # as under `| head`
        sys.exit(1)
    except (SketchwiseError, OSError) as fault:
        if isinstance(fault, OSError) and fault.filename and not fault.filename2:
            say(f"error: {fault.filename}: {fault.strerror}")
        else:
            say(f"error: {fault}")
        sys.exit(2 if isinstance(fault, UsageError) else 1)
