"""Make the tables of docs/papers.md: every method on TU-Berlin and on the icons.

    python recipes/comparison.py DATA_FOLDER runs/comparison [--row compact --row hog-svm] [--extra "--fold 0"]

Each row is one `sketchwise evaluate`. Run it again after an interruption and it goes on where it was.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from sketchwise.learning.plots import comparison_png

ROWS = {
    "hog-svm": "--method hog-svm",
    "sift-fisher": "--method sift-fisher",
    "fv-sp": "--method fv-sp",
    "mkl-svm": "--method mkl-svm",
    "alexnet": "--method alexnet",
    "single-channel": "--method single-channel",
    "double-channel": "--method double-channel",
    "few-shot": "--method few-shot",
    "compact": "--method compact",
    "frozen": "--method pretrained",
    "frozen-combined": "--method pretrained --combine",
    "tuned": "--method pretrained --fine-tune",
    "tuned-combined": "--method pretrained --fine-tune --combine",
}
# An object keeps its class in a mirror, and TU-Berlin's drawings have more detail than 64 pixels show.
ON_TU_BERLIN = {
    "compact": "--size 96 --mirror",
    "frozen-combined": "--mirror",
    "tuned": "--mirror",
    "tuned-combined": "--mirror",
}


def main(
    data: Path,
    out: Path,
    row: Annotated[list[str] | None, typer.Option(help=f"Only these of {', '.join(ROWS)}.")] = None,
    extra: Annotated[str, typer.Option(help="More options for the TU-Berlin rows.")] = "",
) -> None:
    """DATA holds tu-berlin.zip, icons-train.ndjson.gz and icons-test.ndjson.gz."""
    if unknown := set(row or ()) - set(ROWS):
        raise typer.BadParameter(f"there is no row {min(unknown)!r}")
    sets = {
        "icons": [data / "icons-train.ndjson.gz", "--test", data / "icons-test.ndjson.gz"],
        "tu-berlin": [data / "tu-berlin.zip", "--folds", "4", *shlex.split(extra)],
    }
    for name, inputs in sets.items():
        results = []
        for own in row or ROWS:
            options = f"{ROWS[own]} {ON_TU_BERLIN.get(own, '') * (name == 'tu-berlin')}".split()
            call = [sys.executable, "-m", "sketchwise", "evaluate", *inputs, *options, "-o", out / name / own, "--json"]
            (result,) = json.loads(subprocess.run(call, stdout=subprocess.PIPE, check=True).stdout)["methods"]
            results.append(result | {"method": own})
        (out / f"{name}.png").write_bytes(comparison_png(results))
        print(f"\n| {name} | Top-1 | Spread | Training, s | Energy, Wh |\n|---|--:|--:|--:|--:|")
        for result in results:
            spread = "" if result["top1_spread"] is None else f"{100 * result['top1_spread']:.1f}"
            energy = "" if result["energy_wh"] is None else f"{result['energy_wh']:.3f}"
            cells = result["method"], f"{100 * result['top1']:.1f}", spread, f"{result['train_seconds']:.0f}", energy
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)
