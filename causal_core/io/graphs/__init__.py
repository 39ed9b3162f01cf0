"""Graphs as files. A file's content decides how it is read, and its ending how it is written."""

import os
from dataclasses import replace

import pandas as pd

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph, GraphLike
from causal_core.io.export import csv_bytes, write_atomically
from causal_core.io.graphs import arrows, dot, formulas, graphml, tables
from causal_core.io.graphs.listing import list_graph
from causal_core.io.text import (
    MAX_TEXT_BYTES,
    Source,
    Upload,
    decoded_lines,
    plain_lines,
    read_bytes,
    source_name,
    source_suffix,
)

GRAPH_ENDINGS = (".csv", ".tsv", ".graphml", ".dot", ".gv", ".dagitty")
"""What `write_graph` can write."""


def read_graph(source: Source, *, flip: bool = False, encoding: str | None = None) -> Graph:
    """Read an edge list, an adjacency matrix, typed arrows, GraphML, SIF, DOT, DAGitty, Tetrad, bnlearn or lavaan.

    The format is told from the content, and the graph's `notes` say how it was read.

    Args:
        source: The path of the file, which may be gzipped.
        flip: Turn every edge round, for a matrix whose columns are the causes.
        encoding: The encoding of a file that is not Unicode, such as "cp1251".
    """
    text, notes = decoded_lines(Upload(source_name(source), read_bytes(source, MAX_TEXT_BYTES)), encoding)
    try:
        graph = parse_graph(text, flip=flip, sif=source_suffix(source) == ".sif")
    except InputError as error:
        raise InputError(f'"{source_name(source)}" cannot be read as a graph. {error}') from None
    return replace(graph, notes=(*graph.notes, *notes))


def parse_graph(text: str, *, flip: bool = False, sif: bool = False) -> Graph:
    """Read text in any of those formats, or as a person types it: "A -> B" or "A, B" on each line."""
    if not (text := plain_lines(text)).strip():
        raise InputError('It is empty. Write one edge on each line, such as "A -> B".')
    if text.lstrip().startswith(("<?xml", "<graphml", "<!--")):
        graph = graphml.parse(text)
    elif dot.looks_like(text):
        graph = dot.parse(text)
    elif formulas.is_model_string(text):
        graph = formulas.parse_model_string(text)
    elif formulas.is_lavaan(text):
        graph = formulas.parse_lavaan(text)
    elif not sif and arrows.looks_like(text):
        graph = arrows.parse(text)
    else:
        graph = tables.parse(text, sif=sif, flip=flip)
    return _flipped(graph) if flip else graph


def _flipped(graph: Graph) -> Graph:
    note = f"Flipped as asked: {counted(len(graph.edges), 'edge')} turned round."
    return replace(graph.turned(), notes=(*graph.notes, note))


def write_graph(graph: GraphLike, path: str | os.PathLike[str]) -> None:
    """Write a graph to a file that `read_graph` reads back.

    Args:
        graph: A Result, a Graph, a networkx DiGraph, or a DataFrame with the columns source and target.
        path: Where to write. Its ending picks the format: .csv, .tsv, .graphml, .dot, .gv or .dagitty.
    """
    write_atomically(path, graph_bytes(graph, os.path.splitext(path)[1].lower()))  # noqa: PTH122


def graph_bytes(graph: GraphLike, ending: str, statuses: pd.DataFrame | None = None) -> bytes:
    """The file for one of GRAPH_ENDINGS. `statuses`, a report's edges, adds each edge's status to CSV and GraphML."""
    listing = list_graph(graph, statuses)
    match ending:
        case ".csv" | ".tsv":
            return csv_bytes(listing.edges, "," if ending == ".csv" else "\t")
        case ".graphml":
            return graphml.write(listing)
        case ".dot" | ".gv":
            return dot.write_dot(listing).encode()
        case ".dagitty":
            return dot.write_dagitty(listing).encode()
    raise InputError(f'A graph cannot be written as "{ending}". End the file name in one of {quoted(GRAPH_ENDINGS)}.')
