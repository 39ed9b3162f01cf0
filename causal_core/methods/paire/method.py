"""PAIRE as a discovery method."""

import numpy as np
import pandas as pd
from scipy.special import expit

from causal_core.errors import quoted
from causal_core.jobs.compute import choose_device, device_notes, thread_count
from causal_core.jobs.progress import Progress
from causal_core.methods.paire.decoding import decode
from causal_core.methods.paire.options import PaireOptions
from causal_core.methods.paire.prediction import MOST_AT_ONCE, Prediction, Predictor
from causal_core.methods.paire.statistics.curves import needs_curves
from causal_core.methods.paire.statistics.table import CanonicalTable
from causal_core.methods.paire.threads import single_threaded_libraries
from causal_core.methods.paire.training.presets import Recipe
from causal_core.methods.paire.weights import load_network
from causal_core.methods.protocol import Estimate, Problem
from causal_core.stats.transforms import unit_length

SHOWN_PROBABILITY = 0.01
SETTLED = 0.15
STRONG_CORRELATION = 0.5
FEWEST_VARIABLES_FOR_A_GPU = 40


def run(problem: Problem, options: PaireOptions) -> Estimate:
    """The paper's CPDAG, with the network's belief in each direction for the step that all methods share."""
    device = choose_device(problem.device, small=len(problem.names) < FEWEST_VARIABLES_FOR_A_GPU)
    network, recipe = load_network(options.weights, device)
    table = CanonicalTable.of(problem.values, problem.levels)
    known = _known_edges(problem, table)
    rounds, dense_rounds = _rounds(table, options.rounds) if max(recipe.rounds) else (0, 0)
    with single_threaded_libraries():
        prediction = Predictor(
            network=network,
            device=device,
            rounds=rounds,
            dense_rounds=dense_rounds,
            settled=0 if options.rounds else SETTLED,
            threshold=options.threshold,
            threads=thread_count(),
            report=lambda fraction: problem.progress(Progress(fraction, "Weighing each pair of variables")),
        ).predict(table, known)
    marks = decode(prediction, known, options.threshold)
    names, places = [problem.names[column] for column in table.columns], np.argsort(table.columns)
    return Estimate.from_matrices(
        names,
        marks,
        prediction.skeleton,
        _scores(prediction, marks),
        notes=(*device_notes(), *_stranded_notes(problem, marks, names), *_range_notes(table, recipe)),
        device=device,
        belief=(prediction.skeleton * expit(prediction.forward))[np.ix_(places, places)],
        details=_details(prediction, marks, np.array(names, object)),
    )


def _rounds(table: CanonicalTable, asked: int | None) -> tuple[int, int]:
    """The most rounds for a sparse graph and for a dense one, from where skeleton F1 levelled off in simulations.

    Larger graphs take longer to settle. Rounds on curved data cost several times more, and gain less.
    """
    if asked:
        return asked, asked
    if table.size > MOST_AT_ONCE:
        return 4, 4
    curved = needs_curves(table)
    if table.size > 40:
        return (6, 12) if curved else (14, 30)
    if table.size > 24:
        return (3, 12) if curved else (8, 20)
    return (3, 3) if curved else (8, 8)


def _known_edges(problem: Problem, table: CanonicalTable) -> np.ndarray:
    known = np.full((len(problem.names),) * 2, np.nan)
    for mask, value in ((problem.forbidden, 0), (problem.required, 1)):
        if mask is not None:
            known[mask] = value
    return known[np.ix_(table.columns, table.columns)]


def _scores(prediction: Prediction, marks: np.ndarray) -> np.ndarray:
    """A pair's skeleton probability for its drawn or likelier direction, and less for the other."""
    belief, skeleton = prediction.belief, prediction.skeleton
    scores = skeleton * belief / np.maximum(np.maximum(belief, belief.T), 1e-300)
    scores = np.where(marks & ~marks.T, skeleton, scores)
    return np.where(marks.T & ~marks, np.minimum(belief, skeleton / 2), scores)


def _stranded_notes(problem: Problem, marks: np.ndarray, names: list[str]) -> list[str]:
    """Where many columns share a few measured causes, the network can take those for hidden ones."""
    unit = unit_length(problem.values[:, [problem.names.index(name) for name in names]])
    is_tied = (np.abs(unit.T @ unit) > STRONG_CORRELATION).sum(0) > 1
    stranded = np.array(names)[is_tied & ~(marks | marks.T).any(0)]
    if len(stranded) < 3 or len(unit) < 100:
        return []
    return [
        f"PAIRE joined {quoted(sorted(stranded), 4)} to nothing, though each is strongly correlated with another "
        "column. It does so where it suspects a hidden cause. Compare its graph with Auto's."
    ]


def _range_notes(table: CanonicalTable, recipe: Recipe) -> tuple[str, ...]:
    notes = []
    for noun, count, (low, high) in (("variables", table.size, recipe.variables), ("rows", table.rows, recipe.rows)):
        if not low * 0.6 < count <= high * 2:
            notes.append(
                f"PAIRE was trained on {low:,} to {high:,} {noun}, and this data set has {count:,}. "
                "Its probabilities are less reliable here, so compare the graph with another method's."
            )
    return tuple(notes)


def _details(prediction: Prediction, marks: np.ndarray, names: np.ndarray) -> dict[str, pd.DataFrame]:
    skeleton, adjacent, arrows = prediction.skeleton, marks | marks.T, marks & ~marks.T
    i, j = np.nonzero(np.triu(skeleton >= SHOWN_PROBABILITY, 1))
    pairs = {"a": names[i], "b": names[j], "probability": skeleton[i, j], "drawn": adjacent[i, j]}
    a, middle, b = prediction.triples.T
    triples = {"a": names[a], "collider": names[middle], "b": names[b], "probability": prediction.collides}
    triples["drawn"] = arrows[a, middle] & arrows[b, middle]
    unshielded = adjacent[a, middle] & adjacent[b, middle] & ~adjacent[a, b]
    i, j = np.nonzero(np.triu(prediction.confounded >= SHOWN_PROBABILITY, 1))
    return {
        "skeleton": _likeliest_first(pairs),
        "v_structures": _likeliest_first(triples, unshielded),
        "confounded": _likeliest_first({"a": names[i], "b": names[j], "probability": prediction.confounded[i, j]}),
    }


def _likeliest_first(columns: dict[str, np.ndarray], kept: np.ndarray | None = None) -> pd.DataFrame:
    order = np.argsort(-columns["probability"], kind="stable")
    order = order if kept is None else order[kept[order]]
    return pd.DataFrame({name: column[order] for name, column in columns.items()})
