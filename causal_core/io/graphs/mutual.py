"""Tell a CPDAG's lines, which many tools list in both directions, from feedback."""

from dataclasses import replace

from causal_core.errors import counted
from causal_core.graphs.equivalence import Pdag, cpdag, extend
from causal_core.graphs.graph import Graph


def read_mutual_pairs(graph: Graph, *, likely_lines: bool = False) -> Graph:
    """They are lines if the graph is then exactly a CPDAG, which a network with feedback hardly ever is.

    With `likely_lines`, it is enough that no cycle remains.
    """
    place = {edge: position for position, edge in enumerate(graph.edges)}
    lines = frozenset((a, b) for a, b in graph.edges if place.get((b, a), -1) > place[a, b])
    if not lines or graph.lags:
        return graph
    pairs = f"{counted(len(lines), 'pair')} listed in both directions"
    pattern = replace(graph.with_edges((a, b) for a, b in graph.edges if (b, a) not in lines), undirected=lines)
    arrows = pattern.with_edges(edge for edge in pattern.edges if edge not in lines)
    if graph.signs or arrows.find_cycle() or not (likely_lines or _is_cpdag(pattern)):
        return replace(graph, notes=(*graph.notes, f'Read {pairs} as feedback. For a line, write "A -- B".'))
    read = graph.notes[0].replace(counted(len(graph.edges), "edge"), counted(len(pattern.edges), "edge"), 1)
    note = f'Read {pairs} as lines, as in a CPDAG. For feedback, write "A -> B" and "B -> A".'
    return replace(pattern, notes=(read, *graph.notes[1:], note))


def _is_cpdag(pattern: Graph) -> bool:
    dag, consistent = extend(Pdag.of(pattern))
    return consistent and {*map(frozenset, cpdag(dag).undirected)} == {*map(frozenset, pattern.undirected)}
