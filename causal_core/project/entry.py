"""One data set of a project, with everything that belongs to it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from causal_core.data.dataset import ColumnType, Dataset
from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.matching import match_truth
from causal_core.io.text import Upload
from causal_core.preparation.symbols import rename

LAYOUTS_KEPT = 100

Positions = dict[str, tuple[float, float]]


@dataclass(eq=False, kw_only=True)
class Entry:
    """What the user gave is kept as they gave it, so that it applies again after the data change."""

    name: str
    """No two entries of a project share one."""
    data: Dataset
    """The data as the user last changed them. Each run keeps the version that it ran on."""
    source: Dataset | None = None
    """The table as read, where `data` was prepared from it."""
    types: dict[str, ColumnType] = field(default_factory=dict)
    """The user's corrections to the types of columns and annotations."""
    attachments: dict[str, Upload] = field(default_factory=dict)
    """The files that were joined to the table: "sample_sheet" and "symbols"."""
    preparation: dict[str, Any] = field(default_factory=dict)
    """The keywords of `prepare` that the user last asked for."""
    truth: Graph | None = None
    """As given. `data.truth` is the part of it that fits the variables."""
    partial_truth: bool = False
    knowledge: Knowledge | None = None
    fixed_first: bool = True
    """Whether columns such as age and sex are taken to come first."""
    prior: Graph | None = None
    """A known network that counts as evidence."""
    reference: Graph | None = None
    """A known network that results are only compared with."""
    layouts: dict[frozenset[str], Positions] = field(default_factory=dict)

    def layout_of(self, nodes: Iterable[str]) -> Positions:
        """Where the nodes stand in a picture of just these. It starts empty; change it in place."""
        shown = frozenset(nodes)
        if shown not in self.layouts and len(self.layouts) >= LAYOUTS_KEPT:
            del self.layouts[next(iter(self.layouts))]
        return self.layouts.setdefault(shown, {})

    def with_truth(self, data: Dataset, source: Dataset | None) -> Dataset:
        """A version of the data, with as much of the truth as fits it."""
        truth = None
        with suppress(InputError):  # None of it may fit now, and all of it again after the next change.
            truth = self.truth and fit_truth(self.truth, data, source)
        origin = {key: value for key, value in data.origin.items() if key != "partial_truth"}
        return replace(data, truth=truth, origin=origin | ({"partial_truth": True} if self.partial_truth else {}))


def fit_truth(truth: Graph, data: Dataset, source: Dataset | None) -> Graph:
    """The truth over the variables of `data`. It may name genes by their symbols or by the file's IDs."""
    column, symbol_of = data.origin.get("preparation", {}).get("symbols"), {}
    if source and source.genes is not None and column in source.genes:
        symbol_of = dict(zip(source.frame.columns, rename(source.genes, column)[0], strict=True))
    elif column and data.genes is not None and "id" in data.genes:
        symbol_of = dict(zip(data.genes["id"], data.frame.columns, strict=True))
    return match_truth(truth.renamed(symbol_of), data.variables)
