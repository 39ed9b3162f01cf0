"""What is left of a graph when some of its variables are not measured."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count, islice

from causal_core.graphs.graph import Graph
from causal_core.graphs.paths import steps


def cause_names(taken: Iterable[str], wanted: int) -> list[str]:
    """Names from "Hidden 1" on, skipping the names that are taken."""
    used = {name.lower() for name in taken}
    return list(islice((name for number in count(1) if (name := f"Hidden {number}").lower() not in used), wanted))


def hide(graph: Graph, names: Iterable[str]) -> Graph:
    """The graph among the other variables.

    A path through hidden variables becomes an edge. A hidden variable that acts on two or more others becomes a
    hidden cause, unless it reaches them all through one other hidden variable.
    """
    full, latent = graph.with_hidden_nodes(), dict.fromkeys([*graph.hidden, *names])
    through = {node: children if node in latent else [] for node, children in full.children.items()}
    reached = {name: tuple(node for _, node in steps(through, [name]) if node not in latent) for name in latent}
    bridges = [(a, child) for a, b in graph.edges if a not in latent and b in latent for child in reached[b]]
    measured = graph.subgraph(node for node in graph.nodes if node not in latent)
    causes = {name: reached[name] for name in latent if len(reached[name]) > 1 and len(full.children[name]) > 1}
    edges = tuple(dict.fromkeys([*measured.edges, *((a, b) for a, b in bridges if a != b)]))
    return replace(measured, edges=edges, hidden=causes, notes=graph.notes)
