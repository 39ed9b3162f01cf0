"""Adjacency matrices: plain ones, a CPDAG's, and those that code the marks at each end of an edge."""

import re
from collections.abc import Mapping

import numpy as np

from causal_core.errors import InputError, quoted
from causal_core.graphs.graph import Edge, Graph
from causal_core.io.graphs.collector import Collector, arrow_with, number
from causal_core.io.graphs.mutual import read_mutual_pairs
from causal_core.io.graphs.rows import Row

_CAUSAL_LEARN = {-1.0: "tail", 1.0: "head", 2.0: "circle"}
"""The mark at the row's variable."""
_PCALG = {1.0: "circle", 2.0: "head", 3.0: "tail"}
"""The mark at the column's variable."""


def plain_word(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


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


def read_matrix(header: Row, body: list[Row], flip: bool) -> Graph | None:
    """None unless the rows below `header` are mostly numbers, under names that also name the rows."""
    header, body = _names_first(header, body)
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
        if not named or not {*map(plain_word, titles)} & {*map(plain_word, labels)}:
            return None
    if any(len(set(names)) < len(names) or not all(names) for names in (titles, labels)):
        raise InputError("It is a matrix in which a name is blank or repeated. Give each row and column its own name.")
    spelling = {label.casefold(): label for label in labels} if not {*titles} & {*labels} else {}
    titles = [spelling.get(title.casefold(), title) for title in titles]
    entries: dict[Edge, float] = {}
    for row, label, cells in zip(body, labels, values, strict=True):
        entries |= _entries(row.line, titles, label, cells)
    totals = _totals(titles, labels, entries)
    graph = Collector()
    graph.name(*(name for name in (*titles, *labels) if name not in totals))
    entries = {edge: value for edge, value in entries.items() if not totals.intersection(edge)}
    remarks = [f"Left out {quoted(sorted(totals))}, which adds up the others."] if totals else []
    if tool := _join_marks(graph, entries):
        return graph.graph(f"a matrix of the marks at each end of an edge, as {tool} writes it", *remarks)
    symmetric = all((b, a) in entries for a, b in entries)
    is_weighted = not {*entries.values()} <= {1.0}
    for (source, target), value in entries.items():
        graph.join(source, "--" if symmetric else "->", target, {"weight": repr(value)} if is_weighted else {})
    graph.repeats = 0
    way = "each column causes the rows" if flip else "each row causes the columns"
    remarks += ["The matrix is symmetric, so its edges are undirected."] if symmetric and entries else []
    return read_mutual_pairs(graph.graph(f"an adjacency matrix, in which {way} marked in it", *remarks))


def _join_marks(graph: Collector, entries: Mapping[Edge, float]) -> str | None:
    """If each edge has two entries that code its marks, add the edges and name the tool that writes them so."""
    codes = set(entries.values())
    if any(a == b or (b, a) not in entries for a, b in entries) or all(
        entries[b, a] == entries[a, b] for a, b in entries
    ):
        return None
    if not (by_row := codes <= _CAUSAL_LEARN.keys()) and not codes <= _PCALG.keys():
        return None
    done = set[Edge]()
    for (a, b), code in entries.items():
        if (b, a) not in done:
            marks = (
                (_CAUSAL_LEARN[code], _CAUSAL_LEARN[entries[b, a]]) if by_row else (_PCALG[entries[b, a]], _PCALG[code])
            )
            graph.join(a, arrow_with(*marks), b)
            done.add((a, b))
    return "causal-learn" if by_row else "pcalg"


def _totals(titles: list[str], labels: list[str], entries: Mapping[Edge, float]) -> set[str]:
    """A last row or column that sums the others. If the two share their name, both must."""

    def sums_up(names: list[str], side: int) -> bool:
        sums: dict[str, float] = {}
        for edge, value in entries.items():
            sums[edge[1 - side]] = sums.get(edge[1 - side], 0) + (-value if edge[side] == names[-1] else value)
        if titles[-1] == labels[-1] and (titles[-1], titles[-1]) not in entries:
            sums.pop(titles[-1], None)  # The corner may be blank.
        return len(sums) > 1 and bool(np.allclose(list(sums.values()), 0, atol=0.011))

    rows, columns = sums_up(labels, 0), sums_up(titles, 1)
    if titles[-1] == labels[-1]:
        return {titles[-1]} if rows and columns else set()
    if {*labels[:-1]} - {*titles} and {*titles[:-1]} - {*labels}:
        return set()
    extra = ((labels[-1], rows and labels[-1] not in titles), (titles[-1], columns and titles[-1] not in labels))
    return {name for name, is_total in extra if is_total}


def _entries(line: int, titles: list[str], label: str, cells: list[str]) -> dict[Edge, float]:
    if len(cells) > len(titles):
        raise InputError(f"Line {line} has more entries than the matrix has names. Remove the extra ones.")
    marked = [(title, cell) for title, cell in zip(titles, cells, strict=False) if cell not in ("0", "0.0", "", "NA")]
    for title, cell in marked:
        if number(cell) is None:
            raise InputError(f'Line {line} has "{cell}" under "{title}". Write 1 for an edge and 0 for none.')
    return {(label, title): value for title, cell in marked if (value := number(cell))}
