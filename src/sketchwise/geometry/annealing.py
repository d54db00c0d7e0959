"""Simulated annealing and range correction, as Fernández-Pacheco et al. (GRAPP 2011) tune SegSGeo.

A solution is an array of parameters, and `ranges` has a row of (low, high) for each.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Floats

Cost = Callable[[Floats], float]


@dataclass(frozen=True)
class Schedule:
    """The paper's settings. Costs and temperatures are in percent of strokes wrong."""

    alpha: float = 0.1  # the largest move, as a share of each range
    trial_moves: int = 100  # from which the first temperature is worked out
    first_acceptance: float = 0.75  # the share of uphill moves to accept at first
    cooling: float = 0.5  # each temperature is this share of the last
    tries_per_success: int = 2  # a temperature lasts for one success a parameter, or this many times as many tries
    least_acceptance: float = 0.01  # the search is frozen below this share of accepted moves,
    most_temperatures: int = 50  # or after this many temperatures
    sweep_points: int = 13  # in each range that is swept
    most_widenings: int = 3  # each by the width of the first range
    tolerated_rise: float = 3.0  # of the cost within a corrected range


@dataclass(frozen=True)
class Run:
    """One annealing."""

    alpha: float
    best: Floats
    best_cost: float
    costs: list[float]  # of the current solution, after each move that was tried
    temperatures: list[float]


@dataclass(frozen=True)
class Sweep:
    """The cost along one parameter while the others stay at their best, and the range that follows from it."""

    values: Floats
    costs: Floats
    corrected: tuple[float, float]


def anneal(cost_of: Cost, start: Floats, ranges: Floats, schedule: Schedule, rng: np.random.Generator) -> Run:
    """Search the ranges for the lowest cost, and keep the best solution met on the way."""

    def moved(solution: Floats) -> Floats:
        move = schedule.alpha * (ranges[:, 1] - ranges[:, 0]) * rng.uniform(-1, 1, len(solution))
        return np.clip(solution + move, ranges[:, 0], ranges[:, 1])

    current, cost = best, best_cost = start, cost_of(start)
    walk = [start]
    for _ in range(schedule.trial_moves):
        walk.append(moved(walk[-1]))
    temperature = first_temperature(np.diff(list(map(cost_of, walk))), schedule.first_acceptance)
    costs, temperatures = [cost], [temperature]
    for _ in range(schedule.most_temperatures):
        tried = accepted = 0
        while accepted < len(start) and tried < schedule.tries_per_success * len(start):
            trial_cost = cost_of(trial := moved(current))
            tried += 1
            if trial_cost <= cost or (temperature and rng.random() < math.exp((cost - trial_cost) / temperature)):
                current, cost, accepted = trial, trial_cost, accepted + 1
            if cost < best_cost:
                best, best_cost = current, cost
            costs.append(cost)
            temperatures.append(temperature)
        if accepted < schedule.least_acceptance * tried:
            break
        temperature *= schedule.cooling
    return Run(schedule.alpha, best, best_cost, costs, temperatures)


def first_temperature(changes: Floats, acceptance: float) -> float:
    """Return the temperature at which the mean rise in cost is accepted at the given rate.

    >>> round(first_temperature(np.array([1, -4, 2]), 0.75), 1)
    5.2
    """
    rises = changes[changes > 0]
    return float(-rises.mean() / math.log(acceptance)) if len(rises) else 0.0


def sweep(
    cost_of: Cost,
    best: Floats,
    index: int,
    initial: tuple[float, float],
    bounds: tuple[float, float],
    schedule: Schedule,
) -> Sweep:
    """Sweep one parameter, past its range while the cost still falls there, and centre a new range on its best."""
    seen: dict[float, float] = {}

    def visit(low: float, high: float) -> None:
        low, high = max(low, bounds[0]), min(high, bounds[1])
        for value in [*np.linspace(low, high, schedule.sweep_points).tolist(), float(best[index])]:
            if value not in seen:
                seen[value] = cost_of(np.where(np.arange(len(best)) == index, value, best))

    def optimum() -> float:
        return min(seen, key=lambda value: (seen[value], abs(value - best[index])))

    width = initial[1] - initial[0]
    spacing = width / (schedule.sweep_points - 1)
    visit(*initial)
    if len(set(seen.values())) == 1:  # the labels say nothing of this parameter
        return Sweep(np.array(sorted(seen)), np.array(list(seen.values())), initial)
    for _ in range(schedule.most_widenings):
        if optimum() > max(seen) - 1.5 * spacing:
            visit(max(seen), max(seen) + width)
        elif optimum() < min(seen) + 1.5 * spacing:
            visit(min(seen) - width, min(seen))
    values, centre = np.array(sorted(seen)), optimum()
    costs, offsets = np.array([seen[value] for value in values]), np.abs(values - centre)
    too_high = offsets[costs > seen[centre] + schedule.tolerated_rise]
    reach = max(too_high.min() - spacing / 2 if len(too_high) else offsets.max(), spacing / 2)
    low, high = np.clip((centre - reach, centre + reach), *bounds).tolist()
    return Sweep(values, costs, (low, high))
