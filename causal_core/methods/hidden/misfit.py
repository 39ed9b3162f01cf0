"""Where parents act jointly, a sum of their effects misses much, and a false hidden cause can patch a little of it."""

import numpy as np

from causal_core.methods.hidden.model import Model
from causal_core.methods.hidden.moves import Moves
from causal_core.methods.protocol import Problem
from causal_core.stats.bases import basis
from causal_core.stats.bayesian import additive_cost, joint_cost
from causal_core.stats.transforms import standardised, thinned

PATCH = 0.05
"""What a cause saves, as a share of what joint effects save at its children. In a few simulations with joint effects,
false causes reached 0.02, and true ones at least 0.08."""
MOST_ROWS, SPLINES, WAVES = 1000, 7, 48


def drop_patches(problem: Problem, model: Model, moves: Moves) -> Model:
    """Without the causes that save little beside what the model misses at their children."""
    values = problem.values if problem.usable is None else problem.values[problem.usable.all(1)]
    z, missed = standardised(thinned(values, MOST_ROWS)), np.zeros(len(model.dag))
    for child in model.children.tolist():
        parents = np.flatnonzero(model.dag[:, child])
        if len(parents) > 1 and not problem.levels[child]:
            frequencies = moves.rng.normal(size=(len(parents), WAVES)).astype(np.float32)
            design = np.hstack([basis(thinned(values[:, j], MOST_ROWS), problem.levels[j], SPLINES) for j in parents])
            missed[child] = additive_cost(z[:, child], design) - joint_cost(z[:, child], z[:, parents], frequencies)
    needed, causes = PATCH * model.links @ missed.clip(0), np.arange(len(model.links))
    kept = np.array([moves.without(model, causes == cause).cost - model.cost >= needed[cause] for cause in causes])
    kept |= needed == 0
    return model if kept.all() else moves.without(model, ~kept)
