"""PAIRE's evidence on each pair of variables, for the steps that all methods share."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from causal_core.methods.paire.method import predict
from causal_core.methods.paire.options import PaireOptions
from causal_core.methods.protocol import Problem


class PairEvidence(NamedTuple):
    """Probabilities, variables × variables, in the problem's own order."""

    joined: np.ndarray
    """That an edge joins the pair, either way."""
    forward: np.ndarray
    """[i, j] is for i → j, given that the pair is joined. It and [j, i] add up to 1."""
    confounded: np.ndarray
    """That a hidden cause, such as an unrecorded batch, acts on both."""


def weigh_pairs(problem: Problem, edges: np.ndarray | None = None) -> PairEvidence:
    """Run the shipped network once.

    A direction takes time, so `forward` is weighed for the pairs that may be joined, and for those marked in `edges`,
    such as another method's. It is one half elsewhere, and for distant pairs of a table that is read in patches.
    """
    asked = np.zeros((len(problem.names),) * 2, bool) if edges is None else edges
    table, prediction, _ = predict(problem, PaireOptions(), asked)
    back = np.ix_(*[np.argsort(table.columns)] * 2)
    return PairEvidence(prediction.skeleton[back], expit(prediction.forward[back]), prediction.confounded[back])
