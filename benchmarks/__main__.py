"""Time every feature through Python, the command and HTTP, or run the side-by-side benchmarks."""

import argparse
from pathlib import Path

from peers import PEERS, run_peers
from table.features import FEATURES
from table.printing import print_tables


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
