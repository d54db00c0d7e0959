"""The model folder: `model.json` beside ONNX networks and plain arrays. Never a pickle."""

from __future__ import annotations

import codecs
import hashlib
import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from sketchwise.core.errors import ModelError, UsageError
from sketchwise.core.files import staged
from sketchwise.recognition.methods import METHODS, Job

FORMAT_VERSION = 1
CARD = "model.json"
SHIPPED = Path(__file__).parent.parent / "models"
_SHIPPED_FOR: dict[Job, str] = {"classify": "quickdraw", "parts": "parts", "generate": "generator"}
_JOB_IN_WORDS: dict[Job, str] = {"classify": "names sketches", "parts": "names parts", "generate": "draws sketches"}


class _Version(msgspec.Struct):
    format: int


class _Card(_Version):
    method: str
    command: str
    accuracy: dict[str, Any]
    training: dict[str, Any]
    settings: dict[str, Any]
    files: dict[Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")], str]  # plain names, with their SHA-256
    labels: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """All that a trained model needs, held in memory. It refers to nothing outside itself."""

    method: str
    labels: tuple[str, ...]
    files: Mapping[str, bytes]
    settings: Mapping[str, Any] = field(default_factory=dict)  # what its method needs to predict, as JSON
    command: str = ""  # that made it
    accuracy: Mapping[str, Any] = field(default_factory=dict)  # as measured on held-out sketches
    training: Mapping[str, Any] = field(default_factory=dict)  # facts of the run, for people

    @property
    def job(self) -> Job:
        return METHODS[self.method].job

    @cached_property
    def predictor(self) -> Any:
        """What the method's `load` makes of this model, built once."""
        try:
            return import_module(f"sketchwise.recognition.methods.{METHODS[self.method].predicts}").load(self)
        except (KeyError, TypeError, ValueError) as fault:
            raise ModelError(f"this {self.method} model is damaged: {type(fault).__name__}: {fault}") from fault

    @cached_property
    def hash(self) -> str:
        """Changes with anything in the model; caches are keyed by it."""
        return hashlib.sha256(self._card()).hexdigest()

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """Unpack a file that `packed` made."""
        return dict(np.load(io.BytesIO(self.files[name]), allow_pickle=False))

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the folder, whole or not at all. A model that is there already is replaced only if asked."""
        check_free(Path(folder), overwrite)
        with staged(Path(folder)) as made:
            made.mkdir()
            for name, content in {**self.files, CARD: self._card()}.items():
                (made / name).write_bytes(content)

    def _card(self) -> bytes:
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        notes = (dict(self.accuracy), dict(self.training), dict(self.settings))
        command = self.command.encode(errors="backslashreplace").decode()  # a file's name need not be UTF-8
        card = _Card(FORMAT_VERSION, self.method, command, *notes, digests, self.labels)
        return msgspec.json.format(msgspec.json.encode(card)) + b"\n"

    def __getstate__(self) -> dict[str, Any]:
        """Another process builds its own predictor: an ONNX session cannot be sent."""
        return {name: value for name, value in vars(self).items() if name != "predictor"}

    def __repr__(self) -> str:
        return f"Model(method={self.method!r}, {len(self.labels)} labels)"


ModelLike = Model | str | PathLike[str] | None


def packed(**arrays: Any) -> bytes:
    """Return plain arrays as the content of an `.npz` file."""
    np.savez_compressed(content := io.BytesIO(), allow_pickle=False, **arrays)
    return content.getvalue()


def load_model(model: ModelLike = None, job: Job | None = None) -> Model:
    """Open a model folder, or with None the shipped model for `job` (by default the recogniser)."""
    if model is None:
        return _shipped(job or "classify")
    if not isinstance(model, Model):
        card = Path(model, CARD)
        if not card.is_file():
            raise ModelError(f"{model} is not a model folder: it has no {CARD}")
        model = _read(card, card.read_bytes())  # keyed by content, so a retrained folder is read again
    if job and model.job != job:
        raise ModelError(
            f"this {model.method} model {_JOB_IN_WORDS[model.job]}; one that {_JOB_IN_WORDS[job]} is needed"
        )
    return model


def check_free(folder: Path, overwrite: bool) -> None:
    """Raise unless a model may be saved as `folder` without losing anything unasked."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise UsageError(f"{folder} is a file; a model needs a folder")
    if folder.samefile(".") or os.path.ismount(folder):  # saving puts a new folder in its place
        raise UsageError(f"{folder} is the current folder or a mount point: name a new one, such as {folder / 'model'}")
    held = {path.name for path in folder.iterdir()}
    if CARD in held:
        if not overwrite:
            raise UsageError(f"{folder} already holds a model: choose another folder, or pass --overwrite")
        held -= {CARD, ".DS_Store", *_decoded(folder / CARD, (folder / CARD).read_bytes()).files}
    if held:
        raise UsageError(f"{folder} holds {min(held)}, which is no part of a model: choose a new or empty folder")


@lru_cache
def _shipped(job: Job) -> Model:
    return load_model(SHIPPED / _SHIPPED_FOR[job])


def _decoded(path: Path, text: bytes) -> _Card:
    text = text.removeprefix(codecs.BOM_UTF8)
    try:
        version = msgspec.json.decode(text, type=_Version).format
        if version > FORMAT_VERSION:
            raise ModelError(f"{path} has format {version}, from a newer sketchwise: upgrade to open it")
        return msgspec.json.decode(text, type=_Card)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as fault:
        raise ModelError(f"{path} is damaged: {fault}") from None


@lru_cache(maxsize=4)
def _read(path: Path, text: bytes) -> Model:
    card = _decoded(path, text)
    if card.method not in METHODS:
        raise ModelError(f"{path} names the method {card.method!r}, which this sketchwise does not have")
    files = {}
    for name, digest in card.files.items():
        file = path.with_name(name)
        files[name] = file.read_bytes() if file.is_file() else b""
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise ModelError(f"{file} is missing, or is not the file that the model was saved with")
    return Model(card.method, card.labels, files, card.settings, card.command, card.accuracy, card.training)
