"""Numbers such as -999 and 9 that stand for a missing answer."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from causal_core.errors import listed, quoted

USUAL_CODES = np.array(
    sorted(
        {
            *(sign * (10**digits - less) for sign in (1, -1) for digits in range(1, 8) for less in (1, 2, 3)),
            *(sign * int(digit * times) for sign in (1, -1) for digit in "678" for times in range(2, 6)),
            *(-1, -2, -3, 99.9, 999.9, 99.99, -9.99, -99.9, -99.99, -999.9, -999.25, -200),
        }
    ),
    float,
)
FEWEST_VALUES = 20


def mask_missing_codes(table: pd.DataFrame, kept: Collection[str] = ()) -> tuple[pd.DataFrame, list[str]]:
    """The table with gaps in place of such codes, and a note. The columns in `kept` stay as they are."""
    numbers = [name for name, dtype in table.dtypes.items() if dtype.kind in "iuf" and name not in kept]
    ends = pd.DataFrame({"min": table[numbers].min(), "max": table[numbers].max()})
    suspects = ends.index[ends.isin([*USUAL_CODES, np.inf, -np.inf]).any(axis=1)]
    columns = ((name, table[name].to_numpy(float, na_value=np.nan)) for name in suspects)
    found = {name: codes for name, values in columns if (codes := _codes(values[np.isfinite(values)]))}
    if not found:
        return table, []
    masked = table.copy()
    for name, codes in found.items():
        masked[name] = table[name].mask(table[name].isin(codes))
    spelled = listed(f"{code:g}" for code in sorted(set().union(*found.values())))
    return masked, [
        f"Read {spelled} in {quoted(found)} as a code for a missing value, since it lies far from the other values. "
        "To keep it as a number, set the column's type when you read the table."
    ]


def _codes(values: np.ndarray) -> list[float]:
    """The usual codes that lie beyond a gap that the column's own tail would not leave."""
    if len(values) < FEWEST_VALUES or not np.isin([values.min(), values.max()], USUAL_CODES).any():
        return []
    distinct, counts = np.unique(values, return_counts=True)
    plain = np.flatnonzero(~np.isin(distinct, USUAL_CODES))
    if len(plain) < 2:
        return []
    step, (first, last) = np.median(np.diff(distinct[plain])), plain[[0, -1]]
    # A code-like value that continues the run of the others, as 7 does after 6, is one of them.
    while last + 1 < len(distinct) and distinct[last + 1] - distinct[last] < 1.5 * step:
        last += 1
    while first > 0 and distinct[first] - distinct[first - 1] < 1.5 * step:
        first -= 1
    steps = np.diff(distinct[first : last + 1])
    is_scale = (steps == 1).all() and distinct[first] <= 1
    if not is_scale and len(steps) < 10:
        return []  # A few uneven levels, such as doses, may lie anywhere.
    # Surveys use 7 and 8 beside 9. On their own, these must lie further off, or an eight-cylinder engine is a gap.
    least_gap = 2 if distinct[-1] in (7, 8) and distinct[0] >= 0 else 1
    span, codes = distinct[last] - distinct[first], []
    for beyond, end in ((np.arange(first), first), (np.arange(last + 1, len(distinct)), last)):
        gaps = np.abs(distinct[beyond] - distinct[end])
        heaped = counts[beyond] >= max(3, 0.05 * counts[end] if is_scale else 3 * np.median(counts))
        codes += distinct[
            beyond[(gaps > 3 * span) | (heaped & (gaps > (least_gap if is_scale else 0.05 * span)))]
        ].tolist()
    return codes if np.isin(values, codes).mean() < 0.8 else []
