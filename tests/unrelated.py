"""Eight columns that have nothing to do with one another, in rows that are not independent."""

import numpy as np
import pandas as pd

STEPS = np.arange(500)[:, None]


def _series(make):
    def table(rng):
        values = make(rng.normal(size=(len(STEPS), 8)), rng)
        return pd.DataFrame(values, columns=list("abcdefgh")).assign(
            time=pd.date_range("2020-01-01", periods=len(values))
        )

    return table


def _visits(patients, visits, slopes=0.0):
    def table(rng):
        who, when = np.repeat(np.arange(patients), visits), np.tile(np.arange(visits), patients)
        level, slope = rng.normal(size=(2, patients, 8))[:, who]
        values = 2 * level + slopes * slope * when[:, None] + rng.normal(size=(len(who), 8))
        return pd.DataFrame(values, columns=list("abcdefgh")).assign(patient=who, time=when)

    return table


def _wave(period, rng):
    return rng.uniform(1, 4, 8) * np.sin(2 * np.pi * (STEPS / period + rng.random(8)))


UNRELATED = {
    "walks": _series(lambda noise, rng: noise.cumsum(0)),
    "drifting walks": _series(lambda noise, rng: (noise + rng.uniform(-1, 1, 8)).cumsum(0)),
    "noisy walks": _series(lambda noise, rng: noise.cumsum(0) + 2 * rng.normal(size=noise.shape)),
    "trend": _series(lambda noise, rng: noise + STEPS * rng.uniform(-0.05, 0.05, 8)),
    "growth": _series(lambda noise, rng: np.exp(0.05 * noise + STEPS * rng.uniform(0.001, 0.006, 8))),
    "season": _series(lambda noise, rng: noise + _wave(12, rng)),
    "long season and trend": _series(lambda noise, rng: noise + _wave(365.25, rng) + STEPS * rng.normal(0, 0.01, 8)),
    "weekdays": _series(lambda noise, rng: noise + 2 * rng.normal(size=(7, 8))[STEPS[:, 0] % 7]),
    "20 visits": _visits(30, 20),
    "4 visits": _visits(200, 4),
    "own slopes": _visits(30, 20, slopes=0.3),
}
