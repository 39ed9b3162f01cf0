"""Graphs in rows and columns: an edge list, an adjacency matrix, or Cytoscape's SIF."""

import re
from dataclasses import dataclass, field

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import ARROWS, Collector, number, sign_of
from causal_core.io.graphs.matrix import plain_word, read_matrix
from causal_core.io.graphs.mutual import read_mutual_pairs
from causal_core.io.graphs.rows import Row, split_rows

_SOURCES = re.compile(
    r"(source|src|from|cause|parent|regulator|tf|transcriptionfactor|origin|tail|start)(s|node|gene)?"
)
_TARGETS = re.compile(r"(target|tgt|dst|to|effect|child|children|regulated|destination|head|end)(s|node|gene)?")
_PAIRS = [(f"{word}{a}", f"{word}{b}") for word in ("node", "variable", "var") for a, b in ("12", "ab")]
_FLAGS = {"edge", "isedge", "exists", "present", "true", "truth", "label", "value", "weight", "gold", "interaction"}
_RELATIONS = {"1", "-1", "pp", "pd", "regulates", "causes", "affects", "influences", "binds"}
_TITLES = {
    "directed": ("directed",),
    "hidden": ("hidden", "latent"),
    "confidence": ("confidence",),
    "direction": ("direction",),
    "sign": ("sign", "mode", "mor", "type", "regulation", "relation", "interaction"),
    "lag": ("lag", "lags", "delay", "timelag", "tau"),
    "weight": ("weight", "coefficient", "coef", "beta"),
}
"""The headers under which an edge list may keep each fact."""
_ADVICE = "Give one edge in each row, as source and target, or a square matrix with the variables' names."


@dataclass(frozen=True)
class Columns:
    """Where an edge list keeps what."""

    source: int = 0
    target: int = 1
    flag: int | None = None
    """A column whose 0 says that the pair is not an edge."""
    facts: dict[str, int] = field(default_factory=dict)


def parse(text: str, *, sif: bool, flip: bool) -> Graph:
    rows = split_rows(text)
    table = [row for row in rows if len(row.cells) > 1]
    if not table:
        raise InputError(f"No line has two names. {_ADVICE}")
    if sif:
        return _read_sif(rows)
    for start, header in enumerate(table[:10]):
        if columns := _named_columns(header.cells, table[start + 1 :]):
            # Below the header, a row with one cell is an edge that lacks an end.
            body = [row for row in rows if row.line > header.line]
            titles = [header.cells[columns.source], header.cells[columns.target]]
            graph = _read_edges(
                _without_row_names(header, body), columns, f"an edge list, in the columns {quoted(titles)}"
            )
            # bnlearn heads its arcs "from" and "to", and lists each line in both directions.
            return (
                graph
                if "directed" in columns.facts
                else read_mutual_pairs(graph, likely_lines=titles == ["from", "to"])
            )
        if matrix := read_matrix(header, [row for row in rows if row.line > header.line], flip):
            return matrix
    if all(len(row.cells) > 2 and _is_relation(row.cells[1]) and number(row.cells[2]) is None for row in table):
        return _read_sif(rows)
    return read_mutual_pairs(_read_unnamed([row for row in rows if row.line >= table[0].line]))


def _is_relation(cell: str) -> bool:
    return cell in ARROWS or cell.lower() in _RELATIONS or (number(cell) is None and sign_of(cell) != 0)


def names_the_ends(cells: list[str]) -> bool:
    """Whether the cells could head an edge list."""
    return _named_columns(cells, []) is not None


def _named_columns(header: list[str], body: list[Row]) -> Columns | None:
    words = [plain_word(cell) for cell in header]
    sources = [i for i, word in enumerate(words) if _SOURCES.fullmatch(word)]
    targets = [i for i, word in enumerate(words) if _TARGETS.fullmatch(word)]
    # "Gene1" and "Gene2" head BEELINE's references. They are as likely to be variables, if they come up again.
    for a, b in [*_PAIRS, ("gene1", "gene2"), ("v1", "v2"), ("tf", "gene"), ("regulator", "gene")]:
        if not (sources and targets) and a in words and b in words:
            sources, targets = [words.index(a)], [words.index(b)]
    if not sources or not targets:
        return None
    titles = {header[sources[0]], header[targets[0]]}
    is_plain = (words[sources[0]], words[targets[0]]) in (("source", "target"), ("from", "to"))
    if not is_plain and any(titles.intersection(row.cells) for row in body if row.cells != header):
        return None
    flags = [i for i, word in enumerate(words) if word in _FLAGS]
    facts = {fact: words.index(title) for fact, known in _TITLES.items() for title in known[::-1] if title in words}
    taken = [at for fact, at in facts.items() if fact != "confidence" and words[at] != "type"]
    others = [i for i in range(max(sources[0], targets[0]) + 1, len(header)) if i not in taken]
    flags += [i for i in others if len(header) == 3 and all(number("".join(r.cells[i:])) in (0, 1) for r in body)]
    return Columns(sources[0], targets[0], next(iter(flags), None), facts)


def _without_row_names(header: Row, body: list[Row]) -> list[Row]:
    """R's write.table numbers the rows, in a column that has no title."""
    body = [row for row in body if row.cells != header.cells]
    numbered = all(len(row.cells) == len(header.cells) + 1 and row.cells[0].isdigit() for row in body)
    counts_up = numbered and len({row.cells[0] for row in body}) == len(body)
    return [Row(row.line, row.cells[1:]) for row in body] if counts_up else body


def _read_unnamed(rows: list[Row]) -> Graph:
    """An edge list without a known header: the first two columns, and a third of numbers if there is one."""
    first, rest = rows[0].cells, rows[1:]
    if _is_table_of_numbers(rest[:50]):
        raise InputError(f"It is a table of numbers, but not a square one with the variables' names. {_ADVICE}")
    has_values = any(len(row.cells) > 2 and number(row.cells[2]) is not None for row in rows)
    is_header = not first[0] or (has_values and len(first) > 2 and number(first[2]) is None)
    if is_header and not first[0]:
        return _read_edges(rest, Columns(1, 2), "an edge list, with the source in the second column")
    reading = "an edge list, with the source in the first column"
    columns = Columns(flag=2, facts={"weight": 2}) if has_values else Columns(facts={"sign": 2})
    return _read_edges(rest if is_header else rows, columns, reading)


def _is_table_of_numbers(rows: list[Row]) -> bool:
    """Such as a data file or a bare matrix. Variables may be numbered, but no list of edges looks like this."""
    if not rows or any(number(cell) is None for row in rows for cell in row.cells[1:] if cell):
        return False
    ends = {cell for row in rows for cell in row.cells[:2]}
    is_bare_matrix = len(rows[0].cells) == 3 and len(rows) == 2 and ends <= {"0", "1"}
    return (
        is_bare_matrix or len(rows[0].cells) > 3 or any(number(end) is not None and not end.isdigit() for end in ends)
    )


def _read_edges(rows: list[Row], columns: Columns, reading: str) -> Graph:
    found, absent, places = Collector(), 0, dict(columns.facts)
    # A column of 0 and 1 only says which pairs are edges.
    if (at := columns.flag) is not None and all(number("".join(row.cells[at : at + 1])) in (0, 1) for row in rows):
        places = {fact: place for fact, place in places.items() if place != at}
    for line, cells in rows:
        source, target, flag = (_cell(cells, at) for at in (columns.source, columns.target, columns.flag))
        if not source or not target:
            raise InputError(f"Line {line} lacks a source or a target. Give it both, or remove it.")
        facts = {fact: _cell(cells, at) for fact, at in places.items()}
        found.name(source, latent=bool(number(facts.get("hidden", ""))))
        if number(flag) == 0:
            found.name(target)
            absent += 1
            continue
        drawn = (cell for at, cell in enumerate(cells) if cell in ARROWS and at not in (columns.source, columns.target))
        found.join(source, "--" if number(facts.get("directed", "")) == 0 else next(drawn, "->"), target, facts)
    return found.graph(reading, *([f"Left out {counted(absent, 'row')} marked 0, as no edge."] if absent else []))


def _cell(cells: list[str], at: int | None) -> str:
    return cells[at] if at is not None and at < len(cells) else ""


def _read_sif(rows: list[Row]) -> Graph:
    found = Collector()
    for line, (source, *rest) in rows:
        if len(rest) == 1 or not source:
            raise InputError(f"Line {line} is incomplete. SIF has a source, a relation and then one or more targets.")
        found.name(source)
        for target in filter(None, rest[1:]):
            found.join(source, rest[0] if rest[0] in ARROWS else "->", target, {"sign": rest[0]})
    return found.graph("SIF")
