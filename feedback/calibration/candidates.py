"""Fitting a candidate on a scope's older labels, and judging it on the newer ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from agnus.config.sections import CalibrationSettings
from feedback.scoring.comparison import compare
from feedback.scoring.fit import can_fit, fit_features
from feedback.scoring.scorer import Features, Scorer
from feedback.scoring.thresholds import Choice, choose_threshold
from feedback.scoring.values import Label, Scored

NEWER_SHARE = 0.3
HALF_LIFE_PULLS = 100  # tastes change, so a label counts for less in the fit as others follow it


@dataclass(frozen=True, kw_only=True)
class Case:
    label: Label
    features: Features  # as they stood before its pull request


@dataclass(frozen=True, kw_only=True)
class Candidate:
    scorer: Scorer
    choice: Choice
    judged_on: int
    better: bool
    reason: str


def candidate_for(
    cases: Sequence[Case],
    posts_now: Callable[[Case], bool],
    last_threshold: float | None,
    settings: CalibrationSettings,
) -> Candidate | None:
    """`cases` are in time order. None if they are too thin to fit."""
    pulls = {pull: n for n, pull in enumerate(dict.fromkeys(case.label.pull for case in cases))}
    cut = len(pulls) * (1 - NEWER_SHARE)
    older = [case for case in cases if pulls[case.label.pull] < cut]
    newer = [case for case in cases if pulls[case.label.pull] >= cut]
    if not (newer and can_fit([case.label for case in older])):
        return None
    aged = [
        replace(label, weight=label.weight * 2 ** (pulls[label.pull] / HALF_LIFE_PULLS))
        for label in (case.label for case in older)
    ]
    scorer = fit_features(aged, [case.features for case in older])
    scored = [
        Scored(label=each.label, score=scorer.score_features(each.features)) for each in newer
    ]
    choice = choose_threshold(
        scored,
        max_false_positives=settings.max_false_positives,
        min_recall=settings.min_recall,
        # Only a rise is bounded: a threshold that fell slowly would go on losing recall.
        ceiling=1 if last_threshold is None else last_threshold + settings.max_step,
    )
    better, reason = False, choice.reason
    if choice.recall_bound is not None:
        comparison = compare(
            [each.score >= choice.threshold for each in scored],
            list(map(posts_now, newer)),
            [case.label for case in newer],
            min_recall=settings.min_recall,
        )
        better, reason = comparison.better, f"{comparison.reason} {choice.reason}"
    return Candidate(
        scorer=scorer, choice=choice, judged_on=len(newer), better=better, reason=reason
    )
