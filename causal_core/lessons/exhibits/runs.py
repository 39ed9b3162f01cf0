"""Discovery methods, run live."""

from dataclasses import dataclass
from typing import Any

from causal_core.data.dataset import Dataset
from causal_core.evaluate.baselines import sort_by_variance
from causal_core.evaluate.report import compare
from causal_core.evaluate.statuses import ERRORS
from causal_core.graphs.graph import Graph
from causal_core.lessons.exhibits.measures import simulate_again, spell_edges, true_graph
from causal_core.lessons.pictures import Drawing, Finding, Plot, Series
from causal_core.methods.discover import discover
from causal_core.methods.registry import find_method
from causal_core.options import option

BY_VARIANCE = "variance"
MOST_PAIRS_SHOWN = 20
_METHOD = f'A method\'s name, or "{BY_VARIANCE}" for sorting by variance.'


@dataclass(frozen=True, kw_only=True)
class Discovery:
    method: str = option("auto", _METHOD)

    def measure(self, data: Dataset) -> Finding:
        graph = _graph(data, self.method)
        return Finding(Drawing(graph, data.truth), _describe(graph, data.truth))


@dataclass(frozen=True, kw_only=True)
class Scores:
    methods: tuple[str, ...] = option(("order", "pc"), _METHOD)
    seeds: int = option(1, "Add up the scores on this many systems, from the scenario's seed on.", low=1, high=50)

    def measure(self, data: Dataset) -> Finding:
        first = data.origin.get("scenario", {}).get("seed", 0)
        systems = [data, *(simulate_again(data, seed=first + step) for step in range(1, self.seeds))]
        tallies = {}
        for method in self.methods:
            reports = [compare(_graph(system, method), true_graph(system)) for system in systems]
            tallies[method] = {
                "errors": sum(report.errors for report in reports),
                "undecided": sum(report.counts["undecided"] for report in reports),
            }
        labels = ["Sort by variance" if method == BY_VARIANCE else find_method(method).label for method in tallies]
        series = [
            Series(name, labels, [tally[key] for tally in tallies.values()], "bars", colour)
            for name, key, colour in (("Wrong", "errors", 5), ("Undecided", "undecided", None))
        ]
        return Finding(Plot("", "Edges", series), tallies)


@dataclass(frozen=True, kw_only=True)
class Stability:
    method: str = option("order", "A method's name.")
    resamples: int = option(30, "How often to run it.", low=2, high=200)
    percent: int = option(80, "A pair is stable if it appears in this share of the runs.", low=1, high=100)

    def measure(self, data: Dataset) -> Finding:
        from causal_core.experiments.stability import stability_tasks, tally

        known = set(true_graph(data).edges)
        reruns = stability_tasks(data, self.method, resamples=self.resamples, seed=0, knowledge=None)
        table = tally([rerun() for rerun in reruns])
        edges = list(zip(table["source"], table["target"], strict=True))
        table["name"] = [spell_edges([edge], [edge]) for edge in edges]
        table["as_reference"] = [edge in known for edge in edges]
        table["in_reference"] = [edge in known or edge[::-1] in known for edge in edges]
        stable = table[table["pair"] >= self.percent / 100]
        pointed = stable[stable["direction"] >= self.percent / 100]

        shown = table.head(MOST_PAIRS_SHOWN)
        percents, listed = 100 * shown["pair"].to_numpy(), shown["in_reference"].to_numpy(bool)
        series = [
            Series("In the reference", shown["name"].tolist(), percents * listed, "bars", 0),
            Series("Not in it", shown["name"].tolist(), percents * ~listed, "bars", 5),
            Series("The bar", shown["name"].tolist(), [self.percent] * len(shown), "dashes"),
        ]
        found = {
            "resamples": self.resamples,
            "pairs": len(table),
            "stable": len(stable),
            "stable_right": int(stable["in_reference"].sum()),
            "pointed": len(pointed),
            "pointed_right": int(pointed["as_reference"].sum()),
            "reference": len(known),
        }
        return Finding(Plot("", "Runs with this pair, %", series), found)


def _graph(data: Dataset, method: str) -> Graph:
    return sort_by_variance(data) if method == BY_VARIANCE else discover(data, method).graph


def _describe(graph: Graph, truth: Graph | None) -> dict[str, Any]:
    numbers: dict[str, Any] = {"arrows": len(graph.edges) - len(graph.undirected), "lines": len(graph.undirected)}
    numbers["hidden"] = [", ".join(children) for children in graph.hidden.values()]
    if truth is not None:
        report = compare(graph, truth)
        numbers["errors"] = report.errors
        for status in ("correct", "undecided", *ERRORS):
            edges = [edge for edge, found in report.statuses.items() if found == status]
            numbers |= {status: len(edges), f"{status}_edges": spell_edges(edges, graph.undirected)}
    return numbers
