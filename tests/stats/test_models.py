import numpy as np
import pytest
from scipy import optimize, stats

from causal_core.stats.bases import natural_bends
from causal_core.stats.independence import dependence, rank_polynomials
from causal_core.stats.noise import entropy, log_spread
from causal_core.stats.transformation import Ordered, fit_transformation


def test_natural_splines_are_straight_beyond_their_knots():
    bends = natural_bends(np.arange(-9.0, 10), np.array([-3, -1, 0.5, 3]))
    curvature = np.diff(bends, 2)
    assert curvature[:, :5] == pytest.approx(0)
    assert curvature[:, -5:] == pytest.approx(0, abs=1e-9)
    assert (np.abs(curvature).max(1) > 0.1).all()


def test_on_a_few_levels_the_transformation_model_is_the_ordered_probit():
    rng = np.random.default_rng(0)
    x = rng.exponential(size=600)
    y, x = np.digitize(x + rng.normal(size=600), [0, 1, 2.5]), x - x.mean()

    def cost(weights):
        cuts = np.r_[-np.inf, np.sort(weights[1:]), np.inf]
        return -np.log(stats.norm.cdf(cuts[y + 1] - weights[0] * x) - stats.norm.cdf(cuts[y] - weights[0] * x)).sum()

    gain = 600 * stats.entropy(np.bincount(y)) - optimize.minimize(cost, [1, -1, 0, 1]).fun
    assert fit_transformation(Ordered.of(y), x[:, None])[0] == pytest.approx(gain, abs=0.3)


def test_the_transformation_model_gains_the_mutual_information_on_any_rising_scale():
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    gain = fit_transformation(Ordered.of(np.exp(x + noise)), x[:, None] - x.mean())[0]
    assert gain / 20_000 == pytest.approx(np.log(2) / 2, abs=0.01)


@pytest.mark.parametrize("law", [stats.norm(), stats.uniform(), stats.expon()])
def test_entropy_is_near_the_laws_own(law):
    assert entropy(law.rvs(5000, random_state=0)) == pytest.approx(law.entropy(), abs=0.04)


def test_the_spread_of_uneven_noise_is_recovered():
    x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    assert np.polyfit(x, log_spread(noise * np.exp(x / 2), x[:, None]), 1)[0] == pytest.approx(0.5, abs=0.04)


def test_dependence_is_a_z_score_that_sees_a_changing_spread():
    draws = np.random.default_rng(0).normal(size=(200, 2, 300))
    chance = [dependence(rank_polynomials(x), rank_polynomials(y)) for x, y in draws]
    assert (np.mean(chance), np.std(chance)) == pytest.approx((0, 1), abs=0.2)
    x, y = draws[0]
    assert dependence(rank_polynomials(x), rank_polynomials(x * y)) > 10
