import numpy as np
import pytest
from pen_strokes import around, inked, pieces_of
from scipy.optimize import minimize

from sketchwise.core.pieces import Arc, Circle, Dot, Ellipse
from sketchwise.geometry.fit import distances, fit_circle, fit_ellipse


@pytest.mark.parametrize("sweep", [3, 20, 180, 360])
def test_an_exact_arc_gives_its_circle_however_short(sweep):
    circle = fit_circle(inked(around(1e6 - 40j, 250, 250, 70, 70 + sweep)))
    assert np.allclose([*circle.center, *circle.radii], [1e6, -40, 250, 250], atol=1e-3, rtol=0)


def test_short_noisy_arcs_are_not_drawn_toward_small_circles():
    radii = [fit_circle(inked(around(0, 100, 100, 0, 30, 200), noise=0.5, seed=seed)).radii[0] for seed in range(30)]
    assert np.median(radii) == pytest.approx(100, rel=0.03)


@pytest.mark.parametrize(("short", "sweep"), [(60, 360), (3, 360), (0.5, 360), (40, 100), (8, 200)])
def test_an_exact_ellipse_is_found_from_part_of_it(short, sweep):
    ellipse = fit_ellipse(inked(around(0, 100, short, -40, sweep - 40) * np.exp(0.5j) + 7))
    assert np.allclose([*ellipse.center, *ellipse.radii, ellipse.angle], [7, 0, 100, short, np.degrees(0.5)], atol=1e-3)


@pytest.mark.parametrize(("short", "sweep"), [(10, 360), (50, 220)])
def test_no_ellipse_is_nearer_to_noisy_points(short, sweep):
    points = inked(around(0, 100, short, -60, sweep - 60), noise=1)
    found = fit_ellipse(points)

    def error(p):
        return (distances(Ellipse((p[0], p[1]), (p[2], p[3]), p[4]), points) ** 2).sum()

    assert error([*found.center, *found.radii, found.angle]) <= 1.001 * minimize(error, [0, 0, 100, short, 0]).fun


@pytest.mark.parametrize(("short", "sweep"), [(80, 50), (80, -200), (80, 280), (45, 200)])
def test_an_arc_runs_from_end_to_end_along_its_ink(short, sweep):
    points = inked(around(0, 80, short, 15, 15 + sweep), noise=0.1)
    (arc,) = pieces_of(points)
    assert np.allclose(arc.outline()[[0, -1]], [arc.start, arc.end])
    assert distances(arc, points).max() < 0.6 and arc.sweep == pytest.approx(sweep, abs=3)


def test_distances_agree_with_a_dense_outline():
    points = np.random.default_rng(0).uniform(-150, 150, (200, 2))
    arc = Arc((100, 0), (0, 20), (0, 0), (100, 20), 0, -270)
    for piece in Dot((3, 4)), Circle((5, 5), (50, 50)), Ellipse((0, 9), (100, 10), 30), arc:
        nearest = np.linalg.norm(points[:, None] - piece.outline(5000), axis=2).min(1)
        assert np.allclose(distances(piece, points), nearest, atol=0.1)


@pytest.mark.parametrize("points", [[(1, 1)], [(1, 1)] * 9, [(0, 0), (1, 1)], [(x, 2 * x) for x in range(9)]])
def test_points_that_fix_no_curve_still_give_a_finite_one(points):
    points = np.array(points, float)
    for fit in fit_circle, fit_ellipse:
        assert np.isfinite(fit(points).outline()).all()
        assert distances(fit(points), points).max() < 0.01
