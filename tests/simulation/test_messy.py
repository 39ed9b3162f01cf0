import networkx as nx
import numpy as np
import pytest
from scipy import stats

from causal_core.simulation.everyday import everyday
from causal_core.simulation.messy import FLAW_SHARES, draw_messy


@pytest.mark.parametrize("flaws", [*([flaw] for flaw in FLAW_SHARES), list(FLAW_SHARES), []])
def test_every_flaw_leaves_a_table_that_a_method_can_take(flaws):
    rng = np.random.default_rng(0)
    for size in (2, 3, 5, 12) * 3:
        table = draw_messy(size, 60, rng, flaws=flaws)
        assert table.values.shape == (60, size)
        assert np.isfinite(table.values).all()
        assert np.ptp(table.values, axis=0).all()
        assert nx.is_directed_acyclic_graph(nx.DiGraph(table.dag))
        for column, levels in zip(table.values.T, table.levels, strict=True):
            assert set(column) == set(range(levels)) if levels else len(set(column)) > 5
        assert not table.confounded.any() or {"hidden", "conditions"} & set(flaws)


def test_two_roots_depend_on_each_other_only_through_a_hidden_cause():
    rng, dependent = np.random.default_rng(1), {True: [], False: []}
    for _ in range(60):
        table = draw_messy(10, 500, rng, flaws=["hidden"], densest=0.5)
        roots = ~table.dag.any(axis=0)
        pairs = np.triu(roots & roots[:, None], 1)
        for shared, found in dependent.items():
            found.extend(stats.spearmanr(table.values).pvalue[pairs & (table.confounded == shared)] < 0.01)
    assert np.mean(dependent[True]) > 0.6
    assert np.mean(dependent[False]) < 0.025


def test_a_column_alone_does_not_tell_a_cause_from_its_effect():
    rng, wins = np.random.default_rng(2), []
    for _ in range(800):
        column = everyday(rng)
        cause = column(np.empty((200, 0)))
        pair = np.array([cause, column(cause[:, None])], float)
        if np.ptp(pair, axis=1).all():
            traits = [[len(set(each)) for each in pair], pair.std(axis=1).round(6), np.abs(stats.skew(pair, axis=1))]
            wins.append(np.sign(np.diff(traits)[:, 0]))
    assert np.abs(np.mean(wins, axis=0)).max() < 0.12
