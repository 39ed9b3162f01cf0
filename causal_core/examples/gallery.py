"""The examples that come with the app."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset, as_dataset
from causal_core.errors import InputError, quoted
from causal_core.examples import teacher
from causal_core.examples.predators import predators
from causal_core.graphs.graph import Graph, as_graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.simulation.scenario import simulate

_DATA = Path(__file__).parent / "data"
_NHEFS_BASELINE = ["sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"]
_SACHS = "Sachs, Perez, Pe'er, Lauffenburger and Nolan, Science 2005. Network from Scutari's bnlearn."
_SIMULATED = "Simulated by Causal Explorer."
_SEASIDE = [
    *(["Weather", effect, 1.0] for effect in ("Ice cream", "Sunburn", "Swimmers", "Power use")),
    *(["Holidays", effect, 1.0] for effect in ("Swimmers", "Traffic", "Hotel stays", "Museum visits")),
    ["Price", "Ice cream", -0.8],
    ["Sunscreen", "Sunburn", -0.8],
    ["Swimmers", "Rescues", 0.8],
    ["Roadworks", "Traffic", 0.8],
]


@dataclass(frozen=True, kw_only=True)
class Example:
    key: str
    title: str
    description: str
    credit: str
    method: str
    """The method that suits it."""
    load: Callable[[], Dataset]
    knowledge: Knowledge | None = None
    """What the app starts with."""


def _sachs(file: str = "sachs.csv") -> Dataset:
    data = as_dataset(pd.read_csv(_DATA / file))
    edges = as_graph(pd.read_csv(_DATA / "sachs.truth.csv")).edges
    return replace(data, truth=Graph.from_edges(edges, data.variables))


def _ecoli(samples: int = 200) -> Dataset:
    """Draw from the published network, in which each gene is a weighted sum of its regulators plus noise."""
    genes = json.loads((_DATA / "ecoli70.json").read_text(encoding="utf-8"))
    truth = Graph.from_edges(((parent, gene) for gene in genes for parent in genes[gene]["parents"]), genes)
    rng = np.random.default_rng(0)
    values: dict[str, np.ndarray] = {}
    for gene in (gene for layer in truth.layers() for gene in layer):
        regulated = sum(weight * values[parent] for parent, weight in genes[gene]["parents"].items())
        values[gene] = regulated + rng.normal(genes[gene]["intercept"], genes[gene]["variance"] ** 0.5, samples)
    return replace(as_dataset(pd.DataFrame(values)[list(genes)]), truth=truth)


_BUILT_IN = (
    Example(
        key="sachs-conditions",
        title="Sachs experiments",
        description="11 signalling proteins in 7,466 immune cells, under drugs that block or boost six of them.",
        credit=_SACHS,
        method="auto",
        load=partial(_sachs, "sachs_conditions.csv.gz"),
    ),
    Example(
        key="sachs",
        title="Sachs proteins",
        description="The same proteins in 853 cells, with no experiment to tell directions.",
        credit=_SACHS,
        method="d3pm",
        load=_sachs,
    ),
    Example(
        key="nhefs",
        title="Smoking and weight",
        description="1,566 smokers, followed for ten years. How much weight does quitting add?",
        credit="NHEFS, as prepared by Hernán and Robins for Causal Inference: What If, through causaldata (MIT).",
        method="auto",
        load=lambda: as_dataset(pd.read_csv(_DATA / "nhefs.csv")),
        knowledge=Knowledge([_NHEFS_BASELINE, ["qsmk"], ["wt82_71"]]),
    ),
    Example(
        key="curves",
        title="Curved effects",
        description="12 variables whose curved effects give every direction away.",
        credit=_SIMULATED,
        method="d3pm",
        load=partial(simulate, "er", variables=12, edges_per_variable=1.5, mechanism="f1"),
    ),
    Example(
        key="lines",
        title="Straight lines",
        description="12 variables with linear effects, where some directions cannot be known.",
        credit=_SIMULATED,
        method="paire",
        load=partial(simulate, "er", variables=12, edges_per_variable=1.25, equal_noise=False),
    ),
    Example(
        key="hidden",
        title="Hidden causes",
        description="Weather and holidays go unmeasured. See the false edges, then let Auto cure them.",
        credit=_SIMULATED,
        method="order",
        load=partial(simulate, _SEASIDE, hidden=["Weather", "Holidays"]),
    ),
    Example(
        key="categories",
        title="Categories",
        description="10 variables with three levels each, as in a survey.",
        credit=_SIMULATED,
        method="order",
        load=partial(simulate, "er", variables=10, edges_per_variable=1.2, mechanism="discrete", rows=3000),
    ),
    Example(
        key="series",
        title="Predators and prey",
        description="600 weeks of rain, grass, hares and lynx. Time shows the directions, and a feedback loop.",
        credit=_SIMULATED,
        method="auto",
        load=predators,
    ),
    Example(
        key="ecoli",
        title="E. coli genes",
        description="200 samples drawn from a published network of 46 genes and 70 edges.",
        credit="The ecoli70 network, by Strimmer and colleagues, from Scutari's bnlearn repository through pgmpy.",
        method="regulators",
        load=_ecoli,
    ),
)


def gallery() -> list[Example]:
    """The built-in examples, then the teacher's tables. A table's key is its file's name."""
    return [*_BUILT_IN, *map(_teachers_example, teacher.table_files())]


def _teachers_example(path: Path) -> Example:
    return Example(
        key=path.name,
        title=teacher.stem(path),
        description=f"Your teacher's table{', with its true graph' if teacher.truth_file(path) else ''}.",
        credit="",
        method="auto",
        load=partial(teacher.load_table, path),
    )


def load_example(key: str) -> Dataset:
    """The example's data, with its true graph if one is known.

    Args:
        key: Its short name, such as "sachs" or "nhefs". The error for an unknown one lists them all.
    """
    examples = {example.key.lower(): example for example in gallery()}
    if not (example := examples.get(str(key).lower())):
        raise InputError(f'There is no example "{key}". Choose from {quoted(examples, most=20)}.')
    data = example.load()
    return replace(data, name=example.title, origin={**data.origin, "example": example.key})
