"""Where to draw the line between posting and holding back. Every share is by `Label.weight`."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from statistics import NormalDist

from pydantic import BaseModel, ConfigDict

from feedback.scoring.values import Label, Outcome, Scored

CONFIDENCE = 0.95  # one-sided
_DEVIATIONS = NormalDist().inv_cdf(CONFIDENCE)

CURVE_POINTS = 50
BINS = 10
ROUNDING = 1e-9  # sums of weights are inexact


def recall_bounds(scored: Sequence[Scored]) -> dict[float, float]:
    """For each distinct score as a threshold, from the lowest up: a lower bound on recall.

    Losses are counted by pull request, since its comments share a fate, and by weight, since one
    near miss stands for many. One more loss is allowed for, as heavy as the labels make likely.
    """
    wanted = _accepted_by_pull(each.label for each in scored)
    total = sum(wanted.values())
    unseen = sum(weight**2 for weight in wanted.values()) / total if total else 1
    lost: dict[tuple[str, int], float] = defaultdict(float)
    loss = variance = 0.0
    bounds = {}
    lowest_first = sorted(scored, key=lambda each: each.score)
    for score, tied in groupby(lowest_first, key=lambda each: each.score):
        kept = max(total - loss, 0)
        bounds[score] = kept / (kept + _at_most(loss + unseen, variance + unseen**2))
        for label in (each.label for each in tied):
            unseen = max(unseen, label.weight)
            if label.accepted:
                variance += label.weight * (2 * lost[label.pull] + label.weight)
                lost[label.pull] += label.weight
                loss += label.weight
    return bounds


def _accepted_by_pull(labels: Iterable[Label]) -> dict[tuple[str, int], float]:
    weights: dict[tuple[str, int], float] = defaultdict(float)
    for label in labels:
        weights[label.pull] += label.weight * label.accepted
    return weights


def _at_most(mean: float, variance: float) -> float:
    """The upper quantile of a gamma distribution. It holds for few losses; a bootstrap does not."""
    spread = variance / (9 * mean**2)
    return mean * (1 - spread + _DEVIATIONS * math.sqrt(spread)) ** 3


class Point(BaseModel):
    """What follows from posting the findings that score `threshold` or more."""

    model_config = ConfigDict(frozen=True)

    threshold: float
    precision: float  # accepted, of those posted
    recall: float  # posted, of those accepted
    false_positive_rate: float  # rejected, of those posted that had a vote or a fix
    ignored_share: float  # of those posted
    posted_share: float


class Bin(BaseModel):
    model_config = ConfigDict(frozen=True)

    predicted: float
    observed: float  # with ignored findings weighed as in fitting
    count: int


class Choice(Point):
    recall_bound: float | None  # None if the labels support no threshold, which is then 0
    reason: str
    curve: tuple[Point, ...]  # from the lowest threshold up
    bins: tuple[Bin, ...]


def choose_threshold(
    scored: Sequence[Scored],
    *,
    max_false_positives: float = 0.03,
    min_recall: float = 0.9,
    ceiling: float = 1,
) -> Choice:
    """The lowest threshold within both bounds; failing that, the best that surely keeps recall."""
    if not scored:
        raise ValueError("A threshold cannot be chosen on no labels.")
    points, bounds = curve(scored), recall_bounds(scored)
    # Stopping at the first that fails keeps the confidence, however many are tried.
    allowed = list(takewhile(lambda point: bounds[point.threshold] >= min_recall, points))
    if not allowed:
        return Choice(
            **points[0].model_dump() | {"threshold": 0},
            recall_bound=None,
            reason=f"Too few accepted findings to be sure of {min_recall * 100:g}% recall: "
            f"the labels show at least {bounds[points[0].threshold]:.1%}.",
            curve=thinned(points),
            bins=tuple(_bins(scored)),
        )
    within = [point for point in allowed if point.false_positive_rate < max_false_positives]
    best = within[0] if within else min(allowed, key=lambda point: point.false_positive_rate)
    threshold = min(best.threshold, ceiling)
    chosen = next(point for point in allowed if point.threshold >= threshold)
    aims = f"false positives under {max_false_positives * 100:g}% and {min_recall * 100:g}% recall"
    if threshold < best.threshold:
        verdict = f"One step reaches {threshold:.3f}, on the way to {best.threshold:.3f}"
    elif within:
        verdict = f"Both bounds hold, {aims}"
    else:
        verdict = f"No threshold gives both {aims}, so recall comes first"
    return Choice(
        **chosen.model_dump() | {"threshold": threshold},
        recall_bound=bounds[chosen.threshold],
        reason=f"{verdict}: {chosen.false_positive_rate:.1%} are false positives, "
        f"and {chosen.recall:.1%} of accepted findings are kept "
        f"(surely {bounds[chosen.threshold]:.1%}).",
        curve=thinned(points, keep=chosen),
        bins=tuple(_bins(scored)),
    )


def curve(scored: Sequence[Scored]) -> list[Point]:
    """A point for each distinct score, from the lowest up."""
    everything = sum(each.label.weight for each in scored)
    wanted = sum(each.label.weight for each in scored if each.label.accepted)
    posted = dict.fromkeys(Outcome, 0.0)
    points = []
    best_first = sorted(scored, key=lambda each: -each.score)
    for score, tied in groupby(best_first, key=lambda each: each.score):
        for each in tied:
            posted[each.label.outcome] += each.label.weight
        accepted, rejected = posted[Outcome.ACCEPTED], posted[Outcome.REJECTED]
        total = sum(posted.values())
        points.append(
            Point(
                threshold=score,
                precision=accepted / total,
                recall=accepted / (wanted or 1),
                false_positive_rate=rejected / (accepted + rejected or 1),
                ignored_share=posted[Outcome.IGNORED] / total,
                posted_share=total / everything,
            )
        )
    return points[::-1]


def thinned(points: Sequence[Point], *, keep: Point | None = None) -> tuple[Point, ...]:
    places = {round(step * (len(points) - 1) / (CURVE_POINTS - 1)) for step in range(CURVE_POINTS)}
    return tuple(point for place, point in enumerate(points) if place in places or point is keep)


def _bins(scored: Sequence[Scored]) -> Iterator[Bin]:
    groups = defaultdict(list)
    for each in scored:
        groups[min(int(each.score * BINS), BINS - 1)].append(each)
    for _, group in sorted(groups.items()):
        weighed = [(each, each.label.weight * each.label.outcome.strength) for each in group]
        total = sum(weight for _, weight in weighed)
        yield Bin(
            predicted=sum(each.score * weight for each, weight in weighed) / total,
            observed=sum(weight for each, weight in weighed if each.label.accepted) / total,
            count=len(group),
        )
