"""Turn a sketch into strands: cut traced strokes at their junctions, and join each row of dashes into one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, starts_of
from sketchwise.core.sketch import Sketch
from sketchwise.geometry.tidy.dashes import dashed_chains
from sketchwise.geometry.tidy.index import boxes_at, nearest, pairs_in
from sketchwise.geometry.tidy.plane import Spots, as_spots
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.strands import Strands


@dataclass(frozen=True)
class CuttingSettings:
    touch: float = 1.0  # an end this near a stroke makes a junction there, in pen widths
    corner: float = 0.6  # radians: a long stroke is also cut where it turns this much, as where a line leaves a diamond
    arm: float = 6.0  # over which that turn is measured, in pen widths
    long: float = 45.0  # the least size of such a stroke, in pen widths; smaller ones may be letters
    shortest: float = 1.5  # part that is cut off, in pen widths
    widest_pen: float = 0.03  # as a share of the page
    usual_pen: float = 0.002  # where traced strokes have no widths
    wavering: float = 0.7  # the most that the arms of a corner turn, as a share of its own turn


SETTINGS = CuttingSettings()


class Span(NamedTuple):
    """Part of a stroke, between two places that count its points; 2.5 is halfway from the third to the fourth."""

    stroke: int
    first: float
    last: float

    def of(self, points: np.ndarray) -> np.ndarray:
        """Return this part of the stroke's points, given as complex numbers."""
        places = np.r_[self.first, np.arange(int(self.first) + 1, np.ceil(self.last)), self.last]
        return np.interp(places, np.arange(len(points)), points)


class Cut(NamedTuple):
    """A sketch as strands, about one unit across: a strand's point `z` is the sketch's `origin + z * scale`."""

    sheet: Sheet
    spans: list[list[Span]]  # what each strand is made of; more than one if it is dashed
    origin: complex
    scale: float


def cut_up(sketch: Sketch) -> Cut:
    ink, is_traced = sketch.ink, sketch.info.picture is not None or not sketch.info.ordered
    xs, ys = ink.points.T
    origin = complex(xs.min(), ys.min())
    scale = float(max(xs.max() - origin.real, ys.max() - origin.imag))
    scale = scale if scale > 1e-12 * abs(origin) + 1e-200 else np.inf  # else there is nothing but rounding
    spots, starts = (as_spots(ink.points) - origin) / scale, ink.stroke_starts
    spans = [Span(stroke, 0, count - 1) for stroke, count in enumerate(np.diff(starts).tolist())]
    pens, pen_width = np.zeros(len(spans), np.int64), 0.0
    if is_traced:  # a photo's colours vary along one line, so they tell no pens apart
        known = np.empty(0) if ink.widths is None else ink.widths[ink.widths > 0]
        pen_width = min(float(np.median(known)) / scale, SETTINGS.widest_pen) if len(known) else SETTINGS.usual_pen
        spans = _at_junctions(spots, starts, pen_width)
        runs = [span.of(spots[starts[span.stroke] : starts[span.stroke + 1]]) for span in spans]
        spots, starts, pens = (
            np.concatenate(runs),
            starts_of([len(run) for run in runs]),
            np.zeros(len(spans), np.int64),
        )
    elif ink.colors is not None:
        pens = np.unique(ink.colors.astype(str), return_inverse=True)[1]
    sheet = Sheet(Strands.of(spots, starts), pens, not is_traced, pen_width)

    parts = [[2 * strand] for strand in range(len(spans))]
    if dashed := dashed_chains(sheet):
        dashes = {strand for chain in dashed for strand in chain.members}
        parts = [part for part in parts if part[0] // 2 not in dashes] + [chain.entries for chain in dashed]
        parts.sort(key=min)
        runs = [np.concatenate([sheet.strands.run_from(end) for end in part]) for part in parts]
        sheet = Sheet(Strands.of_runs(runs), pens[[part[0] // 2 for part in parts]], sheet.ordered, pen_width)
    return Cut(sheet, [[spans[end // 2] for end in part] for part in parts], origin, scale)


def _at_junctions(spots: Spots, starts: Indexes, pen_width: float) -> list[Span]:
    """Cut wherever a stroke ends on another, or crosses one."""
    stroke_of = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    along = np.r_[0, np.cumsum(abs(np.diff(spots)))]
    segments = np.flatnonzero(stroke_of[:-1] == stroke_of[1:])
    heads, steps = spots[segments], spots[segments + 1] - spots[segments]
    first, last = boxes_at(heads), boxes_at(heads + steps)
    boxes = np.hstack([np.minimum(first, last)[:, :2], np.maximum(first, last)[:, 2:]])

    ends, reach = np.r_[starts[:-1], starts[1:] - 1], SETTINGS.touch * pen_width
    end, near = pairs_in(nearest(boxes_at(spots[ends]), np.full(len(ends), reach), boxes, 10))
    shares = ((spots[ends[end]] - heads[near]) * steps[near].conj()).real / (abs(steps[near]) ** 2 + 1e-300)
    gaps = abs(heads[near] + steps[near] * shares.clip(0, 1) - spots[ends[end]])
    places: Floats = segments[near] + shares.clip(0, 1)
    is_own = stroke_of[segments[near]] == stroke_of[ends[end]]
    sound = np.flatnonzero(
        (gaps <= reach) & ~(is_own & (abs(along[segments[near]] - along[ends[end]]) < 4 * reach + abs(steps[near])))
    )
    sound = sound[np.argsort(gaps[sound])]
    places = places[sound[np.unique(end[sound] * len(starts) + stroke_of[segments[near[sound]]], return_index=True)[1]]]

    one, other = pairs_in(nearest(boxes, np.zeros(len(boxes)), boxes, 8))
    slant = (steps[one] * steps[other].conj()).imag
    slant[(slant == 0) | (abs(segments[one] - segments[other]) < 2)] = np.nan
    here, there = (((heads[other] - heads[one]) * step.conj()).imag / slant for step in (steps[other], steps[one]))
    crossings = (segments[one] + here)[(here >= 0) & (here <= 1) & (there >= 0) & (there <= 1)]
    places = np.sort(np.r_[places, crossings, _corners(spots, starts, along, pen_width)])

    cuts: list[list[float]] = [[0.0] for _ in starts[1:]]
    latest, shortest = -np.inf, SETTINGS.shortest * pen_width
    for place, distance in zip(places.tolist(), np.interp(places, np.arange(len(along)), along).tolist(), strict=True):
        stroke = stroke_of[int(place)]
        if max(latest, along[starts[stroke]]) + shortest < distance < along[starts[stroke + 1] - 1] - shortest:
            cuts[stroke].append(place - int(starts[stroke]))
            latest = distance
    return [
        Span(stroke, first, last)
        for stroke, (own, count) in enumerate(zip(cuts, np.diff(starts).tolist(), strict=True))
        for first, last in zip(own, [*own[1:], count - 1], strict=True)
    ]


def _corners(spots: Spots, starts: Indexes, along: Floats, pen_width: float) -> Indexes:
    """Return the points at which a long stroke turns sharply, with a straight run on either side."""
    counts, arm = np.diff(starts), SETTINGS.arm * pen_width
    first, last = np.repeat(along[starts[:-1]], counts), np.repeat(along[starts[1:] - 1], counts)
    far_behind, behind, ahead, far_ahead = (np.interp(along + steps * arm, along, spots) for steps in (-2, -1, 1, 2))
    steps = np.diff([far_behind, behind, spots, ahead, far_ahead], axis=0)
    before, turn, after = abs(np.angle(steps[1:] * steps[:-1].conj()))
    is_long = np.repeat(Strands.of(spots, starts).sizes > SETTINGS.long * pen_width, counts)
    turn *= is_long & (along - 2 * arm > first) & (along + 2 * arm < last) & (before + after < SETTINGS.wavering * turn)
    return np.flatnonzero((turn > SETTINGS.corner) & (turn >= np.roll(turn, 1)) & (turn > np.roll(turn, -1)))
