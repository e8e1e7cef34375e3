"""How much recall a threshold surely keeps, given the labels that it was tried on."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import NormalDist

from feedback.calibration.values import Label, Scored

CONFIDENCE = 0.95  # one-sided
_DEVIATIONS = NormalDist().inv_cdf(CONFIDENCE)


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
