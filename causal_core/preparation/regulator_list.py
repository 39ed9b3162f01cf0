"""The list of transcription factors that ships with the package, and lists of regulators that refer to it."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

SHIPPED_LIST = "transcription-factors"
"""Stands for the whole shipped list wherever regulators are named."""
FEWEST_MATCHES, LEAST_SHARE = 10, 0.01
"""Of the genes. A few symbols are shared by chance with yeast, flies and plants."""


@cache
def transcription_factors() -> tuple[str, ...]:
    """The 1,430 human transcription factors of the Gene Ontology (GO:0003700, July 2022, CC BY 4.0).

    Names match whatever their case, so the list also finds the mouse genes that share a human gene's symbol.
    """
    return tuple((files(__package__) / "data" / "transcription_factors.txt").read_text("utf-8").split())


def expanded(regulators: Iterable[str]) -> list[str]:
    lists = (transcription_factors() if name == SHIPPED_LIST else [name] for name in regulators)
    return list(dict.fromkeys(name for names in lists for name in names))


def among(names: Iterable[str], listed: Iterable[str]) -> np.ndarray:
    """A mask of the names that are listed, in any case."""
    return pd.Index([name.casefold() for name in names]).isin([name.strip().casefold() for name in listed])


def has_transcription_factors(names: Iterable[str]) -> bool:
    """Whether these are human or mouse symbols, among which the shipped list is of use."""
    found = among(names, transcription_factors())
    return bool(found.sum() >= max(FEWEST_MATCHES, LEAST_SHARE * len(found)))
