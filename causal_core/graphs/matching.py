"""Match the names in a true graph to the names of a data set."""

from collections.abc import Iterable, Sequence

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Edge, Graph, GraphLike, as_graph
from causal_core.names import match_names


def match_truth(truth: GraphLike, names: Iterable[str]) -> Graph:
    """The truth over exactly `names`, with a note on each name that was respelled, left out or added."""
    graph, names = as_graph(truth), tuple(names)
    spelling = match_names(graph.nodes, names)
    if graph.nodes and names and not spelling:
        raise InputError(
            f"The true graph and the data share no variable. The graph names {quoted(graph.nodes, 4)}; "
            f"the data has {quoted(names, 4)}. Use the same names in both."
        )

    def respell(edges: Iterable[Edge]) -> list[Edge]:
        return [(spelling[a], spelling[b]) for a, b in edges if a in spelling and b in spelling]

    notes = dict.fromkeys([*graph.notes, *_describe(graph, names, spelling)])
    return Graph.from_edges(respell(graph.edges), names, respell(graph.undirected), notes)


def _describe(graph: Graph, names: Sequence[str], spelling: dict[str, str]) -> list[str]:
    notes = []
    if respelled := [old for old, new in spelling.items() if old != new]:
        notes.append(
            f"Matched {counted(len(respelled), 'name')} by ignoring case and surrounding spaces, "
            f'such as "{respelled[0]}" to "{spelling[respelled[0]]}".'
        )
    if foreign := [name for name in graph.nodes if name not in spelling]:
        lost = sum(a not in spelling or b not in spelling for a, b in graph.edges)
        notes.append(f"The data has no {quoted(foreign)}. Left out {counted(lost, 'true edge')} for that reason.")
    named = set(spelling.values())
    if unnamed := [name for name in names if name not in named]:
        notes.append(f"The true graph does not name {quoted(unnamed)}. A variable that it omits has no true edges.")
    return notes
