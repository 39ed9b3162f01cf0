"""Decide whether a table is an expression matrix, and which way round it lies."""

import re
from typing import Literal

import pandas as pd

from causal_core.errors import InputError, quoted
from causal_core.tabular.columns import as_text, holds_numbers
from causal_core.tabular.labels import GENE_HEADER, SAMPLE_HEADER, gene_evidence, look_like_samples

Orientation = Literal["genes in rows", "samples in rows", "unclear"]

GENE_FACT = re.compile(
    r"chr|chrom|chromosome|seqnames?|start|end|stop|strand|width|description|gc|gweight|biotype"
    r"|(.*[ _.-])?length|(gene|transcript)[ _.-]?(type|biotype|title|start|end)",
    re.I,
)
"""Columns that describe a gene although they may hold numbers."""

_FEW_GENES = 15
_MANY_GENES = 1_000


class UnclearOrientationError(InputError):
    """The labels point both ways, so the user must say."""


def find_orientation(table: pd.DataFrame) -> Orientation:
    """Weigh the first header, the labels below it and the labels beside it."""
    corner, headers = table.columns[0], list(table.columns[1:])
    genes_beside = gene_evidence(headers or [corner])
    values = [name for name, dtype in list(table.dtypes.items())[1:] if holds_numbers(dtype)]
    first = table.iloc[:, 0]
    if holds_numbers(first.dtype) and not (first.dtype.kind in "iu" and first.is_unique and first.min() >= 0):
        return "samples in rows"
    labels = as_text(first.iloc[:: max(1, len(first) // 2000)]).tolist()
    if len(set(labels)) < 0.5 * len(labels) or not headers:
        return "samples in rows"
    genes_below, samples_beside = gene_evidence(labels), look_like_samples(headers)
    named_genes = bool(GENE_HEADER.fullmatch(corner)) or any(GENE_HEADER.fullmatch(name) for name in headers[:1])
    named_samples = bool(SAMPLE_HEADER.fullmatch(corner)) and not GENE_HEADER.fullmatch(corner)
    if holds_numbers(first.dtype) and not named_genes:
        return "samples in rows"
    rows = 2 * named_genes + genes_below + samples_beside
    columns = 2 * named_samples + genes_beside + 2 * look_like_samples(labels)
    if rows - columns >= 2 or (genes_below == 2 and samples_beside and rows > columns):
        return "genes in rows"
    if rows == 0 and columns == 0:
        matrix_like = len(table) >= _MANY_GENES and len(values) == len(headers) and _one_scale(table.iloc[:200, 1:])
        return "unclear" if matrix_like and corner.lower() in ("", "name") else "samples in rows"
    return "samples in rows" if columns > rows else "unclear"


def has_gene_columns(table: pd.DataFrame) -> bool:
    """Antibody panels and the like have a few gene names, and are ordinary tables."""
    return table.shape[1] > _FEW_GENES and gene_evidence(list(table.columns[1:])) == 2


def _one_scale(values: pd.DataFrame) -> bool:
    """Samples of one assay all rise and fall together from gene to gene, as different variables do not."""
    return values.shape[1] >= 4 and bool((values.iloc[:, :30].corr("spearman") > 0.7).all(axis=None))


def ask_orientation(table: pd.DataFrame) -> UnclearOrientationError:
    return UnclearOrientationError(
        f"Are the rows genes or samples? They are named {quoted(table.iloc[:3, 0])}, and the columns "
        f"{quoted(table.columns[1:4])}, which could be read either way. Say whether genes are in rows."
    )
