"""The learned score. It is plain numbers, so a review needs no scikit-learn."""

import math

from pydantic import BaseModel, ConfigDict

from feedback.calibration.features import Features, features
from feedback.calibration.values import Comment, Record


class Scorer(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    intercept: float
    weights: dict[str, float]  # log odds for each unit of a feature

    def score(self, comment: Comment, record: Record) -> float:
        """The chance that the team accepts the comment."""
        return self.score_features(features(comment, record))

    def score_features(self, known: Features) -> float:
        odds = self.intercept + sum(self.weights.get(name, 0) * known[name] for name in known)
        # The logistic function, in a form that never overflows.
        return (1 + math.tanh(odds / 2)) / 2
