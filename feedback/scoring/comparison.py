"""Whether a new calibration has earned the place of the current one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedback.scoring.thresholds import ROUNDING
from feedback.scoring.values import Label

Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Seeded bootstrap samples. Whole pull requests are drawn, since their comments share a fate.
SAMPLES = 500

MIN_LABELS = 30
MIN_ACCEPTED = 10
MIN_PULLS = 5
_SURE = 0.95  # the share of bootstrap samples in which a gain must show


def resampled_weights(labels: Sequence[Label]) -> Iterator[Numbers]:
    """For each sample: every label's weight, times how often its pull request was drawn."""
    numbers: dict[tuple[str, int], int] = {}
    pulls = np.array([numbers.setdefault(label.pull, len(numbers)) for label in labels])
    weights = np.array([label.weight for label in labels], dtype=float)
    random, count = np.random.default_rng(0), len(numbers)
    for _ in range(SAMPLES):
        yield weights * np.bincount(random.integers(count, size=count), minlength=count)[pulls]


def share(part: Flags, whole: Flags, weights: Numbers) -> float:
    """How much of `whole` is also in `part`; not a number when `whole` is empty."""
    total = weights[whole].sum()
    return float(weights[part & whole].sum() / total) if total else np.nan


@dataclass(frozen=True, kw_only=True)
class Comparison:
    better: bool
    reason: str


def compare(
    candidate: Sequence[bool],
    current: Sequence[bool],
    labels: Sequence[Label],
    *,
    min_recall: float = 0.9,
) -> Comparison:
    """Each side says, label by label, whether it would post. Neither was fitted on `labels`."""
    if lack := _lack(labels):
        return Comparison(better=False, reason=lack)
    sides = np.array(candidate, dtype=bool), np.array(current, dtype=bool)
    accepted = np.array([label.accepted for label in labels])

    def figures(weights: Numbers) -> Numbers:
        rows = [[share(accepted, side, weights), share(side, accepted, weights)] for side in sides]
        return np.array(np.nan_to_num(rows), dtype=np.float64)

    (precision, recall), (old_precision, old_recall) = figures(
        np.array([each.weight for each in labels])
    )
    gains = [np.subtract(*figures(weights)) for weights in resampled_weights(labels)]
    more_precise, keeps_more = np.mean(np.array(gains) > ROUNDING, axis=0) >= _SURE
    if recall < min_recall - ROUNDING:
        better, verdict = False, f"It keeps under {min_recall:.0%} of accepted findings"
    elif more_precise:
        better, verdict = True, "More of what it posts is accepted"
    elif keeps_more and (old_recall < min_recall - ROUNDING or precision >= old_precision):
        better, verdict = True, "It posts accepted findings that are held back now"
    else:
        better, verdict = False, "It shows no gain beyond noise"
    return Comparison(
        better=better,
        reason=f"{verdict}: precision {precision:.1%} against {old_precision:.1%}, and recall "
        f"{recall:.1%} against {old_recall:.1%}, on {len(labels):,} newer labels.",
    )


def _lack(labels: Sequence[Label]) -> str | None:
    needs = (
        ("labels", len(labels), MIN_LABELS),
        ("accepted findings", sum(label.accepted for label in labels), MIN_ACCEPTED),
        ("pull requests", len({label.pull for label in labels}), MIN_PULLS),
    )
    for name, count, least in needs:
        if count < least:
            return f"Too few newer {name} to judge by: {count}, where {least} are needed."
    return None
