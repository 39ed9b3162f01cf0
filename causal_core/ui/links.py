"""Share links. They carry a public scenario, a method and a seed, and never anyone's data."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.examples.gallery import load_example
from causal_core.methods.registry import find_method
from causal_core.options import check_options, describe_options
from causal_core.simulation.scenario import simulate

MAX_LINK_LENGTH = 4_000
MAX_LINK_SIZES = {"variables": 200, "rows": 20_000}
MAX_SEED = 2**32 - 1


@dataclass(frozen=True, kw_only=True)
class Link:
    data: Dataset | None = None
    method: str | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)


def link_query(data: Dataset, method: str, seed: int, options: Mapping[str, Any]) -> str | None:
    """The part of a link after "?", or None for data that a link cannot make again."""
    if not data.origin or not set(data.origin) <= {"example", "scenario"}:
        return None
    if "example" in data.origin:
        query = {"example": data.origin["example"]}
    elif _oversize(data.origin["scenario"]):
        return None
    else:
        query = {"scenario": _compact(data.origin["scenario"])}
    query |= {"method": method, "seed": seed, **({"options": _compact(options)} if options else {})}
    return urlencode(query)


def read_link(query: Mapping[str, str]) -> Link:
    try:
        if sum(map(len, query.values())) > MAX_LINK_LENGTH:
            raise InputError(f"It is longer than {MAX_LINK_LENGTH:,} characters.")
        method = find_method(query.get("method", "auto"))
        seed = query.get("seed", "0")
        if not (seed.isdecimal() and int(seed) <= MAX_SEED):
            raise InputError(f"Its seed must be a whole number from 0 to {MAX_SEED:,}.")
        options = check_options(method.options_class, _settings(query, "options"), method.label)
        if any(option.name in options for option in describe_options(method.options_class) if not option.app):
            raise InputError("It sets an option that the app does not offer.")
        return Link(data=_data(query), method=query.get("method") and method.name, seed=int(seed), options=options)
    except InputError as error:
        raise InputError(f"This link cannot be opened. {error}") from None


def _data(query: Mapping[str, str]) -> Dataset | None:
    if "example" in query:
        return load_example(query["example"])
    if "scenario" not in query:
        return None
    scenario = _settings(query, "scenario")
    if size := _oversize(scenario):
        raise InputError(f"A link can ask for at most {MAX_LINK_SIZES[size]:,} {size}.")
    try:
        return simulate(**scenario)
    except (TypeError, AttributeError, KeyError):
        raise InputError("Its scenario is damaged. Ask for the link again.") from None


def _oversize(scenario: Mapping[str, Any]) -> str | None:
    sizes = {name: scenario.get(name) for name in MAX_LINK_SIZES}
    return next((name for name, size in sizes.items() if isinstance(size, int) and size > MAX_LINK_SIZES[name]), None)


def _settings(query: Mapping[str, str], name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(query.get(name, "{}")).items())
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f'Its "{name}" is damaged or cut short. Ask for the link again.') from None


def _compact(settings: Mapping[str, Any]) -> str:
    return json.dumps(dict(settings), separators=(",", ":"))
