"""From a skeleton's chains to pen strokes: drop the spurs, and decide which way the pen went at each junction."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.imaging.skeleton import Chains, Track


@dataclass(frozen=True)
class JunctionSettings:
    spur: float = 0.7  # a branch must stand out of the line by this much, in the ink's radius at the junction
    bridge: float = 2.0  # junctions closer than this many radii are one
    bend: float = math.radians(42)  # the most that a stroke turns while it passes through a junction
    crossing_bend: float = math.radians(22)  # the same, where two strokes share a stretch of ink
    apex: float = math.radians(75)  # two branches closer than this may be the sides of a sharp corner
    overlap: float = 1.5  # how much longer a shared stretch may be than two straight lines would make it
    tip: float = 6.0  # pixels by which the sides of a sharp corner may run together beyond that


SETTINGS = JunctionSettings()


@dataclass(eq=False, slots=True)
class Node:
    at: complex
    radius: float
    ends: list[End] = field(default_factory=list)
    spread: float = 0.0  # how far apart the junctions were that it has swallowed
    is_apex: bool = False  # a sharp corner, at which both of its ends stop


@dataclass(eq=False, slots=True)
class End:
    """One end of a branch."""

    run: Indexes  # the branch's points, from this end
    length: float
    node: Node
    radius: float  # of the ink at this end
    other: End = field(init=False)
    partner: End | None = None  # where the pen went on
    cut: int = 0  # how many points lie inside the junction, where thinning has bent the line
    port: complex = 0j  # the first point outside it
    heading: complex = 0j  # the unit direction in which the branch leaves
    lead_in: tuple[complex, ...] = ()  # points that stand in for those cut
    walked: bool = False


def strokes_of(chains: Chains, depths: Floats) -> list[tuple[Track, Indexes]]:
    """Return each stroke's points, and which of the chains' points it was made from. `depths` is per point."""
    points = chains.points
    nodes = _graph(chains, depths)
    for _ in range(2):  # a forked spur shows as one only when its fork has gone
        for node in nodes:
            if len(node.ends) > 2:
                _prune(node, points)
        for node in nodes:
            if len(node.ends) == 2 and not node.is_apex:
                _dissolve(node)
    nodes = [node for node in nodes if node.ends]
    for node in nodes:
        for end in node.ends:
            _aim(end, points)
    bridges = [end for node in nodes if len(node.ends) > 2 for end in node.ends if len(end.other.node.ends) > 2]
    for end in sorted(bridges, key=lambda end: end.length):
        if end in end.node.ends and end.node is not end.other.node and (_is_short(end) or _is_crossing(end)):
            _contract(end)
    for node in nodes:
        if len(node.ends) == 3:
            _sharpen(node, list(node.ends))
    for node in nodes:
        if len(node.ends) > 1:
            _pair(node)
    ends = [end for node in nodes for end in node.ends]
    return [_walk(end, points) for end in sorted(ends, key=lambda end: end.partner is not None) if not end.walked]


def _graph(chains: Chains, depths: Floats) -> list[Node]:
    along = np.concatenate([[0], np.abs(np.diff(chains.points)).cumsum()])
    indexes, tips = np.arange(len(along)), np.column_stack([chains.starts[:-1], chains.starts[1:] - 1])
    nodes: dict[int, Node] = {}
    columns = tips, along[tips[:, 1]] - along[tips[:, 0]], chains.places[tips]
    for (first, last), length, keys in zip(*(column.tolist() for column in columns), strict=True):
        run, ends = indexes[first : last + 1], []
        if first == last:  # a dot is no ring
            keys = -1 - len(nodes), -2 - len(nodes)
        for at, way, key in (first, run, keys[0]), (last, run[::-1], keys[1]):
            if (node := nodes.get(key)) is None:
                node = nodes[key] = Node(chains.points.item(at), depths.item(at))
            ends.append(End(way, length, node, node.radius))
            node.ends.append(ends[-1])
        ends[0].other, ends[1].other = ends[1], ends[0]
    return list(nodes.values())


def _remove(end: End) -> None:
    end.node.ends.remove(end)
    end.other.node.ends.remove(end.other)


def _prune(node: Node, points: Track) -> None:
    for end in sorted(node.ends, key=lambda end: end.length):
        stands_out = end.length + end.other.radius - node.radius
        if len(node.ends) > 2 and len(end.other.node.ends) == 1 and stands_out < SETTINGS.spur * node.radius + 1:
            if len(node.ends) == 3:  # it may be the tip of a corner
                for each in (*node.ends, end.other):
                    _aim(each, points)
                _sharpen(node, [end])
            if end in node.ends:
                _remove(end)


def _dissolve(node: Node) -> None:
    """Make one branch of the two that meet here."""
    one, two = node.ends
    if one.other is not two:
        head, tail = one.other, two.other
        head.run = np.concatenate([head.run, two.run[1:]])
        tail.run = head.run[::-1]
        head.length = tail.length = one.length + two.length
        head.other, tail.other = tail, head
        node.ends = []


def _aim(end: End, points: Track) -> None:
    last = len(end.run) - 1
    is_joint = len(end.node.ends) > 2 or end.node.is_apex
    end.cut = min(round(end.radius + 0.5), last // 3) if is_joint else 0
    end.port = points.item(end.run[end.cut])
    ahead = points.item(end.run[min(end.cut + round(2 * end.radius) + 8, last - last // 4)])
    end.heading = _unit(ahead - end.port)


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1 + 0j


def _angle(one: complex, two: complex) -> float:
    return abs(cmath.phase(one * two.conjugate()))


def _bend(one: End, two: End) -> float:
    """Return how far the pen would turn to come in by one end and leave by the other, a step aside included."""
    chord = two.port - one.port + (two.heading - one.heading) * ((one.radius + two.radius) / 2 + 2)
    return _angle(-one.heading, chord) + _angle(chord, two.heading)


def _is_short(bridge: End) -> bool:
    here, there = bridge.node, bridge.other.node
    reach = SETTINGS.bridge * (here.radius + there.radius) / 2 + 1
    return bridge.length <= reach and here.spread + there.spread + bridge.length <= 2 * reach


def _shared_length(one: End, two: End) -> float:
    """Return how far from their meeting point two straight lines at this angle are still one mass of ink."""
    return SETTINGS.overlap * (one.radius + 0.5) / max(2 * math.sin(_angle(one.heading, two.heading) / 2), 0.2)


def _is_crossing(bridge: End) -> bool:
    """Say whether this branch is where two lines overlap as they cross at a shallow angle."""
    near = [end for end in bridge.node.ends if end is not bridge]
    far = [end for end in bridge.other.node.ends if end is not bridge.other]
    if len(near) != 2 or len(far) != 2 or bridge.length > _shared_length(*near) + _shared_length(*far):
        return False
    return any(max(map(_bend, near, way)) < SETTINGS.crossing_bend for way in (far, far[::-1]))


def _contract(bridge: End) -> None:
    kept, gone = bridge.node, bridge.other.node
    _remove(bridge)
    for end in gone.ends:
        end.node = kept
    kept.at, kept.radius = (kept.at + gone.at) / 2, max(kept.radius, gone.radius)
    kept.spread += gone.spread + bridge.length
    kept.ends += gone.ends
    gone.ends = []


def _sharpen(node: Node, stems: list[End]) -> None:
    """Thinning turns a V into a Y. Move the junction back out to the tip."""
    for stem in stems:
        one, two = (end for end in node.ends if end is not stem)
        if (
            len(stem.other.node.ends) == 1
            and _angle(one.heading, two.heading) < SETTINGS.apex
            and _angle(stem.other.port - node.at, -one.heading - two.heading) < SETTINGS.bend
            and stem.length < _shared_length(one, two) + SETTINGS.tip
        ):
            node.at, node.is_apex = stem.other.node.at, True
            _remove(stem)
            return


def _pair(node: Node) -> None:
    """Join the ends that go on straightest. The others stop on a line that passes through, or in the middle."""
    if len(node.ends) == 2:
        one, two = node.ends
        one.partner, two.partner = two, one
        if node.is_apex:
            one.lead_in = two.lead_in = (node.at,)
        return
    through = []
    pairs = [(_bend(one, two), one, two) for one, two in combinations(node.ends, 2)]
    for bend, one, two in sorted(pairs, key=lambda pair: pair[0]):
        if bend < SETTINGS.bend and not one.partner and not two.partner:
            one.partner, two.partner = two, one
            through.append((one.port, two.port))
    for end in node.ends:
        if not end.partner:
            aim = end.port - end.heading * abs(node.at - end.port)
            landings = [_nearest(aim, *chord) for chord in through] or [node.at]
            end.lead_in = (min(landings, key=lambda landing: abs(landing - aim)),)


def _nearest(point: complex, start: complex, stop: complex) -> complex:
    share = ((point - start) / (stop - start)).real if stop != start else 0
    return start + (stop - start) * min(max(share, 0), 1)


def _walk(first: End, points: Track) -> tuple[Track, Indexes]:
    pieces: list[Track | tuple[complex, ...]] = []
    runs = []
    end: End | None = first
    while end and not end.walked:
        end.walked = end.other.walked = True
        runs.append(end.run[end.cut : len(end.run) - end.other.cut])
        pieces += [end.lead_in, points[runs[-1]], end.other.lead_in]
        end = end.other.partner
    if end:
        pieces.append(first.lead_in or (first.port,))
    return np.concatenate(pieces), np.concatenate(runs)
