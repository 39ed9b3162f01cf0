"""Every discovery method. An entry names its code by path, so listing the methods imports none of them."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from causal_core.errors import InputError, quoted


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    label: str
    assumes: str
    """One line, for a newcomer."""
    run: str
    """The path of a function (Problem, options) -> Estimate."""
    options: str
    """The path of its options class, in a module that imports neither torch nor numba."""
    max_variables: int
    takes_categories: bool = True
    fits_curves: bool = False
    handles_tails: bool = False
    """Whether it wants skewed values and outliers left as they are."""
    perturbations: Literal["none", "hard", "any"] = "none"
    """The kinds that it learns from. With "none" it runs on the control rows."""
    estimate_seconds: str | None = None
    """The path of a function (rows, variables) -> seconds on two cores, in an equally light module."""

    @property
    def options_class(self) -> type:
        options: type = resolve_name(self.options)
        return options


_HERE = "causal_core.methods"

METHODS = {
    method.name: method
    for method in (
        Method(
            name="auto",
            perturbations="any",
            label="Auto",
            assumes="Looks at the data, runs what suits them, and says why.",
            run=f"{_HERE}.auto.method:run",
            options=f"{_HERE}.auto.options:AutoOptions",
            max_variables=30_000,
            fits_curves=True,
        ),
        Method(
            name="d3pm",
            perturbations="any",
            label="D³PM",
            assumes="A diffusion model. Each variable is a curve of its causes, plus noise.",
            run=f"{_HERE}.d3pm.method:run",
            options=f"{_HERE}.d3pm.options:D3pmOptions",
            estimate_seconds=f"{_HERE}.d3pm.options:estimate_seconds",
            max_variables=6_000,
            fits_curves=True,
        ),
        Method(
            name="paire",
            label="PAIRE",
            assumes="A pretrained network. Quick, and trained on messy tables.",
            run=f"{_HERE}.paire.method:run",
            options=f"{_HERE}.paire.options:PaireOptions",
            estimate_seconds=f"{_HERE}.paire.options:estimate_seconds",
            max_variables=1_000,
            fits_curves=True,
        ),
        Method(
            name="order",
            perturbations="any",
            label="Order search",
            assumes="Seeks the best causal order. Effects add up; any column type.",
            run=f"{_HERE}.order.method:run",
            options=f"{_HERE}.order.options:OrderOptions",
            max_variables=6_000,
            fits_curves=True,
        ),
        Method(
            name="regulators",
            perturbations="any",
            label="Regulators",
            assumes="Ranks regulator → target pairs. For many genes and few samples.",
            run=f"{_HERE}.regulators.method:run",
            options=f"{_HERE}.regulators.options:RegulatorsOptions",
            handles_tails=True,
            estimate_seconds=f"{_HERE}.regulators.options:estimate_seconds",
            max_variables=30_000,
            takes_categories=False,
        ),
        Method(
            name="pc",
            label="PC",
            assumes="Classic independence tests. Straight lines, or all categories.",
            run=f"{_HERE}.classic.method:run_pc",
            options=f"{_HERE}.classic.options:PcOptions",
            max_variables=500,
        ),
        Method(
            name="fci",
            label="FCI",
            assumes="Classic tests that allow for hidden causes. Directs few edges.",
            run=f"{_HERE}.classic.method:run_fci",
            options=f"{_HERE}.classic.options:PcOptions",
            max_variables=200,
        ),
        Method(
            name="ges",
            perturbations="hard",
            label="GES",
            assumes="Classic greedy search. Straight lines, or all categories.",
            run=f"{_HERE}.classic.method:run_ges",
            options=f"{_HERE}.classic.options:GesOptions",
            max_variables=200,
        ),
    )
}


def find_method(name: str) -> Method:
    if name.lower() not in METHODS:
        raise InputError(f'There is no method "{name}". Choose from {quoted(METHODS)}.')
    return METHODS[name.lower()]
