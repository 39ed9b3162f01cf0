import numpy as np
import pytest

from causal_core.stats.factors import broad_factors
from causal_core.stats.regression import residual
from tests.reference import cases


def in_batches(seed):
    rng = np.random.default_rng(seed)
    clean = cases.case(f"lin-er-250-2-200-{seed}")[0]
    batches = (rng.random((200, 2)) < 0.5) * 1.0
    return clean, batches, clean + batches @ (rng.normal(size=(2, 250)) * clean.std(0))


def test_two_unrecorded_batches_are_found_and_removed():
    clean, batches, values = in_batches(0)
    factors = broad_factors(values)
    cleaned = residual(values, factors)
    assert factors.shape == (200, 2)
    assert (residual(batches, factors).var(0) < 0.03 * batches.var(0)).all()
    assert np.abs(np.corrcoef(cleaned.T) - np.corrcoef(clean.T)).mean() < 0.015


@pytest.mark.parametrize("case", ["lin-er-250-4-400", "lin-sft-250-2-400", "f1-sft-250-2-400"])
def test_a_measured_hub_or_cascade_is_no_factor(case):
    assert broad_factors(cases.case(case)[0]).shape == (400, 0)


def test_units_and_column_order_do_not_change_the_factors():
    values, rng = in_batches(1)[2], np.random.default_rng(0)
    changed = (values * rng.uniform(0.1, 100, 250) + 7)[:, rng.permutation(250)]
    assert np.allclose(broad_factors(values), broad_factors(changed), atol=1e-4)
