"""What a result says about each perturbation."""

from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.errors import counted, listed
from causal_core.methods.perturbations.movement import has_moved
from causal_core.methods.perturbations.survey import Survey
from causal_core.methods.protocol import Estimate

COLUMNS = ["target", "condition", "rows", "shift", "moved", "hard", "also_shifts"]


def describe(found: Survey) -> tuple[pd.DataFrame, list[str]]:
    """A row for each target in each environment, with its shift in standard deviations, and the notes."""
    bench = found.bench
    environments, names, sizes = bench.environments, bench.problem.names, bench.environments.sizes
    place, rows = {name: j for j, name in enumerate(names)}, []
    for e, targets in enumerate(environments.targets):
        others = ", ".join(names[j] for j in np.flatnonzero(bench.pilot.shifted[e]))
        for target in targets:
            shift, hard = (
                (bench.shifts[e, place[target]], found.cut[e, place[target]]) if target in place else (np.nan, False)
            )
            moved = bool(has_moved(shift, sizes[e]) or (hard and not found.blunt))
            rows.append((target, environments.conditions[e], sizes[e], shift, moved, hard, others))
    table = pd.DataFrame(rows, columns=COLUMNS)

    perturbed = ~environments.is_control
    notes = [
        f"Used {counted(sizes[perturbed].sum(), 'perturbed row')}, with {counted(table['target'].nunique(), 'target')}."
    ]
    measured = table[table["target"].isin(names)].groupby("target")["moved"].any()
    if not measured.all():
        notes.append(f"The measured level of {listed(measured.index[~measured])} hardly moved when it was perturbed.")
    if found.blunt:
        notes.append(
            "The perturbations shift much besides their targets, and change the strength of many effects. So rows are "
            "compared only within each condition, by straight lines, and each target is taken to be cut off from its "
            "causes. If it is not, an arrow out of it may be the wrong way round."
        )
    elif len(stray := table[(table["also_shifts"] != "") & table["target"].isin(names)]):
        notes.append(f"Allowed for side effects of perturbing {listed(stray['target'].unique())}.")
    return table, notes


def rank_unmeasured(estimate: Estimate, found: Survey) -> Estimate:
    """A target that is no column acts on the variables that shift with it. A shift of 1 ranks as a middling edge."""
    bench = found.bench
    names, targets = bench.problem.names, bench.environments.targets
    rows = [
        (targets[e][0], names[j], abs(bench.shifts[e, j]))
        for e, j in np.argwhere(bench.pilot.shifted).tolist()
        if len(targets[e]) == 1 and targets[e][0] not in names
    ]
    if not rows:
        return estimate
    drawn = estimate.ranking["score"][: len(estimate.edges)]
    added = (
        pd.DataFrame(rows, columns=["source", "target", "score"]).groupby(["source", "target"], as_index=False).max()
    )
    added["score"] *= 2 * (drawn.median() if len(drawn) else 1) / (1 + added["score"])
    ranking = pd.concat([estimate.ranking, added]).sort_values(
        "score", ascending=False, kind="stable", ignore_index=True
    )
    return replace(estimate, ranking=ranking)
