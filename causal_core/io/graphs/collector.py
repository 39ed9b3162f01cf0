"""What every graph reader does with the names and edges that it finds."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.latent import hide

_FORWARD = ("->", "-->", "→", "⟶", "=>", ">", "-|", "--|")
_BACKWARD = ("<-", "<--", "←", "<")
_PLAIN = ("--", "---", "–", "—")
_OPEN, _OPEN_BACKWARD = ("o->", "o-o", "--o", "@->", "@-@", "--@"), ("<-o", "o--", "<-@", "@--")
"""A circle, or DAGitty's @, leaves its end open. Such an edge is a line, listed its likelier way round."""
_CONFOUNDED = ("<->", "<-->", "↔")
ARROWS = frozenset((*_FORWARD, *_BACKWARD, *_PLAIN, *_OPEN, *_OPEN_BACKWARD, *_CONFOUNDED))
_ARROW_OF_MARKS = {
    ("tail", "head"): "->",
    ("head", "tail"): "<-",
    ("head", "head"): "<->",
    ("tail", "tail"): "--",
    ("circle", "head"): "o->",
    ("head", "circle"): "<-o",
    ("circle", "circle"): "o-o",
    ("tail", "circle"): "--o",
    ("circle", "tail"): "o--",
}

FACTS = ("confidence", "direction", "sign", "lag", "weight")
"""What a file may say about an edge, by the names of the columns and attributes that hold it."""
_TRUTH_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)([eE][+-]?\d++)?")
_RAISES = re.compile(r"\+|(activat|stimulat|promot|up.?regulat)\w*|positive|up", re.I)
_LOWERS = re.compile(r"-|(inhibit|repress|suppress|down.?regulat)\w*|negative|down", re.I)


def number(cell: str) -> float | None:
    """The cell as a number, with a decimal comma or as true or false."""
    cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else _TRUTH_WORDS.get(cell.lower())


def sign_of(cell: str) -> int:
    """1 for "+", "activates" or a positive number, -1 for their opposites, and else 0."""
    value = number(cell) or bool(_RAISES.fullmatch(cell)) - bool(_LOWERS.fullmatch(cell))
    return (value > 0) - (value < 0)


def arrow_with(left: str, right: str) -> str:
    """The arrow whose ends have these marks: "tail", "head" or "circle"."""
    return _ARROW_OF_MARKS[left, right]


class Collector:
    """Gathers a graph. A repeated edge counts once, and a plain line once for both of its directions."""

    def __init__(self) -> None:
        self.nodes: dict[str, None] = {}
        self.latent: dict[str, None] = {}
        self.directed: dict[Edge, bool] = {}
        self.lags: dict[Edge, set[int]] = {}
        self.facts: dict[str, dict[Edge, Any]] = {fact: {} for fact in FACTS}
        self.confounded: dict[frozenset[str], Edge] = {}
        self.repeats = self.circles = 0

    def name(self, *nodes: str, latent: bool = False) -> None:
        self.nodes |= dict.fromkeys(nodes)
        self.latent |= dict.fromkeys(nodes if latent else ())

    def join(self, left: str, arrow: str, right: str, facts: Mapping[str, str] | None = None) -> None:
        """Add what one of ARROWS says about the names on its two sides. `facts` may spell out any of FACTS."""
        self.name(left, right)
        if arrow in _CONFOUNDED:
            if left != right:
                self.confounded.setdefault(frozenset((left, right)), (left, right))
            return
        edge = (right, left) if arrow in _BACKWARD or arrow in _OPEN_BACKWARD else (left, right)
        directed = arrow in _FORWARD or arrow in _BACKWARD or left == right
        self.circles += arrow in _OPEN or arrow in _OPEN_BACKWARD
        facts = {"sign": "-", **(facts or {})} if arrow.endswith("|") else facts or {}
        lag = _lag(edge, facts.get("lag", ""))
        if not directed and self.directed.get(edge[::-1]) is False and lag in self.lags[edge[::-1]]:
            edge = edge[1], edge[0]
        if repeated := lag in self.lags.setdefault(edge, set()):
            self.repeats += 1
        else:
            self.directed[edge] = directed and self.directed.get(edge, True)
            self.lags[edge].add(lag)
        if facts:
            self._note_facts(edge, facts, repeated)

    def _note_facts(self, edge: Edge, facts: Mapping[str, str], repeated: bool) -> None:
        """The first mention counts, but sources that disagree on a sign leave it open."""
        if sign := sign_of(facts.get("sign") or facts.get("weight", "")):
            earlier = self.facts["sign"].setdefault(edge, sign)
            self.facts["sign"][edge] = 0 if repeated and earlier != sign else earlier
        for fact in ("confidence", "direction", "weight"):
            if (value := number(facts.get(fact, ""))) is not None and (fact == "weight" or 0 <= value <= 1):
                self.facts[fact].setdefault(edge, value)

    def graph(self, reading: str, *remarks: str) -> Graph:
        """`reading` completes the sentence "Read 3 edges from ..."."""
        free = (name for n in count(1) if (name := f"Hidden {n}") not in self.nodes)
        shared = {next(free): pair for pair in self.confounded.values()}
        graph = Graph(
            (*self.nodes, *shared),
            (*self.directed, *((cause, child) for cause, pair in shared.items() for child in pair)),
            frozenset(edge for edge, directed in self.directed.items() if not directed),
            lags={edge: tuple(sorted(lags)) for edge, lags in self.lags.items() if any(lags)},
            signs={edge: sign for edge, sign in self.facts["sign"].items() if sign},
            confidence=self.facts["confidence"],
            direction=self.facts["direction"],
            weights=self.facts["weight"],
        )
        graph = hide(graph, [*self.latent, *shared]) if self.latent or shared else graph
        notes = [f"Read {counted(len(graph.edges), 'edge')} from {reading}.", *remarks]
        if self.repeats:
            notes.append(f"Counted {counted(self.repeats, 'repeated edge')} once.")
        if self.circles:
            notes.append(f"Read {counted(self.circles, 'edge')} with a circle mark as lines, whose direction is open.")
        if shared:
            notes.append(f"Read {counted(len(shared), 'two-headed arrow')} as a hidden cause of the two ends.")
        if self.latent:
            notes.append(f"Took {quoted(self.latent)} as not measured. A path through such a variable is an edge.")
        return replace(graph, notes=(*notes, *_near_repeats(graph.nodes)))


def _near_repeats(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            return [f'The graph has both "{other}" and "{name}". If they are one variable, spell them alike.']
    return []


def _lag(edge: Edge, cell: str) -> int:
    """Some tools count into the past with negative numbers."""
    if (lag := number(cell) if cell not in ("", "NA") else 0) is None or lag % 1 != 0:
        raise InputError(f'The edge {edge[0]} → {edge[1]} has the lag "{cell}". Give a whole number of steps.')
    return abs(int(lag))
