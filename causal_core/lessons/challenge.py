"""The challenge: draw a graph from the data alone, and be scored beside the methods."""

import hmac
import secrets
from dataclasses import dataclass, field, replace
from itertools import count
from string import ascii_uppercase

import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.evaluate.report import compare
from causal_core.graphs.equivalence import cpdag
from causal_core.graphs.graph import Edge, Graph
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.lessons.exhibits.measures import CHANCE
from causal_core.methods.discover import discover
from causal_core.methods.registry import METHODS
from causal_core.simulation.perturbations import COLUMN
from causal_core.simulation.scenario import simulate
from causal_core.stats.independence import partial_correlation


@dataclass(frozen=True)
class Level:
    variables: int
    edges: int
    mechanism: str
    hint: str
    budget: int = 0
    """How many variables the student may perturb."""


LEVELS = {
    "Lines": Level(4, 3, "linear", "Three straight edges. Hold variables fixed to find chains and colliders."),
    "Curves": Level(5, 5, "f1", "Five wavy edges. Trust the picture, since a correlation can miss a curve."),
    "Tangle": Level(7, 10, "linear", "Ten straight edges. Where the data cannot tell, a plain line costs no error."),
    "Experiments": Level(
        6, 6, "linear", "Six straight edges. Find them, then spend two experiments on their directions.", 2
    ),
}
FEWEST_OPEN, ROWS_PER_EXPERIMENT = 4, 300
RIVALS = ("d3pm", "paire", "order", "pc", "ges")

# One server gives everyone the same puzzles, and nobody can simulate them for themselves.
_SECRET = secrets.token_bytes(32)


@dataclass(eq=False)
class Challenge:
    """One student's go at one puzzle. It holds no truth: that is simulated anew, and only after `submit`."""

    level: str
    round: int = 1
    marks: dict[Edge, bool] = field(default_factory=dict)
    """The student's edges, each with whether it is an arrow."""
    submitted: bool = False
    perturbed: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"Challenge: {self.level}, round {self.round}"

    @property
    def data(self) -> Dataset:
        """It never carries its scenario, which would give the truth away to those who are still at work."""
        level, letters = LEVELS[self.level], self.graph.nodes
        systems = (_system(level, f"{self.name} {attempt}") for attempt in count())
        system = next(
            each for each in systems if (not level.budget or _needs_experiments(each)) and _shows_its_edges(each)
        )
        letter_of = dict(zip(system.frame, letters, strict=True))
        if self.perturbed:
            targets = [system.variables[letters.index(letter)] for letter in self.perturbed]
            system = simulate(**system.origin["scenario"], perturb=targets, rows_per_target=ROWS_PER_EXPERIMENT)
        assert system.truth
        return Dataset(
            frame=system.frame.rename(columns=letter_of).replace({COLUMN: letter_of}),
            types={letter_of.get(name, name): kind for name, kind in system.types.items()},
            name=self.name,
            truth=Graph.from_matrix(system.truth.to_matrix(), letters) if self.submitted else None,
        )

    @property
    def graph(self) -> Graph:
        lines = [edge for edge, arrow in self.marks.items() if not arrow]
        return Graph.from_edges(self.marks, ascii_uppercase[: LEVELS[self.level].variables], lines)

    def draw(self, source: str, target: str, *, arrow: bool = True) -> None:
        arrows = [edge for edge, is_arrow in self.marks.items() if is_arrow and edge != (target, source)]
        if arrow and (cycle := Graph.from_edges([*arrows, (source, target)]).find_cycle()):
            raise InputError(f"That closes the cycle {' → '.join(cycle)}. The true graph has none, so turn an arrow.")
        self.erase(source, target)
        self.marks[source, target] = arrow

    def erase(self, a: str, b: str) -> None:
        if self.submitted:
            raise InputError("This graph has been submitted. Start the next round to draw another.")
        self.marks = {edge: arrow for edge, arrow in self.marks.items() if set(edge) != {a, b}}

    @property
    def experiments_left(self) -> int:
        return LEVELS[self.level].budget - len(self.perturbed)

    def perturb(self, variable: str) -> None:
        """Spend one experiment. Asking for the same one again costs nothing."""
        if variable in self.perturbed:
            return
        if self.submitted or not self.experiments_left or variable not in self.graph.nodes:
            raise InputError(f"No experiment on {variable} is left in this round.")
        self.perturbed += (variable,)

    def submit(self) -> None:
        self.submitted = True

    def next_round(self) -> "Challenge":
        return replace(self, round=self.round + 1, marks={}, submitted=False, perturbed=())


def _system(level: Level, name: str) -> Dataset:
    return simulate(
        variables=level.variables,
        edges_per_variable=level.edges / level.variables,
        mechanism=level.mechanism,
        standardise=True,
        seed=int.from_bytes(hmac.digest(_SECRET, name.encode(), "sha256")[:4]),
    )


def _needs_experiments(system: Dataset) -> bool:
    assert system.truth
    return len(cpdag(system.truth).undirected) >= FEWEST_OPEN


def _shows_its_edges(system: Dataset) -> bool:
    """Where paths cancel, an edge's ends look unrelated when a third is held fixed, and nobody could find it."""
    assert system.truth
    if system.origin["scenario"]["mechanism"] != "linear":
        return True
    values, index = system.frame.to_numpy(), {name: j for j, name in enumerate(system.frame)}
    for edge in system.truth.edges:
        a, b = (index[end] for end in edge)
        for given in ([], *([j] for j in index.values() if j not in (a, b))):
            if partial_correlation(values[:, a], values[:, b], values[:, given])[1] > CHANCE:
                return False
    return True


def run_rivals(data: Dataset, progress: OnProgress = ignore_progress) -> dict[str, Graph]:
    graphs = {}
    for done, method in enumerate(RIVALS):
        progress(Progress(done / len(RIVALS), METHODS[method].label))
        graphs[METHODS[method].label] = discover(data, method).graph
    return graphs


def scoreboard(graphs: dict[str, Graph], truth: Graph) -> pd.DataFrame:
    """Fewest errors first, then fewest undecided edges. Equals share a place."""
    reports = {player: compare(graph, truth) for player, graph in graphs.items()}
    marks = {player: (report.errors, report.counts["undecided"]) for player, report in reports.items()}
    rows = [(1 + sum(other < marks[player] for other in marks.values()), player, *marks[player]) for player in graphs]
    table = pd.DataFrame(rows, columns=["Place", "Player", "Errors", "Undecided"])
    return table.sort_values("Place", kind="stable", ignore_index=True)
