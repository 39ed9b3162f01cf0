"""`prepare`: from expression data as read to a dense table of chosen genes. The input is never changed."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd

from causal_core.data.columns import holds_numbers
from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.data.expression import tidy_facts
from causal_core.data.labels import names_a_sample_fact
from causal_core.data.limits import MAX_CELLS, check_shape
from causal_core.data.matrix import column_blocks, dense, is_sparse, sparse_frame
from causal_core.errors import InputError, quoted
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.matching import match_truth
from causal_core.io.sample_sheet import TableLike, table_name, table_reference
from causal_core.preparation import selection
from causal_core.preparation.adjustment import Adjustment
from causal_core.preparation.annotations import (
    DEPTH,
    SEX_FROM_GENES,
    Y_GENES,
    explained_shares,
    groupings,
    names_the_sex,
    nuisances,
    sex_from_genes,
)
from causal_core.preparation.choice import Measured, TopGenes, choose_genes
from causal_core.preparation.joins import add_sample_sheet, add_symbols
from causal_core.preparation.perturbed import check_adjustments, is_perturbed, target_columns, with_groups_as_conditions
from causal_core.preparation.regulator_list import among
from causal_core.preparation.scale import Survey, Transform, plan_transform, survey
from causal_core.preparation.symbols import default_symbol_column, rename


def prepare(
    data: DataLike,
    *,
    top_genes: TopGenes = None,
    genes: Sequence[str] | str | None = None,
    regulators: Sequence[str] | str | Literal[False] | None = None,
    symbols: TableLike | Literal[False] | None = None,
    sample_sheet: TableLike | None = None,
    keep: Mapping[str, Any] | None = None,
    adjust_for: Sequence[str] | str | Literal[False] | None = None,
    normalise: bool | None = None,
    log: bool | None = None,
    drop_unexpressed: bool | None = None,
) -> Dataset:
    """Filter samples, normalise, name and select genes, and adjust for nuisances. Each step is a note.

    None leaves a choice to the data. Without any keyword, a table that is not expression data is returned as it is.

    Args:
        data: Expression data as read.
        top_genes: How many of the most variable genes to keep, or "all". By default 500, and for human or mouse
            symbols also the expressed transcription factors.
        genes: Genes to keep by name, beside any `top_genes`.
        regulators: The genes that may regulate, or "transcription-factors" for the shipped list. Those that are
            expressed are kept, and `discover` takes the list from here. False keeps none on that account.
        symbols: A column of `data.genes`, or a table of IDs and symbols. False keeps the IDs.
        sample_sheet: A table with a row for each sample.
        keep: For each annotation, the values whose samples stay.
        adjust_for: The annotations to take out of every gene, or False. By default the cell type, batch and sex.
        normalise: Whether to scale the samples to one library size.
        log: Whether to take logarithms.
        drop_unexpressed: Whether to drop the genes that are constant or seldom detected.
    """
    data = as_dataset(data)
    options: dict[str, Any] = {
        "top_genes": _check_top(top_genes),
        "normalise": normalise,
        "log": log,
        "drop_unexpressed": drop_unexpressed,
    }
    options |= {
        "genes": _names(genes),
        "regulators": [] if regulators is False else _names(regulators),
        "keep": {name: _texts(values) or [] for name, values in keep.items()} if keep else None,
        "adjust_for": [] if adjust_for is False else _texts(adjust_for),
    }
    options = {name: value for name, value in options.items() if value is not None}
    if (
        not options
        and symbols is None
        and sample_sheet is None
        and (not data.is_expression or "preparation" in data.origin)
    ):
        return data
    data = as_expression(data)
    if sample_sheet is not None:
        data = add_sample_sheet(data, sample_sheet)
    data, symbol_column = _with_symbols(data, symbols)
    prepared, done = _run(data, symbol_column, **options)
    for name, table in (("symbols", symbols), ("sample_sheet", sample_sheet)):
        if table is not None:
            options[name] = table is not False and table_reference(table)
    record = {"options": options, "symbols": symbol_column, **done}
    return replace(prepared, origin={**data.origin, "preparation": record}).with_notes(*done["steps"])


def _check_top(top_genes: Any) -> TopGenes:
    if isinstance(top_genes, Integral) and int(top_genes) >= 2:
        return int(top_genes)
    if top_genes not in (None, "all"):
        raise InputError(f'The number of top genes must be a whole number from 2 up, or "all", not {top_genes}.')
    return "all" if top_genes else None


def _names(given: Sequence[str] | str | None) -> list[str] | None:
    return selection.split_list(given) if isinstance(given, str) else _texts(given)


def _texts(values: Any) -> list[str] | None:
    return None if values is None else [str(value) for value in ([values] if np.isscalar(values) else values)]


def as_expression(data: Dataset) -> Dataset:
    """Take an ordinary table's numbers as genes, and its other columns as annotations."""
    if data.is_expression:
        return data
    numbers = [
        name for name in data.variables if holds_numbers(data.frame[name].dtype) and not names_a_sample_fact(name)
    ]
    if len(numbers) < 2:
        raise InputError("Expression data need at least two columns of numbers.")
    facts = tidy_facts(data.frame.drop(columns=numbers), data.frame.index)
    notes = [f"Took {quoted(facts.columns)} as facts about the samples."] if facts.shape[1] else []
    facts = facts if data.annotations is None else pd.concat([data.annotations, facts], axis=1)
    return replace(
        data,
        frame=data.frame[numbers],
        types={**dict.fromkeys(numbers, "continuous"), **data.design_types},
        annotations=facts if facts.shape[1] else None,
        genes=pd.DataFrame(index=pd.Index(numbers)),
    ).with_notes(*notes)


def _with_symbols(data: Dataset, symbols: TableLike | Literal[False] | None) -> tuple[Dataset, str | None]:
    assert data.genes is not None
    if symbols is None or symbols is False:
        return data, default_symbol_column(data.genes) if symbols is None and "preparation" not in data.origin else None
    if isinstance(symbols, str) and symbols in data.genes:
        return data, symbols
    if isinstance(symbols, str) and not os.path.exists(symbols):  # noqa: PTH110
        columns = f" Its columns about genes are {quoted(data.genes.columns)}." if data.genes.shape[1] else ""
        raise InputError(f'"{symbols}" is neither a file of gene symbols nor a column of the data.{columns}')
    return add_symbols(data, symbols), table_name(symbols)


def _run(
    data: Dataset,
    symbol_column: str | None,
    *,
    keep: Mapping[str, Sequence[str]] | None = None,
    normalise: bool | None = None,
    log: bool | None = None,
    adjust_for: list[str] | None = None,
    **choice: Any,
) -> tuple[Dataset, dict[str, Any]]:
    """The prepared data, and the record of what was done."""
    data, condition_steps = with_groups_as_conditions(data)
    assert data.genes is not None
    check_adjustments(data, adjust_for or [])
    rows, steps = selection.choose_samples(data.annotations, len(data.frame), keep or {})
    found = survey(data.frame, rows)
    transform, transform_steps = plan_transform(data.frame, found, rows, normalise, log)
    names, naming_steps = rename(data.genes, symbol_column)
    annotations, derived_steps = _with_derived(data, names, found, transform)
    explained = {}
    if groupings(annotations) and not is_perturbed(data):
        typical = transform.table(data.frame.iloc[:, found.typical], transform.step)
        explained = explained_shares(typical, annotations, transform.step)
    if adjust_for is None:
        adjust_for = [] if is_perturbed(data) else nuisances(annotations, explained, found.single_cells)
    adjustment, rows = Adjustment(annotations, adjust_for), transform.rows
    measured = Measured.of(data.frame, names, found, transform, adjustment if adjust_for else None)
    kept, choosing_steps = choose_genes(measured, int(rows.sum()), target_columns(data), **choice)
    labels = {"index": data.frame.index[rows], "columns": names[kept]}
    steps += [*transform_steps, *naming_steps, *derived_steps, *choosing_steps, *condition_steps]
    steps += adjustment.notes(explained)
    blocks = transform.blocks(data.frame.iloc[:, kept])
    if is_perturbed(data) and not adjust_for and is_sparse(data.frame) and rows.sum() * len(kept) > MAX_CELLS / 10:
        # A screen is compared group by group, which needs no dense table.
        frame, as_read = (
            sparse_frame(_side_by_side(each), *labels.values())
            for each in (blocks, column_blocks(data.original_frame().iloc[:, kept], rows))
        )
    else:
        check_shape(int(rows.sum()), len(kept))
        values = dense(blocks, (int(rows.sum()), len(kept)))
        adjustment.apply(values)
        frame, as_read = (pd.DataFrame(each, **labels, copy=False) for each in (values, _as_read(data, rows, kept)))

    changed = transform.log or transform.factors is not None or adjust_for or data.untransformed is not None
    prepared = replace(
        data,
        frame=frame,
        types={**dict.fromkeys(names[kept], "continuous"), **data.design_types},
        annotations=annotations,
        genes=data.genes.iloc[kept]
        .assign(**{"id": data.genes.index[kept]} if symbol_column else {})
        .set_axis(names[kept]),
        untransformed=as_read if changed else None,
        truth=data.truth and _restrict(data.truth, dict(zip(data.frame.columns, names, strict=True)), names[kept]),
    )
    return prepared, {
        "steps": steps,
        "adjusted_for": adjustment.names,
        "explained": explained,
        "counts": bool(found.counts),
        "bulk_counts": bool(found.counts and not found.single_cells),
    }


def _with_derived(
    data: Dataset, names: pd.Index, found: Survey, transform: Transform
) -> tuple[pd.DataFrame | None, list[str]]:
    """The annotations of the samples that stay, with a cell's depth or a sample's sex where the genes give it."""
    rows, steps = transform.rows, []
    annotations = pd.DataFrame(index=data.frame.index[rows]) if data.annotations is None else data.annotations[rows]
    if found.single_cells and transform.factors is not None:
        annotations = annotations.assign(**{DEPTH: np.median(found.totals[found.totals > 0]) / transform.factors})
    elif not found.single_cells and not names_the_sex(annotations) and transform.log == found.unlogged:
        y_genes = among(names, Y_GENES) & (found.detected > 0)
        if (sex := sex_from_genes(transform.table(data.frame.loc[:, y_genes]))) is not None:
            annotations = annotations.assign(**{SEX_FROM_GENES: sex})
            steps.append(
                f"Read each sample's sex from its Y genes: {(sex == 'male').sum():,} of {len(sex):,} are male."
            )
    return annotations if annotations.shape[1] else None, steps


def _side_by_side(blocks: Iterable[Any]) -> Any:
    from scipy.sparse import hstack

    return hstack([block.astype(np.float32) for block in blocks], format="csc")


def _as_read(data: Dataset, rows: np.ndarray, kept: np.ndarray) -> np.ndarray:
    original = data.original_frame().iloc[:, kept]
    dtype = np.result_type(*{getattr(dtype, "subtype", dtype) for dtype in original.dtypes})
    return dense(column_blocks(original, rows), (int(rows.sum()), len(kept)), dtype)


def _restrict(truth: Graph, symbol_of: Mapping[str, str], kept: pd.Index) -> Graph:
    def renamed(edges: Iterable[Edge]) -> list[Edge]:
        return [(symbol_of.get(source, source), symbol_of.get(target, target)) for source, target in edges]

    return match_truth(Graph.from_edges(renamed(truth.edges), kept, renamed(truth.undirected), truth.notes), kept)
