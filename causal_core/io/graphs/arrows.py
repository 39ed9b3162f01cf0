"""Edges written with arrows: as a person types them, and as Tetrad saves them."""

import re
from typing import NamedTuple

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import ARROWS, Collector, number
from causal_core.io.graphs.tables import names_the_ends

# Dashes and a leading "o" also occur inside names, so those arrows need a space on both sides.
_ARROW = re.compile(r"((?<=\s)(?:o->|<-o|o-o|o--|--o|--?\||---?|–|—)(?=\s)|<--?>|<--?|--?>|=>|[→⟶←↔])")
_BARE_ARROW = re.compile(r"(?<=[^\s<>])\s*([<>])(?![=<>]|(?<=[^\d\s].)\d|\s*\d+\s*[,;\t])")
"""The ">" of "Rain > Wet", but not that of a name such as "BMI>30"."""
_BETWEEN = re.compile(r"\s*([,;\t])\s*")
_WEIGHT = re.compile(r"(.*?[^\s,;:=(\[])([\s,;:=(\[]+)([-+−]?(?:\d+[.,]\d+|\d+\.?|\.\d+)(?:[eE][-+]?\d+)?)[)\]]?")
_TETRAD_NODES = re.compile(r"^graph nodes:?\s*?^(.*)$", re.IGNORECASE | re.MULTILINE)
_TETRAD_EDGE = re.compile(r"\d+\.\s+(\S+)\s+(\S+)\s+(\S+)")
# Inside quotation marks, these characters are swapped for others that mean nothing here.
_SHIELD = {ord(char): 0xF0000 + ord(char) for char in " \t,;:<>=-–—→⟶←↔()[]0123456789"}
_UNSHIELD = {shielded: char for char, shielded in _SHIELD.items()}


class _Statement(NamedTuple):
    line: int
    parts: list[str]
    """Names and arrows in turn. There is one part if the statement has no arrow."""


def looks_like(text: str) -> bool:
    """Lines with arrows, or pairs that are not all separated alike. A table may hold an arrow too."""
    if _TETRAD_NODES.search(text):
        return True
    statements = _statements(text[:20_000])
    plain = [parts[0] for _, parts in statements if len(parts) == 1]
    arrowed = [parts for _, parts in statements if len(parts) > 1]
    rows = [_BETWEEN.split(line) for line in plain if _BETWEEN.search(line)]
    is_table = any(names_the_ends(row[::2]) or not all(row[::2]) or len(row) > 5 for row in rows)
    is_table |= any(len(row) == 5 and number(row[4]) is None for row in rows)
    if is_table or any(re.search(r"[,;]\s*$", parts[0]) and re.match(r"\s*[,;]", parts[2]) for parts in arrowed):
        return False
    if arrowed:
        is_title = bool(rows) and len(arrowed) == 1 and statements[0].parts is arrowed[0]
        return not (is_title and len(" ".join(arrowed[0]).split()) > 4)
    names = {name for row in rows for name in row[::2]}
    spaced = any(_spaced_pair(line, names) for line in plain if not _BETWEEN.search(line))
    weighted = any(row[1] == "," and re.search(r" -?\d*\.\d+$", row[2]) for row in rows)
    return weighted or len({row[1] for row in rows}) + spaced > 1


def parse(text: str) -> Graph:
    if nodes := _TETRAD_NODES.search(text):
        return _parse_tetrad(text, nodes.group(1))
    statements = [_with_arrow(statement) for statement in _statements(text)]
    sources = {name for _, parts in statements for part in parts[:-1:2] for name in _names(part)}
    known = sources | {name for _, parts in statements if len(parts) > 1 for name in _names(parts[-1])}
    has_weights = any(
        (found := _WEIGHT.fullmatch(parts[-1].strip())) and not found[3].isdecimal() for _, parts in statements
    )
    graph, weighted = Collector(), []
    for line, parts in statements:
        parts = _spaced_pair(parts[0], known) or parts if len(parts) == 1 else parts
        last, weight = (
            _split_weight(parts[-1].strip(), line, sources, known, has_weights) if parts[1:] else (parts[0], "")
        )
        _add_chain(graph, [*parts[:-1], last], line, {"weight": weight} if weight else {})
        weighted += [weight] if weight else []
    remarks = [f"Read the numbers after the edges, such as {weighted[0]}, as weights."] if weighted else []
    return graph.graph("a list of arrows", *remarks)


def _statements(text: str) -> list[_Statement]:
    statements = []
    for line, raw in enumerate(text.splitlines(), 1):
        if raw.lstrip().startswith("#"):
            continue
        raw = re.sub(r'(?<![^\s,;>→])"([^"]+)"', lambda found: found[1].translate(_SHIELD), raw.strip())
        if not _ARROW.search(raw):
            is_bare = not _BETWEEN.search(re.split("[<>]", raw)[0])
            raw = _BARE_ARROW.sub(lambda found: " -> " if found[1] == ">" else " <- ", raw) if is_bare else raw
        has_arrow = _ARROW.search(raw) and not re.search(r";\W{1,4};|;[-+\d.,]+$", raw)
        for piece in filter(str.strip, raw.split(";") if has_arrow else [raw]):
            # "A -> B, C -> D" is two edges, where "A -> B, C" is A and both of its effects.
            several = any("," in part for part in _ARROW.split(piece)[2:-1:2])
            statements += [_Statement(line, _ARROW.split(one)) for one in (piece.split(",") if several else [piece])]
    return statements


def _with_arrow(statement: _Statement) -> _Statement:
    """A comma, a semicolon or a tab stands for the arrow in a line that has none."""
    source, *rest = _BETWEEN.split(statement.parts[0], maxsplit=1)
    return _Statement(statement.line, [source, "->", rest[1]]) if rest and len(statement.parts) == 1 else statement


def _spaced_pair(line: str, known: set[str]) -> list[str] | None:
    """ "Wet Slippery" is an edge if one of its words is a variable, and else a variable without edges."""
    words = line.split()
    is_pair = len(words) == 2 or (len(words) == 3 and number(words[2]) is not None)
    if not is_pair or line.strip() in known or not known.intersection(words[:2]):
        return None
    return [words[0], "->", ", ".join(words[1:])]


def _split_weight(end: str, line: int, sources: set[str], known: set[str], has_weights: bool) -> tuple[str, str]:
    """The names and the weight in "Wet 0.8". In "Gene 2", the number belongs to the name."""
    if not (found := _WEIGHT.fullmatch(end)) or _names(end)[-1] in sources:
        return end, ""
    names, between, weight = found.groups()
    if not weight.isdecimal():
        return names, weight
    if between.strip() or "\t" in between:
        return (end, "") if any(map(str.isdecimal, sources)) and "," in between else (names, weight)
    if _names(names)[-1] in known:
        return names, weight
    if any(re.search(r" \d+$", name) for name in sources):
        return end, ""
    if has_weights:
        return names, weight
    raise InputError(
        f"In line {line}, {weight} could be a weight or part of a name. Write {weight}.0 for a weight, "
        f'or put "{end}" in quotation marks.'
    )


def _names(part: str) -> list[str]:
    return [name.strip() for name in part.split(",") if name.strip()]


def _add_chain(graph: Collector, parts: list[str], line: int, facts: dict[str, str]) -> None:
    groups = [[name.translate(_UNSHIELD) for name in _names(part)] for part in parts[::2]]
    if not all(groups):
        raise InputError(f'Line {line} has an arrow with no name on one side. Write it as "A -> B".')
    graph.name(*groups[0])
    for lefts, arrow, rights in zip(groups, parts[1::2], groups[1:], strict=False):
        for left in lefts:
            for right in rights:
                graph.join(left, arrow, right, facts)


def _parse_tetrad(text: str, nodes: str) -> Graph:
    graph = Collector()
    for name in filter(None, map(str.strip, re.split(r"[;,]", nodes))):
        # Tetrad puts a latent variable in brackets.
        is_latent = len(name) > 2 and name.startswith("(") and name.endswith(")")
        graph.name(name[1:-1] if is_latent else name, latent=is_latent)
    inside = False
    for line, content in enumerate(map(str.strip, text.splitlines()), 1):
        if content.lower().startswith("graph edges") or content.endswith(":"):
            inside = content.lower().startswith("graph edges")
        elif inside and content:
            edge = _TETRAD_EDGE.match(content)
            if not edge or edge[2] not in ARROWS:
                raise InputError(f'Line {line} is not an edge as Tetrad writes it, such as "1. A --> B".')
            graph.join(edge[1], edge[2], edge[3])
    return graph.graph("Tetrad text")
