"""Read which variables a `perturbed` cell names: "STAT1", "stat1g2", "Raf+Mek", "non-targeting"."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from causal_core.data.cells import as_levels, holds_numbers

# WT1 and NOS2 are genes, so a number follows most of these words only after a mark.
CONTROL = re.compile(
    r"(sg|sh|si)?[ _-]?(((neg(ative)?|non?[ _-]?target(ing)?)[ _-]?)?(control|ctrl|ctl)s?|non?[ _-]?target(ing)?|ntc?"
    r"|scr(ambled?)?|mock|safe([ _-]?(harbou?r|target(ing)?))?|e?gfp|lacz|luc(iferase)?)([ _.-].*|(s?g)?\d+(_.*)?)?"
    r"|(wt|wild[ _-]?type|untreated|unperturbed|baseline|reference|observational|observed|obs|vehicle|dmso|placebo"
    r"|neg(ative)?|aavs1|intergenic|empty([ _-]?vector)?)([ _.-](s?g|rep)?\d+)?",
    re.I,
)
_NOTHING = re.compile(r"|none|no|nothing|false|nan?|n/a|null|0|-1|[-–—.*]", re.I)
_YES = frozenset({"1", "true", "yes"})
_BETWEEN_TARGETS = re.compile(r"[,;+|&]| and ")
_PLAIN_REAGENTS = [
    re.compile(r"(.+?)(?:[ _.-](?:(?:sg|g|sh|si|guide)(?:rna)?[ _.-]?\d+|k[od]|oe|knock-?(?:out|down))\d*)+", re.I),
    re.compile(r"(?:do|perturbed|intervened|ko|kd|sgrna|sg|sh|si)[ _(-](.+?)\)?(?:[ _]\d+)?", re.I),
    re.compile(r"([A-Z][A-Z\d-]+)s?g\d+"),
    re.compile(r"(?:sg|sh|si|Δ)([A-Z][\w-]+?)(?:[_#]\d+)?"),
]
"""Ways to write a reagent that no variable's own name has. The group is the target."""
_DOUBTFUL_REAGENTS = [
    re.compile(pattern, re.I)
    for pattern in (r"(.+?)s?g\d+", r"(.+)_\d+", r"(.+)-\d+", r"(.+)\.\d+", r"(.+?) ?#\d+", r"(.+?)_[ACGT]{17,}")
]
"""Atg5 and NKX2-1 are genes, so these count only in a column where they lead to a measured variable."""


@dataclass(frozen=True)
class Perturbations:
    """In row i, the targets `sets[codes[i]]` were perturbed. Code 0 is the controls, even where there are none."""

    codes: np.ndarray
    sets: tuple[tuple[str, ...], ...]
    unmeasured: frozenset[str]
    """The targets that are no variable of the data. The others are spelled as the data spell them."""

    @cached_property
    def targets(self) -> tuple[str, ...]:
        return tuple(sorted({target for targets in self.sets for target in targets}))

    @property
    def controls(self) -> np.ndarray:
        """A mask of the rows in which nothing was perturbed."""
        return self.codes == 0

    def rows(self, target: str) -> np.ndarray:
        """A mask of the rows in which `target` was perturbed, alone or with others."""
        return np.array([target in targets for targets in self.sets])[self.codes]


class TargetNames:
    """Finds a variable by its name in any case, or by a gene's symbol or ID."""

    def __init__(self, variables: Sequence[str], genes: pd.DataFrame | None = None) -> None:
        self.variables, self.genes = variables, genes

    @cached_property
    def _known(self) -> dict[str, str]:
        known: dict[str, str] = {}
        for _, facts in () if self.genes is None else self.genes.items():
            if not holds_numbers(facts.dtype) and facts.nunique() > facts.count() / 4:
                facts = facts[facts.notna() & facts.index.isin(self.variables)]
                known |= {str(alias).casefold(): str(name) for name, alias in facts[::-1].items()}
        ordered = sorted(self.variables)
        return known | {name.casefold(): name for name in ordered} | {name: name for name in ordered}

    def find(self, text: str) -> str | None:
        return self._known.get(text) or self._known.get(text.casefold())


def read_targets(columns: pd.DataFrame, names: TargetNames) -> Perturbations:
    """A column of yes and no stands for the target that its header names."""
    levels = pd.DataFrame({j: as_levels(column).to_numpy() for j, (_, column) in enumerate(columns.items())})
    for j, header in enumerate(columns.columns):
        if is_flag(levels[j].unique()):
            levels[j] = np.where(levels[j].str.lower().isin(_YES), header, "")
    codes, rows = levels.groupby(list(levels), sort=False).ngroup().to_numpy(), levels.drop_duplicates().to_numpy()
    meanings = _meanings(sorted(set(rows.ravel())), names)
    row_sets = [tuple(sorted({target for cell in row for target in meanings[cell]})) for row in rows]
    sets = sorted({(), *row_sets})
    place = {targets: code for code, targets in enumerate(sets)}
    unmeasured = frozenset(target for targets in sets for target in targets if not names.find(target))
    return Perturbations(np.array([place[targets] for targets in row_sets], np.int64)[codes], tuple(sets), unmeasured)


def is_flag(cells: Iterable[str]) -> bool:
    return {cell.lower() for cell in cells} <= _YES | {"", "0", "false", "no"}


def _meanings(cells: Sequence[str], names: TargetNames) -> dict[str, list[str]]:
    """The targets of each distinct cell."""
    pieces = {cell: [cell] if names.find(cell) else _pieces(cell) for cell in cells}
    distinct = sorted({piece for found in pieces.values() for piece in found})
    foreign = [piece for piece in distinct if not names.find(piece)]
    reagents = _PLAIN_REAGENTS + [
        pattern
        for pattern in _DOUBTFUL_REAGENTS
        if any((found := pattern.fullmatch(piece)) and names.find(found[1]) for piece in foreign)
    ]
    spellings: dict[str, str] = {}

    def target(piece: str) -> str | None:
        stems = [piece, *(found[1] for pattern in reagents if (found := pattern.fullmatch(piece)))]
        if measured := next(filter(None, map(names.find, stems)), None):
            return measured
        stem = stems[min(1, len(stems) - 1)]
        return None if _is_control(stem) else spellings.setdefault(stem.casefold(), stem)

    def targets(piece: str) -> list[str | None]:
        """ "CBL_CNN1" is two targets only if each is known from elsewhere."""
        parts = re.split(r"[_\s/]+", piece)
        known = all(names.find(part) or part in alone or CONTROL.fullmatch(part) for part in parts)
        return list(map(target, parts if known and not names.find(piece) else [piece]))

    alone = set(distinct)
    found_in = {piece: list(filter(None, targets(piece))) for piece in distinct}
    return {cell: [name for piece in found for name in found_in[piece]] for cell, found in pieces.items()}


def _pieces(cell: str) -> list[str]:
    """A list that Python printed has brackets and quotation marks."""
    if re.fullmatch(r"\[.*]|\(.*\)|\{.*}", cell):
        cell = re.sub(r"['\"]\s+['\"]", ",", cell[1:-1])
    return [piece.strip(" '\"") for piece in _BETWEEN_TARGETS.split(cell)]


def _is_control(text: str) -> bool:
    return bool(_NOTHING.fullmatch(text) or CONTROL.fullmatch(text))
