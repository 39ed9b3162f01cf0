"""What an exhibit shows, apart from how a page draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from causal_core.graphs.graph import Graph

Style = Literal["dots", "line", "dashes", "bars"]


@dataclass(frozen=True)
class Series:
    name: str
    """Its entry in the legend. Without one it has none."""
    x: np.ndarray | Sequence[Any]
    y: np.ndarray | Sequence[Any]
    style: Style
    colour: int | None = None
    """A place in the theme's palette, or None for grey."""


@dataclass(frozen=True)
class Plot:
    x_title: str
    y_title: str
    series: Sequence[Series]
    legend_title: str = ""


@dataclass(frozen=True)
class Film:
    """Plots to step through, by their captions. They share their axes and their kinds of series."""

    frames: Mapping[str, Plot]


@dataclass(frozen=True)
class Drawing:
    graph: Graph
    truth: Graph | None = None
    """With one, the two stand side by side."""


Picture: TypeAlias = Plot | Film | Drawing | pd.DataFrame


@dataclass(frozen=True)
class Finding:
    picture: Picture
    numbers: Mapping[str, Any]
    """What a lesson's sentences may use."""
