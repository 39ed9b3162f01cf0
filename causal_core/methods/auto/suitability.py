"""Which methods can take a data set. This module loads no method."""

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.errors import quoted
from causal_core.methods.registry import METHODS, Method
from causal_core.preparation.checks import FEWEST_SAMPLES

ROWS_PER_GENE = 3


def objection(method: Method, data: Dataset) -> str | None:
    """Why the method cannot run on these data, and what to do instead."""
    variables = len(data.variables)
    if variables > method.max_variables:
        return (
            f"{method.label} takes at most {method.max_variables:,} variables, and this data set has "
            f"{variables:,}. Select fewer, for example the most variable genes."
        )
    if not method.takes_categories:
        # A constant column is left out before any method sees it, whatever its type.
        categories = [name for name, kind in data.types.items() if kind == "categorical"]
        if varying := [name for name in categories if data.frame[name].nunique() > 1]:
            return (
                f"{method.label} takes only numbers, and found categories in {quoted(varying)}. "
                'Use the method "auto" or "order", which take any column, or change the column\'s type.'
            )
    return None


def suits_regulators(rows: int, variables: int, expression: bool) -> bool:
    """Whether a ranking serves better than a search for one DAG."""
    too_many = variables > METHODS["order"].max_variables
    return rows >= FEWEST_SAMPLES and (too_many or (expression and rows < ROWS_PER_GENE * variables))


def suitable_methods(data: DataLike) -> list[str]:
    """The methods worth comparing on these data, in the registry's order."""
    dataset = as_dataset(data)
    rows, variables = dataset.frame.shape
    ranks = rows >= FEWEST_SAMPLES and (dataset.is_expression or rows < ROWS_PER_GENE * variables)
    return [
        name for name, method in METHODS.items() if not objection(method, dataset) and (ranks or name != "regulators")
    ]
