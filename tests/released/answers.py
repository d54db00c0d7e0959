"""What a stored file answers, as plain JSON. Only the public API is used, so that any release can be asked."""

import json
import tempfile
from pathlib import Path

import sketchwise as sw

QUERIES, PICTURE, ANSWERS = "sketches.parquet", "picture.png", "answers.json"


def stored_in(release):
    """Return the names of a release's models, parameter files and Parquet."""
    return sorted(path.name for path in release.iterdir() if path.name not in (PICTURE, ANSWERS))


def answers_of(path):
    if path.suffix == ".parquet":
        return _rows(sw.read(path))
    queries = sw.read(path.with_name(QUERIES))
    if path.suffix == ".json":
        return [[[p.type for p in pieces] for pieces in found.strokes] for found in sw.segment(queries, params=path)]
    if (model := sw.load_model(path)).job == "generate":
        return [_drawing(sketch) for sketch in sw.generate(n=2, model=model, seed=0)]
    if model.job == "parts":
        return [_parts(found) for found in sw.explain(queries, model)]
    return [_guesses(found) for found in sw.recognize([*queries, *sw.read(path.with_name(PICTURE))], model)]


def _rows(sketches):
    with tempfile.TemporaryDirectory() as scratch:
        sw.write(sketches, path := Path(scratch, "rows.json"))
        return json.loads(path.read_bytes())


def _guesses(found):
    return {"confidences": dict(sorted(found.guesses)), "unsure": found.unsure}


def _parts(found):
    return _guesses(found) | {"parts": {part.label: list(part.strokes) for part in found.parts}}


def _drawing(sketch):
    if sketch.raster is None:
        return {"label": sketch.label, "strokes": [stroke.astype(int).ravel().tolist() for stroke in sketch.strokes]}
    side = len(sketch.raster) // 4
    return {
        "label": sketch.label,
        "ink": (sketch.raster.reshape(4, side, 4, side).mean((1, 3)) / 255).round(4).tolist(),
    }
