"""Judges each labelled comment as if it were new, knowing only what came before it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from feedback.scoring.fit import can_fit, fit_features
from feedback.scoring.records import in_time_order, records_in_order
from feedback.scoring.scorer import Features, Scorer, features
from feedback.scoring.thresholds import choose_threshold
from feedback.scoring.values import Label, Scored

WINDOW = 5000  # the latest labels of a scope that are learned from
_GROWTH = 1.15  # a scope is fitted again when it has grown by this much
_OLDER_SHARE = 2 / 3


@dataclass(frozen=True, kw_only=True)
class Replayed(Scored):
    posted: bool
    learned: bool  # False while there was too little history for a score


@dataclass(frozen=True, kw_only=True)
class _Calibration:
    scorer: Scorer
    threshold: float


@dataclass
class _Scope:
    """The history of a repository's category, of a repository, or of them all."""

    labels: list[Label] = field(default_factory=list)
    rows: list[Features] = field(default_factory=list)
    accepted: int = 0
    _due: float = 0
    _calibration: _Calibration | None = None

    def add(self, label: Label, row: Features) -> None:
        self.labels.append(label)
        self.rows.append(row)
        self.accepted += label.accepted

    def calibration(self) -> _Calibration | None:
        if (count := len(self.labels)) > self._due:
            self._due = min(count * _GROWTH, count + WINDOW * (_GROWTH - 1))
            self._calibration = _calibrate(self.labels[-WINDOW:], self.rows[-WINDOW:])
        return self._calibration


def replay(labels: Iterable[Label]) -> list[Replayed]:
    """In time order. A pull request is judged as of its first comment."""
    labels = in_time_order(labels)
    rows = [features(*pair) for pair in zip(labels, records_in_order(labels), strict=True)]
    waiting = defaultdict(list)
    for index, label in enumerate(labels):
        waiting[label.pull].append(index)
    scopes: dict[tuple[str, ...], _Scope] = defaultdict(_Scope)
    judged = {}
    for label, row in zip(labels, rows, strict=True):
        for index in waiting.pop(label.pull, ()):
            own = [scopes[name] for name in _scope_names(labels[index])]
            judged[index] = _judge(labels[index], rows[index], own)
        for name in _scope_names(label):
            scopes[name].add(label, row)
    return [judged[index] for index in range(len(labels))]


def _scope_names(label: Label) -> list[tuple[str, ...]]:
    """The narrowest first."""
    wider = [(label.repository,), ()]
    return [(label.repository, label.category), *wider] if label.category else [*wider]


def _judge(label: Label, row: Features, scopes: list[_Scope]) -> Replayed:
    for scope in scopes:
        if calibration := scope.calibration():
            score = calibration.scorer.score_features(row)
            posted = label.blocks or score >= calibration.threshold
            return Replayed(label=label, score=score, posted=posted, learned=True)
    rate_so_far = (scopes[-1].accepted + 1) / (len(scopes[-1].labels) + 2)
    score = rate_so_far if label.confidence is None else label.confidence
    return Replayed(label=label, score=score, posted=True, learned=False)


def _calibrate(labels: list[Label], rows: list[Features]) -> _Calibration | None:
    """The threshold is chosen on labels that the fit has not seen, and holds only for that fit."""
    cut = int(len(labels) * _OLDER_SHARE)
    newer = [pair for pair in zip(labels[cut:], rows[cut:], strict=True) if not pair[0].blocks]
    if not can_fit(labels[:cut]) or not any(label.accepted for label, _ in newer):
        return None
    scorer = fit_features(labels[:cut], rows[:cut])
    scored = [Scored(label=label, score=scorer.score_features(row)) for label, row in newer]
    return _Calibration(scorer=scorer, threshold=choose_threshold(scored).threshold)
