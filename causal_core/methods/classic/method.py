"""PC, FCI, GES and GIES from the andrey library, with the test or score that suits the column types."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import andrey
import numpy as np
import pandas as pd

from causal_core.errors import InputError
from causal_core.graphs.latent import cause_names
from causal_core.graphs.result import edge_rows, edge_table, hidden_table
from causal_core.jobs.progress import Progress
from causal_core.methods.classic.options import GesOptions, PcOptions
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.settle import settled_dag
from causal_core.methods.weighing import weigh_edges
from causal_core.stats.transforms import unit_length

USUAL_ALPHA = 0.01
LEANING = 0.75
"""The `direction` of A o-> B: B does not cause A, but either A or a hidden cause may act on B."""


def run_pc(problem: Problem, options: PcOptions) -> Estimate:
    return _test_pairs("PC", andrey.pc, problem, options)


def run_fci(problem: Problem, options: PcOptions) -> Estimate:
    return _test_pairs("FCI", andrey.fci, problem, options)


def _test_pairs(label: str, method: Callable[..., Any], problem: Problem, options: PcOptions) -> Estimate:
    variables = len(problem.names)
    alpha, notes = options.alpha or USUAL_ALPHA, []
    if options.alpha is None and _is_wide(problem):
        alpha = min(alpha, 2 / variables**2)
        notes.append(f"Tested at the level {alpha:.1g}: with so few rows per variable, 0.01 lets chance edges through.")
    test = _by_types(problem, numbers="student_t", categories="gsq", mixed="degen_gauss")
    return _run(label, method, problem, notes, alpha=alpha, indep_test=test, max_depth=options.depth)


def run_ges(problem: Problem, options: GesOptions) -> Estimate:
    rows, variables = problem.values.shape
    penalty, notes = options.penalty or 1.0, []
    if options.penalty is None and _is_wide(problem):
        penalty = 1 + 4 * np.log(variables) / np.log(rows)
        notes.append(
            f"Raised the penalty to {penalty:.1f}: with so few rows per variable, BIC lets chance edges through."
        )
    if problem.usable is not None:
        notes.append("Ran GIES, which takes each target to be cut off from its causes, and all else to be unchanged.")
        return _run("GIES", andrey.gies, problem, notes, interventions=~problem.usable, lambda_value=penalty)
    score = _by_types(problem, numbers="BIC", categories="BDeu", mixed="degen_gauss")
    most_parents = None if problem.required is not None or not _is_wide(problem) else rows // 4
    settings = {"score_func": f"local_score_{score}", "lambda_value": penalty, "max_parents": most_parents}
    return _run("GES", andrey.ges, problem, notes, **settings)


def _is_wide(problem: Problem) -> bool:
    return 2 * len(problem.names) > len(problem.values)


def _by_types(problem: Problem, numbers: str, categories: str, mixed: str) -> str:
    return categories if problem.levels.all() else mixed if problem.levels.any() else numbers


def _run(label: str, method: Callable[..., Any], problem: Problem, notes: list[str], **settings: Any) -> Estimate:
    problem.progress(Progress(0.1, f"Running {label}"))
    values = np.where(problem.levels > 0, problem.values, unit_length(problem.values))
    if problem.levels.any() and not problem.levels.all():
        settings["categorical"] = np.flatnonzero(problem.levels).tolist()
    try:
        found = _with_knowledge(method, values, problem, settings)
    except (ValueError, np.linalg.LinAlgError) as error:
        raise InputError(f'{label} cannot run on these data. Use the method "auto". It reported: {error}') from error
    marks, edges = np.zeros((len(problem.names),) * 2, bool), found.structure.oriented_edges(index=True)
    for source, target, kind in edges:
        marks[source, target], marks[target, source] = kind != "bidirected", kind not in ("directed", "bidirected")
    # Neither method weighs its edges, so each is weighed in one DAG that agrees with the answer.
    plain = Estimate.from_matrices(problem.names, marks, marks * 1.0, marks * 1.0)
    dag = settled_dag(plain.edges, problem.names)
    estimate = weigh_edges(problem, problem.score(), dag, marks, notes=tuple(notes), keeps_arrows=True)
    return _with_open_marks(estimate, problem, edges) if label == "FCI" else estimate


def _with_open_marks(estimate: Estimate, problem: Problem, edges: list[tuple[int, int, str]]) -> Estimate:
    """A <-> B becomes a hidden cause of the two, and A o-> B a line that leans from A to B."""
    kinds = {(problem.names[source], problem.names[target]): kind for source, target, kind in edges}
    pairs = [pair for pair, kind in kinds.items() if kind == "bidirected"]
    names = cause_names(problem.names, len(pairs))
    leaning = {pair for pair, kind in kinds.items() if kind == "partially_directed"}
    rows = [row.turned() if row.edge[::-1] in leaning else row for row in edge_rows(estimate.edges)]
    rows = [row._replace(direction=LEANING) if row.edge in leaning else row for row in rows]
    reasons = [
        (*row.edge, 0, "collider" if row.directed else "hidden" if row.edge in leaning else "equivalent")
        for row in rows
    ]
    note = "FCI's A <-> B is drawn as a hidden cause of the two, and an edge with a circle mark as a line."
    return replace(
        estimate,
        edges=edge_table(rows),
        hidden=hidden_table((name, child, 0) for name, pair in zip(names, pairs, strict=True) for child in pair),
        notes=(*estimate.notes, note),
        details={"directions": pd.DataFrame(reasons, columns=["source", "target", "lag", "reason"])},
    )


def _with_knowledge(method: Callable[..., Any], values: np.ndarray, problem: Problem, settings: dict[str, Any]) -> Any:
    """PC or FCI gives up when knowledge turns its edges into a cycle. Then it runs without, and `settle` applies it."""
    with warnings.catch_warnings(action="ignore"):
        if problem.forbidden is not None and problem.required is not None:
            forbidden = problem.forbidden & ~np.eye(len(problem.names), dtype=bool)
            known = andrey.Knowledge(
                forbidden=np.argwhere(forbidden).tolist(), required=np.argwhere(problem.required).tolist()
            )
            try:
                return method(values, knowledge=known, **settings)
            except ValueError as error:
                if "cycle" not in str(error):
                    raise
        return method(values, **settings)
