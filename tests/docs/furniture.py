"""Small made-up files, under the names that the examples use."""

import shutil
from pathlib import Path

import numpy as np
from docs.pages import ROOT
from doodles import doodles, save_as_pictures
from drawn_parts import drawn, figure
from drawn_symbols import symbols
from pen_strokes import FIGURES, inked
from PIL import Image
from plain_drawings import house
from sample_files import HOUSE, file_of
from scenes import box, coverage, photographed, ruled
from scenes import inked as with_ink

import sketchwise as sw


def written(make):
    return lambda path: sw.write(make(), path)


def photo_of(make):
    def save(path):
        sw.write(make(), drawing := path.with_suffix(".png"))
        Image.open(drawing).convert("RGB").save(path)

    return save


def whiteboard():
    return sw.read(ROOT / "examples" / "whiteboard.ndjson")[0]


def labelled_strokes():
    return [
        sw.Sketch([inked(*parts, noise=1.2, seed=seed)], fields={"pieces": meant, "closed": meant in ("O", "LLLL")})
        for seed in range(2)
        for meant, parts in FIGURES.items()
    ]


def class_folders(path):
    save_as_pictures(doodles(3), path)


def archive(path):
    """As Sketchy has them, with the class that the examples ask for."""
    guitars = [sketch.replace(label="guitar", id=f"guitar-{at}") for at, sketch in enumerate(doodles(6, seed=1))]
    save_as_pictures(sw.Sketches([*doodles(2), *guitars]), folder := path.with_suffix(".unpacked"))
    shutil.make_archive(path.with_suffix(""), "zip", folder)


def squared_paper(path):
    paper = ruled((600, 480), 30)
    drawn_on = with_ink(paper, coverage([box(105, 105, 465, 345)], (600, 480), 4))
    Image.fromarray(photographed(drawn_on, np.random.default_rng(0))).save(path)


def taught(path):
    sw.train(sw.Sketches([*doodles(2), *symbols(2, names=("lamp", "diode"))])).save(path)


_MAKERS = {
    written(house): "drawing.png drawing.ndjson strokes.ndjson raw.ndjson new.png cat.png a.inkml b.svg",
    written(lambda: figure("face")): "face.ndjson pig.png",
    written(lambda: sw.Sketch(house().strokes[:1])): "walls.svg",
    written(lambda: symbols(4)): "millions.ndjson millions.ndjson.gz data/icons-train.ndjson.gz",
    written(lambda: symbols(2, seed=1)): "data/icons-test.ndjson.gz data/quickdraw-test.ndjson.gz",
    written(lambda: drawn(2)): "data/parts-test.ndjson.gz",
    written(labelled_strokes): "mine.ndjson data/strokes-test.ndjson.gz data/strokes-train.ndjson.gz",
    photo_of(whiteboard): "board.jpg circuit.jpg",
    photo_of(house): "photo.jpg",
    squared_paper: "plate.jpg",
    class_folders: "my-symbols symbols labelled scans notes",
    archive: "sketches.zip scans.zip data/sketchy-11.zip",
    taught: "my-model",
    lambda path: path.write_bytes(file_of("xournal", HOUSE)): "notes.xopp",
    lambda path: shutil.copytree(ROOT / "examples", path, ignore=shutil.ignore_patterns("web")): "examples",
}
MAKERS = {name: make for make, names in _MAKERS.items() for name in names.split()}


def furnish(names, store):
    """Put those of the names that are furniture in the current folder. Each is made once, and kept in `store`."""
    for name in names:
        name = "examples" if name.startswith("examples/") else name.rstrip("/")
        if name in MAKERS and not Path(name).exists():
            for folder in store, Path():
                (folder / name).parent.mkdir(exist_ok=True)
            if not (store / name).exists():
                MAKERS[name](store / name)
            (shutil.copytree if (store / name).is_dir() else shutil.copy)(store / name, name)


def variables():
    """What a Python example may use without defining it."""
    return {"sw": sw, "sketch": house(), "sketches": symbols(4), "page": whiteboard()}
