"""Draw examples/whiteboard.ndjson with a simulated hand, and make the picture of it before and after `tidy`.

python recipes/tidy_example.py
"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import sketchwise as sw
from sketchwise.geometry.tidy.plane import Spots, as_points

ROOT = Path(__file__).parent.parent
BLACK, BLUE, RED, GREEN = "#1e1e1e", "#1971c2", "#e03131", "#2f9e44"
# Each letter's strokes, as x and y digits on a grid where small letters reach from 3 to 7.
FONT = {
    "a": "43 23 04 06 17 36 43 46 57", "b": "00 07 04 23 44 46 27 06", "c": "43 23 04 06 27 46",
    "d": "43 23 04 06 17 36 40 46 57", "e": "05 35 44 23 04 06 27 46", "f": "40 20 12 17/03 33",
    "h": "00 07 04 23 44 47", "i": "13 17/11 11", "k": "00 07/33 05 47", "l": "10 16 27",
    "m": "03 07 04 23 34 37 34 53 64 67", "n": "03 07 04 23 44 47", "o": "23 04 06 27 46 44 23 13",
    "p": "03 09 04 23 44 46 27 06", "r": "03 07 04 23 33", "s": "33 13 04 25 36 27 07", "t": "11 16 27 37/03 33",
    "u": "03 06 17 36 43 47", "w": "03 17 34 47 63", "y": "03 26/43 19", "?": "01 20 41 33 24 25/27 27",
    "8": "40 20 02 45 46 27 06 05 42 40", "0": "20 02 05 27 45 42 20 10",
}  # fmt: skip
rng = np.random.default_rng(4)


def pen(*knots: complex | Spots, shake: float = 1.0, smooth: int = 3) -> Spots:
    """Return a stroke that passes near the knots."""
    path = np.concatenate([k if np.ndim(k) else [k + shake * 2.6 * complex(*rng.normal(size=2))] for k in knots])
    along = np.r_[0, np.cumsum(abs(np.diff(path)))]
    steps = np.linspace(0, along[-1], max(4, round(along[-1] / 2.5)))
    spots = np.interp(steps, along, path)
    for period, amount in (110, 2.2), (36, 1.0):
        drift = rng.normal(0, amount * shake, (int(along[-1] / period) + 2, 2)) @ [1, 1j]
        spots += np.interp(steps / period, np.arange(len(drift)), drift) * min(1, along[-1] / 120)
    return np.convolve(np.pad(spots, smooth - 1, "edge"), np.ones(smooth) / smooth, "valid")


def arc(center: complex, across: float, down: float, first: float, last: float) -> Spots:
    turns = np.radians(np.linspace(first, last, 40))
    return center + across * np.cos(turns) + 1j * down * np.sin(turns)


def words(text: str, place: complex) -> list[Spots]:
    strokes = []
    for letter in text:
        runs = [np.array([complex(int(x), int(y)) for x, y in run.split()]) for run in FONT.get(letter, "").split("/")]
        slant = rng.normal(0.15, 0.05)
        strokes += [pen(*(place + 3.4 * (run - slant * run.imag)), shake=0.15) for run in runs if len(run)]
        place += 3.4 * (max((spot.real for run in runs for spot in run), default=2) + 1.7) + 1j * rng.normal(0, 0.6)
    return strokes


def arrow(*knots: complex | Spots) -> list[Spots]:
    shaft = pen(*knots, shake=0.7)
    back = (shaft[-10] - shaft[-1]) / abs(shaft[-10] - shaft[-1]) * 19
    return [
        shaft,
        pen(shaft[-1] + back * np.exp(0.55j), shaft[-1], shaft[-1] + back * np.exp(-0.55j), shake=0.4, smooth=1),
    ]


def page() -> sw.Sketch:
    loop = pen(160 + 368j, 160 + 440j, 352 + 440j, 352 + 368j, 160 + 368j, shake=0.5)
    plate = [arc(500 + 200j, 30, 30, 180, 270), 590 + 170j, arc(620 + 235j, 30, 30, 180, 0), 650 + 170j]
    plate += [
        arc(740 + 200j, 30, 30, -90, 0),
        arc(740 + 340j, 30, 30, 0, 90),
        arc(500 + 340j, 30, 30, 90, 180),
        470 + 204j,
    ]
    span = arrow(472 + 410j, 770 + 412j)
    inks = {
        BLUE: [
            pen(arc(120 + 50j, 85, 36, -100, 272)),
            pen(32 + 142j, 30 + 212j), pen(26 + 140j, 212 + 140j, 210 + 216j), pen(28 + 212j, 214 + 212j),
            pen(120 + 262j, 40 + 312j, 120 + 362j), pen(122 + 262j, 200 + 312j, 118 + 364j),
            pen(290 + 280j, 420 + 280j, 395 + 345j, 265 + 345j, 288 + 284j),
            *(loop[first : first + 8] - 135 + 60j for first in range(0, len(loop) - 6, 13)),
        ],
        RED: [
            *arrow(120 + 90j, 121 + 137j), *arrow(120 + 216j, 120 + 259j), *arrow(203 + 312j, 273 + 313j),
            *arrow(350 + 277j, 350 + 177j, 216 + 176j), *arrow(120 + 366j, 121 + 424j),
        ],
        GREEN: [
            pen(*plate, shake=0.7), pen(arc(525 + 315j, 21, 19, -80, 290)),
            pen(arc(716 + 317j, 20, 20, -90, 280), shake=0.5),
            *span, pen(span[0][0] + 16 - 10j, span[0][0], span[0][0] + 16 + 10j, shake=0.4, smooth=1),
        ],
        BLACK: [
            *words("sketch", 72 + 36j), *words("cut it out", 55 + 162j), *words("fits?", 88 + 298j),
            *words("no", 220 + 274j), *words("file", 318 + 298j), *words("yes", 140 + 378j), *words("done", 92 + 450j),
            *words("80 mm", 572 + 426j), *words("motor plate", 520 + 110j),
        ],
    }  # fmt: skip
    strokes = [(as_points(stroke).round(1), color) for color, own in inks.items() for stroke in own]
    return sw.Sketch(
        [s for s, _ in strokes], colors=[c for _, c in strokes], widths=[2.6] * len(strokes), id="whiteboard"
    )


def main() -> None:
    sw.write(sketch := page(), ROOT / "examples" / "whiteboard.ndjson")
    with tempfile.TemporaryDirectory() as folder:
        sw.write(sketch, Path(folder, "before.png"))
        sw.tidy(sketch).save(Path(folder, "after.png"))
        halves = [Image.open(Path(folder, name)).convert("RGB") for name in ("before.png", "after.png")]
    both = Image.new("RGB", (1680, 800 * halves[0].height // halves[0].width), "white")
    for left, half in zip((0, 880), halves, strict=True):
        both.paste(half.resize((800, 800 * half.height // half.width), Image.Resampling.LANCZOS), (left, 0))
    both.paste((210, 210, 210), (839, 20, 841, both.height - 20))
    both.quantize(128).save(ROOT / "docs" / "images" / "tidy.png", optimize=True)


if __name__ == "__main__":
    main()
