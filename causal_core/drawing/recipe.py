"""The Python lines that make a run again."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from causal_core.drawing.review import Review
from causal_core.graphs.graph import Graph


def python_lines(review: Review) -> str:
    result, origin = review.result, review.data.origin
    lines = ["import causal_core as cc", "", f"data = {_data_call(origin)}"]
    if preparation := origin.get("preparation"):
        lines.append(f"data = {_call('prepare', 'data', **preparation['options'])}")
    settings = {"method": result.method, "seed": result.seed, "device": result.device, **result.options}
    if result.knowledge:
        lines.append(f"knowledge = {_call('Knowledge', **asdict(result.knowledge))}")
    lines.append(f"result = {_call('discover', 'data', *['knowledge=knowledge'] * bool(result.knowledge), **settings)}")
    if result.edited:
        lines += [
            "# Then edited by hand, to this graph:",
            f"result = {_graph_call(review.shown.graph, 'result.nodes')}",
        ]
    elif review.threshold:
        lines.insert(1, "from causal_core.editing import at_threshold")
        lines.append(f"result = at_threshold(result, {review.threshold!r})")
    if review.report:
        lines.append(f"truth = {_truth_call(review)}")
        lines.append(f"print(cc.compare(result, truth{', partial=True' * review.partial}).metrics)")
    return "\n".join(lines)


def _data_call(origin: Mapping[str, Any]) -> str:
    if "example" in origin:
        return _call("load_example", repr(origin["example"]))
    if "scenario" in origin:
        return _call("simulate", **origin["scenario"])
    if "file" in origin:
        return _call("read_data", repr(origin["file"]), **origin.get("reading", {}))
    return "...  # Your DataFrame."


def _truth_call(review: Review) -> str:
    """A truth from a file is written out, since the file's name, and any flip, are not kept."""
    truth = review.data.truth
    assert truth is not None
    if {"example", "scenario"} & set(review.data.origin) and not any(note.startswith("Read ") for note in truth.notes):
        return "data.truth"
    return _graph_call(truth)


def _graph_call(graph: Graph, *nodes: str) -> str:
    lines = {"undirected": sorted(graph.undirected)} if graph.undirected else {}
    return _call("Graph.from_edges", repr(list(graph.edges)), *nodes, **lines)


def _call(function: str, /, *arguments: str, **keywords: Any) -> str:
    return f"cc.{function}({', '.join([*arguments, *(f'{key}={value!r}' for key, value in keywords.items())])})"
