"""What every graph reader does with the names and edges that it finds."""

from causal_core.errors import counted
from causal_core.graphs.graph import Edge, Graph

_FORWARD, _BACKWARD = ("->", "-->", "→", "=>", "o->"), ("<-", "<--", "←", "<-o")
_PLAIN, _CONFOUNDED = ("--", "---", "–", "—", "o-o"), ("<->", "↔")
ARROWS = frozenset((*_FORWARD, *_BACKWARD, *_PLAIN, *_CONFOUNDED))


class Collector:
    """Gathers a graph. A repeated edge counts once, and a plain line once for both of its directions."""

    def __init__(self) -> None:
        self.nodes: dict[str, None] = {}
        self.directed: dict[Edge, bool] = {}
        self.repeats = self.confounded = 0

    def name(self, *nodes: str) -> None:
        for node in nodes:
            self.nodes[node] = None

    def add(self, source: str, target: str, directed: bool = True) -> None:
        self.name(source, target)
        if (source, target) in self.directed or (not directed and self.directed.get((target, source)) is False):
            self.repeats += 1
        else:
            self.directed[source, target] = directed or source == target

    def join(self, left: str, arrow: str, right: str) -> None:
        """Add what one of ARROWS says about the names on its two sides."""
        self.name(left, right)
        if arrow in _CONFOUNDED:
            self.confounded += 1
        elif arrow in _BACKWARD:
            self.add(right, left)
        else:
            self.add(left, right, arrow in _FORWARD)

    def graph(self, reading: str, *remarks: str) -> Graph:
        """`reading` completes the sentence "Read 3 edges from ..."."""
        notes = [f"Read {counted(len(self.directed), 'edge')} from {reading}.", *remarks]
        if self.repeats:
            notes.append(f"Counted {counted(self.repeats, 'repeated edge')} once.")
        if self.confounded:
            notes.append(f"Left out {counted(self.confounded, 'two-headed arrow')}: each marks a hidden common cause.")
        lines = frozenset(edge for edge, directed in self.directed.items() if not directed)
        return Graph(tuple(self.nodes), tuple(self.directed), lines, tuple(notes))
