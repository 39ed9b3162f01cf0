"""How large a table may be. Each limit is checked before the memory is taken."""

from causal_core.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 150_000_000
MAX_SPARSE_VALUES = 350_000_000


def check_shape(rows: int, columns: int, stored: int | None = None) -> None:
    """`stored` is the number of non-zero values of a sparse matrix."""
    values = (rows * columns, MAX_CELLS, "cells") if stored is None else (stored, MAX_SPARSE_VALUES, "non-zero values")
    for size, limit, what in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), values):
        if size > limit:
            raise InputError(
                f"The table has {size:,} {what}, and the limit is {limit:,}. "
                "Keep a random sample of the rows, or only the columns that you need."
            )
