"""Changes to how the current data set is read, typed and prepared. Each starts from the table as read."""

from collections.abc import Mapping, Sequence
from typing import Any

from causal_core.data.dataset import ColumnType, Dataset, retype
from causal_core.errors import InputError
from causal_core.io.text import Upload
from causal_core.preparation.joins import add_sample_sheet, add_symbols
from causal_core.preparation.pipeline import prepare
from causal_core.project.project import Project

JOINS = {"symbols": add_symbols, "sample_sheet": add_sample_sheet}


def table_as_read(project: Project) -> Dataset:
    data = project.source or project.data or project.current.data
    if project.source is None and "preparation" in data.origin:
        raise InputError("Only the prepared values of these data were saved. To change them, open their file again.")
    return data


def prepare_again(project: Project, options: Mapping[str, Any], source: Dataset | None = None) -> None:
    """Prepare the table as read, or `source` in its place, with these keywords of `prepare`."""
    source = source or table_as_read(project)
    project.revise_data(_prepared(source, options), source)
    project.current.preparation = dict(options)


def keep_regulators(project: Project, regulators: Sequence[str]) -> None:
    """Prepare again if need be, so that the expressed ones of these are among the genes, and runs take the list."""
    options = _options(project)
    if project.source and project.source.is_expression and list(regulators) != (options.get("regulators") or []):
        prepare_again(project, options | {"regulators": list(regulators) or None})


def attach(project: Project, kind: str, file: Upload) -> None:
    """Join a "sample_sheet" or a table of "symbols" to the table as read."""
    options = _options(project) | ({"symbols": file.name} if kind == "symbols" else {})
    prepare_again(project, options, JOINS[kind](table_as_read(project), file))
    project.current.attachments[kind] = file


def set_types(project: Project, types: Mapping[str, ColumnType]) -> None:
    retyped = retype(table_as_read(project), types)
    if project.source:
        prepare_again(project, _options(project), retyped)
    else:
        project.revise_data(retyped)
    project.current.types |= types


def read_again(project: Project, data: Dataset) -> None:
    """`data` is the same file read another way. What does not fit it is set aside until the next reading."""
    entry = project.current
    if not data.is_expression:
        return project.revise_data(_with_types(data, entry.types))
    for kind, file in entry.attachments.items():
        try:
            data = JOINS[kind](data, file)
        except InputError:
            data = data.with_notes(f'"{file.name}" does not fit the file when it is read this way, and is set aside.')
    data = _with_types(data, entry.types)
    try:
        prepared = _prepared(data, entry.preparation)
    except InputError as error:
        prepared = prepared_by_default(data)
        if entry.preparation:
            prepared = prepared.with_notes(f"Your choices for the preparation are set aside. {error}")
    return project.revise_data(prepared, data)


def prepared_by_default(data: Dataset) -> Dataset:
    try:
        return prepare(data)
    except InputError as error:
        return data.with_notes(f"Left unprepared. {error}")


def _with_types(data: Dataset, types: Mapping[str, ColumnType]) -> Dataset:
    """Those of the user's corrections that still apply."""
    columns = {*(() if data.is_expression else data.frame), *(() if data.annotations is None else data.annotations)}
    for name in [name for name in types if name in columns]:
        try:
            data = retype(data, {name: types[name]})
        except InputError as error:
            data = data.with_notes(f'"{name}" cannot be {types[name]} when the file is read this way. {error}')
    return data


def _options(project: Project) -> dict[str, Any]:
    """Those behind the data on screen."""
    return dict(project.data.origin.get("preparation", {}).get("options", {})) if project.data else {}


def _prepared(source: Dataset, options: Mapping[str, Any]) -> Dataset:
    return prepare(source, **joined_options(source, options))


def joined_options(source: Dataset, options: Mapping[str, Any]) -> dict[str, Any]:
    """A project file could name a path as its symbols or sample sheet, so only what is already joined is used."""
    joined = source.genes is not None and options.get("symbols") in (False, *source.genes.columns)
    return {name: value for name, value in options.items() if name not in JOINS or (name == "symbols" and joined)}
