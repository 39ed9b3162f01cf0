"""The teacher's folder: NAME.toml is a lesson, NAME.csv a table, and NAME.truth.csv its true graph."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.io.text import source_suffix
from causal_core.project.folders import GALLERY_VARIABLE

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".gct", ".h5ad")


def files() -> list[Path]:
    """Hidden files, and the lock files that Office leaves, do not count."""
    folder = os.environ.get(GALLERY_VARIABLE)
    paths = sorted(Path(folder).glob("*")) if folder else []
    return [path for path in paths if path.is_file() and not path.name.startswith((".", "~$"))]


def stem(path: Path) -> str:
    """The name without its ending: "Plants" for "Plants.csv.gz"."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def lesson_files() -> list[Path]:
    return [path for path in files() if path.suffix.lower() == ".toml"]


def table_files() -> list[Path]:
    tables = (path for path in files() if source_suffix(path) in TABLE_ENDINGS)
    return [path for path in tables if not stem(path).lower().endswith((".truth", "_truth", "-truth"))]


def truth_file(table: Path) -> Path | None:
    wanted = [f"{stem(table).lower()}{joint}truth" for joint in "._-"]
    return next((path for path in files() if stem(path).lower() in wanted), None)


@cache
def load_table(path: Path) -> Dataset:
    """Read once, so that the whole room sees one version, and the runs that it shares stay true."""
    from causal_core.graphs.matching import match_truth
    from causal_core.io.data import read_data
    from causal_core.io.graphs import read_graph
    from causal_core.preparation.pipeline import prepare

    data = replace(prepare(read_data(path)), origin={})
    if not (source := truth_file(path)):
        return data
    graph = read_graph(source)
    try:
        truth = match_truth(graph, tuple(data.frame.columns))
    except InputError as error:
        raise InputError(f'"{source.name}" does not fit "{path.name}". {error}') from None
    return replace(data, truth=truth).with_notes(*truth.notes)
