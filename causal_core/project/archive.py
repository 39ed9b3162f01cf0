"""The members of a project's zip: tables, and files as they were given."""

from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
from pyarrow.parquet import read_metadata
from safetensors.numpy import load as load_tensors
from safetensors.numpy import save as save_tensors

from causal_core.io.export import parquet_bytes, table_from_parquet

BYTES_PER_CELL = 8
WIDEST_PARQUET = 500
"""Parquet is slow with thousands of columns, so a wider matrix of numbers is stored as one tensor."""


class TooLargeError(Exception):
    """A sound file that unpacks past the limit."""


class ArchiveWriter:
    """A table that the project holds in several places is stored once."""

    def __init__(self, archive: ZipFile) -> None:
        self.levels: dict[str, dict[str, Any]] = {}
        """For each table, the categories of the columns that are stored as codes."""
        self._archive = archive
        self._tables: dict[int, tuple[str, pd.DataFrame]] = {}  # Holding a table keeps its id from being reused.

    def file(self, content: bytes) -> str:
        name = f"files/{len(self._archive.filelist)}"
        self._archive.writestr(name, content, ZIP_DEFLATED)
        return name

    def table(self, table: pd.DataFrame) -> str:
        if id(table) not in self._tables:
            wide = table.shape[1] > WIDEST_PARQUET and set(map(str, set(table.dtypes))) in ({"float64"}, {"float32"})
            name = f"tables/{len(self._tables)}.{'safetensors' if wide else 'parquet'}"
            self._tables[id(table)] = name, table
            (self._tensor if wide else self._parquet)(name, table)
        return self._tables[id(table)][0]

    def _tensor(self, name: str, table: pd.DataFrame) -> None:
        self._archive.writestr(name, save_tensors({"values": table.to_numpy().copy(order="C")}))
        for axis, labels in (("rows", table.index), ("columns", table.columns)):
            self._parquet(f"{name}.{axis}.parquet", pd.DataFrame({"_": 0}, labels))

    def _parquet(self, name: str, table: pd.DataFrame) -> None:
        """Parquet keeps only categories that are text. It forgets numbers, and refuses intervals."""
        coded, levels = table.copy(deep=False), {}
        for position, dtype in enumerate(table.dtypes):
            if _needs_codes(dtype):
                levels[str(position)] = self._levels(dtype)
                coded.isetitem(position, table.iloc[:, position].cat.codes)
        if isinstance(table.index, pd.CategoricalIndex) and _needs_codes(table.index.dtype):
            levels["index"] = self._levels(table.index.dtype)
            coded.index = pd.Index(table.index.codes, name=table.index.name)
        if levels:
            self.levels[name] = levels
        self._archive.writestr(name, parquet_bytes(coded))

    def _levels(self, dtype: Any) -> dict[str, Any]:
        levels = dtype.categories
        mixed = levels.inferred_type.startswith("mixed")
        return {
            "levels": levels.tolist() if mixed else self.table(pd.DataFrame({"level": levels})),
            "ordered": dtype.ordered,
        }


def _needs_codes(dtype: object) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.inferred_type != "string"


class ArchiveReader:
    """It stops as soon as it has unpacked more than `limit` bytes."""

    def __init__(self, archive: ZipFile, limit: float) -> None:
        self.levels: dict[str, dict[str, Any]] = {}
        self._archive, self._room = archive, limit
        self._tables: dict[str, pd.DataFrame] = {}

    def file(self, name: str) -> bytes:
        self._make_room(self._archive.getinfo(name).file_size)
        return self._archive.read(name)

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = self._tensor(name) if name.endswith(".safetensors") else self._parquet(name)
        return self._tables[name]

    def _tensor(self, name: str) -> pd.DataFrame:
        rows, columns = (self.table(f"{name}.{axis}.parquet").index for axis in ("rows", "columns"))
        return pd.DataFrame(load_tensors(self.file(name))["values"], rows, columns)

    def _parquet(self, name: str) -> pd.DataFrame:
        content = self.file(name)
        layout = read_metadata(BytesIO(content))
        self._make_room(max(0, BYTES_PER_CELL * layout.num_rows * layout.num_columns - len(content)))
        table = table_from_parquet(content)
        for place, saved in self.levels.get(name, {}).items():
            levels = saved["levels"]
            categories = pd.Index(self.table(levels)["level"] if isinstance(levels, str) else levels).rename(None)
            codes = table.index if place == "index" else table.iloc[:, int(place)]
            values = pd.Categorical.from_codes(codes.to_numpy(), categories, saved["ordered"])
            if place == "index":
                table.index = pd.CategoricalIndex(values, name=table.index.name)
            else:
                table.isetitem(int(place), values)
        return table

    def _make_room(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise TooLargeError
