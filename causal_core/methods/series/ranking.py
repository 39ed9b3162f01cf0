"""Rank cause → effect pairs where steps are few and variables many, as in a gene time course."""

import numpy as np
import pandas as pd

from causal_core.data.timeline import Timeline
from causal_core.methods.protocol import RANKED_PAIRS_LIMIT, Problem
from causal_core.methods.regulators.ranking import HUB_PRIOR, TARGET_DISCOUNT
from causal_core.methods.regulators.scores import Genes
from causal_core.methods.regulators.selection import select
from causal_core.stats.transforms import unit_length

ROUNDS = 3


def rank_by_change(problem: Problem, timeline: Timeline, causes: list[str]) -> pd.DataFrame:
    """Which variables explain what a target's own past does not, over many tilted forward selections.

    A cause acts all through a step, so it enters as its mean over the step and the one before, which also calms its
    noise. As in the Regulators method, each round favours the hubs of the last.
    """
    values, (one, two) = problem.unranked(), (timeline.earlier(lag) for lag in (1, 2))
    rows = np.flatnonzero(one >= 0)
    now, before, older = (
        unit_length(values[at[rows]]).T for at in (np.arange(len(one)), one, np.where(two < 0, one, two))
    )
    acting, may_act = unit_length((now + 2 * before + older).T).T, pd.Index(problem.names).isin(causes)
    size, hub = len(acting), np.ones(len(acting))
    for _ in range(ROUNDS):
        sources, strengths = [], []
        for j in range(size):
            own = np.linalg.qr(np.transpose([before[j], older[j]]))[0]
            left, others = (unit_length(part.T - own @ (own.T @ part.T)).T for part in (now[j, None], acting))
            allowed = (
                may_act & (np.arange(size) != j) & (True if problem.forbidden is None else ~problem.forbidden[:, j])
            )
            evidence = select(others, Genes(scores=left, values=left), (allowed * hub)[None])
            sources.append(evidence.source[0])
            strengths.append(evidence.explained[0])
        source, strength = np.array(sources), np.array(strengths)
        strength /= strength.sum(1, keepdims=True).clip(1e-12) ** TARGET_DISCOUNT
        total = np.bincount(source.ravel(), np.square(strength).ravel(), size)
        hub = (total / max(total.mean(), 1e-12) + HUB_PRIOR) / (1 + HUB_PRIOR)
    names = np.array(problem.names, object)
    score = (strength * hub[source] ** 0.5).ravel()
    table = pd.DataFrame({"source": names[source.ravel()], "target": names.repeat(source.shape[1]), "score": score})
    return table[score > 0].sort_values("score", ascending=False, kind="stable", ignore_index=True)[:RANKED_PAIRS_LIMIT]
