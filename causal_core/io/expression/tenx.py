"""10x Genomics' three files: a sparse matrix, its features and its barcodes."""

import re
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causal_core.data.expression import Expression
from causal_core.data.limits import check_shape
from causal_core.data.matrix import sparse_frame
from causal_core.errors import InputError, counted, quoted
from causal_core.io.archive import Members
from causal_core.io.text import read_bytes, read_text

if TYPE_CHECKING:
    from scipy.sparse import csc_array

_MATRIX = re.compile(r"(.*?)(matrix)?\.mtx(\.gz)?")


def find_matrices(members: Members) -> list[str]:
    """Cell Ranger's filtered matrix comes first, since the raw one is mostly empty droplets."""
    return sorted(filter(_MATRIX.fullmatch, members), key=lambda name: ("filtered" not in name, name))


def read_tenx(members: Members, matrix_name: str) -> Expression:
    from scipy.io import mminfo, mmread
    from scipy.sparse import csc_array

    features = _companion(members, matrix_name, "features", "genes")
    barcodes = [row[0] for row in _companion(members, matrix_name, "barcodes")]
    content = read_bytes(members[matrix_name]())
    try:
        genes, cells, stored, layout, kind, _ = mminfo(BytesIO(content))
        if (genes, cells) != (len(features), len(barcodes)):
            raise InputError(
                f"The matrix is {genes:,} genes × {cells:,} cells, but the other files list {len(features):,} and "
                f"{len(barcodes):,}. Take all three files from one folder."
            )
        check_shape(cells, genes, stored)
        if layout != "coordinate" or kind not in ("integer", "real") or stored > len(content):
            raise ValueError(layout)
        matrix = csc_array(mmread(BytesIO(content if content.endswith(b"\n") else content + b"\n")).T)
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError):
        raise InputError(f'"{matrix_name}" is damaged or incomplete. Download it again.') from None
    return name_features(matrix, barcodes, pd.DataFrame(features))


def name_features(matrix: "csc_array", barcodes: list[str], features: pd.DataFrame) -> Expression:
    """`features` has the ID, the symbol and the kind of each column, or the first one or two of these."""
    names = features.iloc[:, min(1, features.shape[1] - 1)].fillna("").tolist()
    expression = Expression(
        values=sparse_frame(matrix, barcodes, names), genes=features.iloc[:, :1].set_axis(["id"], axis=1)
    )
    is_gene = (features.iloc[:, min(2, features.shape[1] - 1)] == "Gene Expression").to_numpy()
    if is_gene.all() or not is_gene.any():
        return expression
    others = quoted(features.iloc[~is_gene, 2].unique())
    note = f"Dropped {counted(int((~is_gene).sum()), 'feature')} other than genes: {others}."
    return expression.take_genes(np.flatnonzero(is_gene), note)


def _companion(members: Members, matrix_name: str, *stems: str) -> list[list[str]]:
    """GEO puts a sample's or a series' name before each file's, so the one that starts most alike belongs to it."""
    prefix = _MATRIX.sub(r"\1", matrix_name, count=1)
    ending = re.compile(rf"({'|'.join(stems)})\.(tsv|txt)(\.gz)?$")
    starts = {name: name[: found.start()] for name in members if (found := ending.search(name))}
    fitting = [name for name, start in starts.items() if prefix.startswith(start) or prefix == start[:-1]]
    # Another sample's barcodes would name the wrong cells.
    is_only = len(starts) == 1 and (stems != ("barcodes",) or len(find_matrices(members)) == 1)
    if name := max(fitting or (list(starts) if is_only else []), key=lambda name: len(starts[name]), default=None):
        return [line.split("\t") for line in read_text(members[name]()).splitlines() if line.strip()]
    raise InputError(f'"{prefix}{stems[0]}.tsv" is missing. 10x data need the matrix, features and barcodes together.')
