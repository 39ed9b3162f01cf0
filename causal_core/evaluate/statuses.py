"""What became of each predicted and each true edge."""

from collections.abc import Collection

from causal_core.graphs.graph import Edge, Graph

ERRORS = ("reversed", "extra", "missing")


def edge_statuses(
    predicted: Graph, truth: Graph, given: Collection[Edge] = (), covered: Collection[str] | None = None
) -> dict[Edge, str]:
    """Each predicted edge as it was predicted, then each true edge that none of them accounts for.

    A right edge in `given` came from prior knowledge and earns no credit. `covered` holds the sources of a partial
    reference, which says nothing about edges from other variables. Self-loops have no status.
    """
    true_edges, drawn = set(truth.edges), set(predicted.edges)
    statuses: dict[Edge, str] = {}
    accounted = set(drawn)
    for edge in predicted.edges:
        source, target = edge
        if source == target:
            continue
        back, is_line = (target, source), predicted.is_line(edge)
        match = edge if edge in true_edges else back if back in true_edges and back not in drawn else None
        if match is None:
            tested = covered is None or source in covered or (is_line and target in covered)
            statuses[edge] = "extra" if tested else "untested"
            continue
        accounted.add(match)
        if is_line != truth.is_line(match):
            statuses[edge] = "undecided"
        elif is_line or match == edge:
            statuses[edge] = "given" if edge in given else "correct"
        else:
            statuses[edge] = "reversed"
    return statuses | {edge: "missing" for edge in truth.edges if edge not in accounted and edge[0] != edge[1]}
