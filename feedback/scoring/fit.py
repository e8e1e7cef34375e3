"""Learns a `Scorer` from labels."""

from collections.abc import Sequence

import numpy as np

from feedback.scoring.scorer import Features, Scorer
from feedback.scoring.values import Label

MIN_LABELS = 50
MIN_OF_EACH_SIDE = 10
_FREEDOM = 0.1  # scikit-learn's C: the smaller, the more evidence a weight needs


def can_fit(labels: Sequence[Label]) -> bool:
    accepted = sum(label.accepted for label in labels)
    return len(labels) >= MIN_LABELS and min(accepted, len(labels) - accepted) >= MIN_OF_EACH_SIDE


def fit_features(labels: Sequence[Label], rows: Sequence[Features]) -> Scorer:
    """For labels that `can_fit`."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    columns = DictVectorizer()
    chances = np.array([label.weight for label in labels])
    # A near miss stands for many unposted ones, but the sample is no larger for it.
    weights = chances / chances.mean() * [label.outcome.strength for label in labels]
    model = LogisticRegression(C=_FREEDOM, max_iter=1000)
    model.fit(columns.fit_transform(rows), [label.accepted for label in labels], weights)
    return Scorer(
        intercept=model.intercept_[0],
        weights=dict(zip(columns.feature_names_, model.coef_[0].tolist(), strict=True)),
    )
