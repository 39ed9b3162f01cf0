"""Graphs in rows and columns: an edge list, an adjacency matrix, or Cytoscape's SIF."""

import re
from dataclasses import dataclass

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import ARROWS, Collector
from causal_core.io.graphs.rows import Row, number, split_rows

_SOURCES = re.compile(
    r"(source|src|from|cause|parent|regulator|tf|transcriptionfactor|origin|tail|start)(s|node|gene)?"
)
_TARGETS = re.compile(r"(target|tgt|dst|to|effect|child|children|regulated|destination|head|end)(s|node|gene)?")
_PAIRS = [(f"{word}{a}", f"{word}{b}") for word in ("node", "variable", "var") for a, b in ("12", "ab")]
_FLAGS = {"edge", "isedge", "exists", "present", "true", "truth", "label", "value", "weight", "gold", "interaction"}
_RELATIONS = {"1", "-1", "+", "-", "pp", "pd", "activates", "inhibits", "activation", "inhibition", "regulates"}
_ADVICE = "Give one edge in each row, as source and target, or a square matrix with the variables' names."


@dataclass(frozen=True)
class Columns:
    """Where an edge list keeps what."""

    source: int = 0
    target: int = 1
    flag: int | None = None
    """A column whose 0 says that the pair is not an edge."""
    directed: int | None = None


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
            reading = f"the columns {quoted([header.cells[columns.source], header.cells[columns.target]])}"
            return _read_edges(_without_row_names(header, body), columns, f"an edge list, in {reading}")
        if matrix := _read_matrix(*_names_first(header, [row for row in rows if row.line > header.line]), flip):
            return matrix
    if all(len(row.cells) > 2 and _is_relation(row.cells[1]) and number(row.cells[2]) is None for row in table):
        return _read_sif(rows)
    return _read_unnamed([row for row in rows if row.line >= table[0].line])


def _word(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def _is_relation(cell: str) -> bool:
    return cell in ARROWS or cell.lower() in _RELATIONS


def _named_columns(header: list[str], body: list[Row]) -> Columns | None:
    words = [_word(cell) for cell in header]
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
    others = [i for i in range(max(sources[0], targets[0]) + 1, len(header)) if words[i] not in ("directed", "sign")]
    flags += [i for i in others if len(header) == 3 and all(number("".join(r.cells[i:])) in (0, 1) for r in body)]
    return Columns(
        sources[0], targets[0], next(iter(flags), None), words.index("directed") if "directed" in words else None
    )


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
    return _read_edges(rest if is_header else rows, Columns(flag=2 if has_values else None), reading)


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
    found, absent = Collector(), 0
    for line, cells in rows:
        source, target, flag, directed = (
            cells[i] if i is not None and i < len(cells) else ""
            for i in (columns.source, columns.target, columns.flag, columns.directed)
        )
        if not source or not target:
            raise InputError(f"Line {line} lacks a source or a target. Give it both, or remove it.")
        if flag and number(flag) == 0:
            found.name(source, target)
            absent += 1
        else:
            found.add(source, target, not directed or number(directed) != 0)
    return found.graph(reading, *([f"Left out {counted(absent, 'row')} marked 0, as no edge."] if absent else []))


def _names_first(header: Row, body: list[Row]) -> tuple[Row, list[Row]]:
    """A matrix's column of names may stand anywhere among its numbers."""
    words = [at for row in body[:1] for at, cell in enumerate(row.cells) if cell and number(cell) is None]
    if len(words) != 1 or words == [0] or body[0].cells[words[0]] not in header.cells:
        return header, body
    at = words[0]
    header, *body = (
        Row(line, ["".join(cells[at : at + 1]), *cells[:at], *cells[at + 1 :]]) for line, cells in (header, *body)
    )
    return header, body


def _read_matrix(header: Row, body: list[Row], flip: bool) -> Graph | None:
    """None unless the rows below `header` are mostly numbers, under names that also name the rows."""
    sample = [number(cell) is not None for row in body[:20] for cell in row.cells[1:] if cell]
    if not body or sum(sample) * 3 < len(sample) * 2:
        return None
    titles, labels = header.cells, [row.cells[0] for row in body]
    is_square = len(body) == len(titles) and all(len(row.cells) == len(titles) for row in body)
    if is_square and all(number(label) is not None for label in labels) and all(number(t) is None for t in titles):
        labels, values = titles, [row.cells for row in body]
    else:
        has_corner = max(len(row.cells) for row in body) <= len(titles)
        titles, values = titles[has_corner:], [row.cells[1:] for row in body]
        named = not header.cells[0] or all(number(title) is None for title in titles)
        if not named or not {*map(_word, titles)} & {*map(_word, labels)}:
            return None
    if any(len(set(names)) < len(names) or not all(names) for names in (titles, labels)):
        raise InputError("It is a matrix in which a name is blank or repeated. Give each row and column its own name.")
    found = Collector()
    found.name(*titles, *labels)
    edges = [
        edge
        for row, label, cells in zip(body, labels, values, strict=True)
        for edge in _entries(row.line, titles, label, cells)
    ]
    symmetric = set(edges) == {(b, a) for a, b in edges}
    for source, target in edges:
        found.add(source, target, not symmetric)
    found.repeats = 0
    way = "each column causes the rows" if flip else "each row causes the columns"
    remarks = ["The matrix is symmetric, so its edges are undirected."] if symmetric and edges else []
    return found.graph(f"an adjacency matrix, in which {way} marked in it", *remarks)


def _entries(line: int, titles: list[str], label: str, cells: list[str]) -> list[tuple[str, str]]:
    if len(cells) > len(titles):
        raise InputError(f"Line {line} has more entries than the matrix has names. Remove the extra ones.")
    marked = [(title, cell) for title, cell in zip(titles, cells, strict=False) if cell not in ("0", "0.0", "", "NA")]
    for title, cell in marked:
        if number(cell) is None:
            raise InputError(f'Line {line} has "{cell}" under "{title}". Write 1 for an edge and 0 for none.')
    return [(label, title) for title, cell in marked if number(cell)]


def _read_sif(rows: list[Row]) -> Graph:
    found = Collector()
    for line, (source, *rest) in rows:
        if len(rest) == 1 or not source:
            raise InputError(f"Line {line} is incomplete. SIF has a source, a relation and then one or more targets.")
        found.name(source)
        for target in filter(None, rest[1:]):
            found.join(source, rest[0] if rest[0] in ARROWS else "->", target)
    return found.graph("SIF")
