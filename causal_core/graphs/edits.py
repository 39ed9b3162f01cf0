"""A result as the user wants it: without its least confident edges, or edited by hand."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from causal_core.errors import InputError
from causal_core.graphs.equivalence import Pdag, extend
from causal_core.graphs.graph import Edge, graph_from_table
from causal_core.graphs.paths import shortest_path
from causal_core.graphs.result import EdgeRow, Result, edge_rows, edge_table, hidden_table


def at_threshold(result: Result, threshold: float) -> Result:
    """Only the edges with at least this confidence."""
    kept = result.edges["confidence"] >= threshold
    return result if kept.all() else replace(result, edges=result.edges[kept].reset_index(drop=True))


def edits_of(result: Result) -> dict[Edge, str]:
    """The last thing that the user did to each edge: "added", "removed", "directed", "answered" or "followed"."""
    table = result.details.get("edits")
    return {} if table is None else {(source, target): edit for source, target, edit in table.to_numpy()}


def remove_edge(result: Result, source: str, target: str) -> Result:
    """Without the edge between the two, at any lag. Of a feedback loop, only source → target goes."""
    rows = edge_rows(result.edges)
    listed = {row.edge for row in rows}
    edge = (source, target) if (source, target) in listed else (target, source)
    if edge not in listed:
        raise InputError(f'There is no edge between "{source}" and "{target}".')
    return _edited(result, [row for row in rows if row.edge != edge], {edge: "removed"})


def reverse_edge(result: Result, source: str, target: str, threshold: float = 0.0) -> Result:
    if {(source, target), (target, source)}.isdisjoint(result.graph.same_step().edges):
        raise InputError(f'There is no edge between "{source}" and "{target}" within one step, so none to reverse.')
    return add_edge(result, target, source, threshold)


def add_edge(result: Result, source: str, target: str, threshold: float = 0.0) -> Result:
    """With the arrow source → target. A new edge has confidence 1, and one that was there keeps its own.

    The user does not see the edges below `threshold`, so such an arrow becomes a line rather than be in the way.
    """
    _check_variables(result, [source, target])
    if source == target:
        raise InputError(f'An edge from "{source}" to itself would be a cycle. Choose another variable.')
    rows = edge_rows(result.edges)
    lagged, now = [row for row in rows if row.lag], {row.edge: row for row in rows if not row.lag}
    old = now.pop((source, target), None) or now.pop((target, source), None)
    seen = old if old and old.confidence >= threshold else None
    for least in (threshold, 0.0):
        while back := _path(result, now, least, target, source):
            weakest = min((now[edge] for edge in pairwise(back)), key=lambda row: row.confidence)
            if weakest.confidence >= threshold:
                cycle = " → ".join([source, *back])
                raise InputError(f"That would close the cycle {cycle}. Remove or reverse another of its edges first.")
            now[weakest.edge] = weakest._replace(directed=False, direction=0.5)
    now[source, target] = EdgeRow(source, target, True, seen.confidence if seen else 1.0, 1.0, old.sign if old else 0)
    rows = [*_acyclic(list(now.values()), result), *lagged]
    return _edited(result, rows, {(source, target): "directed" if seen else "added"})


def direct_lines(result: Result, arrows: Mapping[Edge, float], edit: str) -> Result:
    """With these same-step lines as arrows, each at the given probability. They must close no cycle of arrows."""
    rows = edge_rows(result.edges)
    now = [row.turned() if row.edge[::-1] in arrows else row for row in rows if not row.lag]
    now = [row._replace(directed=True, direction=arrows[row.edge]) if row.edge in arrows else row for row in now]
    return _edited(result, [*_acyclic(now, result), *(row for row in rows if row.lag)], dict.fromkeys(arrows, edit))


def add_hidden(result: Result, name: str, signs: Mapping[str, int], values: pd.Series) -> Result:
    """With a hidden cause of the variables in `signs`. `values` is its estimate, by each row's position."""
    _check_variables(result, list(signs))
    if len(signs) < 2:
        raise InputError("A hidden cause acts on two or more variables. Choose another one too.")
    name = _free_name(result, name)
    links = [*result.hidden.itertuples(index=False, name=None), *((name, *link) for link in signs.items())]
    known = [result.details["hidden values"]] if "hidden values" in result.details else []
    return _with_hidden(result, hidden_table(links), pd.concat([*known, values.to_frame(name)], axis=1))


def remove_hidden(result: Result, cause: str) -> Result:
    _check_hidden(result, cause)
    values = result.details.get("hidden values", pd.DataFrame()).drop(columns=cause, errors="ignore")
    return _with_hidden(result, result.hidden[result.hidden["cause"] != cause].reset_index(drop=True), values)


def rename_hidden(result: Result, cause: str, name: str) -> Result:
    _check_hidden(result, cause)
    names = {cause: _free_name(result, name)}
    values = result.details.get("hidden values", pd.DataFrame()).rename(columns=names)
    return _with_hidden(result, result.hidden.replace({"cause": names}), values)


def _with_hidden(result: Result, links: pd.DataFrame, values: pd.DataFrame) -> Result:
    details = {name: table for name, table in result.details.items() if name != "hidden values"}
    details |= {"hidden values": values} if len(values.columns) else {}
    return _edited(replace(result, hidden=links, details=details), edge_rows(result.edges), {})


def _edited(result: Result, rows: list[EdgeRow], edits: Mapping[Edge, str]) -> Result:
    earlier = {edge: edit for edge, edit in edits_of(result).items() if edge not in edits and edge[::-1] not in edits}
    table = pd.DataFrame(
        [(*edge, edit) for edge, edit in {**earlier, **edits}.items()], None, ["source", "target", "edit"]
    )
    return replace(result, edges=edge_table(rows), edited=True, details={**result.details, "edits": table})


def _path(result: Result, rows: Mapping[Edge, EdgeRow], least: float, start: str, end: str) -> list[str]:
    """Along the arrows that are at least this confident."""
    pdag = Pdag(result.nodes, (edge for edge, row in rows.items() if row.directed and row.confidence >= least))
    return shortest_path({node: sorted(children) for node, children in pdag.children.items()}, start, end)


def _acyclic(rows: list[EdgeRow], result: Result) -> list[EdgeRow]:
    """Where only plain lines close a cycle, they are listed in another direction."""
    graph = graph_from_table(edge_table(rows), result.nodes)
    if not graph.find_cycle():
        return rows
    listed = set(extend(Pdag.of(graph))[0].edges)
    return [row if row.edge in listed else row.turned()._replace(direction=0.5) for row in rows]


def _check_variables(result: Result, names: list[str]) -> None:
    for name in names:
        if name not in result.nodes:
            raise InputError(f'There is no variable "{name}". Choose one of this data set.')


def _check_hidden(result: Result, cause: str) -> None:
    if cause not in result.graph.hidden:
        raise InputError(f'This graph has no hidden cause "{cause}".')


def _free_name(result: Result, name: str) -> str:
    if not (name := name.strip()):
        raise InputError("A hidden cause needs a name.")
    if name in result.nodes or name in result.graph.hidden:
        raise InputError(f'The graph already has "{name}". Choose another name.')
    return name
