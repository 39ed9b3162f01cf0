"""From probabilities to a graph: the skeleton, the v-structures that agree with each other, and Meek's rules."""

import numpy as np

from causal_core.graphs.equivalence import Pdag
from causal_core.graphs.graph import Graph
from causal_core.methods.paire.prediction import Prediction


def decode(prediction: Prediction, known: np.ndarray, threshold: float) -> np.ndarray:
    """The marks of a partly directed acyclic graph: [i, j] is i → j, and an undirected edge sets both."""
    # Ties break by these names, which follow the table's own order and not the user's.
    names = [f"{number:05}" for number in range(len(known))]
    adjacent = prediction.skeleton > threshold
    pdag = Pdag(names, lines=Graph.from_matrix(np.triu(adjacent), names).edges)
    for sure in (known == 1, adjacent & (known.T == 0)):
        for source, target in Graph.from_matrix(sure, names).edges:
            _orient(pdag, [source], target)
    for row in np.argsort(-prediction.collides, kind="stable")[: (prediction.collides > 0.5).sum()]:
        a, middle, b = (names[number] for number in prediction.triples[row])
        if not pdag.adjacent(a, b):
            _orient(pdag, [a, b], middle)
    # Among v-structures that no one DAG has, Meek's rules can close a cycle, so their arrows are checked too.
    closed = Pdag(names, pdag.arrows(), pdag.lines())
    closed.apply_meek_rules()
    for source, target in sorted(closed.arrows(), key=lambda arrow: -prediction.belief[int(arrow[0]), int(arrow[1])]):
        _orient(pdag, [source], target)
    lines = Graph(tuple(names), tuple(pdag.lines())).to_matrix()
    return Graph(tuple(names), tuple(pdag.arrows())).to_matrix() | lines | lines.T


def _orient(pdag: Pdag, sources: list[str], target: str) -> None:
    """Draw all of the arrows or none: none if one would reverse an earlier arrow or close a cycle."""
    new = [source for source in sources if source not in pdag.parents[target]]
    if all(pdag.adjacent(source, target) and not pdag.reaches(target, source) for source in new):
        for source in new:
            pdag.orient(source, target)
