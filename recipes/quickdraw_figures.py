"""Measure the shipped recogniser on every kind of ink that docs/model.md reports.

python recipes/quickdraw_figures.py DATA_FOLDER
"""

from pathlib import Path

import numpy as np
import typer

import sketchwise as sw
from sketchwise.imaging.pictures import sketch_of_raster
from sketchwise.learning.augment import cut_short
from sketchwise.learning.calibration import calibration_error
from sketchwise.learning.scribbles import scribbles


def report(name: str, sketches: sw.Sketches, labels: list[str | None] | None = None) -> None:
    results = [result for result in sw.recognize(sketches) if isinstance(result, sw.Recognition)]
    unsure = np.array([result.unsure for result in results])
    cells = ["", "", "", f"{100 * unsure.mean():.1f}", ""]
    if labels:
        hits = np.array([[g.label == label for g in r.guesses] for r, label in zip(results, labels, strict=True)])
        gap = calibration_error(np.array([result.confidence for result in results]), hits[:, 0])
        shares = hits[:, 0].mean(), hits.any(1).mean(), gap, unsure.mean(), hits[~unsure, 0].mean()
        cells = [f"{100 * share:.1f}" for share in shares]
    print("|", " | ".join([name, f"{len(results):,}", *cells]), "|", flush=True)


def traced(sketches: sw.Sketches) -> sw.Sketches:
    look = sw.RenderSettings(size=320, pen=3 / 320)
    return sw.Sketches(
        sketch_of_raster(one[..., 0]) for batch in sketches.batches(64) for one in sw.render(batch, look)
    )


def main(data: Path, split: str = "test") -> None:
    """DATA holds quickdraw-test.ndjson.gz, quickdraw-raw-test.ndjson.gz and tu-berlin.zip."""
    print("| Ink | Sketches | Top-1 | Top-5 | Calibration error | Unsure | Top-1 when sure |\n|---" + "|--:" * 6 + "|")
    plain, raw = (sw.read(data / f"quickdraw-{name}.ndjson.gz") for name in (split, "raw-test"))
    report("Simplified strokes", plain, plain.labels)
    report("The same, drawn at 320 px and traced", traced(plain), plain.labels)
    half = sw.Sketches.trusted(cut_short(plain.ink, np.full(len(plain), 0.5)), plain.infos)
    report("The same, at half the ink", half, plain.labels)
    report("Raw strokes, some never guessed by the game", raw, raw.labels)
    berlin = sw.read(data / "tu-berlin.zip")
    names = np.array([str(label).replace("_", " ") for label in berlin.labels])
    known = np.isin(names, sw.load_model().labels)
    report(f"TU-Berlin pictures, {len(set(names[known]))} classes that it has", berlin[known], names[known].tolist())
    report(f"TU-Berlin pictures, {len(set(names[~known]))} other classes", berlin[~known])
    report("Generated scribbles, of the kinds trained on", scribbles(2000, np.random.default_rng(1)))


if __name__ == "__main__":
    typer.run(main)
