"""The project file: a zip of project.json and the tables that it names."""

import json
import os
import zipfile
from collections.abc import Collection
from io import BytesIO
from typing import Any

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.io.export import write_atomically
from causal_core.io.text import MEGABYTE, Source, open_source, source_name
from causal_core.project.archive import ArchiveReader, ArchiveWriter, TooLargeError
from causal_core.project.encoding import Decoder, Encoder, UnknownFieldError
from causal_core.project.project import Project
from causal_core.project.version_1 import read_version_1

FORMAT = "causal-explorer project"
VERSION = 2
ENDING = ".causal"
MANIFEST = "project.json"
MAX_UNPACKED_BYTES = 4_000 * MEGABYTE


def save_project(project: Project, path: str | os.PathLike[str]) -> None:
    """Write a project to one file, which `open_project` and the app can open.

    Args:
        project: The data sets and runs to keep.
        path: The file to write, by custom ending in ".causal". If the write fails, it keeps what it held before.
    """
    write_atomically(path, project_bytes(project))


def project_bytes(project: Project, leave_out: Collection[Dataset] = ()) -> bytes:
    """`leave_out` lists tables as read that are not to be stored."""
    if not isinstance(project, Project):
        raise InputError(f"Only a Project can be saved, not a {type(project).__name__}. Use Project(data=...).")
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        writer = ArchiveWriter(archive)
        encoder = Encoder(writer, leave_out)
        saved = {"format": FORMAT, "version": VERSION, "project": encoder.fields(project, Project)}
        saved |= {"records": encoder.records, "levels": writer.levels}
        archive.writestr(MANIFEST, json.dumps(saved, default=_plain), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _plain(value: Any) -> Any:
    """Options and origins may hold NumPy's numbers and arrays, or paths."""
    return os.fspath(value) if isinstance(value, os.PathLike) else value.tolist()


def open_project(source: Source, *, limit: float = MAX_UNPACKED_BYTES) -> Project:
    """Read a project that this or any earlier release saved. Nothing in the file is run.

    Args:
        source: The path of a ".causal" file.
        limit: The most bytes that it may unpack to.

    Raises:
        InputError: The file is damaged, too large, or from a newer release.
    """
    name = source_name(source)
    with open_source(source) as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                return _checked(_read(ArchiveReader(archive, limit)))
        except UnknownFieldError:
            raise InputError(f'"{name}" was saved by a newer Causal Explorer. Upgrade to open it.') from None
        except TooLargeError:
            raise InputError(
                f'"{name}" unpacks to more than the limit of {limit // MEGABYTE:,.0f} MB. '
                "Open it in Python, with a higher limit= in open_project."
            ) from None
        except Exception:  # Zip, JSON, Parquet and safetensors each report damage in their own ways.
            raise InputError(f'"{name}" is damaged, or is not a Causal Explorer project. Open another copy.') from None


def _read(archive: ArchiveReader) -> Project:
    saved = json.loads(archive.file(MANIFEST))
    if saved["format"] != FORMAT:
        raise ValueError(saved["format"])
    if saved["version"] > VERSION:
        raise UnknownFieldError
    if saved["version"] == 1:
        return read_version_1(saved, archive)
    archive.levels, project = saved["levels"], Project()
    vars(project).update(Decoder(archive, saved["records"]).fields(saved["project"], Project))
    return project


def _checked(project: Project) -> Project:
    # The autosave may catch a change halfway, with the current run or a run's data set not yet in its list.
    project.runs = list(dict.fromkeys(filter(None, [*project.runs, project.run])))
    project.entry = project.run.entry if project.run else project.entry
    held = [*project.entries, project.entry, *(run.entry for run in project.runs)]
    project.entries = list(dict.fromkeys(filter(None, held)))
    if any(data.frame.columns.difference(list(data.types)).size for data in project.datasets):
        raise ValueError("The types do not fit the table.")
    if any(run.result.graph.same_step().find_cycle() for run in project.runs):
        raise ValueError("A result is always a DAG.")
    return project
