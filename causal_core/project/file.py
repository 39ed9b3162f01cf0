"""The project file: a zip of project.json and the tables that it names."""

import json
import os
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from io import BytesIO
from typing import Any

import pandas as pd
from pyarrow.parquet import read_metadata
from safetensors.numpy import load as load_tensors
from safetensors.numpy import save as save_tensors

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import Result, edge_rows, edge_table
from causal_core.io.export import parquet_bytes, table_from_parquet, write_atomically
from causal_core.io.text import MEGABYTE, Source, open_source, source_name
from causal_core.project.project import Project
from causal_core.project.run import Run

FORMAT = "causal-explorer project"
VERSION = 1
ENDING = ".causal"
MANIFEST = "project.json"
MAX_UNPACKED_BYTES = 4_000 * MEGABYTE
BYTES_PER_CELL = 8
WIDEST_PARQUET = 500
"""Parquet is slow with thousands of columns, so a wider matrix of numbers is stored as one tensor."""

_DATASET_TABLES = ("frame", "annotations", "genes", "untransformed")
_RESULT_FACTS = ("method", "chosen", "options", "seed", "device", "seconds", "edited")
_RUN_FACTS = ("number", "threshold", "edited_from")


def save_project(project: Project, path: str | os.PathLike[str]) -> None:
    """Afterwards the file holds the whole project, or what it held before."""
    write_atomically(path, project_bytes(project))


def project_bytes(project: Project) -> bytes:
    if not isinstance(project, Project):
        raise InputError(f"Only a Project can be saved, not a {type(project).__name__}. Use Project(data=...).")
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        manifest = json.dumps(_Writer(archive).project(project), default=lambda number: number.item())
        archive.writestr(MANIFEST, manifest, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def open_project(source: Source, *, limit: int = MAX_UNPACKED_BYTES) -> Project:
    """Read a project, unless it unpacks to more than `limit` bytes."""
    name = source_name(source)
    with open_source(source) as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                reader = _Reader(archive, name, limit)
                return reader.project(json.loads(reader.member(MANIFEST)))
        except _Refusal as refusal:
            raise InputError(str(refusal)) from None
        except Exception:  # Zip, JSON, Parquet and safetensors each report damage in their own ways.
            raise InputError(f'"{name}" is damaged, or is not a Causal Explorer project. Open another copy.') from None


class _Refusal(Exception):
    """A sound file that cannot be opened here."""


def _optional(convert: Callable[[Any], Any], value: Any) -> Any:
    return None if value is None else convert(value)


class _Writer:
    """Objects that the project shares are stored once, and come back shared."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._tables: dict[int, str] = {}
        self._datasets: dict[Dataset, int] = {}
        self._categories: dict[str, dict[str, Any]] = {}

    def project(self, project: Project) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "data": _optional(self._dataset_number, project.data),
            "source": _optional(self._dataset_number, project.source),
            "knowledge": _optional(asdict, project.knowledge),
            "runs": [self._run(run) for run in list(project.runs)],
            "run": project.run and project.run.number,
            "layout": dict(project.layout),
            "datasets": [self._dataset(data) for data in self._datasets],
            "categories": self._categories,
        }

    def _dataset_number(self, data: Dataset) -> int:
        return self._datasets.setdefault(data, len(self._datasets))

    def _dataset(self, data: Dataset) -> dict[str, Any]:
        truth = data.truth and asdict(data.truth) | {"undirected": sorted(data.truth.undirected)}
        tables = {field: _optional(self._table, getattr(data, field)) for field in _DATASET_TABLES}
        facts = {"name": data.name, "types": dict(data.types), "notes": data.notes, "origin": dict(data.origin)}
        return {**facts, "truth": truth, **tables}

    def _run(self, run: Run) -> dict[str, Any]:
        result = run.result
        return {
            **{fact: getattr(run, fact) for fact in _RUN_FACTS},
            **{fact: getattr(result, fact) for fact in (*_RESULT_FACTS, "nodes", "notes")},
            "data": self._dataset_number(run.data),
            "knowledge": _optional(asdict, result.knowledge),
            "edges": self._table(result.edges),
            "ranking": self._table(result.ranking),
            "details": {name: self._table(table) for name, table in result.details.items()},
        }

    def _table(self, table: pd.DataFrame) -> str:
        if id(table) not in self._tables:
            stem = f"tables/{len(self._tables)}"
            if table.shape[1] > WIDEST_PARQUET and set(map(str, set(table.dtypes))) in ({"float64"}, {"float32"}):
                name, content = f"{stem}.safetensors", save_tensors({"values": table.to_numpy().copy(order="C")})
                for axis, labels in (("rows", table.index), ("columns", table.columns)):
                    self._archive.writestr(f"{name}.{axis}.parquet", parquet_bytes(pd.DataFrame({"_": 0}, labels)))
            else:
                name, content = f"{stem}.parquet", parquet_bytes(table)
                self._categories[name] = _numbered_categories(table)
            self._archive.writestr(name, content)
            self._tables[id(table)] = name
        return self._tables[id(table)]


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, name: str, limit: int) -> None:
        self._archive, self._name, self._limit = archive, name, limit
        self._unpacked = 0
        self._categories: dict[str, dict[str, Any]] = {}
        self._tables: dict[str, pd.DataFrame] = {}

    def member(self, name: str) -> bytes:
        self._make_room(self._archive.getinfo(name).file_size)
        return self._archive.read(name)

    def project(self, saved: dict[str, Any]) -> Project:
        if saved["format"] != FORMAT:
            raise ValueError(saved["format"])
        if saved["version"] > VERSION:
            raise _Refusal(f'"{self._name}" was saved by a newer Causal Explorer. Upgrade to open it.')
        self._categories = saved["categories"]
        datasets = [self._dataset(data) for data in saved["datasets"]]
        runs = {run["number"]: self._run(run, datasets[run["data"]]) for run in saved["runs"]}
        return Project(
            data=_optional(datasets.__getitem__, saved["data"]),
            source=_optional(datasets.__getitem__, saved["source"]),
            knowledge=_optional(_knowledge, saved["knowledge"]),
            runs=list(runs.values()),
            run=_optional(runs.__getitem__, saved["run"]),
            layout={name: (float(x), float(y)) for name, (x, y) in saved["layout"].items()},
        )

    def _dataset(self, saved: dict[str, Any]) -> Dataset:
        data = Dataset(
            name=saved["name"],
            types=saved["types"],
            notes=tuple(saved["notes"]),
            origin=saved["origin"],
            truth=_optional(_graph, saved["truth"]),
            **{field: _optional(self._table, saved[field]) for field in _DATASET_TABLES},
        )
        if set(data.types) != set(data.frame.columns):
            raise ValueError("The types do not fit the table.")
        return data

    def _run(self, saved: dict[str, Any], data: Dataset) -> Run:
        result = Result(
            nodes=tuple(saved["nodes"]),
            notes=tuple(saved["notes"]),
            knowledge=_optional(_knowledge, saved["knowledge"]),
            edges=edge_table(edge_rows(self._table(saved["edges"]))),
            ranking=self._table(saved["ranking"]),
            details={name: self._table(table) for name, table in saved["details"].items()},
            **{fact: saved[fact] for fact in _RESULT_FACTS},
        )
        if result.graph.find_cycle():
            raise ValueError("A result is always a DAG.")
        return Run(result=result, data=data, **{fact: saved[fact] for fact in _RUN_FACTS})

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            if name.endswith(".safetensors"):
                rows, columns = (self._table(f"{name}.{axis}.parquet").index for axis in ("rows", "columns"))
                self._tables[name] = pd.DataFrame(load_tensors(self.member(name))["values"], rows, columns)
            else:
                content = self.member(name)
                layout = read_metadata(BytesIO(content))
                self._make_room(max(0, BYTES_PER_CELL * layout.num_rows * layout.num_columns - len(content)))
                table = self._tables[name] = table_from_parquet(content)
                for column, categories in self._categories.get(name, {}).items():
                    table[column] = pd.Categorical(table[column], **categories)
        return self._tables[name]

    def _make_room(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self._limit:
            raise _Refusal(
                f'"{self._name}" unpacks to more than the limit of {self._limit // MEGABYTE:,} MB. '
                "Open it in Python, with a higher limit= in open_project."
            )


def _numbered_categories(table: pd.DataFrame) -> dict[str, Any]:
    """Parquet remembers only the categories that are text."""
    return {
        name: {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
        for name, dtype in table.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind in "biuf"
    }


def _graph(saved: dict[str, Any]) -> Graph:
    edges, lines = ([(a, b) for a, b in saved[part]] for part in ("edges", "undirected"))
    return Graph.from_edges(edges, saved["nodes"], lines, saved["notes"])


def _knowledge(saved: dict[str, Any]) -> Knowledge:
    return Knowledge(**saved)
