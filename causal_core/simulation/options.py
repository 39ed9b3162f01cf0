"""Everything that defines a simulated data set."""

from dataclasses import dataclass
from typing import Literal

from causal_core.options import option

MAX_VARIABLES = 6_000
MAX_ROWS = 2_000_000
MAX_CELLS = 50_000_000


@dataclass(frozen=True, kw_only=True)
class Scenario:
    graph: Literal["er", "sf", "ws", "sbm", "chain", "fork", "collider"] = option(
        "er", "The graph's shape: random (er), scale-free (sf), small-world (ws), blocks (sbm), or one motif."
    )
    variables: int | None = option(
        None, "How many variables. The default is 10, or 3 for a motif.", low=2, high=MAX_VARIABLES
    )
    edges_per_variable: float = option(2.0, "How dense a random graph is.", low=0, high=50)
    mechanism: Literal["linear", "f1", "f2", "rff", "mlp", "discrete"] = option(
        "linear", "How causes act: straight lines, the D³PM paper's curves, smooth or neural curves, or categories."
    )
    noise: Literal["gaussian", "gumbel", "uniform", "laplace"] = option("gaussian", "The noise's distribution.")
    equal_noise: bool = option(True, "Give every variable the same noise variance.")
    rows: int = option(1000, "How many rows.", low=1, high=MAX_ROWS)
    seed: int = option(0, "One seed gives one system, whatever the rows are.", low=0, high=2**32 - 1)
    standardise: bool = option(False, "Scale each column to mean 0 and variance 1.")
    hidden_causes: int = option(0, "Add unmeasured causes, each shared by several variables.", low=0, high=100)
    hidden_children: int = option(
        2, "How many variables each acts on. A cause of only two looks like an edge.", low=2, high=MAX_VARIABLES
    )
    selection: bool = option(False, "Keep only the rows where two unconnected variables are high together.")
    measurement_error: float = option(0.0, "Noise added on measuring, in standard deviations.", low=0, high=10)
    everyday_columns: bool = option(False, "Record the variables as counts, amounts, ratings, yes or no, and the like.")
    cancelling_paths: bool = option(False, "Make direct effects cancel indirect ones. Needs the linear mechanism.")
    targets: int = option(
        0, "Add experiments that each perturb one of so many random variables.", low=0, high=MAX_VARIABLES
    )
    rows_per_target: int = option(100, "How many rows each experiment adds.", low=1, high=MAX_ROWS)
    perturbation: Literal["hard", "soft"] = option(
        "hard", "A hard one cuts its target off from its causes. A soft one only shifts it."
    )
    side_effects: float = option(
        0.0, "The share of the other variables that each experiment shifts too.", low=0, high=1
    )
    lags: int = option(0, "Make a time series, in which each cause acts after up to so many steps.", low=0, high=20)
    trend: float = option(0.0, "Let each variable rise or fall by about so much over the series.", low=0, high=1000)
    units: int = option(1, "Share the rows among so many patients or plots, each at its own level.", low=1, high=10_000)

    @property
    def is_series(self) -> bool:
        return bool(self.lags or self.trend or self.units > 1)
