"""Fitting a new version for a repository or an organisation, and promoting it if it is better."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from agnus.config import OperatorConfig, ReviewSettings
from agnus.config.sections import CalibrationSettings
from agnus.gateway import Gateway
from agnus.jobs.skips import Skipped
from agnus.models import Organisation, Repository
from agnus.vocabulary import Category
from feedback.calibration.labels import RECENT_PULLS, recent_labels, recently_labelled
from feedback.calibration.versions import (
    AUTHOR,
    add_version,
    in_force_for,
    most_specific,
    record_event,
    take_turn,
)
from feedback.models import Calibration
from feedback.scoring.comparison import compare
from feedback.scoring.fit import MIN_LABELS, can_fit, fit_features
from feedback.scoring.records import records_in_order
from feedback.scoring.scorer import Features, Scorer, features
from feedback.scoring.thresholds import Point, choose_threshold
from feedback.scoring.values import Label, Scored

Status = Calibration.Status

NEWER_SHARE = 0.3
HALF_LIFE_PULLS = 100  # tastes change, so a label counts for less in the fit as others follow it


@dataclass(frozen=True, kw_only=True)
class Case:
    label: Label
    features: Features  # as they stood before its pull request


def new_versions(
    owner: Repository | Organisation, config: OperatorConfig, skipped: Skipped
) -> list[Calibration]:
    """Those that it adds, promoted or not."""
    if isinstance(owner, Repository):
        return _of_repository(owner, config)
    return _of_organisation(owner, config, skipped)


def _of_repository(repository: Repository, config: OperatorConfig) -> list[Calibration]:
    """For the whole, and then for each category."""
    if not (cases := _cases(repository, config)):
        return []
    plain = {repository.name: _plain_threshold(repository)}
    added = []
    for category in ("", *Category):
        own = [case for case in cases if category in ("", case.label.category)]
        scope = Calibration(
            organisation=repository.organisation, repository=repository, category=category
        )
        added += _recalibrate(scope, own, plain, config)
    return added


def _of_organisation(
    organisation: Organisation, config: OperatorConfig, skipped: Skipped
) -> list[Calibration]:
    """What its repositories fall back on, from their latest pull requests together."""
    pooled: list[Case] = []
    plain: dict[str, float] = {}
    for repository in recently_labelled(organisation):
        with skipped.on_error(repository):
            plain[repository.name] = _plain_threshold(repository)
            pooled = _latest([*pooled, *_cases(repository, config)])
    return _recalibrate(Calibration(organisation=organisation), pooled, plain, config)


def _cases(repository: Repository, config: OperatorConfig) -> list[Case]:
    labels = recent_labels(repository, Gateway(config).embedder.name)
    return [
        Case(label=replace(label, vector=None), features=features(label, record))
        for label, record in zip(labels, records_in_order(labels), strict=True)
    ]


def _plain_threshold(repository: Repository) -> float:
    """That of its latest review, since it may come from a file in the repository."""
    latest = repository.reviews.filter(recorded=True).only("repository", "stored_settings").first()
    return (latest.review_settings if latest else ReviewSettings()).precision_threshold


def _latest(cases: Sequence[Case]) -> list[Case]:
    ordered = sorted(cases, key=lambda case: case.label.created_at or 0)
    kept = set(list(dict.fromkeys(case.label.pull for case in reversed(ordered)))[:RECENT_PULLS])
    return [case for case in ordered if case.label.pull in kept]


def _recalibrate(
    scope: Calibration, cases: Sequence[Case], plain: Mapping[str, float], config: OperatorConfig
) -> list[Calibration]:
    if len(cases) < MIN_LABELS:
        return []
    standing = _standing(scope)
    current = most_specific(standing, scope.category)
    scorer = Scorer.model_validate(current.scorer) if current else None

    def posts_now(case: Case) -> bool:
        if current and scorer:
            return scorer.score_features(case.features) >= (current.threshold or 0)
        confidence = case.label.confidence
        return confidence is None or confidence >= plain[case.label.repository]

    is_own = current and current.scope == scope.scope
    last = current.threshold if current and is_own else None
    if not _fit(scope, cases, posts_now, last, config.calibration):
        return []
    with transaction.atomic():
        take_turn(scope.organisation_id)
        now = _standing(scope)
        # A repository's pin holds its categories as they are too.
        pins = [each for each in now if each.pinned and each.repository_id == scope.repository_id]
        if scope.status == Status.IN_FORCE and (pins or set(now) != set(standing)):
            why = f"{pins[0]} is pinned" if pins else "A curator changed the version in force"
            scope.status, scope.reason = Status.REJECTED, f"{why}. {scope.reason}"
        previous = scope.versions.values_list("reason", "sample_size").first()
        if scope.status == Status.REJECTED and previous == (scope.reason, scope.sample_size):
            return []  # nothing has happened since
        add_version(scope)
        if scope.status == Status.IN_FORCE:
            record_event("promoted", scope, AUTHOR)
    return [scope]


def _standing(scope: Calibration) -> list[Calibration]:
    """Those in force for the scope itself, and for the wider ones."""
    if scope.repository:
        found = in_force_for(scope.repository)
        return [each for each in found if each.category in ("", scope.category)]
    return list(scope.versions.filter(status=Status.IN_FORCE))


def _fit(
    row: Calibration,
    cases: Sequence[Case],
    posts_now: Callable[[Case], bool],
    last_threshold: float | None,
    settings: CalibrationSettings,
) -> bool:
    """Fills in the row: fitted on the older cases, judged on the newer. False if they are thin."""
    pulls = {pull: n for n, pull in enumerate(dict.fromkeys(case.label.pull for case in cases))}
    cut = len(pulls) * (1 - NEWER_SHARE)
    older = [case for case in cases if pulls[case.label.pull] < cut]
    newer = [case for case in cases if pulls[case.label.pull] >= cut]
    if not (newer and can_fit([case.label for case in older])):
        return False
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
    for name in (*Point.model_fields, "recall_bound"):
        setattr(row, name, getattr(choice, name))
    row.scorer = scorer.model_dump()
    row.sample_size, row.judged_on = len(cases), len(newer)
    row.curve = [point.model_dump() for point in choice.curve]
    row.bins = [each.model_dump() for each in choice.bins]
    row.status = Status.IN_FORCE if better else Status.REJECTED
    row.reason, row.author = reason, AUTHOR
    return True
