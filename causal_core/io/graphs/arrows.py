"""Edges written with arrows: as a person types them, and as Tetrad saves them."""

import re

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import ARROWS, Collector

# Dashes and a leading "o" also occur inside names, so those arrows need a space on both sides.
_ARROW = re.compile(r"((?<=\s)(?:o->|<-o|o-o|---?|–|—)(?=\s)|<->|<--?|--?>|=>|[→←↔])")
_TETRAD_NODES = re.compile(r"^graph nodes:?\s*?^(.*)$", re.IGNORECASE | re.MULTILINE)
_TETRAD_EDGE = re.compile(r"\d+\.\s+(\S+)\s+(\S+)\s+(\S+)")


def looks_like(text: str) -> bool:
    """Most lines have an arrow. A table may hold one too, in its title or as a cell of its own."""
    lines = [line for _, line in _statements(text[:20_000])]
    with_arrow = sum(bool(_ARROW.search(line)) and not re.search(r'[,"]\W{0,3}[,"]|>[,"]', line) for line in lines)
    with_cells = sum(not _ARROW.search(line) and bool(re.search(r"[,\t]", line)) for line in lines)
    return bool(_TETRAD_NODES.search(text)) or (with_arrow > 0 and not with_cells and "\t" not in lines[-1])


def parse(text: str) -> Graph:
    if nodes := _TETRAD_NODES.search(text):
        return _parse_tetrad(text, nodes.group(1))
    found = Collector()
    for number, statement in _statements(text):
        parts = _ARROW.split(statement)
        # "A -> B, C -> D" is two edges, where "A -> B, C" is A and both of its effects.
        for piece in statement.split(",") if any("," in part for part in parts[2:-1:2]) else [statement]:
            _add_chain(found, _ARROW.split(piece), number)
    return found.graph("a list of arrows")


def _statements(text: str) -> list[tuple[int, str]]:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if not line.lstrip().startswith("#")]
    return [(number, piece.strip()) for number, line in lines for piece in line.split(";") if piece.strip()]


def _add_chain(found: Collector, parts: list[str], number: int) -> None:
    groups = [[name.strip() for name in part.split(",") if name.strip()] for part in parts[::2]]
    if not all(groups):
        raise InputError(f'Line {number} has an arrow with no name on one side. Write it as "A -> B".')
    found.name(*groups[0])
    for lefts, arrow, rights in zip(groups, parts[1::2], groups[1:], strict=False):
        for left in lefts:
            for right in rights:
                found.join(left, arrow, right)


def _parse_tetrad(text: str, nodes: str) -> Graph:
    found = Collector()
    # Tetrad puts a latent variable in brackets.
    found.name(*(name.strip().strip("()") for name in re.split(r"[;,]", nodes) if name.strip()))
    inside = False
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.lower().startswith("graph edges") or line.endswith(":"):
            inside = line.lower().startswith("graph edges")
        elif inside and line:
            edge = _TETRAD_EDGE.match(line)
            if not edge or edge.group(2) not in ARROWS:
                raise InputError(f'Line {number} is not an edge as Tetrad writes it, such as "1. A --> B".')
            found.join(*edge.groups())
    return found.graph("Tetrad text")
