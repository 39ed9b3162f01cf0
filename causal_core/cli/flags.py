"""Flags built from options dataclasses, so that a new option reaches the command line by itself."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from causal_core.errors import InputError
from causal_core.options import Option, describe_options

Command = Callable[..., None]
Flags = dict[str, Any]
"""The options that the user gave."""


def with_flags(parameter: str, classes: Mapping[str, type]) -> Callable[[Command], Command]:
    """Replace a command's `parameter` by one flag for each option. The keys of `classes` label the help."""
    options: dict[str, Option] = {}
    helps: dict[str, list[str]] = {}
    for label, options_class in classes.items():
        for option in describe_options(options_class):
            options.setdefault(option.name, option)
            helps.setdefault(option.name, []).append(_help(label, option))

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**given: Any) -> None:
            values = {name: value for name in options if (value := given.pop(name)) is not None}
            lists = {name: _names(value) for name, value in values.items() if options[name].kind is tuple}
            command(**given, **{parameter: values | lists})

        kept = [other for other in inspect.signature(command).parameters.values() if other.name != parameter]
        flags = [_flag(option, " ".join(helps[name])) for name, option in options.items()]
        gather.__signature__ = inspect.Signature([*kept, *flags])  # type: ignore[attr-defined]
        gather.__annotations__ = {other.name: other.annotation for other in (*kept, *flags)}
        return gather

    return decorate


def _help(label: str, option: Option) -> str:
    choices = f" One of: {', '.join(map(str, option.choices))}." if option.choices else ""
    listed = " Give a file, or names with commas between." if option.kind is tuple else ""
    default = "" if option.default in (None, (), False) else f" Default: {option.default}."
    return f"{label}{': ' if label else ''}{option.help}{choices}{listed}{default}"


def _flag(option: Option, help: str) -> inspect.Parameter:
    kind: Any = (str if option.kind is tuple else option.kind) | None
    annotation = Annotated[kind, typer.Option(help=help)]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _names(value: str) -> tuple[str, ...]:
    from causal_core.io.text import read_text

    text = read_text(value) if "," not in value and Path(value).is_file() else value
    return tuple(filter(None, map(str.strip, text.replace(",", "\n").splitlines())))


def assignments(texts: list[str] | tuple[str, ...] | None, flag: str) -> dict[str, str]:
    """NAME=VALUE pairs. A name may itself hold "="."""
    if odd := [text for text in texts or () if "=" not in text]:
        raise InputError(f'{flag} takes NAME=VALUE, not "{odd[0]}".')
    return {name.strip(): value.strip() for name, _, value in (text.rpartition("=") for text in texts or ())}
