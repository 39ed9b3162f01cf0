"""Match the names in a true graph to the names of a data set."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph, GraphLike, as_graph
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

    notes = dict.fromkeys([*graph.notes, *_describe(graph, names, spelling)])
    # A hidden cause cannot share its name with a variable.
    apart = {cause: f"{cause} (hidden)" for cause in graph.hidden.keys() & set(names)}
    return replace(graph.subgraph(spelling).renamed(spelling | apart), nodes=names, notes=tuple(notes))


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
