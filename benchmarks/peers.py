"""The side-by-side benchmarks."""

import subprocess
import sys
from pathlib import Path

from table.inputs import data_file

# Each is a script in this folder, with the arguments that it takes from a folder of data.
PEERS = {
    "recognition": ["quickdraw-test"],
    "reading": ["quickdraw-train", "quickdraw-raw-test"],
    "drawings": [],
    "pictures": ["quickdraw-valid"],
    "segmentation": ["strokes-test"],
    "tidying": ["pages-test"],
    "live": ["pages-test"],
    "symbols": ["icons-train", "icons-test", "pages-test"],
    "teaching": ["icons-train", "icons-test"],
    "explaining": ["parts-test", "quickdraw-test"],
    "exploring": ["quickdraw-valid"],
    "exporting": ["quickdraw-test"],
    "serving": ["quickdraw-test"],
    "training": ["quickdraw-train", "quickdraw-test"],
    "training_team": ["quickdraw-train", "quickdraw-test"],
    "cluster": ["quickdraw-test"],
}


def run_peers(names: list[str], data: Path | None) -> None:
    """Each has a process of its own, so that none meets another's threads, caches or memory."""
    for name in names:
        print(f"\n## {name}\n", flush=True)
        files = [data_file(data, file) for file in PEERS[name]] if data else []
        if status := subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *files]):
            sys.exit(status)
