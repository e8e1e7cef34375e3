"""Learns a `Scorer` from labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from feedback.scoring.scorer import Features, Scorer
from feedback.scoring.values import Label

MIN_LABELS = 50
MIN_OF_EACH_SIDE = 10
_CAUTION = 10  # the larger, the more evidence a weight needs
_MAX_STEPS = 100

Numbers = NDArray[np.float64]


def can_fit(labels: Sequence[Label]) -> bool:
    accepted = sum(label.accepted for label in labels)
    return len(labels) >= MIN_LABELS and min(accepted, len(labels) - accepted) >= MIN_OF_EACH_SIDE


def fit_features(labels: Sequence[Label], rows: Sequence[Features]) -> Scorer:
    """For labels that `can_fit`."""
    names = sorted({name for row in rows for name in row})
    table = np.array([[1, *(row.get(name, 0) for name in names)] for row in rows], dtype=float)
    chances = np.array([label.weight for label in labels])
    # A near miss stands for many unposted ones, but the sample is no larger for it.
    weights = chances / chances.mean() * [label.outcome.strength for label in labels]
    intercept, *slopes = _regression(table, np.array([each.accepted for each in labels]), weights)
    return Scorer(intercept=intercept, weights=dict(zip(names, slopes, strict=True)))


def _regression(table: Numbers, outcomes: Numbers, weights: Numbers) -> list[float]:
    """Logistic, by Newton's method. A library for this would add 200 MB to every installation."""
    penalty = np.array([0, *[_CAUTION] * (table.shape[1] - 1)])  # none on the intercept
    fitted = np.zeros(table.shape[1])
    for _ in range(_MAX_STEPS):
        expected = (1 + np.tanh(table @ fitted / 2)) / 2
        slope = table.T @ (weights * (expected - outcomes)) + penalty * fitted
        curve = table.T * (weights * expected * (1 - expected)) @ table + np.diag(penalty)
        step = np.linalg.solve(curve, slope)
        # A whole step can overshoot while the fit is far off.
        fitted -= step / max(1, np.abs(table @ step).max() / 2)
        if np.abs(step).max() < 1e-8:
            break
    return list(fitted.tolist())
