import numpy as np
import pytest

from causal_core.methods.paire import prediction
from causal_core.methods.paire.pairs import weigh_pairs
from causal_core.methods.protocol import Problem


def problem_of(*columns):
    names = tuple(f"{number:03}" for number in range(len(columns)))
    return Problem(values=np.column_stack(columns), names=names, levels=np.zeros(len(columns), int))


def test_a_curve_tells_the_direction_in_either_column_order():
    cause, noise = np.random.default_rng(0).normal(size=(2, 1000))
    effect = np.sin(2 * cause) + cause / 2 + 0.3 * noise
    forward = weigh_pairs(problem_of(cause, effect)).forward
    assert forward[0, 1] > 0.9
    assert forward + forward.T == pytest.approx(1)
    assert weigh_pairs(problem_of(effect, cause)).forward == pytest.approx(forward.T)


def test_a_line_with_normal_noise_tells_no_direction():
    pairs = np.random.default_rng(0).normal(size=(10, 2, 1000))
    forward = np.array([weigh_pairs(problem_of(a, a + noise)).forward[0, 1] for a, noise in pairs])
    assert np.abs(forward - 0.5).max() < 0.35


def test_the_children_of_a_hidden_cause_are_confounded_and_not_joined():
    hidden, *columns = np.random.default_rng(0).normal(size=(13, 1000))
    evidence = weigh_pairs(problem_of(*(each + hidden for each in columns[:6]), *columns[6:]))
    children = np.triu_indices(6, 1)
    assert evidence.confounded[children].min() > 0.5 > evidence.joined[children].max()
    assert evidence.confounded[6:].max() < 0.2


def test_patches_keep_the_directions(monkeypatch):
    monkeypatch.setattr(prediction, "MOST_AT_ONCE", 50)
    causes, noise = np.random.default_rng(0).normal(size=(2, 35, 400))
    forward = weigh_pairs(problem_of(*causes, *(np.abs(causes) + causes / 2 + 0.3 * noise))).forward
    assert np.median(np.diag(forward, 35)) > 0.9
    assert forward + forward.T == pytest.approx(1)
