"""From data and a graph to a model."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.errors import listed, quoted
from causal_core.generate.bounds import Bounds, find_bounds
from causal_core.generate.conditions import CONDITION, Conditions
from causal_core.generate.derived import Formula, Recoding, find_derived
from causal_core.generate.fitting import Variable, fit_variables
from causal_core.generate.hidden import draw_hidden
from causal_core.generate.model import Model
from causal_core.generate.structure import admissible_dag, alternative_dags
from causal_core.generate.training_data import TrainingData, training_data
from causal_core.graphs.equivalence import Pdag
from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.graphs.result import Result
from causal_core.jobs.compute import choose_device
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.names import match_names
from causal_core.options import whole_number

MOST_FOR_RULES = 300
"""Wider tables are not searched for sums and inequalities."""


def fit_model(
    data: DataLike, graph: GraphLike, *, seed: int = 0, device: str = "auto", progress: OnProgress | None = None
) -> Model:
    """Learn how each variable follows from its parents, so that `Model.sample` can draw new rows.

    Args:
        data: A `Dataset` or a pandas DataFrame, with a row for each sample.
        graph: A `Result`, a `Graph`, a networkx DiGraph or a table of edges. It may have lines, but no cycle.
        seed: The same seed gives the same model on the same device.
        device: "auto", "cuda", "mps" or "cpu": where the diffusions are trained.
        progress: Is called now and then with an object that has `fraction` and `message`.
    """
    seed, dataset = whole_number(seed, "seed", least=0), as_dataset(data)
    device = choose_device(device, small=True)  # Each denoiser is one small solve.
    table, names, given = training_data(dataset, seed), dataset.variables, as_graph(graph)
    given = given.renamed(match_names(given.nodes, names))
    dag, derived, bounds = _with_rules(dataset, table, given)
    hidden_values = draw_hidden(
        table, replace(dag, edges=_with_condition(dag, table)), _guesses(graph, table), np.random.default_rng(seed)
    )
    table = table.with_columns(hidden_values)
    families = {name: parents for name, parents in _families(dag, table).items() if name not in derived}
    conditions = Conditions.of(dataset)
    described = [*names, *(conditions.cells if conditions else ())]
    return Model(
        graph=dag,
        columns={name: table.columns[name] for name in names},
        variables=fit_variables(table, families, seed, device, progress or ignore_progress),
        derived=derived,
        bounds=bounds,
        conditions=conditions,
        perturbed=_fit_perturbed(table, families, conditions, seed, device) if conditions else {},
        hidden_values=hidden_values,
        header=tuple(dict.fromkeys([*filter(described.__contains__, dataset.frame), *described])),
        notes=(*table.notes, *_notes(given, dag, derived, bounds)),
        seed=seed,
        device=device,
        source=(dataset, graph),
    )


def fit_alternatives(
    model: Model, data: DataLike, causes: Collection[str], progress: OnProgress = ignore_progress
) -> list[Model]:
    """A model for each other admissible direction of the plain lines at `causes`. Unchanged variables are shared."""
    table = training_data(as_dataset(data), model.seed).with_columns(model.hidden_values)
    dags, before, models = alternative_dags(model.graph, causes)[0], _families(model.graph, table), []
    for done, other in enumerate(dags):
        progress(Progress(done / len(dags), f"Direction {done + 1} of {len(dags)}"))
        dag = replace(other, hidden=model.graph.hidden)
        changed = {
            name: own for name, own in _families(dag, table).items() if own != before[name] and name in model.variables
        }
        refitted = fit_variables(table, changed, model.seed, model.device, ignore_progress)
        models.append(replace(model, graph=dag, variables={**model.variables, **refitted}))
    return models


def _with_rules(
    data: Dataset, table: TrainingData, given: Graph
) -> tuple[Graph, dict[str, Formula | Recoding], Bounds]:
    """The DAG to fit, with the edges that the data's own rules need, and those rules."""
    names = data.variables
    dag = admissible_dag(given.same_step(), names)
    pattern, derived, bounds = Pdag(names, dag.edges), dict[str, Formula | Recoding](), Bounds({})
    if len(names) <= MOST_FOR_RULES and not data.is_expression:
        measured = replace(table, columns={name: table.columns[name] for name in names})
        derived = find_derived(measured, pattern)
        bounds = find_bounds(measured, pattern, derived)
    edges = tuple(pattern.arrows())
    lines = frozenset(edge for edge in dag.undirected.intersection(edges) if edge[1] not in derived)
    hidden = {}
    for cause, children in given.subgraph(names).hidden.items():
        acted_on = [part for child in children for part in (derived[child].parents if child in derived else [child])]
        hidden[cause] = tuple(name for name in dict.fromkeys(acted_on) if name not in derived)
    return (
        Graph(tuple(names), edges, lines, hidden={cause: own for cause, own in hidden.items() if own}),
        derived,
        bounds,
    )


def _with_condition(dag: Graph, table: TrainingData) -> tuple[tuple[str, str], ...]:
    return (*dag.edges, *((CONDITION, name) for name in dag.nodes if CONDITION in table.columns))


def _families(dag: Graph, table: TrainingData) -> dict[str, list[str]]:
    whole = replace(dag, edges=_with_condition(dag, table)).with_hidden_nodes()
    return {name: sorted(parents) for name, parents in whole.parents.items()}


def _guesses(graph: GraphLike, table: TrainingData) -> dict[str, np.ndarray]:
    """The hidden causes' values as the method estimated them."""
    if not isinstance(graph, Result) or "hidden values" not in graph.details:
        return {}
    values = graph.details["hidden values"].reindex(table.positions)
    return {str(cause): own.to_numpy(float) for cause, own in values.items() if own.notna().any()}


def _fit_perturbed(
    table: TrainingData, families: Mapping[str, list[str]], conditions: Conditions, seed: int, device: str
) -> dict[int, dict[str, Variable]]:
    fitted = {}
    for code, targets in conditions.targets.items():
        own = {
            name: [parent for parent in families[name] if parent != CONDITION] for name in targets if name in families
        }
        within = replace(table, skipped=dict.fromkeys(own, table.values[CONDITION] != code))
        fitted[code] = fit_variables(within, own, seed, device, ignore_progress)
    return fitted


def _notes(given: Graph, dag: Graph, derived: Mapping[str, Formula | Recoding], bounds: Bounds) -> list[str]:
    notes = []
    ruled = {end for edge in (*dag.edges, *dag.hidden_links) for end in edge}
    if absent := [name for name in dag.nodes if name not in given.parents and name not in ruled]:
        notes.append(f"The graph does not mention {quoted(absent)}. Each is drawn independently of the rest.")
    if dag.undirected:
        chosen = quoted(f"{source} → {target}" for source, target in sorted(dag.undirected))
        notes.append(f"The graph leaves some directions open. The model uses {chosen}.")
    if given.lags:
        notes.append("Each row is drawn on its own, so edges with a lag play no part.")
    if dag.hidden:
        notes.append(f"Hidden causes are drawn too, and left out of the rows: {quoted(dag.hidden)}.")
    if derived:
        formulas = listed(f'"{name}" from {quoted(rule.parents, 4)}' for name, rule in derived.items())
        notes.append(f"Computed as in the data: {formulas}.")
    if bounds.inequalities:
        rules = (f"{a}{f' + {gap:g}' * bool(gap)} ≤ {b}" for a, b, gap in bounds.inequalities)
        notes.append(f"Kept in every row, as in the data: {quoted(rules)}.")
    return notes
