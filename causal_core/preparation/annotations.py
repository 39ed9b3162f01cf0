"""Which annotations are nuisances, which are treatments, and how much each explains."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from causal_core.data.cells import as_text
from causal_core.data.columns import holds_numbers
from causal_core.errors import InputError, quoted
from causal_core.names import match_names

_CELL_TYPE = re.compile(r"cell[ _.-]?(type|line|ontology|class|id$)|bulk_labels|tissue|annotation|subclass", re.I)
_CLUSTER = re.compile(r"louvain|leiden|cluster", re.I)
_BATCH = re.compile(
    r"batch|donor|orig\.ident|(^|[ _.-])(plate|lane|run|chip|site|study|library|sample)([ _.-]?id)?$", re.I
)
_SEX = re.compile(r"(^|[ _.-])(sex|gender)($|[ _.:-])", re.I)
_TREATMENT = re.compile(
    r"treat|condition|infect|stim|genotype|disease|diagnos|status|drug|diet|expos|phenotype|response|stage|perturb"
    r"|(^|[ _.-])(time([ _.-]?point)?|day|hour|week|dose|group|arm|agent|compound)s?($|[ _.:-])",
    re.I,
)
_DEPTH = re.compile(r"library size|n_counts|total_counts|nCount_RNA|n_?umis?", re.I)

DEPTH = "library size"
"""The annotation that `prepare` adds to single cells."""
SEX_FROM_GENES = "sex (from genes)"
Y_GENES = ("DDX3Y", "EIF2S3Y", "KDM5D", "UTY", "RPS4Y1", "EIF1AY", "USP9Y", "ZFY", "TXLNGY", "NLGN4Y", "PRKY")
SEX_GENES = ("XIST", "TSIX", *Y_GENES)
MOST_GROUPS = 500
SAMPLES_PER_GROUP = 3
NOTABLE_SHARE = 0.05
"""Of the average gene's variance."""


def levels(column: pd.Series) -> pd.Series:
    """An annotation's values as text, with 2.0 as "2" and a gap as ""."""
    return as_text(column).str.removesuffix(".0") if column.dtype.kind == "f" else as_text(column)


def find_annotation(annotations: pd.DataFrame | None, name: str) -> pd.Series:
    if annotations is None:
        raise InputError(f'The samples have no annotations, so none is called "{name}". Add a sample sheet.')
    if not (found := match_names([name], list(annotations.columns))):
        raise InputError(f'The samples have no annotation "{name}". Choose from {quoted(annotations.columns, 12)}.')
    return annotations[found[name]]


def is_amount(column: pd.Series) -> bool:
    """Whether its values are measurements, and not the names of groups."""
    named = any(pattern.search(str(column.name)) for pattern in (_CELL_TYPE, _CLUSTER, _BATCH))
    return holds_numbers(column.dtype) and not named and column.nunique() > 10


def groupings(annotations: pd.DataFrame | None) -> list[str]:
    """The annotations that sort the samples into a few groups."""
    if annotations is None:
        return []
    most = min(MOST_GROUPS, max(len(annotations) / SAMPLES_PER_GROUP, min(2, len(annotations) // 2)))
    return [name for name, column in annotations.items() if 2 <= column.nunique() <= most and not is_amount(column)]


def cell_types(annotations: pd.DataFrame | None) -> list[str]:
    """The first cell type. Clusters stand in only where none is recorded, since within one type they are its states."""
    recorded = annotations is not None and any(map(_CELL_TYPE.search, annotations))
    return list(filter((_CELL_TYPE if recorded else _CLUSTER).search, groupings(annotations)))[:1]


def named_groupings(annotations: pd.DataFrame | None) -> list[str]:
    """The first cell type and every batch."""
    names = groupings(annotations)
    return list(dict.fromkeys([*list(filter(_CELL_TYPE.search, names))[:1], *filter(_BATCH.search, names)]))


def treatments(annotations: pd.DataFrame | None) -> list[str]:
    """Those whose names say that the study is about them."""
    if annotations is None:
        return []
    grouping = groupings(annotations)
    named = (name for name in annotations if _TREATMENT.search(name) and not _is_nuisance(name))
    return [name for name in named if name in grouping or is_amount(annotations[name])]


def nuisances(annotations: pd.DataFrame | None, explained: Mapping[str, float], single_cells: bool) -> list[str]:
    """The cell type, every batch and the sex. Any other annotation may be the treatment.

    Among single cells without a cell type, an unfamiliar annotation that shifts the genes is taken for one.
    """
    if annotations is None:
        return []
    names, kinds = groupings(annotations), cell_types(annotations)
    if single_cells and not any(_CELL_TYPE.search(name) or _CLUSTER.search(name) for name in annotations):
        others = [name for name in names if not _is_nuisance(name) and not _TREATMENT.search(name)]
        kinds = sorted((name for name in others if explained[name] >= NOTABLE_SHARE), key=lambda n: -explained[n])[:1]
    return list(dict.fromkeys([*kinds, *filter(_BATCH.search, names), *filter(_SEX.search, names)]))


def _is_nuisance(name: str) -> bool:
    return any(pattern.search(name) for pattern in (_CELL_TYPE, _CLUSTER, _BATCH, _SEX))


def names_the_sex(names: Iterable[str]) -> bool:
    return any(map(_SEX.search, names))


def log_depth(annotations: pd.DataFrame | None) -> np.ndarray | None:
    """The logarithm of each cell's library size, where an annotation holds it."""
    for name, column in () if annotations is None else annotations.items():
        if _DEPTH.fullmatch(name) and holds_numbers(column.dtype) and column.between(0, np.inf, "neither").all():
            return np.asarray(np.log(column.to_numpy(float)))
    return None


def explained_shares(values: np.ndarray, annotations: pd.DataFrame | None, step: int = 1) -> dict[str, float]:
    """For each grouping, the mean share of a gene's variance that lies between its groups, beyond chance.

    `values` hold every `step`th sample.
    """
    shares, table = {}, pd.DataFrame(values).replace([np.inf, -np.inf], np.nan)
    for name in groupings(annotations):
        codes, found = pd.factorize(levels(find_annotation(annotations, name).iloc[::step]))
        left = ((table - table.groupby(codes).transform("mean")).var() / table.var()).mean()
        shares[name] = round(float(np.fmax(0, 1 - left * (len(table) - 1) / max(len(table) - len(found), 1))), 3)
    return shares


def sex_from_genes(y_genes: np.ndarray) -> np.ndarray | None:
    """Each sample's sex, where its logged Y genes (samples × genes) are plainly either on or off."""
    if y_genes.shape[1] < 2 or len(y_genes) < 2 * SAMPLES_PER_GROUP or not np.isfinite(y_genes).all():
        return None
    level = y_genes.mean(1)
    gaps = np.diff(ordered := np.sort(level))
    if gaps.max() < max(1, 0.4 * np.ptp(level)):
        return None
    return np.where(level > ordered[gaps.argmax()], "male", "female").astype(object)
