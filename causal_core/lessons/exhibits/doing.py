"""Seeing against doing."""

from dataclasses import dataclass

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.graphs.paths import reachable
from causal_core.lessons.exhibits.measures import numbers, simulate_again, slope_error, true_graph
from causal_core.lessons.pictures import Finding, Plot, Series
from causal_core.options import option
from causal_core.stats.regression import least_squares

GENERATED_ROWS = 2_000


@dataclass(frozen=True, kw_only=True)
class Intervention:
    cause: str = option("", "The variable that is set.")
    effect: str = option("", "The variable that is watched.")

    def measure(self, data: Dataset) -> Finding:
        """Three slopes: in the data, in a real experiment on the simulator, and from a model on the true graph."""
        from causal_core.generate.building import fit_model

        cause, effect = numbers(data, [self.cause, self.effect]).T
        model = fit_model(data, true_graph(data))
        values = cause.mean() + cause.std() * np.array([-1, 0, 1])
        settings = [{self.cause: value} for value in values.tolist()]
        means = {
            "seeing": effect.mean() + least_squares(effect, cause[:, None])[0][0] * (values - cause.mean()),
            "doing": [simulate_again(data, do=do).frame[self.effect].mean() for do in settings],
            "model": [model.sample(GENERATED_ROWS, do=do)[self.effect].mean() for do in settings],
        }
        series = [
            Series("Seeing", values, means["seeing"], "line", 5),
            Series("Doing", values, means["doing"], "line", 2),
            Series("Model", values, means["model"], "dashes", 0),
        ]
        slopes = {name: float((line[-1] - line[0]) / (values[-1] - values[0])) for name, line in means.items()}
        truth = true_graph(data)
        other_ways = truth.subgraph(name for name in truth.nodes if name != self.cause)
        above = reachable(other_ways.parents, [self.effect])
        found = {
            "doubt": slope_error(effect, cause, np.zeros((len(cause), 0))),
            "common_causes": len(above & reachable(truth.parents, [self.cause])),
            "mediators": len(above & reachable(truth.children, [self.cause])),
        }
        return Finding(Plot(self.cause, f"Mean {self.effect}", series), slopes | found)
