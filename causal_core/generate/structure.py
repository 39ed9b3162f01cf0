"""From any graph to the DAG that a model is fitted on, and to the DAGs that the data cannot tell from it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from causal_core.errors import InputError, quoted
from causal_core.graphs.equivalence import Pdag, extend
from causal_core.graphs.graph import Edge, Graph

MAX_ALTERNATIVES = 7


def admissible_dag(graph: Graph, variables: Sequence[str]) -> Graph:
    """The graph over `variables`, with a direction for each plain line. A cycle of arrows is refused."""
    if unknown := sorted({end for edge in graph.edges for end in edge} - set(variables)):
        raise InputError(
            f"The graph has edges at {quoted(unknown)}, which the data lack or hold only as labels. "
            f"Remove those edges, or rename their ends. The variables are {quoted(variables, 30)}."
        )
    arrows = Graph(tuple(variables), tuple(sorted(set(graph.edges) - graph.undirected)))
    arrows.layers()
    listed = Graph(tuple(variables), tuple(sorted(graph.edges)), graph.undirected)
    # A method lists each line its likelier way, which may well be into a collider that it is not sure of.
    leans = any(graph.direction.get(line, 0.5) > 0.5 for line in graph.undirected)
    if not graph.undirected or (not listed.find_cycle() and (leans or _keeps_colliders(listed, Pdag.of(listed)))):
        return listed
    extended, consistent = extend(Pdag.of(listed))
    return extended if consistent or listed.find_cycle() else listed


def alternative_dags(dag: Graph, causes: Collection[str]) -> tuple[list[Graph], bool]:
    """The other admissible directions of the plain lines at `causes`, and whether the list is complete.

    Lines elsewhere cannot change the answer: among equivalent DAGs it depends only on the parents of what is set.
    """
    touching = sorted(edge for edge in dag.undirected if not set(edge).isdisjoint(causes))
    others = (other for other in _orientations(dag, touching, []) if not set(touching) <= set(other.edges))
    found = list(islice(others, MAX_ALTERNATIVES + 1))
    return found[:MAX_ALTERNATIVES], len(found) <= MAX_ALTERNATIVES


def _orientations(dag: Graph, lines: list[Edge], chosen: list[Edge]) -> Iterator[Graph]:
    pattern = Pdag.of(dag)
    for source, target in chosen:
        if pattern.reaches(target, source):
            return
        pattern.orient(source, target)
    extended = extend(pattern)[0]
    # Measured against the listed DAG, since some patterns have no extension free of new colliders.
    if not _keeps_colliders(extended, Pdag(dag.nodes, dag.edges)):
        return
    if len(chosen) == len(lines):
        yield Graph(dag.nodes, extended.edges, extended.undirected | frozenset(chosen))
        return
    a, b = lines[len(chosen)]
    for direction in ((b, a), (a, b)):
        yield from _orientations(dag, lines, [*chosen, direction])


def _keeps_colliders(dag: Graph, pattern: Pdag) -> bool:
    return Pdag(dag.nodes, dag.edges).v_structures() <= pattern.v_structures()


def intervened(dag: Graph, causes: Collection[str]) -> Graph:
    """The graph without the edges into the variables that are set."""
    edges = tuple(edge for edge in dag.edges if edge[1] not in causes)
    hidden = {
        cause: tuple(child for child in children if child not in causes) for cause, children in dag.hidden.items()
    }
    return replace(dag.with_edges(edges), hidden=hidden)
