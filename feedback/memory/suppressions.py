"""Which kinds of remark a team has dismissed, and the curators' record of that."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Expression, F, FloatField, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Cast, Coalesce, Extract, Greatest, Least, Power
from django.utils import timezone

from agnus.models import Repository
from feedback.models import Judgement, Outcome, Signal, Suppression
from feedback.models.signal import strongest_first
from reviews.core.identity import file_scope
from reviews.core.request import may_be_hidden
from reviews.models import StoredFinding

OTHER_FILES = "does not apply to these files"
LATER = "later"  # it is right, but not for now: that lifts a block, and is no rejection
REASONS = ("wrong", "not important", OTHER_FILES, "already handled", LATER)

MAX_JUDGEMENTS_READ = 5000
MAX_CAUSES = 50

_MAX_HALVINGS = 10.0  # then it stays as it is, and its row is no longer written each week


def defers(reason: str) -> bool:
    return bool(re.match(rf"\W*{LATER}\b", reason, re.IGNORECASE))


def dismissed_signatures(
    repository_id: int, signatures: Iterable[str], limit: float
) -> dict[str, list[Judgement]]:
    """Those that have reached the limit, each with the judgements against it, newest first."""
    judged = Judgement.objects.filter(repository_id=repository_id, signature__in=set(signatures))
    standing = judged.filter(lifted=False).exclude(lesson="").order_by("-judged_at")
    by_signature = defaultdict(list)
    for judgement in standing[:MAX_JUDGEMENTS_READ]:
        by_signature[judgement.signature].append(judgement)
    return {
        signature: [each for each in judgements if each.lesson != Outcome.ACCEPTED]
        for signature, judgements in by_signature.items()
        if weight_against(judgements) >= limit
    }


def weight_against(judgements: Sequence[Judgement]) -> float:
    def weight(lesson: str) -> float:
        return sum(each.weight for each in judgements if each.lesson == lesson)

    # A remark that is often fixed will often be ignored too; that alone must not silence it.
    return weight(Outcome.REJECTED) + max(weight(Outcome.IGNORED) - weight(Outcome.ACCEPTED), 0)


def note_suppression(
    kind: Suppression.Kind, causes: Sequence[Judgement], *, applied: bool = True
) -> None:
    oldest = min(causes, key=lambda cause: cause.judged_at)
    scope = file_scope(oldest.finding.file) if kind == Suppression.Kind.SIGNATURE else "all files"
    suppression, _ = Suppression.objects.get_or_create(
        repository_id=oldest.repository_id,
        kind=kind,
        signature=oldest.signature,
        lifted_at=None,
        defaults={"remark": oldest.finding.description, "scope": scope},
    )
    suppression.causes.add(*causes[:MAX_CAUSES])
    if applied:
        Suppression.objects.filter(pk=suppression.pk).update(times_applied=F("times_applied") + 1)


def refresh_suppressions(finding: StoredFinding) -> None:
    """Bring the record in line after a signal on this finding."""
    limit = finding.review.review_settings.feedback.dismissal_limit
    in_force = Suppression.objects.filter(repository_id=finding.repository_id, lifted_at=None)
    causes = dismissed_signatures(finding.repository_id, [finding.signature], limit)
    if causes and may_be_hidden(finding.finding):
        note_suppression(Suppression.Kind.SIGNATURE, causes[finding.signature], applied=False)
    else:
        in_force.filter(kind=Suppression.Kind.SIGNATURE, signature=finding.signature).delete()
    for similar in in_force.filter(kind=Suppression.Kind.MEANING).prefetch_related("causes"):
        if weight_against(list(similar.causes.all())) < limit:
            similar.delete()
    if spared := Judgement.objects.filter(pk=finding.pk, lesson__in=["", Outcome.ACCEPTED]).first():
        for suppression in in_force.filter(causes=finding.pk):
            suppression.causes.remove(spared)


@transaction.atomic
def lift(suppressions: QuerySet[Suppression], curator: str) -> int:
    """Set their rejections aside. The team can dismiss the remark afresh."""
    chosen = list(suppressions.filter(lifted_at=None))
    for suppression in chosen:
        same = Judgement.objects.filter(
            repository_id=suppression.repository_id, signature=suppression.signature
        )
        for judgements in (same, suppression.causes.all()):
            judgements.exclude(lesson=Outcome.ACCEPTED).update(lifted=True)
    # Others that rested on the same rejections fall with them.
    fallen = Suppression.objects.filter(lifted_at=None, causes__lifted=True)
    fallen.update(lifted_at=timezone.now(), lifted_by=curator)
    return len(chosen)


def fade_dismissals(repository: Repository, half_life_days: int) -> int:
    """Old ones count for less, so that a team can change its mind. Counts suppressions that end."""
    freshness = _freshness(timedelta(days=half_life_days))
    repository.judgements.exclude(freshness=freshness).update(freshness=freshness)
    in_force = Suppression.objects.filter(repository=repository, lifted_at=None)
    fading = in_force.filter(causes__freshness__lt=1).distinct()
    ended = [each.pk for each in fading if not _holds(each)]
    in_force.filter(pk__in=ended).delete()
    return len(ended)


def _freshness(half_life: timedelta) -> Expression:
    """It stays 1 for the first half-life, or two dismissals would never add up to two."""
    # Not from `judged_at`, which a stranger's click on a public repository moves.
    teachers = strongest_first(Signal.objects.filter(finding=OuterRef("pk"), teaches=True))
    taught_at = Coalesce(Subquery(teachers.values("given_at")[:1]), F("judged_at"))
    overdue = Cast(Extract(Value(timezone.now() - half_life) - taught_at, "epoch"), FloatField())
    return Power(0.5, Least(Greatest(overdue / half_life.total_seconds(), 0.0), _MAX_HALVINGS))


def _holds(suppression: Suppression) -> bool:
    causes = list(suppression.causes.order_by("-judged_at"))
    limit = causes[0].finding.review.review_settings.feedback.dismissal_limit
    if suppression.kind == Suppression.Kind.MEANING:
        return weight_against(causes) >= limit
    return bool(dismissed_signatures(suppression.repository_id, [suppression.signature], limit))
