"""Markov equivalence: v-structures, Meek's rules, a DAG's CPDAG, and a DAG for a partly directed graph."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterable
from itertools import combinations

from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.paths import steps


class Pdag:
    """A partly directed graph under construction. It holds sets, so its cost follows the edges."""

    def __init__(self, nodes: Iterable[str], arrows: Iterable[Edge] = (), lines: Iterable[Edge] = ()) -> None:
        self.parents: dict[str, set[str]] = {node: set() for node in nodes}
        self.children: dict[str, set[str]] = {node: set() for node in self.parents}
        self.neighbours: dict[str, set[str]] = {node: set() for node in self.parents}
        for a, b in lines:
            self.undirect(a, b)
        for a, b in arrows:
            self.orient(a, b)

    @classmethod
    def of(cls, graph: Graph) -> Pdag:
        return cls(graph.nodes, set(graph.edges) - graph.undirected, graph.undirected)

    def arrows(self) -> list[Edge]:
        return sorted((a, b) for a, children in self.children.items() for b in children)

    def lines(self) -> list[Edge]:
        return sorted((a, b) for a, neighbours in self.neighbours.items() for b in neighbours if a < b)

    def adjacent(self, a: str, b: str) -> bool:
        return b in self.neighbours[a] or b in self.children[a] or b in self.parents[a]

    def orient(self, source: str, target: str) -> None:
        self.remove(source, target)
        self.children[source].add(target)
        self.parents[target].add(source)

    def undirect(self, a: str, b: str) -> None:
        self.remove(a, b)
        self.neighbours[a].add(b)
        self.neighbours[b].add(a)

    def remove(self, a: str, b: str) -> None:
        if not self.adjacent(a, b):
            return
        for links in (self.parents, self.children, self.neighbours):
            links[a].discard(b)
            links[b].discard(a)

    def reaches(self, source: str, target: str) -> bool:
        """Whether arrows lead from `source` to `target`."""
        return source == target or any(node == target for _, node in steps(self.children, [source]))

    def v_structures(self) -> set[tuple[str, str, str]]:
        """Each a → collider ← b with a and b apart, as (a, collider, b) with a < b."""
        return {
            (a, collider, b)
            for collider, parents in self.parents.items()
            for a, b in combinations(sorted(parents), 2)
            if not self.adjacent(a, b)
        }

    def apply_meek_rules(self) -> None:
        """Orient each line whose other direction would make a cycle or a new v-structure (Meek 1995)."""
        pending = deque(self.lines())
        while pending:
            a, b = pending.popleft()
            for source, target in ((a, b), (b, a)):
                if target in self.neighbours[source] and self._is_forced(source, target):
                    self.orient(source, target)
                    near = {source, target} | self.children[target]
                    pending.extend(sorted((node, other) for node in near for other in self.neighbours[node]))

    def _is_forced(self, a: str, b: str) -> bool:
        """Rules 1 to 4, for the line a – b."""
        beside = self.neighbours[a]
        return (
            any(not self.adjacent(parent, b) for parent in self.parents[a])
            or not self.children[a].isdisjoint(self.parents[b])
            or any(not self.adjacent(c, d) for c, d in combinations(beside & self.parents[b], 2))
            or any(
                not self.adjacent(c, b)
                for d in self.parents[b]
                if self.adjacent(a, d)
                for c in beside & self.parents[d]
            )
        )


def cpdag(dag: Graph, known: Iterable[Edge] = ()) -> Graph:
    """The same DAG, with each edge that an equivalent DAG reverses marked undirected.

    The edges in `known` keep their arrows, and so does all that follows from them.
    """
    colliding = {(end, collider) for a, collider, b in Pdag(dag.nodes, dag.edges).v_structures() for end in (a, b)}
    pattern = Pdag(dag.nodes, arrows=colliding | set(known), lines=dag.edges)
    pattern.apply_meek_rules()
    return Graph(dag.nodes, dag.edges, frozenset((a, b) for a, b in dag.edges if b in pattern.neighbours[a]))


def extend(pdag: Pdag) -> tuple[Graph, bool]:
    """Give each line a direction so that all edges form a DAG. The arrows must have no cycle.

    Also says whether that made no new v-structure. It peels off sinks (Dor and Tarsi 1992), the last name
    first. Where no sink is safe it takes any, which still follows a topological order of the arrows.
    """
    rest = Pdag(pdag.parents, pdag.arrows(), pdag.lines())
    names = sorted(rest.parents, reverse=True)
    rank = {name: i for i, name in enumerate(names)}
    left, candidates = set(names), list(range(len(names)))
    chosen: list[Edge] = []
    consistent = True
    while left:
        if candidates:
            sink = names[heapq.heappop(candidates)]
            if sink not in left or not _is_safe_sink(rest, sink):
                continue
        else:
            sink, consistent = max(node for node in left if not rest.children[node]), False
        left.remove(sink)
        chosen += [(other, sink) for other in rest.neighbours[sink]]
        for other in rest.neighbours[sink] | rest.parents[sink]:
            rest.remove(other, sink)
            heapq.heappush(candidates, rank[other])
    return Graph(tuple(pdag.parents), tuple(sorted(pdag.arrows() + chosen)), frozenset(chosen)), consistent


def _is_safe_sink(pdag: Pdag, node: str) -> bool:
    if pdag.children[node]:
        return False
    around = pdag.neighbours[node] | pdag.parents[node]
    return all(a == b or pdag.adjacent(a, b) for a in pdag.neighbours[node] for b in around)
