"""What `train` and `evaluate` share: the options of training, and reading data that may have bad rows."""

import os
from collections.abc import Callable, Iterator, Sequence
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from sketchwise.core.errors import UsageError

if TYPE_CHECKING:
    from sketchwise.core.sketches import Sketches


def _option(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Training", show_default=False)


Data = Annotated[
    list[Path],
    typer.Argument(metavar="DATA", help="Labelled files, folders of class folders, zip archives, or - for ndjson."),
]
_TRAINING = {
    "rotate": Annotated[bool, _option("--rotate", help="A sketch turned any way keeps its class.")],
    "mirror": Annotated[bool, _option("--mirror", help="A sketch's mirror image keeps its class.")],
    "epochs": Annotated[float | None, _option(help="Passes of a network over the data. Default: the method's own.")],
    "minutes": Annotated[float | None, _option(help="Shorten a network's training to end within this time.")],
    "size": Annotated[int | None, _option(metavar="PIXELS", help="A network's input. Default: the method's own.")],
    "device": Annotated[str | None, _option(metavar="NAME", help="cpu, cuda or cuda:N. Default: a GPU, if any.")],
    "from_scratch": Annotated[bool, _option("--from-scratch", help="compact, encoder: start from random weights.")],
    "backbone": Annotated[
        str | None,
        _option(metavar="NAME", help="pretrained, and classifiers by parts: a Hugging Face encoder, or a folder."),
    ],
    "fine_tune": Annotated[bool, _option("--fine-tune", help="pretrained, encoder: train the encoder's weights too.")],
    "combine": Annotated[bool, _option("--combine", help="pretrained: join the encoder with the shipped network.")],
    "latent": Annotated[int | None, _option(metavar="N", help="Autoencoders, encoder: the code's size. Default: 128.")],
}


def with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options of training in place of the command's last parameter, `**training`."""
    *own, _ = signature(command).parameters.values()
    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=False if get_args(kind)[0] is bool else None)
        for name, kind in _TRAINING.items()
    ]
    vars(command)["__signature__"] = Signature([*own, *added])
    command.__annotations__.update(_TRAINING)
    return command


def given(**options: Any) -> dict[str, Any]:
    """Keep the options that the user set."""
    return {name: value for name, value in options.items() if value is not None and value is not False}


def check_writable(folder: Path) -> None:
    """Raise now, and not after hours of training, if nothing can be made in the folder."""
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise UsageError(f"nothing can be saved in {nearest}: it is {'read-only' if nearest.is_dir() else 'a file'}")


class Reader:
    """Streams data, and remembers whether any of it was bad."""

    failures = count = 0  # of bad sketches, and of sound ones

    def batches(self, paths: Sequence[Path]) -> Iterator["Sketches"]:
        from sketchwise.formats.reading import stream
        from sketchwise.learning.intake import sound

        for batch in stream(*paths):
            kept = sound(batch)
            self.failures += len(batch) - len(kept)
            self.count += len(kept)
            yield kept

    def finish(self) -> None:
        """Exit with status 1 if any input failed."""
        if self.failures:
            raise typer.Exit(1)


def command_line(command: str, paths: Sequence[Path], options: dict[str, Any]) -> str:
    """Spell a call out again. Paths are cut to their last names, since a model is passed on to other people."""
    import shlex

    words = ["sketchwise", command, *(path.name or "." for path in paths)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name == "backbone" and Path(value).exists():
            value = Path(value).resolve()
        words += [flag] if value is True else [flag, value.name if isinstance(value, Path) else str(value)]
    return shlex.join(words)
