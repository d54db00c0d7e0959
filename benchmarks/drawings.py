"""Reading SVG into points, beside svgelements: python benchmarks/drawings.py [SVG...]"""

import io
import sys
from pathlib import Path

import numpy as np
import svgelements
from timing import seconds

from sketchwise.formats import svg
from sketchwise.formats.sources import Source


def made_sketches(count: int = 50) -> list[bytes]:
    """Return files like TU-Berlin's: some twenty strokes, each a chain of cubic curves."""
    random = np.random.default_rng(0)

    def path() -> str:
        points = (random.normal(0, 6, (25, 2)).cumsum(0) + random.uniform(100, 700, 2)).round(3)
        curves = "".join("C" + " ".join(map(str, curve)) for curve in points[1:].reshape(-1, 6))
        return f'<path d="M{points[0, 0]} {points[0, 1]}{curves}"/>'

    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 800"><g stroke="black" fill="none">'
    return [f"{opening}{''.join(path() for _ in range(20))}</g></svg>".encode() for _ in range(count)]


def ours(content: bytes) -> object:
    return list(svg.read(Source.of_bytes("sketch.svg", content)))


def peer_parsing(content: bytes) -> list[svgelements.Shape]:
    return [
        found for found in svgelements.SVG.parse(io.BytesIO(content)).elements() if isinstance(found, svgelements.Shape)
    ]


def peer_points(content: bytes) -> object:
    """Sixteen points a curve, by its vectorised sampler."""
    along = np.linspace(0, 1, 16)
    return [
        [part.npoint(along) if isinstance(part, svgelements.Curve) else part.end for part in shape.segments()]
        for shape in peer_parsing(content)
    ]


def main() -> None:
    files = [Path(name).read_bytes() for name in sys.argv[1:]] or made_sketches()
    base, *others = seconds(*(lambda read=read: list(map(read, files)) for read in (ours, peer_points, peer_parsing)))
    print(f"sketchwise: {base / len(files) * 1000:.2f} ms a file")
    for name, taken in zip(("svgelements, to points", "svgelements, parsing alone"), others, strict=True):
        print(f"{name}: {taken / base:.1f} times as long")


if __name__ == "__main__":
    main()
