"""Dataclasses to JSON and back, led by the type of each field.

A new field with a default needs no code here and no new version of the file. Only the declared types are ever
built, so a file cannot name a class of its own.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pandas as pd

from causal_core.project.archive import ArchiveReader, ArchiveWriter

Records = dict[str, list[Any]]
"""Under the name of each class that compares by identity, the fields of its objects. They are named by position."""

_COLLECTIONS = {list: list, tuple: tuple, Sequence: tuple, frozenset: frozenset, set: set}
_SCALARS: dict[Any, Any] = {str: str, bool: bool, int: int, float: int | float}


class UnknownFieldError(Exception):
    """The file holds more than this release knows."""


class Encoder:
    """An object that is held in several places is stored once. Those in `leave_out` are stored as None."""

    def __init__(self, archive: ArchiveWriter, leave_out: Collection[object] = ()) -> None:
        self.records: Records = {}
        self._archive = archive
        self._positions: dict[object, int | None] = dict.fromkeys(leave_out)

    def fields(self, value: object, kind: type) -> dict[str, Any]:
        return {name: self._encode(getattr(value, name), hint) for name, hint in _hints(kind).items()}

    def _encode(self, value: Any, hint: Any) -> Any:
        if value is None:
            return None
        kind, parts = _split(hint)
        if kind is pd.DataFrame:
            return self._archive.table(value)
        if kind is bytes:
            return self._archive.file(value)
        if isinstance(kind, type) and is_dataclass(kind):
            return self._record(value, kind) if _has_identity(kind) else self.fields(value, kind)
        # Collections are copied first, because the autosave reads them while a page may change them.
        if kind in (dict, Mapping):
            pairs = [(self._encode(key, parts[0]), self._encode(item, parts[1])) for key, item in dict(value).items()]
            return dict(pairs) if parts[0] is str else pairs
        if kind in _COLLECTIONS:
            items = sorted(value) if kind in (set, frozenset) else list(value)
            return [self._encode(item, part) for item, part in _with_hints(items, kind, parts)]
        return value

    def _record(self, value: object, kind: type) -> int | None:
        if value not in self._positions:
            saved, records = self.fields(value, kind), self.records.setdefault(kind.__name__, [])
            self._positions[value] = len(records)
            records.append(saved)
        return self._positions[value]


class Decoder:
    """A value that does not fit its field's type raises an error."""

    def __init__(self, archive: ArchiveReader, records: Records) -> None:
        self._archive, self._records = archive, records
        self._built: dict[tuple[type, int], Any] = {}

    def fields(self, saved: dict[str, Any], kind: type) -> dict[str, Any]:
        hints = _hints(kind)
        if saved.keys() - hints.keys():
            raise UnknownFieldError
        return {name: self._decode(value, hints[name]) for name, value in saved.items()}

    def _decode(self, saved: Any, hint: Any) -> Any:
        if saved is None and NoneType in get_args(hint):
            return None
        kind, parts = _split(hint)
        if kind is pd.DataFrame:
            return self._archive.table(saved)
        if kind is bytes:
            return self._archive.file(saved)
        if isinstance(kind, type) and is_dataclass(kind):
            return self._record(saved, kind) if _has_identity(kind) else kind(**self.fields(saved, kind))
        if kind in (dict, Mapping):
            pairs = saved.items() if parts[0] is str else saved
            return {self._decode(key, parts[0]): self._decode(item, parts[1]) for key, item in pairs}
        if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](self._decode(item, part) for item, part in _with_hints(saved, kind, parts))
        if (kind is Literal and saved not in parts) or not isinstance(saved, _SCALARS.get(kind, object)):
            raise ValueError(f"{saved!r} is no {hint}.")
        return saved

    def _record(self, position: int, kind: type) -> Any:
        if (kind, position) not in self._built:
            self._built[kind, position] = kind(**self.fields(self._records[kind.__name__][position], kind))
        return self._built[kind, position]


@cache
def _hints(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind) if field.init}


@cache
def _split(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The type without its `| None`, and its parameters. A choice among several types is plain JSON."""
    if get_origin(hint) in (Union, UnionType):
        choices = [choice for choice in get_args(hint) if choice is not NoneType]
        return _split(choices[0]) if len(choices) == 1 else (Any, ())
    return get_origin(hint) or hint, get_args(hint)


def _has_identity(kind: type) -> bool:
    return kind.__eq__ is object.__eq__


def _with_hints(items: list[Any], kind: Any, parts: tuple[Any, ...]) -> list[tuple[Any, Any]]:
    if kind is tuple and parts[-1] is not ...:
        return list(zip(items, parts, strict=True))
    return [(item, parts[0]) for item in items]
