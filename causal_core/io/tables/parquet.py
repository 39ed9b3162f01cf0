"""Parquet files."""

import pyarrow as pa
import pyarrow.parquet

from causal_core.data.limits import check_shape
from causal_core.errors import InputError
from causal_core.io.tables.delimited import RawTable
from causal_core.io.tables.frames import frame_as_table
from causal_core.io.text import MAX_BYTES, Upload, check_size


def read_parquet(upload: Upload) -> RawTable:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(upload.content))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        check_size(upload.name, unpacked, 2 * MAX_BYTES)
        frame = file.read().to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        raise InputError(f'"{upload.name}" is a damaged or incomplete Parquet file. Save it again.') from None
    return frame_as_table(frame)
