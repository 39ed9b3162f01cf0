"""What the user knows before looking at the data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from causal_core.errors import InputError, quoted
from causal_core.graphs.graph import Edge, Graph
from causal_core.names import match_names


@dataclass(frozen=True)
class Knowledge:
    """What is known beforehand. Knowledge that contradicts itself cannot be made. In a name, * stands for any text.

    Args:
        tiers: Lists of names, the earliest first. No edge points from a later tier to an earlier one.
        forbidden: (source, target) pairs that may not be edges.
        required: (source, target) pairs that must be edges.
    """

    tiers: Sequence[Sequence[str]] = ()
    forbidden: Sequence[Edge] = ()
    required: Sequence[Edge] = ()

    def __post_init__(self) -> None:
        tiers = tuple(
            tuple(dict.fromkeys(tier)) for tier in _lists_of_names(self.tiers, "tiers", '[["a"], ["b", "c"]]')
        )
        object.__setattr__(self, "tiers", tiers)
        for field in ("forbidden", "required"):
            edges = _lists_of_names(getattr(self, field), field, '[("a", "b")]')
            if odd := [edge for edge in edges if len(edge) != 2]:
                raise InputError(f"A {field} edge is a source and a target, not {odd[0]}.")
            object.__setattr__(self, field, tuple(dict.fromkeys(edges)))
        self._check_tiers()
        self._check_required()

    def __bool__(self) -> bool:
        return bool(self.names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for group in (*self.tiers, *self.forbidden, *self.required) for name in group))

    @cached_property
    def _tier(self) -> dict[str, int]:
        return {name: number for number, tier in enumerate(self.tiers, 1) for name in tier}

    @cached_property
    def _forbidden(self) -> frozenset[Edge]:
        return frozenset(self.forbidden)

    def allows(self, source: str, target: str) -> bool:
        backwards = source in self._tier and target in self._tier and self._tier[source] > self._tier[target]
        return not backwards and (source, target) not in self._forbidden

    def _check_tiers(self) -> None:
        for number, tier in enumerate(self.tiers, 1):
            for name in tier:
                if self._tier[name] != number:
                    raise InputError(f'"{name}" is in tier {number} and in tier {self._tier[name]}. Keep it in one.')

    def _check_required(self) -> None:
        for source, target in self.required:
            if (source, target) in self._forbidden:
                raise InputError(f"The edge {source} → {target} is both required and forbidden. Remove one of the two.")
        graph = Graph.from_edges(self.required)
        if cycle := graph.find_cycle():
            raise InputError(f"The required edges form the cycle {' → '.join(cycle)}. Remove one of them.")
        latest: dict[str, list[str]] = {}  # For each variable, a required path to it from the latest tier.
        for name in (name for layer in graph.layers() for name in layer):
            paths = [latest[parent] for parent in graph.parents[name] if parent in latest]
            path = max(paths, key=lambda path: self._tier[path[0]], default=None)
            if name not in self._tier:
                latest |= {name: [*path, name]} if path else {}
            elif path and self._tier[path[0]] > self._tier[name]:
                raise InputError(
                    f"{' → '.join([*path, name])} is required, but leads from tier {self._tier[path[0]]} back to tier "
                    f"{self._tier[name]}. Remove a required edge, or change the tiers."
                )
            else:
                latest[name] = [name]

    def unknown(self, names: Sequence[str]) -> list[str]:
        """The names in this knowledge that match none of `names`."""
        return [name for name, found in self._meanings(names).items() if not found]

    def matched(self, names: Sequence[str]) -> Knowledge:
        """The same knowledge in the spelling of `names`, which must hold every variable that it names."""
        if unknown := self.unknown(names):
            close = get_close_matches(unknown[0], names, 1)
            remedy = f'Did you mean "{close[0]}"?' if close else f"The data has {quoted(names)}."
            raise InputError(f"The knowledge names {quoted(unknown)}, which the data lacks. {remedy}")
        return self.within(names)

    def within(self, names: Sequence[str]) -> Knowledge:
        """What this knowledge says about `names`, in their spelling."""
        meanings = self._meanings(names)

        def respell(edges: Sequence[Edge]) -> list[Edge]:
            pairs = ((edge, pair) for edge in edges for pair in product(*(meanings[end] for end in edge)))
            return [(a, b) for edge, (a, b) in pairs if a != b or "*" not in "".join(edge)]

        tiers = [[found for name in tier for found in meanings[name]] for tier in self.tiers]
        return Knowledge(tiers, respell(self.forbidden), respell(self.required))

    def _meanings(self, names: Sequence[str]) -> dict[str, list[str]]:
        spelling = match_names(self.names, names)
        return {name: [spelling[name]] if name in spelling else _fitting(name, names) for name in self.names}

    def masks(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The forbidden and the required edges among `names`, as matrices where [i, j] is i → j."""
        index = {name: i for i, name in enumerate(names)}
        forbidden, required = np.zeros((2, len(names), len(names)), bool)
        if self.tiers:
            tier = np.array([self._tier.get(name, np.nan) for name in names])
            np.greater(tier[:, None], tier, out=forbidden)
        for mask, edges in ((forbidden, self.forbidden), (required, self.required)):
            for source, target in edges:
                if source in index and target in index:
                    mask[index[source], index[target]] = True
        return forbidden, required


def _lists_of_names(given: object, field: str, example: str) -> list[tuple[str, ...]]:
    def is_list(value: object) -> bool:
        return isinstance(value, Iterable) and not isinstance(value, str | bytes)

    groups: list[Any] = [] if given is None else list(given) if isinstance(given, Iterable) else [given]
    if not all(map(is_list, groups)):
        raise InputError(f"Give {field} as lists of names, such as {example}.")
    return [tuple(map(str, group)) for group in groups]


def _fitting(pattern: str, names: Sequence[str]) -> list[str]:
    """The names that fit a pattern with wildcards."""
    if "*" not in pattern:
        return []
    literal = re.sub(r"[?[]", r"[\g<0>]", pattern.casefold())
    return [name for name in names if fnmatchcase(name.casefold(), literal)]
