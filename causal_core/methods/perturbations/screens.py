"""A screen: many genes, each compared between the perturbed rows and the controls. Feedback is allowed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.stats import false_discovery_control

from causal_core.data.dataset import Dataset
from causal_core.data.environments import Environments
from causal_core.errors import InputError, counted, listed, quoted
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import UNMEASURED, hidden_table
from causal_core.jobs.progress import OnProgress, Progress
from causal_core.methods.perturbations.mediation import Mediation, mediate
from causal_core.methods.perturbations.movement import has_moved
from causal_core.methods.perturbations.responses import Responses, has_few_rows, measure_responses
from causal_core.methods.protocol import RANKED_PAIRS_LIMIT, Estimate
from causal_core.names import match_names
from causal_core.preparation.regulator_list import expanded

FEWEST_GENES, FEWEST_TARGETS = 50, 3
MOST_CELLS_FOR_A_SEARCH = 20_000_000
FALSE_SHARE = 0.05
EXPLAINED = 0.5
"""A response is not drawn if a mediator explains this share of it."""
MOST_EDGES = 20_000
ALIKE = 0.9
"""The cosine from which the responses to two targets are those of one pathway."""


def is_screen(data: Dataset, environments: Environments) -> bool:
    """Whether a comparison of groups serves better than a search for one DAG."""
    if len({target for targets in environments.targets for target in targets}) < FEWEST_TARGETS:
        return False
    variables = data.variables
    if any(data.types[name] != "continuous" for name in variables):
        return False
    is_wide = len(variables) >= FEWEST_GENES and data.is_expression
    is_large = len(variables) >= 10 * FEWEST_GENES and data.frame.size > MOST_CELLS_FOR_A_SEARCH
    return is_wide or is_large or (has_few_rows(environments) and len(data.frame) < 10 * len(variables))


def rank_screen(
    data: Dataset,
    environments: Environments,
    knowledge: Knowledge | None,
    options: Mapping[str, Any],
    progress: OnProgress,
) -> Estimate:
    """`options` are those of Regulators."""
    responses = measure_responses(data.frame[sorted(data.variables)], environments, progress)
    progress(Progress(0.8, "Telling direct from indirect effects"))
    mediation, level = mediate(responses), options.get("false_share", FALSE_SHARE)
    score = mediation.score * _may_regulate(responses.targets, options.get("regulators"))[:, None]
    q = np.ones(score.shape)
    q[score > 0] = false_discovery_control(responses.chances()[score > 0])
    table = _responses_table(responses, mediation, score, q)
    if knowledge:
        table = table[list(map(knowledge.allows, table["source"], table["target"]))]
    found = table[table["q"] <= level]
    forward = found[~_closes_a_cycle(found)]
    drawn = forward[~_is_indirect(forward)][:MOST_EDGES]

    measured = drawn["source"].isin(responses.genes)
    edges = drawn[measured].assign(directed=True, confidence=1 - drawn["q"], direction=1.0)
    links = [
        (source + UNMEASURED, *rest) for source, *rest in drawn.loc[~measured, ["source", "target", "sign"]].to_numpy()
    ]
    targets = _targets_table(responses, (q <= level) & (score > 0))
    return Estimate(
        edges=edges[["source", "target", "directed", "confidence", "direction", "sign"]],
        ranking=table[["source", "target", "score"]].reset_index(drop=True),
        hidden=hidden_table(links),
        notes=tuple(_notes(targets, len(found), len(drawn), len(found) - len(forward), level)),
        details={
            "responses": found.assign(feedback=~found.index.isin(forward.index)).reset_index(drop=True),
            "perturbations": targets,
            "directions": edges[["source", "target"]].assign(lag=0, reason="perturbation").reset_index(drop=True),
        },
    )


def _may_regulate(targets: list[str], regulators: tuple[str, ...] | None) -> np.ndarray:
    found = list(match_names(expanded(regulators), targets).values()) if regulators else targets
    if not found:
        raise InputError(f"None of the listed regulators was perturbed. The targets are {quoted(targets)}.")
    return np.isin(targets, found)


def _responses_table(responses: Responses, mediation: Mediation, score: np.ndarray, q: np.ndarray) -> pd.DataFrame:
    """The best pairs. A target that was not measured, or did not move, is taken to go as most do: usually down."""
    best = np.argsort(-score, axis=None, kind="stable")[: min(RANKED_PAIRS_LIMIT, np.count_nonzero(score))]
    t, g = np.unravel_index(best, score.shape)
    own_shift = _own_shifts(responses)
    moved = has_moved(own_shift, responses.rows)
    push = np.where(moved, np.sign(own_shift), 1 if np.sign(own_shift[moved]).sum() > 0 else -1)
    targets, genes = np.array(responses.targets, object), np.array(responses.genes, object)
    return pd.DataFrame(
        {
            "source": targets[t],
            "target": genes[g],
            "score": score[t, g],
            "shift": responses.shift[t, g],
            "q": q[t, g],
            "sign": (np.sign(responses.shift[t, g]) * push[t]).astype(np.int64),
            "through": np.where(mediation.share[t, g] >= EXPLAINED, targets[mediation.through[t, g]], ""),
        }
    )


def _own_shifts(responses: Responses) -> np.ndarray:
    own = responses.own
    return np.where(own >= 0, responses.shift[np.arange(len(own)), own], np.nan)


def _closes_a_cycle(found: pd.DataFrame) -> np.ndarray:
    """Take the responses best first, and mark each whose source already responds to its target."""
    source, names = pd.factorize(found["source"])
    target, closes = names.get_indexer(found["target"]), np.zeros(len(found), bool)
    reaches = np.eye(len(names), dtype=bool)
    for row in np.flatnonzero(target >= 0).tolist():
        a, b = source[row], target[row]
        closes[row] = reaches[b, a]
        if not closes[row] and not reaches[a, b]:
            reaches[reaches[:, a] & ~reaches[:, b]] |= reaches[b]
    return closes


def _is_indirect(forward: pd.DataFrame) -> np.ndarray:
    """In a DAG, leaving out shortcuts never takes away a path."""
    pairs, rows = set(zip(forward["source"], forward["target"], strict=True)), forward[["source", "through", "target"]]
    return np.array([(a, m) in pairs and (m, b) in pairs for a, m, b in rows.to_numpy()], bool)


def _targets_table(responses: Responses, responds: np.ndarray) -> pd.DataFrame:
    """A pathway is named after its first target."""
    own, own_shift = responses.own, _own_shifts(responses)
    # Two targets are compared on the genes that respond to either, without their own.
    able = np.ones(responds.shape)
    able[own >= 0, own[own >= 0]] = 0
    profiles = responses.shift * able
    clear = profiles * responds
    shared = clear @ profiles.T + profiles @ clear.T - clear @ clear.T
    power = clear**2 @ able.T + (profiles**2 - clear**2) @ responds.T
    busy = responds.sum(1) >= 3
    alike = (shared > ALIKE * np.sqrt(power * power.T)) & busy & busy[:, None]
    group = connected_components(alike, directed=False)[1]
    first = np.array(responses.targets, object)[np.unique(group, return_index=True)[1]]
    return pd.DataFrame(
        {
            "target": responses.targets,
            "rows": responses.rows,
            "shift": own_shift,
            "moved": has_moved(own_shift, responses.rows),
            "responses": responds.sum(1),
            "pathway": np.where(np.bincount(group)[group] > 1, first[group], ""),
        }
    )


def _notes(targets: pd.DataFrame, found: int, drawn: int, feedback: int, level: float) -> list[str]:
    notes = [
        f"This is a screen, so each gene was compared between the controls and each of {len(targets):,} targets. "
        f"Found {counted(found, 'response')}, of which about {level:.0%} may be chance."
    ]
    if drawn:
        notes.append(f"Drew the {drawn:,} that no other target explains. Only a perturbed gene can be a source.")
    if feedback:
        notes.append(f"The ranking also holds {counted(feedback, 'response')} that would close a feedback loop.")
    pathways = sorted(targets[targets["pathway"] != ""].groupby("pathway")["target"].agg(list), key=len, reverse=True)
    notes += [f"{listed(members)} have the same effects, as in one pathway." for members in pathways[:3]]
    if len(still := targets.loc[targets["shift"].notna() & ~targets["moved"], "target"]):
        notes.append(f"The measured level of {listed(still)} hardly moved when it was perturbed.")
    return notes
