"""Going back to the plain filter when a calibration does not keep the recall that it promised."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from agnus.config import load_operator_config
from agnus.models import Organisation, Repository
from feedback.calibration.labels import MAX_LABELS, teaching
from feedback.calibration.versions import AUTHOR, add_version, in_force_for, record_event, take_turn
from feedback.models import Calibration
from feedback.scoring.thresholds import ROUNDING
from feedback.scoring.values import Outcome
from reviews.models import StoredFinding

WATCHED_PULLS = 100  # or a long good record would hide a recent drop
MIN_LOSSES = 2  # pull requests with an accepted near miss; one may be a stray click

Status = Calibration.Status


@dataclass(frozen=True, kw_only=True)
class _Accepted:
    repository: int
    pull: object
    weight: float  # over 1 for a near miss


def watch_after_signal(finding: StoredFinding) -> None:
    """Only a label on a near miss can show a loss, and it should not wait for the weekly job."""
    if finding.score is not None and 0 < finding.posting_probability < 1:
        watch(finding.repository, load_operator_config().calibration.min_recall)


def watch(owner: Repository | Organisation, min_recall: float) -> list[Calibration]:
    """Checks the calibrations that apply to it. Returns the plain versions that it adds."""
    repository = owner if isinstance(owner, Repository) else None
    own = owner.calibrations.filter(status=Status.IN_FORCE, repository=None)
    added = []
    for calibration in in_force_for(repository) if repository else list(own):
        if not calibration.scorer:
            continue
        if (calibration.recall_bound or 0) < min_recall - ROUNDING or not calibration.decides:
            why = f"Its labels do not show that it keeps {min_recall:.0%} of accepted findings."
            added += _fall_back(calibration, calibration.repository, why)
            continue
        accepted = _accepted_under(calibration)
        if drop := _drop(accepted, min_recall):
            added += _fall_back(calibration, calibration.repository, drop)
        elif repository and not calibration.repository:
            # What serves an organisation on average can still fail one of its repositories.
            here = [each for each in accepted if each.repository == repository.pk]
            if drop := _drop(here, min_recall):
                added += _fall_back(calibration, repository, drop)
    return added


def _accepted_under(calibration: Calibration) -> list[_Accepted]:
    """The accepted findings that it decided on, newest first."""
    rows = teaching().filter(
        repository__organisation=calibration.organisation_id,
        judgement__lesson=Outcome.ACCEPTED,
        created_at__gte=calibration.created_at,
        score__isnull=False,
        reason="",  # one that was suppressed did not reach the team as a near miss
    )
    if calibration.repository_id:
        rows = rows.filter(repository=calibration.repository_id)
    if calibration.category:
        rows = rows.filter(category=calibration.category)
    else:
        narrower = Calibration.objects.filter(
            Q(category="") | Q(category=OuterRef("category")),
            repository=OuterRef("repository"),
            status=Status.IN_FORCE,
        )
        rows = rows.exclude(Exists(narrower.exclude(pk=calibration.pk)))
    fields = ("repository", "pull", "review", "posting_probability")
    latest = rows.order_by("-created_at").values_list(*fields)[:MAX_LABELS]
    return [
        _Accepted(repository=repository, pull=pull or review, weight=1 / chance)
        for repository, pull, review, chance in latest
    ]


def _drop(accepted: Sequence[_Accepted], min_recall: float) -> str | None:
    """What the near misses show, if that is too little recall."""
    pulls = set(islice(dict.fromkeys(each.pull for each in accepted), WATCHED_PULLS))
    recent = [each for each in accepted if each.pull in pulls]
    misses = [each for each in recent if each.weight > 1]
    if len({each.pull for each in misses}) < MIN_LOSSES:
        return None
    recall = (len(recent) - len(misses)) / sum(each.weight for each in recent)
    if recall >= min_recall - ROUNDING:
        return None
    return (
        f"The team accepted {len(misses)} near misses, which puts its recall at {recall:.0%} "
        f"on the latest {len(pulls)} pull requests, under {min_recall:.0%}."
    )


@transaction.atomic
def _fall_back(failed: Calibration, repository: Repository | None, why: str) -> list[Calibration]:
    """A pin does not prevent it, but passes to the plain version."""
    take_turn(failed.organisation_id)
    failed.refresh_from_db(fields=["status", "pinned"])
    is_own = repository == failed.repository
    plain = Calibration(
        organisation_id=failed.organisation_id,
        repository=repository,
        category=failed.category,
        status=Status.IN_FORCE,
        pinned=failed.pinned and is_own,
        author=AUTHOR,
        reason=f"Fell back from {failed} to the plain filter. {why}",
    )
    # Another signal, or a curator, may have got there first.
    replaced = plain.versions.filter(status=Status.IN_FORCE).exclude(pk=failed.pk).exists()
    if replaced or failed.status != Status.IN_FORCE:
        return []
    record_event("fell_back", add_version(plain), AUTHOR)
    return [plain]
