"""Look at the data, run what suits them, and say why."""

from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.graphs.paths import parents_in
from causal_core.graphs.result import edge_rows, edge_table
from causal_core.methods.auto.marginal import MarginalLikelihood
from causal_core.methods.auto.options import AutoOptions
from causal_core.methods.auto.overlooked import with_overlooked
from causal_core.methods.auto.suitability import suits_regulators
from causal_core.methods.d3pm.options import estimate_seconds
from causal_core.methods.directions.families import Families
from causal_core.methods.order import method as order
from causal_core.methods.order.options import OrderOptions
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.registry import METHODS
from causal_core.methods.settle import settled_dag
from causal_core.stats.orientation import likeliest_equivalent
from causal_core.stats.transforms import normal_scores, thinned

MOST_VARIABLES_FOR_PAIRE = 200
MOST_GENES_FOR_A_SEARCH = 1000
MOST_SECONDS_FOR_D3PM = 120
FEWEST_ROWS_FOR_PAIRE = 50
FEWEST_ROWS_TO_COMPARE = 150
"""With fewer, likelihoods cannot tell the methods' graphs apart."""
MISFITTING = 0.2
"""The share of variables at which added noise may fail before the search's graph is distrusted."""
MOST_CHECKED = 30
FEW_PAIRS = 3
UNEVEN = 0.06
"""Added noise gives an unevenness below 0.04, even under curves that splines fit badly."""
FAR_AHEAD, FAR_BEHIND = 0.025, -0.3
"""Of `MarginalLikelihood.lead`. They lie between what additive and joint effects gave in simulations."""
CLEAR_SAVING = 100


def run(problem: Problem, options: AutoOptions) -> Estimate:
    rows, variables = problem.values.shape
    if problem.past:
        return _searched(problem, order.best_fit(problem, OrderOptions()), "the rows are a series")
    if suits_regulators(rows, variables, problem.expression) and not problem.levels.any():
        return _for_genes(problem)
    if variables > METHODS["order"].max_variables:
        raise InputError(
            f"Past {METHODS['order'].max_variables:,} variables only Regulators can run, and it needs 20 rows and no "
            "categories. Select fewer variables."
        )
    fit = order.best_fit(_within(problem, 0, 0.3), OrderOptions())
    # PAIRE reads all rows alike, so it cannot leave out those in which a variable was perturbed.
    may_ask_paire = rows >= FEWEST_ROWS_FOR_PAIRE and variables <= MOST_VARIABLES_FOR_PAIRE and not problem.perturbed
    may_compare = rows >= FEWEST_ROWS_TO_COMPARE
    if problem.levels.all():
        searched = _searched(problem, fit, "every column holds categories")
        return _for_categories(problem, fit, searched) if may_ask_paire and may_compare else searched
    if not problem.straight and _misfits(problem, fit):
        because = "a sum of effects plus noise does not fit these columns"
        if may_ask_paire:
            paire, searched = _run("paire", _within(problem, 0.3, 1)), _searched(problem, fit, because)
            return _chosen("paire", with_overlooked(problem, paire, searched), because)
        return _on_ranks(problem, because)
    if problem.levels.any():
        return _searched(problem, fit, "the columns mix numbers and categories")
    if fit.splines == 1:
        return _searched(problem, fit, "curves fit no better")
    searched = _searched(problem, fit, "curves fit better than lines")
    if not may_compare:
        return searched
    return _for_curves(problem, fit, searched) if may_ask_paire else _try_d3pm(problem) or searched


def _misfits(problem: Problem, fit: order.Searched) -> bool:
    """Whether counts, levels, floors or skew leave the search's noise dependent on its causes.

    Splines then buy their fit with false edges. Smooth columns under curves are left to `_for_curves`.
    """
    families, dag = Families(problem, 1000), fit.dag
    if fit.splines > 1 and not problem.ranked and all(families.column(j).is_smooth for j in range(len(dag))):
        return False
    children = thinned(np.flatnonzero(dag.any(0)), MOST_CHECKED).tolist() if dag.any() else []
    failures = sum(not families.fits_added_noise(j, parents_in(dag, j)) for j in children)
    return failures > MISFITTING * len(children)


def _on_ranks(problem: Problem, because: str) -> Estimate:
    """Straight lines between normal scores, which chance bends cannot lead astray."""
    levels = problem.levels * np.isin(problem.names, problem.nominal)
    values = np.where(levels > 0, problem.values, normal_scores(problem.values))
    ranks = _within(replace(problem, values=values, levels=levels), 0.3, 1)
    return _chosen("order", order.run(ranks, OrderOptions(effects="linear")), because + ", so it used their ranks")


def _within(problem: Problem, start: float, end: float) -> Problem:
    """The problem, reporting its progress as one stretch of the whole."""
    return replace(
        problem, progress=lambda now: problem.progress(replace(now, fraction=start + now.fraction * (end - start)))
    )


def _run(name: str, problem: Problem) -> Estimate:
    estimate: Estimate = resolve_name(METHODS[name].run)(problem, METHODS[name].options_class())
    return estimate


def _chosen(name: str, estimate: Estimate, because: str) -> Estimate:
    return replace(
        estimate, chosen=name, notes=(f"Auto chose {METHODS[name].label}, because {because}.", *estimate.notes)
    )


def _searched(problem: Problem, fit: order.Searched, because: str) -> Estimate:
    note = f"Auto chose the order search with {order.describe(problem, fit)}, because {because}."
    return replace(order.as_estimate(problem, fit, note), chosen="order")


def _for_genes(problem: Problem) -> Estimate:
    because = "there are few samples for so many variables, and then a ranking says more than one graph"
    if len(problem.names) > MOST_GENES_FOR_A_SEARCH:
        return _chosen("regulators", _run("regulators", problem), because)
    ranked = _run("regulators", _within(problem, 0, 0.5))
    graph = order.run(_within(problem, 0.5, 1), OrderOptions())
    notes = ("The graph comes from the order search, which tells direct from indirect links.", *graph.notes)
    return _chosen("regulators", replace(ranked, edges=graph.edges, notes=notes, keeps_arrows=False), because)


def _for_categories(problem: Problem, fit: order.Searched, searched: Estimate) -> Estimate:
    """Full tables spend too many rows on a variable whose many parents act separately."""
    paire = _run("paire", _within(problem, 0.3, 1))
    if MarginalLikelihood(problem).lead(settled_dag(paire.edges, problem.names), fit.dag) <= 0:
        return replace(searched, belief=paire.belief)
    return _chosen("paire", paire, "every column holds categories, and its graph predicts them best")


def _for_curves(problem: Problem, fit: order.Searched, searched: Estimate) -> Estimate:
    likelihood = MarginalLikelihood(problem)
    uneven = likelihood.unevenness(fit.dag) > UNEVEN
    if uneven and fit.changed_pairs <= FEW_PAIRS:
        # Uneven noise cannot have bought the search many false edges.
        return searched
    paire = _run("paire", _within(problem, 0.3, 0.4))
    dag = likeliest_equivalent(
        settled_dag(paire.edges, problem.names), problem.decided(), problem.allowed(), likelihood.cost
    )
    joint = _chosen("paire", _as_dag(problem, paire, dag), "effects are curved, and its graph predicts the data best")
    lead, searched = likelihood.lead(dag, fit.dag), replace(searched, belief=paire.belief)
    if lead > FAR_AHEAD:
        return joint
    if uneven:
        # A likelihood that takes noise to be even buys its fit with false edges, so its lead counts for little.
        because = "effects are curved and the noise varies with the causes, which misleads the other methods"
        return joint if lead > 0 else _chosen("paire", paire, because) if lead > FAR_BEHIND else searched
    rival = _try_d3pm(problem) or searched
    saving = likelihood.lead(dag, settled_dag(rival.edges, problem.names)) * likelihood.values.size if lead > 0 else 0
    return joint if saving > CLEAR_SAVING else replace(rival, belief=paire.belief)


def _try_d3pm(problem: Problem) -> Estimate | None:
    if estimate_seconds(*problem.values.shape) > MOST_SECONDS_FOR_D3PM:
        return None
    return _chosen("d3pm", _run("d3pm", _within(problem, 0.4, 1)), "effects are smooth curves with noise added")


def _as_dag(problem: Problem, estimate: Estimate, dag: np.ndarray) -> Estimate:
    """The same pairs, listed as the DAG has them."""
    listed = set(Graph.from_matrix(dag, problem.names).edges)
    rows = [row if row.edge in listed else row.turned() for row in edge_rows(estimate.edges)]
    return replace(estimate, edges=edge_table(row._replace(directed=True) for row in rows))
