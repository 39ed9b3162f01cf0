import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import chi2_contingency, rankdata

from causal_core.methods.paire.statistics import asymmetry, counts, factors, kernel, linear
from causal_core.methods.paire.statistics.evidence import Evidence
from causal_core.methods.paire.statistics.joint import JointFits
from causal_core.methods.paire.statistics.table import CanonicalTable
from causal_core.methods.paire.training.examples import draw_example
from causal_core.stats import transforms

ROWS = 500


def standardised(variables):
    return transforms.standardised(variables.T).T


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    return standardised(rng.normal(size=(6, 6)) @ rng.normal(size=(6, ROWS)))


def as_given(scores, levels=0):
    return CanonicalTable(standardised(np.array(scores, float)), np.full(len(scores), levels), np.arange(len(scores)))


def likelihood_ratio(scores, i, j, given):
    def error(predictors):
        design = scores[list(predictors)].T
        return np.sum((scores[j] - design @ np.linalg.lstsq(design, scores[j])[0]) ** 2)

    return np.log(error(given) / error([*given, i]))


def test_parent_tests_match_least_squares(scores):
    parents = np.full((6, 3), -1)
    parents[5], parents[1, 0] = [0, 1, 2], 3
    tests = linear.parent_tests(linear.factor(scores / ROWS**0.5, 1e-18), parents, ROWS)[0] / (ROWS - 5)
    assert tests[0, 4, 5] == pytest.approx(likelihood_ratio(scores, 4, 5, [0, 1, 2]))
    assert tests[0, 1, 5] == pytest.approx(likelihood_ratio(scores, 1, 5, [0, 2]))
    assert tests[1, 1, 5] == pytest.approx(min(likelihood_ratio(scores, 1, 5, [0, 2, *k]) for k in ([], [3], [4])))
    assert tests[2, 1, 5] == pytest.approx(likelihood_ratio(scores, 1, 5, [0, 2, 3]))


def test_a_parent_is_seen_when_the_others_explain_all_but_a_trillionth():
    noise = np.random.default_rng(0).normal(size=(4, ROWS))
    scores = standardised(np.array([*noise[:3], 1e6 * noise[0] + noise[1] + noise[3]]))
    parents = np.array([[-1], [-1], [-1], [0]])
    tests = linear.parent_tests(linear.factor(scores / ROWS**0.5, 1e-18), parents, ROWS)[0]
    assert tests[0, 1, 3] > 200
    assert tests[0, 2, 3] < 10


def test_order_tests_condition_on_all_earlier_variables(scores):
    tests = linear.order_tests(linear.factor(scores / ROWS**0.5, 1e-18), np.array([3, 0, 5, 1, 4, 2]), ROWS)
    assert tests[0, 0, 4] / ROWS == pytest.approx(likelihood_ratio(scores, 0, 4, [3, 5, 1]))


@pytest.mark.parametrize(("moved", "past"), [(1, 4), (4, 0), (2, 3)])
def test_a_move_gains_the_edges_that_the_new_order_saves(scores, moved, past):
    vectors = linear.factor(scores / ROWS**0.5, 1e-18)

    def edges(order):
        statistic = ROWS * np.expm1(linear.order_tests(vectors, np.array(order), ROWS)[0] / ROWS)
        return np.sum(statistic**2 / (statistic**2 + linear.SIGNIFICANT**2))

    order = list(range(6))
    order.insert(past, order.pop(moved))
    gain = linear.order_tests(vectors, np.arange(6), ROWS)[1, moved, past]
    assert gain == pytest.approx(edges(range(6)) - edges(order), abs=1e-6)


def test_counts_match_scipy_and_the_dirichlet_evidence():
    rng = np.random.default_rng(0)
    cause = rng.integers(3, size=ROWS)
    effect = np.where(rng.random(ROWS) < 0.3, cause, rng.integers(3, size=ROWS))
    table = np.histogram2d(cause, effect, bins=3)[0]
    tests = counts.Counts(as_given([cause, effect], 3)).tests_given(np.full((2, 1), -1), np.zeros((2, 2)))

    def evidence(cells):
        prior = counts.PRIOR
        return np.sum(gammaln(cells + prior) - gammaln(prior)) - gammaln(cells.sum() + 3 * prior) + gammaln(3 * prior)

    g_statistic = chi2_contingency(table, lambda_="log-likelihood").statistic
    assert tests[0, 0, 1] == pytest.approx(1 + (g_statistic - 4) / 2)
    assert tests[1, 0, 1] == pytest.approx(sum(map(evidence, table)) - evidence(table.sum(axis=0)))


def test_sweeping_a_gram_matrix_gives_least_squares(scores):
    gram = kernel.ridged_gram(scores.astype(np.float32), 0.0)
    kernel.sweep(gram, 3)
    assert gram[:3, 3:] == pytest.approx(np.linalg.lstsq(scores[:3].T, scores[3:].T)[0], abs=2e-3)


def test_the_kernel_fit_recovers_a_known_slope_and_noise():
    a, b, noise = np.random.default_rng(0).uniform(-1, 1, (3, 2000)) * 3**0.5
    effect = np.sin(2 * a) + 0.1 * noise
    fits, belief = JointFits(as_given([a, b, effect]), 1), np.array([[0, 0, 1.0], [0, 0, 1], [0, 0, 0]])
    fits.tests(belief)
    fits.tests(belief)
    slopes = fits.kernels[2, 0] * effect.var()
    assert slopes[:2] == pytest.approx([np.mean((2 * np.cos(2 * a)) ** 2), 0], abs=0.1)
    assert fits.residuals[2].std() * effect.std() == pytest.approx(0.1, rel=0.1)


def test_the_variogram_finds_a_parent_that_acts_only_with_two_others():
    x = np.random.default_rng(0).normal(size=(7, 1000))
    x[6] = np.prod(np.tanh(2 * x[:3]), axis=0) + 0.1 * x[6]
    fits, belief = JointFits(as_given(x), 1), np.zeros((7, 7))
    belief[:2, 6] = 1
    fits.tests(belief)
    z_scores = fits.variograms[6, 1]
    assert z_scores[2] > 15
    assert np.abs(z_scores[3:6]).max() < 5


def test_remembered_counts_equal_fresh_ones():
    rng = np.random.default_rng(0)
    table, belief = as_given(rng.integers(2, size=(4, ROWS)), 2), np.zeros((4, 4))
    before, after, used = np.array([[-1], [0], [0], [1]]), np.array([[-1], [0], [1], [-1]]), counts.Counts(table)
    used.tests_given(before, np.eye(4, k=1))
    assert used.tests_given(after, belief) == pytest.approx(counts.Counts(table).tests_given(after, belief))


def test_tetrads_leave_only_the_edge_among_the_children_of_one_cause():
    loadings = np.array([0.5, 0.6, 0.7, 0.8, 0.7])
    correlation = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    assert factors.tetrad_tests(correlation, 1000).max() < 0.1
    correlation[[0, 1], [1, 0]] += 0.2
    assert factors.tetrad_tests(correlation, 1000)[0, 1] == pytest.approx(1000 * 0.2**2 / (1 - 0.5**2), rel=0.02)


def test_a_line_leaves_uniform_noise_only_in_the_causal_direction():
    cause, noise = np.random.default_rng(0).uniform(size=(2, 1000))
    features = asymmetry.asymmetries(as_given([cause, cause + noise]), np.array([[0, 1]]), np.zeros((2, 2)))
    gain, negentropy, _, unevenness = (np.sinh(2 * features[0, :, :4]) / 8).T
    assert gain == pytest.approx(np.log(2) / 2, abs=0.03)
    assert negentropy[0] > negentropy[1] + 0.08
    assert unevenness[0] < 0.07 < 0.2 < unevenness[1]


def test_ranks_share_ties_as_scipy_does():
    values = np.random.default_rng(0).integers(5, size=(2, 40))
    assert as_given(values).ranks == pytest.approx((2 * rankdata(values, axis=1) - 41) / 40)


def test_features_are_bounded_on_any_training_table_and_any_belief():
    rng = np.random.default_rng(0)
    for _ in range(60):
        table = draw_example(rng.integers(2, 15), rng.integers(10, 300), rng).table
        evidence = Evidence(table)
        belief = (rng.random((table.size, table.size)) ** 3 * ~np.eye(table.size, dtype=bool)).astype(np.float32)
        assert np.abs([*evidence.first().flat, *evidence.given(belief, belief * belief.T).flat]).max() < 20
        assert np.abs(asymmetry.asymmetries(table, np.array([[0, 1]]), belief)).max() < 20
