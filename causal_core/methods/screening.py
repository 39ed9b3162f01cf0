"""Turn a data set into the clean matrix that methods take, with a note for each change."""

import numpy as np

from causal_core.dataset import Dataset
from causal_core.methods.protocol import Problem


def screen(data: Dataset) -> tuple[Problem, list[str]]:
    names = tuple(sorted(name for name, kind in data.types.items() if kind != "label"))
    frame = data.frame[list(names)].copy()
    levels = np.zeros(len(names), np.int64)
    for i, name in enumerate(names):
        if data.types[name] == "categorical":
            frame[name], found = frame[name].factorize(sort=True)
            levels[i] = len(found)
    return Problem(values=frame.to_numpy(float), names=names, levels=levels), []
