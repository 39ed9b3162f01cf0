"""What regulates this gene, and how sure are we?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.errors import InputError, counted
from causal_core.genes.inputs import Preparation, as_ranked, is_prepared, prepared
from causal_core.graphs.graph import GraphLike, as_graph
from causal_core.methods.regulators.method import listed_regulators
from causal_core.methods.regulators.prior import Prior, known_pairs
from causal_core.methods.regulators.scores import Genes
from causal_core.methods.regulators.selection import select
from causal_core.names import match_names
from causal_core.options import whole_number
from causal_core.preparation.choice import FEWEST_READS
from causal_core.preparation.regulator_list import SHIPPED_LIST, expanded, has_transcription_factors
from causal_core.preparation.selection import DEFAULT_TOP_GENES, split_list
from causal_core.stats.regression import residual
from causal_core.stats.transforms import unit_length

RESAMPLES, SHUFFLES = 100, 999
RESAMPLED_SHARE, MOST_RESAMPLED = 0.7, 2000
"""Of the samples. Half of 20 would be too few to rank anything."""
LEADERS = 3
LEVEL, STABLE = 0.05, 0.8


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneAnswer:
    gene: str
    table: pd.DataFrame
    """The likeliest regulators, best first: regulator, sign, correlation, stability and chance.

    `stability` is the share of resamples that rank it among the best three. `chance` is how often a shuffled gene
    finds any candidate that correlates as strongly. `within_groups` is the correlation with the treatments held fixed,
    where some were left in, and `known` says whether the prior network has the pair.
    """
    values: pd.DataFrame
    """The gene and those regulators in each sample, without nuisances and hidden factors."""
    annotations: pd.DataFrame | None
    summary: str
    notes: tuple[str, ...]


def regulators_of(
    data: DataLike,
    gene: str,
    *,
    regulators: Sequence[str] | str | None = None,
    prior: GraphLike | None = None,
    top: int = 10,
    seed: int = 0,
    preparation: Preparation = None,
) -> GeneAnswer:
    """Rank the candidates for regulating one gene. It needs 20 samples.

    Args:
        data: Expression data. As read, they are prepared so that the gene and the candidates stay.
        gene: Its name.
        regulators: The candidates. By default the list given to `prepare`, or else for human and mouse symbols the
            transcription factors, or else the variable genes.
        prior: A known network, as evidence.
        top: How many to list.
        seed: Of the resamples and shuffles.
        preparation: Keywords of `prepare`, for data as read.
    """
    top, rng = whole_number(top, "top", least=1), np.random.default_rng(whole_number(seed, "seed", least=0))
    dataset, gene, listed = _with_gene(as_dataset(data), gene, regulators, preparation or {})
    problem, study, cleaned, genes = as_ranked(dataset, expanded(listed))
    if gene not in problem.names:
        raise InputError(f'"{gene}" is constant in these samples, or a copy of another gene. Ask about another.')
    names, at = np.array(problem.names, object), problem.names.index(gene)
    allowed, notes = listed_regulators(problem, listed, selected=False)
    sources = np.flatnonzero(allowed & (names != gene))
    if not len(sources):
        raise InputError(f'No candidate but "{gene}" itself is in the data. List other regulators.')
    favour, known = np.ones(len(sources), np.float32), None
    if prior is not None:
        known = known_pairs(as_graph(prior), problem.names)
        weighed = Prior.of(known, problem.names, genes)
        favour, notes = weighed.weights(sources, np.full_like(sources, at)), [*notes, weighed.note()]

    candidates, target = genes.scores[sources], genes[np.array([at])]
    order, effect = _ranked(candidates, target, favour)
    best, correlation = order[:top], candidates[order[:top]] @ target.scores[0]
    shuffled = Genes(scores=rng.permuted(target.scores.repeat(SHUFFLES, 0), axis=1), values=target.values.copy())
    shuffled.take_out(cleaned.spent)
    luckiest = np.abs(shuffled.scores @ candidates.T).max(1)
    table = pd.DataFrame(
        {
            "regulator": names[sources[best]],
            "sign": np.sign(effect[:top]).astype(int),
            "correlation": correlation.astype(float),
            "stability": _stability(candidates, target, favour, rng)[best],
            "chance": (1 + (luckiest[:, None] >= np.abs(correlation)).sum(0)) / (1 + SHUFFLES),
        }
    )
    if study.kept.shape[1] > 1:
        left = unit_length(residual(genes.scores[[at, *sources[best]]].T.astype(float), study.kept))
        table["within_groups"] = left[:, 0] @ left[:, 1:]
    if known is not None:
        table["known"] = table["regulator"].isin(known.loc[known["target"] == gene, "source"])
    rows, shown = slice(None) if problem.rows is None else problem.rows, [at, *sources[best]]
    return GeneAnswer(
        gene=gene,
        table=table,
        values=pd.DataFrame(cleaned.values[:, shown], dataset.frame.index[rows], names[shown]),
        annotations=None if dataset.annotations is None else dataset.annotations.iloc[rows],
        summary=_summary(gene, table, len(sources), len(problem.values)),
        notes=(
            *_warnings(dataset, gene, listed, study.counts and not study.single_cells),
            *notes,
            *cleaned.notes(problem.names),
        ),
    )


def _with_gene(
    data: Dataset, gene: str, regulators: Sequence[str] | str | None, preparation: Preparation
) -> tuple[Dataset, str, list[str]]:
    """The prepared data, the gene in their spelling, and the candidates."""
    used = data.origin["preparation"].get("options", {}) if is_prepared(data) else preparation or {}
    given = regulators or used.get("regulators") or []
    listed = split_list(given) if isinstance(given, str) else list(given)
    if not is_prepared(data):
        symbols = data.genes is not None and (data.genes.shape[1] or used.get("symbols"))
        if not symbols:
            _spelled(gene, data, "")
        others = used.get("genes") or []
        top = used.get("top_genes") or (None if others else DEFAULT_TOP_GENES)
        asked = [gene, *(split_list(others) if isinstance(others, str) else others)]
        data = prepared(data, used, genes=asked, top_genes=top, regulators=listed or [SHIPPED_LIST])
    if not listed and has_transcription_factors(data.variables):
        listed = [SHIPPED_LIST]
    return data, _spelled(gene, data, " If preparing left it out, ask with the data as read."), listed


def _spelled(gene: str, data: Dataset, advice: str) -> str:
    ids = {} if data.genes is None or "id" not in data.genes else dict(zip(data.genes["id"], data.frame, strict=True))
    if found := match_names([gene], data.variables).get(gene) or (is_prepared(data) and ids.get(gene)):
        return str(found)
    close = get_close_matches(gene, data.variables, 1, 0.75)
    raise InputError(f'The data have no gene "{gene}".' + (f' Did you mean "{close[0]}"?' if close else "") + advice)


def _ranked(candidates: np.ndarray, target: Genes, favour: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best candidates' positions, and their slopes."""
    evidence = select(candidates, target, favour[None])
    order = np.argsort(-evidence.explained[0] * favour[evidence.source[0]], kind="stable")
    return evidence.source[0, order], evidence.effect[0, order]


def _stability(candidates: np.ndarray, target: Genes, favour: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    samples, wins = candidates.shape[1], np.zeros(len(candidates))
    for _ in range(RESAMPLES):
        rows = rng.permutation(samples)[: min(round(RESAMPLED_SHARE * samples), MOST_RESAMPLED)]
        own = unit_length(target.scores[0, rows])[None]
        part = unit_length(candidates[:, rows].T).T
        wins[_ranked(part, Genes(scores=own, values=own), favour)[0][:LEADERS]] += 1
    return wins / RESAMPLES


def _summary(gene: str, table: pd.DataFrame, candidates: int, samples: int) -> str:
    clear = table[table["chance"] <= LEVEL]
    if clear.empty:
        return (
            f"None of the {counted(candidates, 'candidate')} follows {gene} more closely than chance would allow in "
            f"{counted(samples, 'sample')}. The table lists the nearest, as guesses."
        )
    best = clear.iloc[0]
    said = (
        f"{gene} {'rises' if best['sign'] > 0 else 'falls'} with {best['regulator']}, beyond chance among "
        f"{counted(candidates, 'candidate')}. It is among the best three in {best['stability']:.0%} of resamples"
    )
    said += "." if best["stability"] >= STABLE else ", so these samples cannot single it out."
    if abs(best.get("within_groups", 1)) < abs(best["correlation"]) / 2:
        said += " Most of that lies between the groups, so both may only be responding to the treatment."
    return said


def _warnings(data: Dataset, gene: str, listed: list[str], bulk_counts: bool) -> list[str]:
    notes = ["Varying together makes a pair worth an experiment. It does not show binding, nor which acts on which."]
    if listed == [SHIPPED_LIST]:
        notes.append("The candidates are the expressed transcription factors of the Gene Ontology (GO:0003700).")
    if bulk_counts and (reads := data.original_frame()[gene].mean()) < FEWEST_READS:
        notes.append(f'"{gene}" averages {reads:.1f} reads, so it varies mostly by the chance of counting.')
    return notes
