"""TOML files that people write by hand: lessons and sweeps."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from causal_core.errors import InputError, quoted
from causal_core.io.text import MEGABYTE, Source, read_text, source_name

_KINDS = {str: "text in quotes", list: "a [list]", dict: "a table", int: "a whole number", bool: "true or false"}
_REQUIRED: Any = object()


class Section:
    """A TOML table that holds no keys but `known`."""

    def __init__(self, table: object, known: tuple[str, ...], name: str = "The file") -> None:
        if not isinstance(table, dict):
            raise InputError(f"{name} must be a table with the keys {quoted(known, most=20)}.")
        if unknown := [key for key in table if key not in known]:
            raise InputError(f"{name} has no use for {quoted(unknown)}. Its keys are {quoted(known, most=20)}.")
        self._table, self._name = table, name

    def take(self, key: str, *kinds: type, default: Any = _REQUIRED) -> Any:
        wanted = " or ".join(_KINDS[kind] for kind in kinds)
        if key not in self._table:
            if default is _REQUIRED:
                raise InputError(f'{self._name} needs "{key}": {wanted}.')
            return default
        if type(value := self._table[key]) not in kinds:
            raise InputError(f'"{key}" must be {wanted}.')
        return value


@contextmanager
def open_toml(source: Source, what: str, known: tuple[str, ...]) -> Iterator[Section]:
    """The file's top table. A refusal inside the block is told with the file's name."""
    text = read_text(source, MEGABYTE)
    try:
        yield Section(tomllib.loads(text), known)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f'"{source_name(source)}" is not valid TOML. Correct this: {error}.') from None
    except InputError as error:
        raise InputError(f'"{source_name(source)}" cannot be used as {what}. {error}') from None
