"""Choose samples by their annotations, and genes by their expression or by name."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from causal_core.data.matrix import Moments
from causal_core.errors import InputError, counted, quoted
from causal_core.names import match_names
from causal_core.preparation.annotations import find_annotation, levels

DEFAULT_TOP_GENES = 500
LEAST_EXPRESSED_SHARE = 0.01
GENES_PER_BIN, MOST_BINS = 50, 40


def split_list(text: str) -> list[str]:
    """The entries of a pasted list, however it is separated."""
    return list(dict.fromkeys(filter(None, (entry.strip("\"'") for entry in re.split(r"[\s,;]+", text)))))


def choose_samples(
    annotations: pd.DataFrame | None, samples: int, keep: Mapping[str, Sequence[str]]
) -> tuple[np.ndarray, list[str]]:
    """A mask of the samples that have one of the listed values of every annotation in `keep`."""
    rows, steps = np.ones(samples, bool), []
    for name, wanted in keep.items():
        values = levels(find_annotation(annotations, name))
        present = values.unique().tolist()
        found = match_names(wanted, present)
        if not found:
            raise InputError(f'No sample has {quoted(wanted)} as its "{name}". Choose from {quoted(present, 12)}.')
        rows &= values.isin(found.values()).to_numpy()
        steps.append(f'Kept the {counted(int(rows.sum()), "sample")} whose "{name}" is among {quoted(found.values())}.')
        steps += unmatched_note(wanted, found, f'values of "{name}"')
    if not rows.any():
        raise InputError("No sample passes all the filters. Remove one of them.")
    return rows, steps


def unmatched_note(entries: Iterable[str], found: Mapping[str, str], what: str) -> list[str]:
    missing = [entry for entry in entries if entry not in found]
    named = quoted(missing, 100 if len(missing) <= 100 else 10)
    return [f"Of the listed {what}, {len(missing):,} matched nothing: {named}."] if missing else []


def expressed(moments: Moments, samples: int, candidates: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A mask of the candidates that vary and are non-zero in enough samples to show a relation."""
    needed = max(min(3, samples), int(np.ceil(LEAST_EXPRESSED_SHARE * samples)))
    kept = candidates & (moments.nonzero >= needed) & (moments.variance > 1e-24 * moments.mean**2)
    if not kept.any():
        raise InputError(f"No gene varies among {counted(samples, 'sample')}. A network needs many samples.")
    if (kept == candidates).all():
        return kept, []
    dropped = counted(int((candidates & ~kept).sum()), "unexpressed gene")
    return kept, [f"Dropped {dropped}: constant, or detected in fewer than {counted(needed, 'sample')}."]


def listed_genes(names: pd.Index, ids: pd.Index, wanted: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """A mask of the genes that are listed by their symbol or by their name in the file."""
    symbol_of = dict(zip(ids, names, strict=True))
    found = {entry: symbol_of[name] for entry, name in match_names(wanted, list(ids)).items()}
    found |= match_names(wanted, list(names.unique()))
    if not found:
        raise InputError(
            f"None of the listed genes ({quoted(wanted, 3)}) is in the data, whose genes are named like "
            f"{quoted(names[:3])}. Map the IDs to symbols, or list those names."
        )
    steps = [f"Kept {counted(len(set(found.values())), 'listed gene')}.", *unmatched_note(wanted, found, "genes")]
    return names.isin(found.values()), steps


def beyond_trend(mean: np.ndarray, variance: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Each variance over the median of those candidates that have about the same mean."""
    by_mean = np.flatnonzero(candidates)[np.argsort(mean[candidates], kind="stable")]
    bins = np.array_split(by_mean, np.clip(len(by_mean) // GENES_PER_BIN, 1, MOST_BINS))
    centres, usual = ([np.median(each[genes]) for genes in bins] for each in (mean, variance))
    return np.asarray(variance / np.maximum(np.interp(mean, centres, usual), 1e-12))


def most_variable(names: pd.Index, variance: np.ndarray, candidates: np.ndarray, top: int) -> np.ndarray:
    """A mask. Ties go by name, so that the file's order cannot matter."""
    positions = np.flatnonzero(candidates)
    order = np.lexsort((names.to_numpy(str)[positions], -variance[positions]))
    return np.isin(np.arange(len(names)), positions[order[:top]])
