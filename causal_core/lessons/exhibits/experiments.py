"""Experiments: which one to run, and what it shows."""

from dataclasses import dataclass

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, listed
from causal_core.evaluate.perturbed import Experiments
from causal_core.experiments.suggestions import next_experiments
from causal_core.lessons.pictures import Finding, Plot, Series
from causal_core.methods.discover import discover
from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class Responses:
    def measure(self, data: Dataset) -> Finding:
        """How far each variable moves in each experiment."""
        experiments, names = Experiments(data), data.variables
        if not experiments.of_target:
            raise InputError(f'This needs perturbed rows, and "{data.name}" has none. Set "perturb" in the scenario.')
        series, moved = [], set()
        for colour, target in enumerate(experiments.of_target):
            found = {name: each[0] for name in names if (each := experiments.responses(target, name))}
            shifts = [response.shift for response in found.values()]
            series.append(Series(f"{target} perturbed", list(found), shifts, "bars", colour % 7))
            moved |= {name for name, response in found.items() if response.moved and name != target}
        still = [name for name in names if name not in moved and name not in experiments.of_target]
        numbers = {"moved": listed(name for name in names if name in moved), "still": listed(still)}
        return Finding(Plot("", "Shift, in standard deviations", series), numbers)


@dataclass(frozen=True, kw_only=True)
class Suggestions:
    method: str = option("order", "A method's name.")

    def measure(self, data: Dataset) -> Finding:
        """How many open edges each experiment is sure to direct."""
        table = next_experiments(discover(data, self.method))
        counts = dict(zip(table["variable"], table["edges"].tolist(), strict=True))
        bars = Series("", data.variables, [counts.get(name, 0) for name in data.variables], "bars", 0)
        best = next(iter(counts), "")
        return Finding(Plot("", "Edges sure to be directed", [bars]), {"best": best, "edges": counts.get(best, 0)})
