"""How well a replay did, and how sure that is. Every figure is by `Label.weight`."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from feedback.scoring.comparison import Numbers, resampled_weights, share
from feedback.scoring.replay import Replayed
from feedback.scoring.thresholds import ROUNDING, Point, curve, thinned


class Figures(BaseModel):
    """None where the labels cannot tell, as for an AUC when every comment was accepted."""

    auc: float | None
    within_repository_auc: float | None
    base_rate: float | None
    precision: float | None
    recall: float | None
    posted_share: float | None


class Evaluation(Figures):
    intervals: dict[str, tuple[float, float] | None]  # 95%, for each of `Figures`
    posting_everything: Figures
    precision_at_90_recall: float | None  # with one threshold, chosen in hindsight
    comments: int
    pull_requests: int
    repositories: int
    scored: int  # comments with enough history before them for a learned score
    embedded: bool
    curve: tuple[Point, ...]


def evaluate(replayed: Sequence[Replayed]) -> Evaluation:
    labels = [each.label for each in replayed]
    measure, points = _Measure(replayed), curve(replayed)
    figures = Figures(**_named(measure(np.array([label.weight for label in labels]))))
    samples = np.array([measure(weights) for weights in resampled_weights(labels)])
    enough = [point for point in points if point.recall >= 0.9 - ROUNDING]
    return Evaluation(
        **figures.model_dump(),
        intervals=dict(zip(Figures.model_fields, map(_interval, samples.T), strict=True)),
        posting_everything=Figures(
            auc=None if figures.auc is None else 0.5,
            within_repository_auc=None if figures.within_repository_auc is None else 0.5,
            base_rate=figures.base_rate,
            precision=points[0].precision,
            recall=points[0].recall or None,
            posted_share=points[0].posted_share,
        ),
        precision_at_90_recall=enough[-1].precision if enough else None,
        comments=len(labels),
        pull_requests=len({label.pull for label in labels}),
        repositories=len({label.repository for label in labels}),
        scored=sum(each.learned for each in replayed),
        embedded=any(label.vector for label in labels),
        curve=thinned(points),
    )


class _Measure:
    """The `Figures` under any weights. Scores are ranked once, for all the bootstrap samples."""

    def __init__(self, replayed: Sequence[Replayed]) -> None:
        self._accepted = np.array([each.label.accepted for each in replayed])
        self._posted = np.array([each.posted for each in replayed])
        self._ranks = _ranks([each.score for each in replayed])
        members = defaultdict(list)
        for index, each in enumerate(replayed):
            members[each.label.repository].append(index)
        self._repositories = [
            (np.array(own), _ranks(self._ranks[own].tolist()))
            for own in members.values()
            if 0 < self._accepted[own].sum() < len(own)
        ]

    def __call__(self, weights: Numbers) -> list[float]:
        accepted, posted, every = self._accepted, self._posted, np.ones_like(self._posted)
        good, bad = weights * accepted, weights * ~accepted
        aucs = [
            (_auc(ranks, good[own], bad[own]), weights[own].sum())
            for own, ranks in self._repositories
        ]
        known = [(auc, size) for auc, size in aucs if not np.isnan(auc)]
        total = sum(size for _, size in known)
        return [
            _auc(self._ranks, good, bad),
            sum(auc * size for auc, size in known) / total if total else np.nan,
            share(accepted, every, weights),
            share(accepted, posted, weights),
            share(posted, accepted, weights),
            share(posted, every, weights),
        ]


def _ranks(scores: Sequence[float]) -> NDArray[np.intp]:
    return np.unique(scores, return_inverse=True)[1]


def _auc(ranks: NDArray[np.intp], good: Numbers, bad: Numbers) -> float:
    """The chance that an accepted comment outscores another; a tie counts half."""
    pairs = good.sum() * bad.sum()
    at_rank = np.bincount(ranks, weights=bad)
    return float(good @ (at_rank.cumsum() - at_rank / 2)[ranks] / pairs) if pairs else np.nan


def _named(values: list[float]) -> dict[str, float | None]:
    pairs = zip(Figures.model_fields, values, strict=True)
    return {name: None if np.isnan(value) else value for name, value in pairs}


def _interval(samples: Numbers) -> tuple[float, float] | None:
    if np.isnan(samples).all():
        return None
    low, high = np.nanpercentile(samples, [2.5, 97.5])
    return float(low), float(high)
