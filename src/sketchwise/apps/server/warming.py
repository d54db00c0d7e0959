"""Small jobs that make a lane import, load and compile what it needs, before anyone is waiting for it."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

import sketchwise as sw
from sketchwise.formats.reading import read_source
from sketchwise.formats.sources import Source

Folders = Mapping[str, Path]  # of the user's models, by their job


def for_guesses(folders: Folders) -> None:
    sw.recognize(_diagram(), folders.get("classify"))


def for_strokes(folders: Folders) -> list[Callable[[], None]]:
    """The likeliest to be asked for come first. Requests take their turns between the steps."""
    return [_tidy, _segment, partial(_explain, folders), partial(_generate, folders), _sonify]


def for_files() -> list[Callable[[], None]]:
    return [_read_photo, _train]


def _diagram() -> sw.Sketch:
    turn = np.linspace(0, 6.3, 40)
    corners = [
        [(20, 20), (140, 22), (141, 100), (19, 99), (21, 23)],
        [(150, 60), (250, 61)],
        [(235, 48), (250, 61), (236, 73)],
    ]
    lines = [np.concatenate(np.linspace(line[:-1], line[1:], 12, axis=1)) for line in corners]
    return sw.Sketch([*lines, 45 * np.column_stack([np.cos(turn), np.sin(turn)]) + (305, 60)])


def _tidy() -> None:
    sw.tidy(_diagram()).to_json()
    sw.LivePage().add(_diagram())


def _segment() -> None:
    sw.segment(_diagram()).to_json()


def _explain(folders: Folders) -> None:
    sw.explain(_diagram(), folders.get("classify"), parts=folders.get("parts"))


def _generate(folders: Folders) -> None:
    sw.generate(model=folders.get("generate"), seed=0)


def _sonify() -> None:
    sw.sonify(_diagram(), 0.1)


def _read_photo() -> None:
    from PIL import Image, ImageDraw

    photo = Image.new("RGB", (400, 160), "#e8e4dc")
    for stroke in _diagram().strokes:
        ImageDraw.Draw(photo).line(stroke.ravel().tolist(), "#223", 3)
    photo.save(content := io.BytesIO(), "JPEG")
    for found in read_source(Source.of_bytes("photo.jpg", content.getvalue())):
        sw.tidy(found)
        sw.recognize(found)


def _train() -> None:
    sw.train([sw.Sketch([stroke], label=str(at)) for at, stroke in enumerate(_diagram().strokes[:2])], "few-shot")
