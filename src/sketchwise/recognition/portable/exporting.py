"""`export`: a recogniser for a browser, a phone or a game."""

from os import PathLike
from pathlib import Path

from sketchwise.core.errors import ModelError, UsageError, needs_extra
from sketchwise.core.files import staged
from sketchwise.core.sketch import Sketch
from sketchwise.recognition.classify import recognize
from sketchwise.recognition.model import CARD, ModelLike, load_model

EXPORTABLE = ("few-shot", "compact")


def export(out: str | PathLike[str], model: ModelLike = None) -> Path:
    """Write the shipped recogniser, or a taught one, as one ONNX file that takes pen points. Return its path."""
    _check_target(out := Path(out))
    source = load_model(model)
    if source.method not in EXPORTABLE:
        raise ModelError(
            f"this {source.method} model cannot be exported, only {' and '.join(EXPORTABLE)} ones, "
            "which train makes when it is given no --method"
        )
    with needs_extra("export", "export"):
        from sketchwise.recognition.portable.recognizer import recognizer
    recognize(Sketch([[(0, 0)]]), source)  # a damaged model is named here, and not on someone's phone
    content = recognizer(source)
    with staged(out) as made:
        made.write_bytes(content)
    return out


def _check_target(out: Path) -> None:
    if out.suffix.lower() != ".onnx":
        raise UsageError(f"{out} does not end in .onnx, as the exported file's name must")
    real = out.resolve()
    card = real.with_name(CARD)
    if card.is_file() and f'"{real.stem}.onnx":'.lower() in card.read_text("utf-8", "replace").lower():
        raise UsageError(f"{out} is part of a model: choose another name")
