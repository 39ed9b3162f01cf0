"""Decide whether a table is an expression matrix, and which way round it lies."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from causal_core.data.cells import as_text, holds_numbers
from causal_core.data.labels import GENE_HEADER, SAMPLE_HEADER, gene_evidence, look_like_samples, names_an_id
from causal_core.errors import InputError, quoted

Orientation = Literal["genes in rows", "samples in rows", "unclear"]

GENE_FACT = re.compile(
    r"chr|chrom|chromosome|seqnames?|start|end|stop|strand|width|description|gc|gweight|biotype"
    r"|(.*[ _.-])?length|(gene|transcript)[ _.-]?(type|biotype|title|start|end)",
    re.I,
)
"""Columns that describe a gene although they may hold numbers."""

COVARIANCES = (
    "This is a matrix of covariances or correlations. Finding a graph takes the data behind it: a row for each sample."
)
_FEW_GENES = 15
_MANY_GENES = 1_000


class UnclearOrientationError(InputError):
    """The labels point both ways, so the user must say."""


def find_orientation(table: pd.DataFrame) -> Orientation:
    """Weigh the first header, the labels below it and the labels beside it."""
    corner, headers = table.columns[0], list(table.columns[1:])
    genes_beside = gene_evidence(headers or [corner])
    first = table.iloc[:, 0]
    named_genes = any(_names_genes(column) for _, column in table.iloc[:2000, :2].items())
    if holds_numbers(first.dtype) and not (first.dtype.kind in "iu" and GENE_HEADER.fullmatch(corner)):
        return "unclear" if look_like_samples(headers) and _is_one_assay(table) else "samples in rows"
    labels = as_text(first.iloc[:: max(1, len(first) // 2000)]).tolist()
    if len(set(labels)) < 0.5 * len(labels) or not headers:
        return "samples in rows"
    genes_below, samples_beside = gene_evidence(labels), look_like_samples(headers)
    named_samples = bool(SAMPLE_HEADER.fullmatch(corner)) and not GENE_HEADER.fullmatch(corner)
    rows = 2 * named_genes + genes_below + samples_beside
    columns = 2 * named_samples + genes_beside + 2 * look_like_samples(labels)
    if rows - columns >= 2 or (genes_below == 2 and samples_beside and rows > columns):
        return "unclear" if not samples_beside and _has_own_scales(table) else "genes in rows"
    if rows == 0 and columns == 0:
        return "unclear" if corner.lower() in ("", "name") and _is_one_assay(table) else "samples in rows"
    return "samples in rows" if columns > rows else "unclear"


def _names_genes(column: pd.Series) -> bool:
    """A column "gene" that holds "wt" and "mut" is a variable."""
    return bool(GENE_HEADER.fullmatch(str(column.name))) and column.nunique() >= 0.3 * column.count()


def _has_own_scales(table: pd.DataFrame) -> bool:
    """Height and mass cover different ranges, where the samples of one assay overlap."""
    head = table.iloc[:2000, 1:31]
    kept = [holds_numbers(dtype) and not GENE_FACT.fullmatch(name) for name, dtype in head.dtypes.items()]
    if len(head) < _FEW_GENES or sum(kept) < 3:
        return False
    low, high = head.loc[:, kept].quantile([0.1, 0.9]).to_numpy()
    return bool((low[:, None] > high).sum() > len(low) * (len(low) - 1) / 4)


def gene_names_first(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its gene names in front, if they stand behind a row counter or after the numbers."""
    if not holds_numbers(table.dtypes.iloc[0]) or GENE_HEADER.fullmatch(table.columns[0]):
        return table
    for j in [j for j, dtype in enumerate(table.dtypes) if not holds_numbers(dtype)][:20]:
        counters = [0] if names_an_id(table.columns[0]) else []
        order = [j, *(other for other in range(table.shape[1]) if other not in (j, *counters))]
        if find_orientation(table.iloc[:2000, order]) == "genes in rows":
            return table.iloc[:, order]
    return table


def has_gene_columns(table: pd.DataFrame) -> bool:
    """Antibody panels and the like have a few gene names, and are ordinary tables."""
    return table.shape[1] > _FEW_GENES and gene_evidence(list(table.columns[1:])) == 2


def _is_one_assay(table: pd.DataFrame) -> bool:
    """Samples of one assay all rise and fall together from gene to gene, as different variables do not."""
    values = table.iloc[:200, 1:31]
    if len(table) < _MANY_GENES or values.shape[1] < 4 or not all(map(holds_numbers, values.dtypes)):
        return False
    return bool((values.corr("spearman") > 0.7).all(axis=None))


def ask_orientation(table: pd.DataFrame) -> UnclearOrientationError:
    return UnclearOrientationError(
        f"Are the rows genes or samples? They are named {quoted(table.iloc[:3, 0])}, and the columns "
        f"{quoted(table.columns[1:4])}, which could be read either way. Say whether genes are in rows."
    )


def refuse_covariances(frame: pd.DataFrame) -> None:
    """A symmetric table, or one half of it, has variables both ways and no samples."""
    if not 3 <= len(frame) <= frame.shape[1] <= len(frame) + 1:
        return
    if (values := frame.select_dtypes("number").to_numpy(float)).shape[1] != len(frame):
        return
    mirrored = np.isclose(values, values.T, 1e-3) | np.isnan(values) | np.isnan(values.T)
    if mirrored.all() and (np.diag(values) > 0).all() and np.nanmax(values) > np.nanmin(values):
        raise InputError(COVARIANCES)
