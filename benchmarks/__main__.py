"""Time every feature through Python, the command and HTTP, or run the side-by-side benchmarks."""

import argparse
import subprocess
import sys
from pathlib import Path

from table.features import FEATURES
from table.inputs import data_file
from table.printing import print_tables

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
    "cluster": ["quickdraw-test"],
}


def run_peers(names: list[str], data: Path | None) -> None:
    """Each has a process of its own, so that none meets another's threads, caches or memory."""
    for name in names:
        print(f"\n## {name}\n", flush=True)
        files = [data_file(data, file) for file in PEERS[name]] if data else []
        if status := subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *files]):
            sys.exit(status)


def main() -> None:
    features = {feature.name: feature for feature in FEATURES}
    listed = f"Features: {', '.join(features)}. With --peers: {', '.join(PEERS)}."
    parser = argparse.ArgumentParser("python benchmarks", description=__doc__, epilog=listed)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--data", type=Path, metavar="DIR", help="holds quickdraw-test.ndjson.gz and the other sets")
    parser.add_argument("--peers", action="store_true", help="compare with other tools and methods")
    parser.add_argument("--cpu", action="store_true", help="give CPU time, which is steadier on a busy machine")
    parser.add_argument("--no-http", action="store_true", help="start no server")
    asked = parser.parse_args()
    known = PEERS if asked.peers else features
    if unknown := set(asked.names) - set(known):
        parser.error(f"there is no {min(unknown)!r}. {listed}")
    if asked.data and not asked.data.is_dir():
        parser.error(f"{asked.data} is not a folder")
    names = asked.names or list(known)
    if asked.peers:
        run_peers(names, asked.data)
    else:
        print_tables([features[name] for name in names], asked.data, asked.cpu, not asked.no_http)


if __name__ == "__main__":
    main()
