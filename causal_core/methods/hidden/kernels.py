"""The compiled algebra of a DAG with hidden causes. The search fits thousands of them, each too small for numpy.

Everywhere, `weights` is variables × signals, and the signals are the Gram matrix's columns and then the hidden causes.
`effects` is each variable's own column. `who` lists the variables to look at.
"""

import numpy as np
from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})

LEAST_NOISE = 0.003
"""Of a residual's variance. At 0 the hidden cause would be that residual itself."""
SETTLED = 0.3
"""A smaller gain in -2 log likelihood ends a fit."""


@compiled
def _solve(matrix: np.ndarray, right: np.ndarray) -> float:
    """Overwrite each row of `right` with its solution, and return the log determinant. It spoils `matrix`."""
    size, log_determinant = len(matrix), 0.0
    for a in range(size):
        for b in range(a + 1):
            left = matrix[a, b] - _dot(matrix[a], matrix[b], b)
            matrix[a, b] = left / matrix[b, b] if b < a else np.sqrt(max(left, 1e-14 * matrix[a, a] + 1e-300))
        log_determinant += 2 * np.log(matrix[a, a])
    for row in range(len(right)):
        x = right[row]
        for a in range(size):
            x[a] = (x[a] - _dot(matrix[a], x, a)) / matrix[a, a]
        for a in range(size - 1, -1, -1):
            x[a] /= matrix[a, a]
            _add(x, -x[a], matrix[a], a)
    return log_determinant


@compiled
def _dot(one: np.ndarray, other: np.ndarray, length: int) -> float:
    total = 0.0
    for at in range(length):
        total += one[at] * other[at]
    return total


@compiled
def _add(row: np.ndarray, weight: float, other: np.ndarray, length: int) -> None:
    if weight:
        for at in range(length):
            row[at] += weight * other[at]


@compiled
def regress(gram: np.ndarray, effects: np.ndarray, used: np.ndarray, weights: np.ndarray, noise: np.ndarray) -> None:
    """Least squares on the signals that each variable uses, from a Gram matrix of all signals."""
    listed = np.zeros(len(gram) + 1, np.int64)
    for child in range(len(effects)):
        count, own = 0, gram[effects[child]]
        for signal in range(len(gram)):
            listed[count] = signal
            count += used[child, signal]
        matrix, right = np.zeros((count, count)), np.zeros((1, count))
        for a in range(count):
            right[0, a] = own[listed[a]]
            for b in range(a + 1):
                matrix[a, b] = gram[listed[a], listed[b]]
        _solve(matrix, right)
        for a in range(count):
            weights[child, listed[a]] = right[0, a]
        noise[child] = max(own[effects[child]] - _dot(weights[child], own, len(gram)), 1e-14)


@compiled
def moments(
    gram: np.ndarray, effects: np.ndarray, weights: np.ndarray, noise: np.ndarray, who: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """-2 log likelihood for each row, the causes' posterior covariance, and two matrices about derived signals.

    Those are the causes' posterior means, then the residuals times their precision. The first matrix mixes them from
    the residuals. The second holds their covariances with the columns, and then with one another.
    """
    columns, count = len(gram), len(who)
    causes = weights.shape[1] - columns
    shared, own = np.zeros((count, columns)), np.zeros((count, count))
    scaled, doubt = np.zeros((count + causes, causes)), np.zeros((causes, causes))
    misfit, precision = 0.0, np.zeros((causes, causes))
    for a in range(count):
        row = weights[who[a]]
        _add(shared[a], 1.0, gram[effects[who[a]]], columns)
        for column in range(columns):
            _add(shared[a], -row[column], gram[column], columns)
        for b in range(a + 1):
            own[a, b] = own[b, a] = shared[b, effects[who[a]]] - _dot(shared[b], row, columns)
        for k in range(causes):
            scaled[a, k] = row[columns + k] / noise[who[a]]
            _add(precision[k], scaled[a, k], row[columns:], causes)
        misfit += np.log(noise[who[a]]) - 1
    for k in range(causes):
        precision[k, k] += 1
        scaled[count + k, k] = 1
    misfit += _solve(precision, scaled)
    mixing = np.zeros((causes + count, count))
    for k in range(causes):
        _add(doubt[k], 1.0, scaled[count + k], causes)
        for a in range(count):
            mixing[k, a] = scaled[a, k]
    for a in range(count):
        mixing[causes + a, a] = 1 / noise[who[a]]
        for k in range(causes):
            _add(mixing[causes + a], -weights[who[a], columns + k] / noise[who[a]], mixing[k], count)
        misfit += _dot(mixing[causes + a], own[a], count)
    covariance, with_residuals = np.zeros((len(mixing), columns + len(mixing))), np.zeros((len(mixing), count))
    for s in range(len(mixing)):
        for a in range(count):
            _add(covariance[s], mixing[s, a], shared[a], columns)
            _add(with_residuals[s], mixing[s, a], own[a], count)
        for t in range(s + 1):
            covariance[s, columns + t] = covariance[t, columns + s] = _dot(with_residuals[s], mixing[t], count)
    return misfit, doubt, mixing, covariance


@compiled
def information(gram: np.ndarray, covariance: np.ndarray, child: np.ndarray, signal: np.ndarray) -> np.ndarray:
    """Fisher's, for each row. A parameter is a position in `who` and a signal, or for the noise, the child's own.

    Its score is that signal times the child's derived residual, so Isserlis' theorem gives the scores' covariance. A
    noise parameter is half the variance.
    """
    columns, first = len(gram), len(covariance) - child.max() - 1
    found = np.zeros((len(child), len(child)))
    for a in range(len(child)):
        own, s = covariance[first + child[a]], signal[a]
        for b in range(a + 1):
            other, t = covariance[first + child[b]], signal[b]
            both = gram[s, t] if max(s, t) < columns else covariance[max(s, t) - columns, min(s, t)]
            found[a, b] = found[b, a] = both * own[columns + first + child[b]] + own[t] * other[s]
    return found


@compiled
def fit(
    gram: np.ndarray,
    effects: np.ndarray,
    weights: np.ndarray,
    noise: np.ndarray,
    who: np.ndarray,
    child: np.ndarray,
    signal: np.ndarray,
    rows: float,
    steps: int,
) -> int:
    """Fisher scoring in place, damped since some parameters may not be identified. Return the steps taken."""
    columns, signals, damping = len(gram), weights.shape[1], 1e-4
    misfit, _, mixing, covariance = moments(gram, effects, weights, noise, who)
    before, least = np.zeros(len(child)), np.zeros(len(child))
    for taken in range(1, steps + 1):
        matrix, step = information(gram, covariance, child, signal), np.zeros((1, len(child)))
        for a in range(len(child)):
            s, row = signal[a], weights[who[child[a]]]
            expected = mixing[s - columns, child[a]] if s >= columns else 0.0
            step[0, a] = covariance[signals - columns + child[a], s] - expected
            before[a] = row[s] if s < signals else noise[who[child[a]]]
            least[a] = LEAST_NOISE * (before[a] + _dot(row[columns:], row[columns:], signals - columns))
            stuck = s >= signals and before[a] < 1.1 * least[a] and step[0, a] < 0
            matrix[a, a] *= 1e12 if stuck else 1 + damping
        _solve(matrix, step)
        for length in (1.0, 0.3, 0.1, 0.0):
            for a in range(len(child)):
                if signal[a] < signals:
                    weights[who[child[a]], signal[a]] = before[a] + length * step[0, a]
                else:
                    noise[who[child[a]]] = max(before[a] + 2 * length * step[0, a], min(least[a], before[a]))
            reached, _, mixing, covariance = moments(gram, effects, weights, noise, who)
            if reached <= misfit:
                break
        gain, misfit = rows * (misfit - reached), reached
        damping = max(damping / 10, 1e-6) if length == 1 else damping * 30
        if (gain < SETTLED and length == 1) or damping > 100:
            return taken
    return steps


@compiled
def eliminate(values: np.ndarray, precision: np.ndarray, bounds: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """Backward elimination by Wald tests: which groups of parameters go. The other `values` move to make up."""
    size = len(values)
    covariance, dropped = np.zeros((size, size)), np.zeros(len(prices))
    for a in range(size):
        covariance[a, a] = 1
        precision[a, a] *= 1 + 1e-7
    _solve(precision, covariance)
    while True:
        weakest, least = -1, 0.0
        for group in range(len(prices)):
            first, width = bounds[group], (bounds[group + 1] - bounds[group]) * (dropped[group] == 0)
            block, right = np.zeros((width, width)), np.zeros((1, width))
            _add(right[0], 1.0, values[first:], width)
            for a in range(width):
                _add(block[a], 1.0, covariance[first + a, first:], width)
            _solve(block, right)
            margin = _dot(right[0], values[first:], width) - prices[group]
            if width and margin < least:
                weakest, least = group, margin
        if weakest < 0:
            return dropped
        dropped[weakest] = 1
        for gone in range(bounds[weakest], bounds[weakest + 1]):
            pull, variance = np.zeros(size), max(covariance[gone, gone], 1e-300)
            _add(pull, 1 / variance, covariance[gone], size)
            _add(values, -values[gone], pull, size)
            for a in range(size):
                _add(covariance[a], -pull[a] * variance, pull, size)
