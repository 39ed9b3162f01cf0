"""Which variable to perturb next."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from causal_core.errors import InputError
from causal_core.graphs.questions import Consequences
from causal_core.graphs.result import Result

MOST_OUTCOMES, MOST_FOLLOWED = 32, 60
"""They bound the time on a large graph: the outcomes tried for a variable, and the variables that have any tried."""


def next_experiments(result: Result) -> pd.DataFrame:
    """Rank the variables by how many open edges perturbing each would direct.

    Perturbing a variable directs every line at it, and other lines follow from those. How many follow depends on the
    outcome, so the count is that of the least helpful outcome.

    Args:
        result: What `discover` returned.

    Returns:
        A table with `variable` and `edges`, best first. It lists the variables that have a line, apart from those that
        were perturbed already and those that no experiment can set, such as age.
    """
    if not isinstance(result, Result):
        raise InputError(f"next_experiments takes what discover returns, not a {type(result).__name__}.")
    follows = Consequences(result)
    done = {*result.fixed, *result.details.get("perturbations", {}).get("target", ())}
    lines = {name: sorted(others) for name, others in follows.pdag.neighbours.items() if others and name not in done}
    rows = []
    for at, name in enumerate(sorted(lines, key=lambda name: (-len(lines[name]), name))):
        outcomes = [
            [(other, name) if other in causes else (name, other) for other in lines[name]]
            for causes in islice(_possible_causes(follows, lines[name]), MOST_OUTCOMES + 1 if at < MOST_FOLLOWED else 0)
        ]
        is_complete = 0 < len(outcomes) <= MOST_OUTCOMES
        further = [len(follows.of(arrows)) for arrows in outcomes] if is_complete else [0]
        rows.append((name, len(lines[name]) + min(further), len(lines[name]) + np.mean(further)))
    table = pd.DataFrame(rows, columns=["variable", "edges", "usual"]).astype({"edges": np.int64})
    return table.sort_values(["edges", "usual"], ascending=False, kind="stable", ignore_index=True).drop(
        columns="usual"
    )


def _possible_causes(
    follows: Consequences, others: list[str], chosen: tuple[str, ...] = ()
) -> Iterator[tuple[str, ...]]:
    """The sets of a variable's neighbours that could be its causes. Two unjoined ones would show as a collider."""
    yield chosen
    for at, other in enumerate(others):
        if all(follows.pdag.adjacent(other, cause) for cause in chosen):
            yield from _possible_causes(follows, others[at + 1 :], (*chosen, other))
