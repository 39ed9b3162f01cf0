"""Walks through a graph, given as each variable's parents, children or neighbours."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter

import numpy as np

Links = Mapping[str, Iterable[str]]


def steps(links: Links, starts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each variable that one or more links lead to, nearest first, after the one before it on a shortest path."""
    frontier, seen = list(starts), set()
    for node in frontier:
        for other in links[node]:
            if other not in seen:
                seen.add(other)
                frontier.append(other)
                yield node, other


def reachable(links: Links, starts: Iterable[str]) -> set[str]:
    """The descendants of `starts` along `graph.children`, or their ancestors along `graph.parents`."""
    return {node for _, node in steps(links, starts)}


def walk(links: Links, start: str) -> dict[str, str]:
    """`start` and all that it reaches, nearest first, each with the one before it on a shortest path."""
    return {start: start} | {node: previous for previous, node in steps(links, [start]) if node != start}


def path_to(previous: Mapping[str, str], end: str) -> list[str]:
    """The path of a `walk` from its start to `end`, or an empty list if there is none."""
    if end not in previous:
        return []
    path = [end]
    while previous[path[-1]] != path[-1]:
        path.append(previous[path[-1]])
    return path[::-1]


def shortest_path(links: Links, start: str, end: str) -> list[str]:
    return path_to(walk(links, start), end)


def parents_in(dag: np.ndarray, child: int) -> set[int]:
    """Of a matrix in which [i, j] is i → j."""
    return set(np.flatnonzero(dag[:, child]).tolist())


def ancestor_matrix(parents: Sequence[list[int]]) -> np.ndarray:
    """[i, j] is True where a path leads from i to j, in a DAG given as each variable's parents."""
    above = np.zeros((len(parents), len(parents)), bool)
    for child in TopologicalSorter(dict(enumerate(parents))).static_order():
        above[child] = above[parents[child]].any(0)
        above[child, parents[child]] = True
    return above.T
