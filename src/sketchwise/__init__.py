"""Understand free-hand sketches: what they are, what parts they have, and what geometry the hand meant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each name is imported when it is first used, so that `import sketchwise` costs nothing.
_HOMES = {
    "Failure": "core.results",
    "InputError": "core.errors",
    "LimitError": "core.errors",
    "Model": "recognition.model",
    "ModelError": "core.errors",
    "NoInkError": "core.errors",
    "RenderSettings": "imaging.render",
    "Sketch": "core.sketch",
    "Sketches": "core.sketches",
    "SketchwiseError": "core.errors",
    "UsageError": "core.errors",
    "convert": "formats.writing",
    "embed": "recognition.embedding",
    "evaluate": "learning.evaluation",
    "explain": "recognition.explaining",
    "explore": "collection.exploring",
    "fetch": "formats.fetching",
    "from_image": "imaging.pictures",
    "generate": "recognition.generating",
    "load_model": "recognition.model",
    "mean_sketch": "collection.means",
    "read": "formats.reading",
    "recognize": "recognition.classify",
    "render": "imaging.render",
    "search": "recognition.searching",
    "segment": "geometry.segmenting",
    "sonify": "collection.sound",
    "stream": "formats.reading",
    "tidy": "geometry.tidying",
    "train": "learning.training",
    "tune": "geometry.tuning",
    "write": "formats.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sketchwise' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"sketchwise.{_HOMES[name]}"), name)
    return globals()[name]
