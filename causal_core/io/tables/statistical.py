"""The files of Stata, SPSS and SAS, through ReadStat, and those of R, through rdata. Neither runs any code."""

import re
import warnings
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.limits import check_shape
from causal_core.errors import InputError, quoted
from causal_core.io.tables.delimited import RawTable
from causal_core.io.tables.frames import frame_as_table
from causal_core.io.text import Upload

_BEGINNINGS = {
    "dta": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "sav": re.compile(rb"\$FL[23]"),
    "xport": re.compile(rb"HEADER RECORD\*{7}LIB"),
    "r": re.compile(rb"(RD[XA][23]\n)?(X\n\0\0\0|A\n[23]\n\d{6}\n)"),
}


def statistical_format(upload: Upload) -> str | None:
    return next((kind for kind, beginning in _BEGINNINGS.items() if beginning.match(upload.content)), None)


def read_statistical(upload: Upload) -> RawTable:
    kind = statistical_format(upload)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _read_r(upload) if kind == "r" else _read_labelled(upload, f"read_{kind}")
    except InputError:
        raise
    except Exception as error:  # Both libraries raise all kinds of errors on a damaged file.
        raise InputError(f'"{upload.name}" is damaged, or of a kind that cannot be read. Save it as CSV.') from error


def _read_labelled(upload: Upload, function: str) -> RawTable:
    """Codes become their labels where all have one. A label on a few, such as 99 for "refused", is pointed out."""
    import pyreadstat

    read = getattr(pyreadstat, function)
    about = read(BytesIO(upload.content), metadataonly=True)[1]
    check_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(BytesIO(upload.content))
    notes = []
    for name, labels in about.variable_value_labels.items():
        used = {code: labels[code] for code in sorted(labels.keys() & set(frame[name].dropna()))}
        if len(used) == frame[name].nunique():
            frame[name] = pd.Categorical(frame[name].map(used), list(dict.fromkeys(used.values())), ordered=True)
        elif used:
            meanings = quoted((f"{str(code).removesuffix('.0')} = {label}" for code, label in used.items()), 3)
            notes.append(
                f'Kept the numbers of "{name}", among them {meanings}. Mark any that stand for a gap as missing.'
            )
    return frame_as_table(frame, notes)


def _read_r(upload: Upload) -> RawTable:
    """A data frame or a matrix, alone or as the only one in a workspace."""
    import rdata

    extension = ".rda" if upload.content.startswith(b"RD") else ".rds"
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _r_dates("D"), "POSIXct": _r_dates("s")}
    held = rdata.conversion.convert(rdata.parser.parse_data(upload.content, extension=extension), classes)
    objects = held if isinstance(held, dict) else {upload.name: held}
    tables = {name: table for name, table in objects.items() if getattr(table, "ndim", 0) == 2}
    if len(tables) != 1:
        found = f"the tables {quoted(tables)}" if tables else "no data frame or plain matrix"
        raise InputError(f'"{upload.name}" holds {found}. Save one data frame or matrix with saveRDS().')
    (table,) = tables.values()
    check_shape(*table.shape)
    if isinstance(table, np.ndarray):
        return frame_as_table(pd.DataFrame(table).rename(columns=lambda number: f"X{number + 1}"))
    frame = table if isinstance(table, pd.DataFrame) else table.to_pandas().rename_axis(index=None)
    return frame_as_table(frame)


def _r_dates(unit: str) -> Any:
    return lambda numbers, _: pd.to_datetime(np.ma.filled(numbers.astype(float), np.nan), unit=unit).to_numpy()
