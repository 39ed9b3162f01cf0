"""What a lesson can show. An exhibit is an options class that measures a data set, so a new one touches no page."""

from typing import Protocol

from causal_core.data.dataset import Dataset
from causal_core.lessons.exhibits.adjusting import AdjustedEffect
from causal_core.lessons.exhibits.diffusion import Diffusion
from causal_core.lessons.exhibits.doing import Intervention
from causal_core.lessons.exhibits.experiments import Responses, Suggestions
from causal_core.lessons.exhibits.pairs import Leftover, Scatter
from causal_core.lessons.exhibits.runs import Discovery, Scores, Stability
from causal_core.lessons.exhibits.series import Courses, Timeless
from causal_core.lessons.exhibits.structure import Orientations, Truth
from causal_core.lessons.exhibits.variance import Variances
from causal_core.lessons.pictures import Finding


class Exhibit(Protocol):
    def measure(self, data: Dataset) -> Finding: ...


EXHIBITS: dict[str, type] = {
    "truth": Truth,
    "scatter": Scatter,
    "leftover": Leftover,
    "orientations": Orientations,
    "diffusion": Diffusion,
    "intervention": Intervention,
    "effect": AdjustedEffect,
    "variances": Variances,
    "discovery": Discovery,
    "courses": Courses,
    "timeless": Timeless,
    "scores": Scores,
    "stability": Stability,
    "responses": Responses,
    "suggestions": Suggestions,
}
