"""The Python lines that make a run again."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from causal_core.drawing.review import Review
from causal_core.examples.gallery import load_example
from causal_core.graphs.fixed_columns import fixed_columns, users_part
from causal_core.graphs.graph import Graph
from causal_core.simulation.scenario import simulate


def python_lines(review: Review) -> str:
    result, origin = review.result, review.data.origin
    lines = ["import causal_core as cc", "", f"data = {_data_call(origin)}"]
    if preparation := origin.get("preparation"):
        lines.append(f"data = {_call('prepare', 'data', **preparation['options'])}")
    settings = {"method": result.method, "seed": result.seed, "device": result.device, **result.options}
    if knowledge := users_part(result.knowledge, result.fixed):
        lines.append(f"knowledge = {_call('Knowledge', **asdict(knowledge))}")
    if not result.fixed and fixed_columns(review.data.frame, review.data.variables):
        settings["fixed_first"] = False
    lines.append(f"result = {_call('discover', 'data', *['knowledge=knowledge'] * bool(knowledge), **settings)}")
    if result.edited:
        lines += [
            "# Then edited by hand, to this graph:",
            f"result = {_graph_call(review.shown.graph, 'result.nodes')}",
        ]
    elif review.threshold:
        lines.insert(1, "from causal_core.graphs.edits import at_threshold")
        lines.append(f"result = at_threshold(result, {review.threshold!r})")
    if review.data.truth:
        lines.append(f"truth = {_truth_call(review.data.truth, origin)}")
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


def _truth_call(truth: Graph, origin: Mapping[str, Any]) -> str:
    """Any truth but the data's own is written out, since the name of its file is not kept."""
    own = None
    if "example" in origin:
        own = load_example(origin["example"]).truth
    elif "scenario" in origin:
        own = simulate(**origin["scenario"]).truth
    return "data.truth" if own == truth else _graph_call(truth)


def _graph_call(graph: Graph, *nodes: str) -> str:
    facts = {"undirected": sorted(graph.undirected), "hidden": dict(graph.hidden), "lags": dict(graph.lags)}
    return _call("Graph.from_edges", repr(list(graph.edges)), *nodes, **{k: fact for k, fact in facts.items() if fact})


def _call(function: str, /, *arguments: str, **keywords: Any) -> str:
    return f"cc.{function}({', '.join([*arguments, *(f'{key}={value!r}' for key, value in keywords.items())])})"
