"""Opening a file of version 1, where knowledge, layout and the table as read belonged to the whole project."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.graphs.graph import Graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import Result, edge_rows, edge_table
from causal_core.methods.signs import signed
from causal_core.project.archive import ArchiveReader
from causal_core.project.entry import Entry
from causal_core.project.project import Project
from causal_core.project.run import Run

_DATASET_TABLES = ("frame", "annotations", "genes", "untransformed")
_RESULT_FACTS = ("method", "chosen", "options", "seed", "device", "seconds", "edited")
_RUN_FACTS = ("number", "threshold", "edited_from")


def read_version_1(saved: dict[str, Any], archive: ArchiveReader) -> Project:
    for name, columns in saved["categories"].items():
        for column, categories in columns.items():
            archive.table(name)[column] = pd.Categorical(archive.table(name)[column], **categories)
    datasets = [_dataset(data, archive) for data in saved["datasets"]]
    data, source = (_optional(datasets.__getitem__, saved[part]) for part in ("data", "source"))
    project = Project(data=data, source=source)
    current, entries = project.entry, {entry.data: entry for entry in project.entries}
    for run in saved["runs"]:
        used = datasets[run["data"]]
        if used not in entries:
            entries[used] = current if current and _prepared_from(used, source) else project.use_data(used)
        entry, result = entries[used], signed(_result(run, archive), used)
        entry.knowledge = result.knowledge
        facts = {fact: run[fact] for fact in _RUN_FACTS}
        project.runs.append(Run(result=result, entry=entry, data=used, source=entry.source, **facts))
    project.entry = current or project.entry
    project.run = _optional({run.number: run for run in project.runs}.__getitem__, saved["run"])
    _hand_out(_optional(_knowledge, saved["knowledge"]), project)
    project.layout = {name: (float(x), float(y)) for name, (x, y) in saved["layout"].items()}
    return project


def _prepared_from(data: Dataset, source: Dataset | None) -> bool:
    """The origin alone does not tell, as two files may have one name."""
    if source is None or "preparation" not in data.origin or data.genes is None:
        return False
    ids = pd.Index(data.genes["id"]) if data.origin["preparation"].get("symbols") else data.frame.columns
    if data.origin.get("reading") != source.origin.get("reading") or not ids.isin(source.frame.columns).all():
        return False
    as_read = source.frame[ids[:20]].reindex(data.frame.index).to_numpy("float32")
    return pd.DataFrame(as_read).equals(pd.DataFrame(data.original_frame().iloc[:, :20].to_numpy("float32")))


def _hand_out(knowledge: Knowledge | None, project: Project) -> None:
    """It goes to the current data set, unless it was written for another. The rest keep that of their last run."""
    owners = [entry for entry in (project.entry, *project.entries[::-1]) if entry and _fits(knowledge, entry)]
    project.knowledge = knowledge
    if owners and owners[0] is not project.entry:
        owners[0].knowledge = knowledge
        project.knowledge = (knowledge and knowledge.within(list(project.current.data.frame))) or None


def _fits(knowledge: Knowledge | None, entry: Entry) -> bool:
    return knowledge is not None and not knowledge.unknown(list(entry.data.frame))


def _optional(convert: Callable[[Any], Any], value: Any) -> Any:
    return None if value is None else convert(value)


def _dataset(saved: dict[str, Any], archive: ArchiveReader) -> Dataset:
    return Dataset(
        name=saved["name"],
        types=saved["types"],
        notes=tuple(saved["notes"]),
        origin=saved["origin"],
        truth=_optional(_graph, saved["truth"]),
        **{field: _optional(archive.table, saved[field]) for field in _DATASET_TABLES},
    )


def _result(saved: dict[str, Any], archive: ArchiveReader) -> Result:
    return Result(
        nodes=tuple(saved["nodes"]),
        notes=tuple(saved["notes"]),
        knowledge=_optional(_knowledge, saved["knowledge"]),
        edges=edge_table(edge_rows(archive.table(saved["edges"]))),
        ranking=archive.table(saved["ranking"]),
        details={name: archive.table(table) for name, table in saved["details"].items()},
        **{fact: saved[fact] for fact in _RESULT_FACTS},
    )


def _graph(saved: dict[str, Any]) -> Graph:
    edges, lines = ([(a, b) for a, b in saved[part]] for part in ("edges", "undirected"))
    return Graph.from_edges(edges, saved["nodes"], lines, saved["notes"])


def _knowledge(saved: dict[str, Any]) -> Knowledge:
    return Knowledge(**saved)
