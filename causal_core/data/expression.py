"""Part an expression table into its values, facts about its samples and facts about its genes."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from causal_core.data.cells import as_text, as_words, holds_numbers
from causal_core.data.columns import DESIGN_TYPES, CellRules, as_numbers, make_unique
from causal_core.data.labels import EXCEL_DATE, GENE_HEADER, gene_evidence, names_a_sample_fact, names_an_id
from causal_core.data.matrix import column_moments
from causal_core.data.numbers import MISSING, parse_numbers
from causal_core.data.orientation import GENE_FACT
from causal_core.errors import InputError, counted, quoted

MERGE_RULE = "the one with the highest mean"
_SUMMARY_ROWS = {
    *("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"),  # HTSeq
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),  # STAR
}


@dataclass(frozen=True, kw_only=True)
class Expression:
    """`samples` and `genes` have one row for each row and column of `values`, in order, or no columns."""

    values: pd.DataFrame
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()

    def take_genes(self, kept: np.ndarray, note: str) -> "Expression":
        genes = self.genes.iloc[kept] if len(self.genes) else self.genes
        return replace(self, values=self.values.iloc[:, kept], genes=genes, notes=(*self.notes, note))


def split_table(table: pd.DataFrame, genes_in_rows: bool, rules: CellRules) -> Expression:
    """The first column names the rows, unless it holds measurements. Other columns of text are annotations."""
    first = table.iloc[:, 0]
    header = table.columns[0]
    measured = first.dtype.kind == "f" or (holds_numbers(first.dtype) and not genes_in_rows and not names_an_id(header))
    describes = not genes_in_rows and (rules.types.get(header) in DESIGN_TYPES or first.nunique() <= len(first) / 2)
    if not measured and not describes:
        table = table.iloc[:, 1:].set_axis(pd.Index(as_text(first).to_numpy()))
    is_fact = np.array([_is_fact(table, j, dtype, genes_in_rows, rules) for j, dtype in enumerate(table.dtypes)], bool)
    facts, values = table.loc[:, is_fact], as_numbers(table.loc[:, ~is_fact] if is_fact.any() else table, rules)
    what = "genes" if genes_in_rows else "samples"
    notes = (f"Read {quoted(facts.columns)} as facts about the {what}, not as values.",) if is_fact.any() else ()
    if not genes_in_rows:
        return Expression(values=values, samples=facts, notes=notes)
    names = [f"gene {number + 1}" for number in range(len(values))] if measured else values.index
    return Expression(values=pd.DataFrame(values.to_numpy().T, values.columns, names), genes=facts, notes=notes)


def _is_fact(table: pd.DataFrame, position: int, dtype: np.dtype, genes_in_rows: bool, rules: CellRules) -> bool:
    name = table.columns[position]
    if name in rules.types and not (genes_in_rows and rules.types[name] in DESIGN_TYPES):
        return rules.types[name] != "continuous"
    if genes_in_rows and (GENE_FACT.fullmatch(name) or GENE_HEADER.fullmatch(name)):
        return True
    if not genes_in_rows and (names_a_sample_fact(name) or (name and names_an_id(name.lower()) and not name.isupper())):
        return True
    if holds_numbers(dtype) or dtype.kind in "iuf":
        return False
    values, words = parse_numbers(table.iloc[:200, position], rules.decimal, rules.missing)
    return bool(words.sum() > np.isfinite(values).sum())


def tidy(expression: Expression) -> Expression:
    """Give every gene and sample one name, and drop what is no gene."""
    names = [str(name).strip() for name in expression.values.columns]
    expression = replace(expression, values=_relabel(expression.values, expression.values.index, names))
    summary = np.array([name.removeprefix("__") in _SUMMARY_ROWS for name in names], bool)
    if summary.any():
        note = f"Dropped the counter's summary rows, which are not genes: {quoted(np.array(names)[summary])}."
        expression = expression.take_genes(np.flatnonzero(~summary), note)
    expression = _merge_repeats(_point_out_dates(expression))
    if expression.values.empty:
        raise InputError("The file has no expression values. It needs a column of names and columns of numbers.")
    samples, notes = make_unique(map(str, expression.values.index), "sample")
    genes, _ = make_unique(expression.values.columns, "gene")
    return Expression(
        values=_relabel(expression.values, samples, genes),
        samples=tidy_facts(expression.samples, samples),
        genes=tidy_facts(expression.genes, genes),
        notes=(*expression.notes, *notes),
    )


def _relabel(values: pd.DataFrame, rows: "pd.Index | list[str]", columns: list[str]) -> pd.DataFrame:
    values = values.copy(deep=False)
    values.index, values.columns = pd.Index(rows), pd.Index(columns)
    return values


def _point_out_dates(expression: Expression) -> Expression:
    names = expression.values.columns.tolist()
    dates = [name for name in names if EXCEL_DATE.fullmatch(name)]
    serials = [name for name in names if len(name) == 5 and name.isdecimal() and name[0] in "34"]
    if serials and len(serials) < 0.05 * len(names) and gene_evidence(names):
        dates += serials
    if not dates:
        return expression
    note = (
        f"Excel seems to have turned {counted(len(dates), 'gene name')} into dates: {quoted(dates, 5)}. "
        "They were probably names such as MARCH1 or SEPT2. Restore them from the original file."
    )
    return replace(expression, notes=(*expression.notes, note))


def _merge_repeats(expression: Expression) -> Expression:
    """Equal dates stay apart, since both MARCH1 and MARC1 turn into 1-Mar. So do genes without a name."""
    names = expression.values.columns
    repeated = np.flatnonzero(names.duplicated(keep=False))
    repeated = repeated[[names[j] not in MISSING and not EXCEL_DATE.fullmatch(names[j]) for j in repeated]]
    if not len(repeated):
        return expression
    best = strongest_of_each(names[repeated], column_moments(expression.values.iloc[:, repeated]).mean)
    kept = np.setdiff1d(np.arange(len(names)), np.delete(repeated, best))
    merged = names[repeated].unique()
    note = f"Merged the duplicates of {counted(len(merged), 'gene')} by keeping {MERGE_RULE}: {quoted(merged, 5)}."
    return expression.take_genes(kept, note)


def strongest_of_each(names: pd.Index, means: np.ndarray) -> np.ndarray:
    """The positions to keep, in order, so that each name is left with its highest mean."""
    order = np.argsort(-np.nan_to_num(means, nan=-np.inf), kind="stable")
    return np.sort(order[~names[order].duplicated()])


def tidy_facts(facts: pd.DataFrame, index: "pd.Index | list[str]") -> pd.DataFrame:
    """Annotations as plain text or numbers, with NaN for gaps."""
    columns = {}
    for name, (_, column) in zip(make_unique(map(str, facts.columns), "column")[0], facts.items(), strict=True):
        if not holds_numbers(column.dtype):
            column = as_words(column)
        columns[name] = column.to_numpy()
    return pd.DataFrame(columns, index=pd.Index(index))
