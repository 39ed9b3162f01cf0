"""GCT 1.2 and 1.3, whose second line says how many rows and columns are annotations."""

import re
from dataclasses import replace

import pandas as pd

from causal_core.errors import InputError
from causal_core.io.tables.delimited import Dialect, RawTable, read_delimited
from causal_core.io.tables.margins import trim

_HEAD = re.compile(r'\s*"?#1\.([23])"?\s*\n\s*((?:\d{1,9}[ \t]+){1,3}\d{1,9})\s*\n')


def is_gct(text: str) -> bool:
    return bool(re.match(r'\s*"?#1\.[23]"?\s', text))


def read_gct(text: str) -> tuple[RawTable, pd.DataFrame, list[str]]:
    """The table, the facts about its samples, and the columns that hold facts about its genes."""
    if not (head := _HEAD.match(text)):
        raise InputError("The second line of a GCT file must give its numbers of genes and samples. Export it again.")
    genes, samples, gene_facts, sample_facts = [*map(int, head[2].split()), 0, 0][:4]
    gene_facts = 1 if head[1] == "2" else gene_facts
    header, *lines = text[head.end() :].split("\n", 1 + sample_facts)
    table = trim(read_delimited("\n".join([header, *lines[-1:]]), Dialect(separator="\t", header=True)))
    rows, columns = table.frame.shape
    if (rows, columns) != (genes, 1 + gene_facts + samples):
        raise InputError(
            f"This GCT file promises {genes:,} genes × {samples:,} samples, but holds {rows:,} × "
            f"{columns - 1 - gene_facts:,}. Download it again, or correct its second line."
        )
    cells = [line.split("\t") + [""] * columns for line in lines[:-1]]
    facts = pd.DataFrame({row[0]: row[1 + gene_facts : columns] for row in cells})
    # The Connectivity Map writes -666 for a missing annotation.
    return replace(table, notes=()), facts.mask(facts == "-666"), table.frame.columns[1 : 1 + gene_facts].tolist()
