import pandas as pd
import pytest

import causal_core as cc
from causal_core.examples.gallery import gallery
from causal_core.methods.auto.suitability import objection
from causal_core.methods.registry import METHODS


def test_sachs_has_the_published_rows_and_edges(shared_data):
    data = cc.load_example("Sachs")
    assert data.frame.equals(pd.read_csv(shared_data / "sachs_obs/data.csv"))
    assert set(data.truth.edges) == set(map(tuple, pd.read_csv(shared_data / "sachs_obs/truth.csv").to_numpy()))


@pytest.mark.parametrize("example", gallery(), ids=lambda example: example.key)
def test_an_example_is_repeatable_has_a_truth_and_suits_its_method(example):
    data = cc.load_example(example.key)
    assert data.frame.equals(cc.load_example(example.key).frame)
    assert set(data.truth.nodes if data.truth else example.knowledge.names) == set(data.variables)
    assert objection(METHODS[example.method], data) is None
