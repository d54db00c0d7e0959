"""Compiled fits that minimise the true distance from points to a line, a circle or an ellipse.

Points are expected near the origin and about one unit across; `fit` sees to that for other callers.
"""

import math
from functools import partial

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.jit import inner, kernel

Oval = tuple[float, float, float, float, float]  # centre x and y, two radii, the first radius's angle in radians
Foot = tuple[float, float, float, float, float]  # signed distance, cosine and sine of the nearest turn, normal there

inlined = partial(inner, forceinline=True)

FLATTEST = 1e4  # the largest radius, which stands for a straight line, and the largest ratio of two
TINY = 1e-12


@inlined
def norm(x: float, y: float) -> float:
    """Return the length of a vector: `math.hypot` guards against overflow, and is several times as slow."""
    return math.sqrt(x * x + y * y)


@kernel
def principal_axes(points: Points) -> Oval:
    """Return the mean, the deviation along and across the best line, and that line's angle."""
    x = y = xx = xy = yy = 0.0
    count = len(points)
    for i in range(count):
        x, y = x + points[i, 0], y + points[i, 1]
    x, y = x / count, y / count
    for i in range(count):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
    spread = norm(xx - yy, 2 * xy)
    along, across = (xx + yy + spread) / (2 * count), max(xx + yy - spread, 0.0) / (2 * count)
    return x, y, math.sqrt(along) + TINY, math.sqrt(across) + TINY, math.atan2(2 * xy, xx - yy) / 2


@inlined
def nearest_on_circle(x: float, y: float, radius: float) -> tuple[float, float, float]:
    """Return the signed distance to a circle round the origin, and the normal at the nearest point."""
    reach = norm(x, y) + TINY
    return reach - radius, x / reach, y / reach


@inlined
def nearest_on_ellipse(x: float, y: float, a: float, b: float) -> Foot:
    """Return the foot of a point that is near an upright ellipse."""
    cos, sin = _first_turn(x, y, a, b)
    for _ in range(3):
        cos, sin = _nearer_turn(x, y, a, b, cos, sin)
    return _at_turn(x, y, a, b, cos, sin)


@inlined
def _first_turn(x: float, y: float, a: float, b: float) -> tuple[float, float]:
    """Start straight across from the long axis, and off its tip, where the steps would stand still."""
    along = min(abs(x) / a if a > b else abs(y) / b, 0.9999)
    return (along, math.sqrt(1 - along * along)) if a > b else (math.sqrt(1 - along * along), along)


@inlined
def _nearer_turn(x: float, y: float, a: float, b: float, cos: float, sin: float) -> tuple[float, float]:
    """Treat the ellipse as its osculating circle, which converges for thin ones too."""
    focus, per_a, per_b = a * a - b * b, 1 / a, 1 / b
    hub_x, hub_y = focus * cos * cos * cos * per_a, -focus * sin * sin * sin * per_b
    dx, dy = abs(x) - hub_x, abs(y) - hub_y
    ratio = math.sqrt(((a * cos - hub_x) ** 2 + (b * sin - hub_y) ** 2) / (dx * dx + dy * dy + TINY * TINY))
    cos, sin = min(max((hub_x + dx * ratio) * per_a, TINY), 1.0), min(max((hub_y + dy * ratio) * per_b, TINY), 1.0)
    shrink = 1 / norm(cos, sin)
    return cos * shrink, sin * shrink


@inlined
def _at_turn(x: float, y: float, a: float, b: float, cos: float, sin: float) -> Foot:
    cos, sin = math.copysign(cos, x), math.copysign(sin, y)
    shrink = 1 / norm(b * cos, a * sin)
    nx, ny = b * cos * shrink, a * sin * shrink
    return (x - a * cos) * nx + (y - b * sin) * ny, cos, sin, nx, ny


@kernel
def oval_distances(points: Points, oval: Oval) -> Floats:
    """Return each point's distance from the ellipse, negative inside."""
    cos, sin, a, b = math.cos(oval[4]), math.sin(oval[4]), oval[2], oval[3]
    each, distances = np.empty((4, len(points))), np.empty(len(points))  # x, y, and the cosine and sine of the turn
    for i in range(len(points)):
        dx, dy = points[i, 0] - oval[0], points[i, 1] - oval[1]
        each[0, i], each[1, i] = dx * cos + dy * sin, dy * cos - dx * sin
        each[2, i], each[3, i] = _first_turn(each[0, i], each[1, i], a, b)
    for _ in range(8):  # all points take a step together, so that the loop vectorises
        for i in range(len(points)):
            each[2, i], each[3, i] = _nearer_turn(each[0, i], each[1, i], a, b, each[2, i], each[3, i])
    for i in range(len(points)):
        distances[i] = _at_turn(each[0, i], each[1, i], a, b, each[2, i], each[3, i])[0]
    return distances


@partial(inner, fastmath={"reassoc", "contract"})
def _normal_equations(terms: Floats, end_weight: float, system: Floats) -> None:
    """Multiply the six rows of `terms`, which have a column for each point, with each other."""
    for i in range(6):
        terms[i, 0] *= math.sqrt(end_weight)
        terms[i, -1] *= math.sqrt(end_weight)
    for i in range(6):
        a = b = c = d = e = f = 0.0
        for at in range(terms.shape[1]):
            own = terms[i, at]
            a, b, c = a + own * terms[0, at], b + own * terms[1, at], c + own * terms[2, at]
            d, e, f = d + own * terms[3, at], e + own * terms[4, at], f + own * terms[5, at]
        system[i, 0], system[i, 1], system[i, 2], system[i, 3], system[i, 4], system[i, 5] = a, b, c, d, e, f


@inner
def _solve(system: Floats, damping: float, ridge: float) -> Oval:
    """Solve the normal equations, with the diagonal raised by a share and the last two unknowns held by `ridge`."""
    work = np.empty((5, 6))
    for i in range(5):
        for j in range(6):
            work[i, j] = system[i, j]
        diagonal = system[i, i] if i > 1 else (system[0, 0] + system[1, 1]) / 2  # alike for x and y, as strokes turn
        work[i, i] += damping * diagonal + TINY + (ridge if i > 2 else 0.0)
    for i in range(5):
        for k in range(5):
            if k != i:
                factor = work[k, i] / work[i, i]
                for j in range(i, 6):
                    work[k, j] -= factor * work[i, j]
    for i in range(5):
        work[i, 5] /= work[i, i]
    return work[0, 5], work[1, 5], work[2, 5], work[3, 5], work[4, 5]


@inner
def _linearise(xy: Floats, oval: Oval, circular: bool, end_weight: float, terms: Floats, system: Floats) -> float:
    """Fill in the normal equations for centre, both radii, their difference and angle; return the squared error."""
    x, y, a, b, angle = oval
    cos, sin = math.cos(angle), math.sin(angle)
    if circular:
        for i in range(xy.shape[1]):
            gap, nx, ny = nearest_on_circle(xy[0, i] - x, xy[1, i] - y, a)
            terms[0, i], terms[1, i], terms[2, i], terms[3, i], terms[4, i], terms[5, i] = nx, ny, 1.0, 0.0, 0.0, gap
    else:
        for i in range(xy.shape[1]):
            dx, dy = xy[0, i] - x, xy[1, i] - y
            gap, c, s, nx, ny = nearest_on_ellipse(dx * cos + dy * sin, dy * cos - dx * sin, a, b)
            terms[0, i], terms[1, i], terms[2, i] = nx * cos - ny * sin, nx * sin + ny * cos, nx * c + ny * s
            terms[3, i], terms[4, i], terms[5, i] = nx * c - ny * s, ny * a * c - nx * b * s, gap
    _normal_equations(terms, end_weight, system)
    return system[5, 5]


@inner
def _circle_guess(points: Points) -> Oval:
    """Taubin's algebraic circle, which unlike the plain one is not drawn toward small radii on a short arc."""
    x, y, along, across, angle = principal_axes(points)
    cos, sin = math.cos(angle), math.sin(angle)
    uu, vv = along * along, across * across
    uz = vz = zz = 0.0
    for i in range(len(points)):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        z = dx * dx + dy * dy - uu - vv
        uz += (dx * cos + dy * sin) * z
        vz += (dy * cos - dx * sin) * z
        zz += z * z
    uz, vz, zz = uz / len(points), vz / len(points), zz / len(points)
    root = 0.0  # Newton's method climbs from here to the smallest root of the characteristic cubic
    for _ in range(4):
        p, q, r = uu - root, vv - root, zz - 4 * (uu + vv) * root
        step = (p * q * r - uz * uz * q - vz * vz * p) / ((p + q) * r + 4 * (uu + vv) * p * q - uz * uz - vz * vz)
        root += step if 0 < step < q else 0.0
    u, v = uz / (uu - root) / 2, vz / (vv - root) / 2
    if not abs(v) < FLATTEST or (across < along / FLATTEST and abs(v) < along):
        u, v = 0.0, math.copysign(FLATTEST, vz)
    radius = math.sqrt(u * u + v * v + uu + vv)
    return x + u * cos - v * sin, y + u * sin + v * cos, radius, radius, 0.0


@inner
def _ellipse_guess(points: Points, end_weight: float, terms: Floats, system: Floats) -> Oval:
    """An algebraic conic, fitted where the points are as wide as long, and pulled toward a circle until it closes."""
    x, y, along, across, angle = principal_axes(points)
    across = max(across, along / FLATTEST)
    cos, sin = math.cos(angle), math.sin(angle)
    for i in range(len(points)):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        u, v = (dx * cos + dy * sin) / along, (dy * cos - dx * sin) / across
        terms[0, i], terms[1, i], terms[2, i] = 2 * u, 2 * v, 1.0
        terms[3, i], terms[4, i], terms[5, i] = v * v - u * u, -2 * u * v, u * u + v * v
    _normal_equations(terms, end_weight, system)
    d = e = f = p = q = 0.0
    for ridge in (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 1e6):
        d, e, f, p, q = _solve(system, 0.0, ridge * len(points))  # (1 + p) u² + 2q uv + (1 - p) v² = 2d u + 2e v + f
        if p * p + q * q < 0.95:
            break
    u, v = ((1 - p) * d - q * e) / (1 - p * p - q * q), ((1 + p) * e - q * d) / (1 - p * p - q * q)
    level = max(f + d * u + e * v, TINY)
    uu, uv, vv = (1 + p) / (along * along), q / (along * across), (1 - p) / (across * across)
    steep = (uu + vv + norm(uu - vv, 2 * uv)) / 2
    gentle = (uu * vv - uv * uv) / steep
    u, v, tilt = u * along, v * across, angle + math.atan2(-2 * uv, vv - uu) / 2
    a, b = math.sqrt(level / gentle), math.sqrt(level / steep)
    return x + u * cos - v * sin, y + u * sin + v * cos, a, max(b, a / FLATTEST), tilt


@kernel
def best_oval(points: Points, circular: bool, end_weight: float, precision: float) -> tuple[Oval, float]:
    """Return the nearest circle or ellipse, long radius first, and the root of the mean squared distance.

    Levenberg-Marquardt from an algebraic start, until a step gains less than the share `precision`. The first and the
    last point count `end_weight` times.
    """
    system, next_system = np.empty((6, 6)), np.empty((6, 6))
    xy, terms = np.empty((2, len(points))), np.empty((6, len(points)))  # by rows, so that the loops vectorise
    for i in range(len(points)):
        xy[0, i], xy[1, i] = points[i, 0], points[i, 1]
    oval = _circle_guess(points) if circular else _ellipse_guess(points, end_weight, terms, system)
    error, damping = _linearise(xy, oval, circular, end_weight, terms, system), 1e-7
    for _ in range(40):
        dx, dy, grow, stretch, spin = _solve(system, damping, 0.0)
        trial = oval[0] + dx, oval[1] + dy, oval[2] + grow + stretch, oval[3] + grow - stretch, oval[4] + spin
        trial_error = math.inf
        if TINY < max(trial[2], trial[3]) < 2 * FLATTEST * min(1.0, min(trial[2], trial[3])):
            trial_error = _linearise(xy, trial, circular, end_weight, terms, next_system)
        settled = abs(error - trial_error) <= precision * error + TINY * TINY
        if trial_error < error:
            oval, error, damping = trial, trial_error, damping / 5
            system, next_system = next_system, system
        else:
            damping *= 20
        if settled or damping > 1e4:
            break
    if oval[2] < oval[3]:
        oval = oval[0], oval[1], oval[3], oval[2], oval[4] + math.pi / 2
    return oval, math.sqrt(error / len(points))


@kernel
def arc_through_ends(points: Points, oval: Oval) -> tuple[Oval, float]:
    """Move and scale the oval the least that puts the first and last point on it; return it and the sweep between."""
    x, y, a, b, angle = oval
    cos, sin = math.cos(angle), math.sin(angle)
    u0 = v0 = u = v = laps = 0.0
    for i in range(len(points)):  # in the space where the oval is the unit circle
        dx, dy = points[i, 0] - x, points[i, 1] - y
        next_u, next_v = (dx * cos + dy * sin) / a, (dy * cos - dx * sin) / b + 0.0  # never -0.0
        if i == 0:
            u0, v0 = next_u, next_v
        elif (v < 0) != (next_v < 0) and (v < 0) == (u * next_v < v * next_u):  # across the half turn
            laps += -1.0 if v < 0 else 1.0
        u, v = next_u, next_v
    turned = math.atan2(v, u) - math.atan2(v0, u0) + math.tau * laps
    du, dv = u - u0, v - v0
    slide = ((u + u0) * du + (v + v0) * dv) / (2 * (du * du + dv * dv) + TINY * TINY)
    hub_u, hub_v = slide * du, slide * dv
    u0, v0, u, v = u0 - hub_u, v0 - hub_v, u - hub_u, v - hub_v
    scale, sweep = norm(u, v) + TINY, math.atan2(u0 * v - v0 * u, u0 * u + v0 * v)
    sweep += math.tau * np.rint((turned - sweep) / math.tau)
    x, y = x + a * hub_u * cos - b * hub_v * sin, y + a * hub_u * sin + b * hub_v * cos
    return (x, y, a * scale, b * scale, angle), sweep
