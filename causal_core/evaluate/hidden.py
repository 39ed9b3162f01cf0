"""Match the hidden causes that were found to the true ones, by the variables that they act on."""

from itertools import product
from typing import NamedTuple

from causal_core.evaluate.structure import f1
from causal_core.graphs.graph import Graph

FEWEST_SHARED = 2
"""One shared child is no evidence of a common cause."""


class HiddenCause(NamedTuple):
    """What it acts on in each graph. In a graph that lacks it, that is nothing."""

    found: tuple[str, ...]
    true: tuple[str, ...] = ()
    true_name: str = ""

    @property
    def status(self) -> str:
        return "missing" if not self.found else "correct" if self.true else "extra"


def match_hidden(found: Graph, true: Graph) -> dict[str, str]:
    """For each found cause, its true one. The pairs whose children overlap most go first."""
    overlaps = []
    for (name, children), (other, true_children) in product(found.hidden.items(), true.hidden.items()):
        if (shared := len({*children} & {*true_children})) >= FEWEST_SHARED:
            overlaps.append((-shared / len({*children, *true_children}), name, other))
    matches: dict[str, str] = {}
    for _, name, other in sorted(overlaps):
        if name not in matches and other not in matches.values():
            matches[name] = other
    return matches


def merge_hidden(found: Graph, true: Graph, matches: dict[str, str]) -> dict[str, HiddenCause]:
    """The causes of both graphs. A matched pair is one, under the name that the result gave it."""
    causes = {name: HiddenCause(children) for name, children in found.hidden.items()}
    causes |= {name: HiddenCause(found.hidden[name], true.hidden[other], other) for name, other in matches.items()}
    for name, children in true.hidden.items():
        if name not in matches.values():
            causes[f"{name} (true)" if name in causes else name] = HiddenCause((), children, name)
    return causes


def hidden_metrics(found: Graph, true: Graph, matches: dict[str, str]) -> dict[str, float | None]:
    links = {(matches.get(cause, (cause,)), child) for cause, child in found.hidden_links}
    return {
        "hidden_found": len(matches),
        "hidden_extra": len(found.hidden) - len(matches),
        "hidden_missing": len(true.hidden) - len(matches),
        "hidden_f1": f1(links, set(true.hidden_links)),
    }
