"""Segmentation beside ShortStraw, and its cost on long strokes: python benchmarks/segmentation.py [DATA]"""

import os
import sys
from functools import partial

import made
from shortstraw import shortstraw
from timing import seconds

import sketchwise as sw
from sketchwise.geometry.piece_scoring import labelled, score_pieces, score_segmenter


def every_piece(batch: sw.Sketches, *setting: str) -> object:
    """Pieces become objects when they are read, so they are read, as ShortStraw's are made."""
    return [result.strokes for result in sw.segment(batch, *setting)]


def race(batch: sw.Sketches, *settings: tuple[str, ...]) -> list[float]:
    """Return ShortStraw's time, and then ours with each setting."""
    strokes, ours = batch.ink.by_stroke(batch.ink.points), (partial(every_piece, batch, *given) for given in settings)
    return seconds(lambda: list(map(shortstraw, strokes)), *ours, repeats=15)


def main() -> None:
    os.environ["SKETCHWISE_THREADS"] = "1"  # as ShortStraw has
    whole = sw.read(*sys.argv[1:]) if sys.argv[1:] else made.figures(2000)
    batch = labelled(whole)[0]
    settings = {"SegSGeo, mid-range": ("segsgeo", "mid-range"), "SegSGeo, tuned": ("segsgeo",), "default": ()}
    scores = {"ShortStraw": score_segmenter(batch, "shortstraw", lambda some: list(map(shortstraw, some)))}
    scores |= {name: score_pieces(batch, *setting) for name, setting in settings.items()}
    times = race(batch, *settings.values())
    print(f"{len(batch):,} strokes\n{'':<20}{'whole':>8}{'pieces':>8}{'mixed':>8}{'µs each':>9}{'speed':>7}")
    for (name, score), taken in zip(scores.items(), times, strict=True):
        mixed = "" if score.mixed_accuracy is None else f"{score.mixed_accuracy:.1%}"
        accuracy = f"{score.accuracy:>8.1%}{score.piece_accuracy:>8.1%}{mixed:>8}"
        print(f"{name:<20}{accuracy}{taken / len(batch) * 1e6:>9.0f}{times[0] / taken:>6.2f}x")
    if len(whole) > len(batch):
        theirs, ours = race(whole, ())
        print(f"all {whole.ink.stroke_count:,} strokes, with those that have no labelled pieces: {theirs / ours:.1f}x")

    short, long = made.zigzag(10_000), made.zigzag(100_000)
    less, more = seconds(lambda: sw.segment(short), lambda: sw.segment(long))
    kept = [len(sw.segment(sketch).strokes[0]) for sketch in (short, long)]
    print(f"50 lines in 10,000 points: {kept[0]} pieces, {less * 1e3:.2f} ms")
    print(f"in 100,000 points: {kept[1]} pieces, {more * 1e3:.2f} ms, {more / less:.1f} times as long")


if __name__ == "__main__":
    main()
