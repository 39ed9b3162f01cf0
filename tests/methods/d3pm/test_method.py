import numpy as np
import pandas as pd
import pytest
import torch

import causal_core as cc
from causal_core.methods.d3pm import method, training


def d3pm(data, **options):
    return cc.discover(data, "d3pm", **{"device": "cpu", **options})


def arrows(result):
    return set(result.graph.edges) - result.graph.undirected


def noises(names, rows=1000, draw="normal", seed=0):
    values = getattr(np.random.default_rng(seed), draw)(size=(rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


@pytest.fixture(scope="module")
def curved():
    return cc.simulate("er", variables=10, edges_per_variable=2, mechanism="f1", rows=1000, seed=1)


@pytest.fixture(scope="module")
def every_decoder():
    """c bends a sum, d is a joint effect, and all noise is skewed."""
    frame = noises("abcd", draw="gumbel")
    frame["c"] += 4 * np.sin(frame.a + frame.b)
    frame["d"] += 4 * np.tanh(frame.a - 0.5) * np.tanh(frame.b - 0.5)
    return frame


@pytest.mark.parametrize("start", ["search", "cold"])
def test_curved_effects_give_the_true_arrows(curved, start):
    assert arrows(d3pm(curved, start=start)) == set(curved.truth.edges)


def test_parents_that_act_together_are_found(every_decoder):
    assert set(d3pm(every_decoder).graph.edges) == {("a", "c"), ("b", "c"), ("a", "d"), ("b", "d")}


def test_a_hub_gathers_forty_weak_parents():
    causes = [f"x{number}" for number in range(40)]
    frame = noises([*causes, "hub"], rows=600)
    frame["hub"] += np.cos(frame[causes] + 1).sum(axis=1)
    assert arrows(d3pm(frame)) == {(cause, "hub") for cause in causes}


def test_units_and_column_order_do_not_matter(curved):
    changed = (curved.frame * np.logspace(-6, 6, 10) + 1000 * np.logspace(-6, 6, 10)).iloc[:, ::-1]
    before, after = d3pm(curved).edges, d3pm(changed).edges
    pd.testing.assert_frame_equal(before, after, atol=1e-3)


def test_with_lines_and_normal_noise_only_a_collider_is_directed():
    frame = noises("abcxyz")
    frame["c"] += frame.a + frame.b
    frame["y"] += frame.x
    frame["z"] += frame.y
    result = d3pm(frame)
    assert arrows(result) == {("a", "c"), ("b", "c")}
    assert {frozenset(edge) for edge in result.graph.undirected} == {frozenset("xy"), frozenset("yz")}


@pytest.mark.parametrize("draw", ["gumbel", "uniform", "laplace"])
@pytest.mark.parametrize(("cause", "effect"), ["ab", "ba"])
def test_the_denoiser_directs_a_straight_line_by_its_noise(draw, cause, effect):
    frame = noises("ab", rows=2000, draw=draw)
    frame[effect] += frame[cause]
    assert arrows(d3pm(frame)) == {(cause, effect)}


@pytest.mark.parametrize(("draw", "nonzero"), [("normal", 1), ("lognormal", 1), ("lognormal", 0.1)])
def test_independent_columns_get_at_most_one_edge_in_twenty(draw, nonzero):
    frame = noises([f"x{number}" for number in range(40)], rows=500, draw=draw)
    frame *= np.random.default_rng(1).random(frame.shape) < nonzero
    assert len(d3pm(frame).edges) <= 2


def test_an_edge_too_weak_for_the_first_rows_is_found_on_all_of_them(monkeypatch):
    monkeypatch.setattr(training, "FIRST_STAGE_ROWS", 100)
    frame = noises("ab", rows=10_000)
    frame["b"] += 0.08 * frame.a
    assert len(d3pm(frame).edges) == 1


@pytest.mark.parametrize("start", ["search", "cold"])
def test_knowledge_shapes_the_fit_and_not_only_the_drawing(start):
    frame = noises("abc")
    frame["b"] += 2 * np.cos(frame.a)
    frame["c"] += 2 * frame.b
    result = d3pm(frame, start=start, knowledge=cc.Knowledge(forbidden=[("b", "c"), ("c", "b"), ("b", "a")]))
    assert {frozenset(edge) for edge in result.graph.edges} == {frozenset("ab"), frozenset("ac")}


def test_stronger_edges_are_more_confident_and_rank_first():
    frame = noises("abcd")
    frame["c"] += 0.13 * frame.a + frame.b
    result = d3pm(frame)
    assert result.edges.source.tolist() == result.ranking.source[:2].tolist() == ["b", "a"]
    assert 0.5 < result.edges.confidence[1] < 0.99 < result.edges.confidence[0]


def test_the_papers_recipe_orients_a_line_by_its_units():
    frame = noises("ab", rows=320)
    frame["b"] += frame.a
    assert arrows(d3pm(frame, preset="paper", epochs=100)) == {("a", "b")}
    assert arrows(d3pm(frame.assign(a=3 * frame.a), preset="paper", epochs=100)) == {("b", "a")}


def test_progress_carries_a_falling_loss_and_ends_with_the_graph(curved):
    reports = []
    result = d3pm(curved, progress=reports.append)
    fractions, losses = [report.fraction for report in reports], result.details["loss"].loss
    assert fractions == sorted(fractions)
    assert (fractions[-1], reports[-1].loss) == (1, losses.iloc[-1])
    assert losses.iloc[-1] < losses.iloc[0]
    assert set(reports[-1].edges) == set(result.graph.edges)


def test_no_tensor_is_made_without_naming_its_device(every_decoder, monkeypatch):
    monkeypatch.setattr(training, "CROWDED", 0)
    expected = d3pm(every_decoder).graph
    with torch.device("meta"):
        assert d3pm(every_decoder).graph == expected
        assert d3pm(every_decoder, start="cold").graph == expected
        assert d3pm(every_decoder, preset="paper", epochs=1).details["loss"].loss.notna().all()


def test_the_size_of_a_batch_does_not_change_the_graph(every_decoder, monkeypatch):
    expected = d3pm(every_decoder).edges
    monkeypatch.setattr(method, "CPU_BATCH", (1,))
    by_name = (edges.set_index(["source", "target"]).sort_index() for edges in (d3pm(every_decoder).edges, expected))
    pd.testing.assert_frame_equal(*by_name, atol=1e-3)


def test_a_full_gpu_gets_smaller_batches_and_then_an_explanation(curved, monkeypatch):
    tried = []

    def run_out(problem, options, device, cells, reporter):
        tried.append(cells)
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(method, "choose_device", lambda device, small: "cuda")
    monkeypatch.setattr(method, "train", run_out)
    with pytest.raises(cc.InputError, match=r'ran out of memory.*"cpu"'):
        d3pm(curved)
    assert len(set(tried)) == 3
    assert tried == sorted(tried, reverse=True)


def test_a_diverging_fit_is_an_error():
    with pytest.raises(cc.InputError, match="diverged"):
        d3pm(noises("ab", rows=100) * 1e17, preset="paper", epochs=3)


def test_unsuitable_data_is_sent_to_another_method():
    with pytest.raises(cc.InputError, match=r"50 rows.*Order search"):
        d3pm(noises("ab", rows=30))
    with pytest.raises(cc.InputError, match=r'"kind".*default recipe'):
        d3pm(noises("ab").assign(kind=["p", "q", "r", "s"] * 250), preset="paper")
