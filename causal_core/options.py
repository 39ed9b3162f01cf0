"""Options are a frozen dataclass, from which the app's form and the CLI's flags are built."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from causal_core.errors import InputError, quoted


def option(default: Any, help: str, *, low: float | None = None, high: float | None = None, app: bool = True) -> Any:
    """Declare a field. Its type is bool, int, float, str, tuple[str, ...] or a Literal, with or without None.

    `app=False` keeps it out of the browser, as any option that names a file must be.
    """
    return field(default=default, metadata={"help": help, "low": low, "high": high, "app": app})


@dataclass(frozen=True, kw_only=True)
class Option:
    """One field of an options class."""

    name: str
    kind: type
    choices: tuple[Any, ...]
    default: Any
    help: str
    low: float | None
    high: float | None
    app: bool

    def check(self, value: Any) -> Any:
        """The value as the method takes it, or an error that says what is allowed."""
        if value is None and self.default is None:
            return None
        if self.choices and value not in self.choices:
            raise InputError(f'The option "{self.name}" cannot be "{value}". Choose from {quoted(self.choices)}.')
        if self.kind is tuple:
            return (
                tuple(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else (str(value),)
            )
        if self.kind is bool and value not in (True, False):
            raise InputError(f'The option "{self.name}" must be true or false, not "{value}".')
        if self.kind in (int, float) and not self._is_in_range(value):
            bounds = (
                f"{word} {bound:,}" for word, bound in (("from", self.low), ("to", self.high)) if bound is not None
            )
            wanted = " ".join(["a whole number" if self.kind is int else "a number", *bounds])
            raise InputError(f'The option "{self.name}" must be {wanted}, not {value}.')
        return self.kind(value)

    def _is_in_range(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, Integral if self.kind is int else Real):
            return False
        number: Any = value
        return bool((self.low is None or number >= self.low) and (self.high is None or number <= self.high))


def describe_options(options: type) -> list[Option]:
    hints, described = get_type_hints(options), []
    for declared in fields(options):
        hint = hints[declared.name]
        if get_origin(hint) in (Union, UnionType):
            hint = next(member for member in get_args(hint) if member is not NoneType)
        choices = get_args(hint) if get_origin(hint) is Literal else ()
        kind = type(choices[0]) if choices else get_origin(hint) or hint
        described.append(
            Option(name=declared.name, kind=kind, choices=choices, default=declared.default, **declared.metadata)
        )
    return described


def check_options(options: type, given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    known = {described.name: described for described in describe_options(options)}
    if unknown := [name for name in given if name not in known]:
        offer = f"Its options are {quoted(known, most=20)}." if known else "It takes none."
        raise InputError(f"{owner} has no option {quoted(unknown)}. {offer}")
    return {name: known[name].check(value) for name, value in given.items()}


def whole_number(value: Any, name: str, *, least: int) -> int:
    if not (isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())) or int(value) < least:
        raise InputError(f'"{name}" must be a whole number of at least {least}, not {value!r}.')
    return int(value)
