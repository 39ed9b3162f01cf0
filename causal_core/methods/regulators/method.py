"""The `regulators` method: a ranking, and as its graph the part of it that shuffled data cannot match."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy.special import betainc
from threadpoolctl import threadpool_limits

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph
from causal_core.jobs.compute import thread_count
from causal_core.jobs.progress import Progress
from causal_core.methods.protocol import RANKED_PAIRS_LIMIT, Estimate, Problem
from causal_core.methods.regulators.cleaning import clean
from causal_core.methods.regulators.options import RegulatorsOptions
from causal_core.methods.regulators.prior import Prior, is_known, known_pairs
from causal_core.methods.regulators.ranking import Candidates, Ranking, rank
from causal_core.methods.regulators.scores import Genes, standardise
from causal_core.methods.regulators.study import Study
from causal_core.preparation.checks import check_sample_count
from causal_core.preparation.regulator_list import SHIPPED_LIST, among, expanded, has_transcription_factors
from causal_core.preparation.selection import unmatched_note
from causal_core.stats.multiple import q_values

SHUFFLED_TARGETS = 300
"""A small data set is shuffled again until this many targets have been tried, but at most ten times."""
FEW_SAMPLES = 50
TAIL = 30
"""The highest scores of shuffled data, from which the chance of a still higher one is estimated."""


def run(
    problem: Problem, options: RegulatorsOptions, study: Study | None = None, network: Graph | None = None
) -> Estimate:
    """`network` is the prior."""
    check_sample_count(len(problem.values))
    is_regulator, notes = listed_regulators(problem, options.regulators, bool(study and study.selected))
    cleaned = clean(problem, study, is_regulator & bool(options.regulators), options.find_hidden)
    genes = standardise(cleaned.values, cleaned.spent, cleaned.single_cells)
    known = None if network is None else known_pairs(network, problem.names)
    prior = None if known is None else Prior.of(known, problem.names, genes)
    notes += [*cleaned.notes(problem.names), *([prior.note()] if prior else [])]
    candidates = Candidates(is_regulator=is_regulator, forbidden=problem.forbidden, tissue=cleaned.tissue, prior=prior)
    ranking, chance_scores, shuffles, floor = _rank_with_shuffles(problem, genes, cleaned.spent, candidates)
    pairs = ranking.best_of_each_pair()
    false_share = _false_shares(ranking.score[pairs], chance_scores * np.sqrt(problem.inflation), shuffles)
    # A great hub lifts all of its pairs, so each must also do better than a gene's best partner by chance.
    stands = (false_share <= options.false_share) & (ranking.explained[pairs] > floor)
    if len(problem.values) < FEW_SAMPLES and not cleaned.single_cells:
        genes = standardise(cleaned.values, cleaned.spent, single_cells=False)  # The others were shuffled.
        q = _best_partners_q(ranking, genes, len(problem.values) - 2 - cleaned.spent.shape[1], int(is_regulator.sum()))
        stands |= q[pairs] <= options.false_share / 10 / problem.inflation**2
    kept = pairs[stands & (pairs < RANKED_PAIRS_LIMIT)]

    names = np.array(problem.names, object)
    table = pd.DataFrame({"source": names[ranking.source], "target": names[ranking.target], "score": ranking.score})
    cut = ranking.score[kept[-1]] if len(kept) else 2 * ranking.score[:1].sum()
    evidence = table.assign(
        effect=ranking.effect,
        directed=~candidates.allow(ranking.target, ranking.source),
        confidence=ranking.score / (ranking.score + cut),
        false_share=false_share[np.searchsorted(pairs, np.arange(len(table)), side="right") - 1],
    )
    evidence, details = evidence[:RANKED_PAIRS_LIMIT], {}
    if known is not None:
        evidence, details["prior"] = evidence.assign(known=is_known(evidence, known)), known
    if cleaned.names:
        details["hidden values"] = pd.DataFrame(cleaned.factors, problem.rows, cleaned.names)
    drawn = evidence.iloc[kept]
    reasons = drawn[["source", "target"]].assign(lag=0, reason=np.where(drawn["directed"], "knowledge", "samples"))
    return Estimate(
        edges=drawn[["source", "target", "directed", "confidence"]].assign(sign=np.sign(drawn["effect"]).astype(int)),
        ranking=table[:RANKED_PAIRS_LIMIT],
        hidden=cleaned.links(problem.names),
        notes=(*notes, *_graph_notes(problem, options, drawn)),
        keeps_arrows=True,
        details={"regulation": evidence, "directions": reasons.reset_index(drop=True), **details},
    )


def listed_regulators(problem: Problem, listed: Sequence[str] | None, selected: bool) -> tuple[np.ndarray, list[str]]:
    """A mask of the genes that may regulate. `selected` says that the file may have had other genes too."""
    if not listed:
        return np.ones(len(problem.names), bool), []
    genes = [problem.past.get(name, (name,))[0] for name in problem.names]
    is_regulator = among(genes, expanded(listed))
    if not is_regulator.any():
        raise InputError(
            f"None of the listed regulators ({quoted(expanded(listed), 3)}) is among the genes, which are named like "
            f"{quoted(problem.names[:3])}. Use the same names, and give the list to prepare, which then keeps them."
        )
    notes = [f"Only the {counted(pd.Index(genes)[is_regulator].nunique(), 'listed gene')} may regulate."]
    own = [name for name in listed if name != SHIPPED_LIST]
    missing = [name for name, found in zip(own, among(own, problem.names), strict=True) if not found]
    if missing and selected:
        notes.append(
            f"Of the listed regulators, {len(missing):,} are not among the prepared genes: {quoted(missing, 10)}. "
            "Preparing keeps every expressed regulator of a list that it is given."
        )
    else:
        notes += unmatched_note(missing, {}, "regulators")
    return is_regulator, notes


def _graph_notes(problem: Problem, options: RegulatorsOptions, drawn: pd.DataFrame) -> list[str]:
    if drawn.empty:
        return ["No pair stands out from what shuffled data give, so the graph is empty."]
    notes = [
        f"The graph is {counted(len(drawn), 'pair')} from the top of the ranking. Shuffled data would give at most "
        f"{options.false_share:.0%} as many. Such a pair is related beyond chance, perhaps only indirectly."
    ]
    if "known" in drawn:
        notes.append(f"Of these, {drawn['known'].sum():,} are in the prior network, and the rest are new.")
    if problem.expression and not options.regulators and not problem.perturbed:
        notes.append(
            "Expression alone cannot tell which gene acts on which. A list of regulators, perturbations or time can."
        )
        if has_transcription_factors(problem.names):
            notes[-1] += f' For these human or mouse genes, give "{SHIPPED_LIST}" as the regulators.'
    return notes


def _rank_with_shuffles(
    problem: Problem, genes: Genes, spent: np.ndarray, candidates: Candidates
) -> tuple[Ranking, np.ndarray, int, float]:
    """The ranking, the scores with each gene shuffled on its own, the number of shuffles, and their `usual_best`."""
    rng = np.random.default_rng(problem.seed)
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
            genes.shuffle(rng, spent)
            shuffled = rank(genes, candidates, pool, advance)
            chance.append(shuffled.score[shuffled.best_of_each_pair()])
    return ranking, np.sort(np.concatenate(chance)), shuffles, shuffled.usual_best()


def _best_partners_q(ranking: Ranking, genes: Genes, freedom: int, regulators: int) -> np.ndarray:
    """For each target's best-ranked pair, the q-value of its plain correlation among all pairs. For the others, 1.

    With few samples many alike genes share a target's credit, so even a plain relation can score below a lucky one.
    """
    best, q = np.unique(ranking.target, return_index=True)[1], np.ones(len(ranking.target))
    correlation = np.vecdot(genes.scores[ranking.source[best]], genes.scores[ranking.target[best]]).astype(float)
    q[best] = q_values(betainc(freedom / 2, 0.5, (1 - correlation**2).clip(0)), regulators * len(genes))
    return q


def _false_shares(scores: np.ndarray, chance_scores: np.ndarray, shuffles: int) -> np.ndarray:
    """For each of the falling `scores`, the least ratio of chance pairs to real ones at a cut that keeps it."""
    # Adding one allows for the next shuffle, without which pure noise would have edges half of the time. Beyond the
    # best shuffled pair that allowance fades, half as fast as the tail does, so that a few clear edges can stand alone.
    tail, allowance = chance_scores[-TAIL:], np.ones(len(scores))
    if len(tail) == TAIL:
        allowance = np.minimum(tail[-1] / scores, 1) ** (0.5 / (np.log(tail / tail[0]).mean() + 1e-9))
    by_chance = (allowance + len(chance_scores) - np.searchsorted(chance_scores, scores)) / shuffles
    ratio = by_chance / np.arange(1, len(scores) + 1)
    return np.minimum.accumulate(ratio[::-1])[::-1].clip(max=1)
