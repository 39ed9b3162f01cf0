"""The `regulators` method: a ranking, and as its graph the part of it that shuffled data cannot match."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from causal_core.errors import InputError, counted, quoted
from causal_core.jobs.compute import thread_count
from causal_core.jobs.progress import Progress
from causal_core.methods.protocol import RANKED_PAIRS_LIMIT, Estimate, Problem
from causal_core.methods.regulators.options import RegulatorsOptions
from causal_core.methods.regulators.ranking import Candidates, Ranking, rank
from causal_core.methods.regulators.scores import standardise
from causal_core.names import match_names
from causal_core.preparation.checks import check_sample_count
from causal_core.preparation.selection import unmatched_note

SHUFFLED_TARGETS = 300
"""A small data set is shuffled again until this many targets have been tried, but at most ten times."""


def run(problem: Problem, options: RegulatorsOptions) -> Estimate:
    check_sample_count(len(problem.values))
    candidates, notes = _candidates(problem, options)
    ranking, chance_scores, shuffles = _rank_with_shuffles(problem, candidates)
    pairs = ranking.best_of_each_pair()
    false_share = _false_shares(ranking.score[pairs], chance_scores * np.sqrt(problem.inflation), shuffles)
    kept = pairs[(false_share <= options.false_share) & (pairs < RANKED_PAIRS_LIMIT)]

    names = np.array(problem.names, object)
    table = pd.DataFrame({"source": names[ranking.source], "target": names[ranking.target], "score": ranking.score})
    cut = ranking.score[kept[-1]] if len(kept) else 2 * ranking.score[:1].sum()
    evidence = table.assign(
        effect=ranking.effect,
        directed=~candidates.allow(ranking.target, ranking.source),
        confidence=ranking.score / (ranking.score + cut),
        false_share=false_share[np.searchsorted(pairs, np.arange(len(table)), side="right") - 1],
    )
    notes.append(
        f"The graph is the top {counted(len(kept), 'pair')} of the ranking. Shuffled data would give at most "
        f"{options.false_share:.0%} as many. Such a pair is related beyond chance, perhaps only indirectly."
        if len(kept)
        else "No pair stands out from what shuffled data give, so the graph is empty."
    )
    return Estimate(
        edges=evidence.iloc[kept][["source", "target", "directed", "confidence"]],
        ranking=table[:RANKED_PAIRS_LIMIT],
        notes=tuple(notes),
        keeps_arrows=True,
        details={"regulation": evidence[:RANKED_PAIRS_LIMIT]},
    )


def _candidates(problem: Problem, options: RegulatorsOptions) -> tuple[Candidates, list[str]]:
    if not options.regulators:
        return Candidates(is_regulator=np.ones(len(problem.names), bool), forbidden=problem.forbidden), []
    found = match_names(options.regulators, problem.names)
    if not found:
        raise InputError(
            f"None of the listed regulators ({quoted(options.regulators, 3)}) is among the genes, which are named "
            f"like {quoted(problem.names[:3])}. Use the same names, and keep the regulators when you select genes."
        )
    is_regulator = pd.Index([problem.past.get(name, (name,))[0] for name in problem.names]).isin(found.values())
    notes = [f"Only the {counted(len(set(found.values())), 'listed gene')} may regulate."]
    notes += unmatched_note(options.regulators, found, "regulators")
    return Candidates(is_regulator=is_regulator, forbidden=problem.forbidden), notes


def _rank_with_shuffles(problem: Problem, candidates: Candidates) -> tuple[Ranking, np.ndarray, int]:
    """The ranking, the scores of pairs when each gene is shuffled on its own, and the number of shuffles."""
    genes, rng = standardise(problem.values), np.random.default_rng(problem.seed)
    shuffles, done, message = min(10, -(-SHUFFLED_TARGETS // len(genes))), 0.0, "Ranking regulators"

    def advance(share: float) -> None:
        nonlocal done
        done += share / (1 + shuffles)
        problem.progress(Progress(min(done, 1), message))

    # The chunks are fixed and each runs on one thread, so the number of threads cannot change a digit.
    with threadpool_limits(1), ThreadPoolExecutor(thread_count()) as pool:
        ranking, chance = rank(genes, candidates, pool, advance), []
        message = "Ranking shuffled data, to find the cut"
        for _ in range(shuffles):
            genes.shuffle(rng)
            shuffled = rank(genes, candidates, pool, advance)
            chance.append(shuffled.score[shuffled.best_of_each_pair()])
    return ranking, np.sort(np.concatenate(chance)), shuffles


def _false_shares(scores: np.ndarray, chance_scores: np.ndarray, shuffles: int) -> np.ndarray:
    """For each of the falling `scores`, the least ratio of chance pairs to real ones at a cut that keeps it."""
    # Adding one allows for the next shuffle, without which pure noise would have edges half of the time.
    by_chance = (1 + len(chance_scores) - np.searchsorted(chance_scores, scores)) / shuffles
    ratio = by_chance / np.arange(1, len(scores) + 1)
    return np.minimum.accumulate(ratio[::-1])[::-1].clip(max=1)
