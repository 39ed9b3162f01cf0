"""The one step that turns any method's answer into a DAG that obeys the user's knowledge."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from causal_core.errors import counted
from causal_core.graphs.equivalence import Pdag, extend
from causal_core.graphs.graph import Edge, Graph, as_graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import ARROW, EdgeRow, edge_rows, edge_table, surest_first


def settle(
    edges: pd.DataFrame, names: Sequence[str], knowledge: Knowledge | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Undirect the weakest arrow of each cycle, then list every line its likelier way, or else an admissible one."""
    knowledge = knowledge or Knowledge()
    every = edge_rows(edges)
    rows = [row for row in every if not row.lag]
    pdag, arrows, dropped = _apply_knowledge(rows, names, knowledge)
    notes = []
    if dropped:
        notes.append(f"Left out {counted(dropped, 'edge')} that prior knowledge rules out in both directions.")
    if undirected := _add_arrows(pdag, arrows):
        notes.append(f"Left {counted(undirected, 'edge')} undirected, each the weakest arrow of a cycle.")
    drawn = set(pdag.arrows())
    leaning = sorted((row for row in rows if not row.directed and row.direction > 0.5), key=lambda row: -row.direction)
    _add_arrows(pdag, [row.edge for row in leaning if row.target in pdag.neighbours[row.source]])
    graph, consistent = extend(pdag)
    if not consistent and not leaning:
        notes.append("No DAG has exactly the v-structures found, so the undirected edges follow a causal order.")
    given = {edge: EdgeRow(*edge) for edge in knowledge.required}
    given = {way.edge: way for row in rows for way in (row, row.turned())} | given
    lagged = [row for row in every if row.lag and knowledge.allows(*row.edge)]
    settled = [_as_settled(given[edge], edge in drawn, knowledge) for edge in graph.edges]
    return edge_table(settled + lagged), notes


def _as_settled(row: EdgeRow, directed: bool, knowledge: Knowledge) -> EdgeRow:
    if not knowledge.allows(row.target, row.source):
        return row._replace(directed=True, direction=1.0)
    # A line that had to be turned, or an arrow that closed a cycle, has no likelier way any more.
    return row._replace(directed=directed, direction=row.direction if directed or 0.5 < row.direction < ARROW else 0.5)


def settled_dag(edges: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """One DAG that agrees with a method's edges, as a matrix."""
    return as_graph(settle(edges, names)[0]).to_matrix(names)


def _apply_knowledge(rows: list[EdgeRow], names: Sequence[str], knowledge: Knowledge) -> tuple[Pdag, list[Edge], int]:
    """A graph with the arrows that knowledge decides, the other arrows (strongest first), and the pairs ruled out."""
    pdag, arrows, dropped = Pdag(names, knowledge.required), [], 0
    for a, b, directed, *_ in sorted(rows, key=surest_first):
        if pdag.adjacent(a, b):
            continue
        ways = [way for way in ((a, b), (b, a)) if knowledge.allows(*way)]
        if len(ways) == 2:
            pdag.undirect(a, b)
            arrows += [(a, b)] if directed else []
        elif ways and not pdag.reaches(*ways[0][::-1]):
            pdag.orient(*ways[0])
        else:
            dropped += 1
    return pdag, arrows, dropped


def _add_arrows(pdag: Pdag, arrows: list[Edge]) -> int:
    """Orient the arrows in turn, and count those left as lines because they would close a cycle."""
    may_cycle = Graph.from_edges(pdag.arrows() + arrows).find_cycle() is not None
    skipped = 0
    for source, target in arrows:
        if may_cycle and pdag.reaches(target, source):
            skipped += 1
        else:
            pdag.orient(source, target)
    return skipped
