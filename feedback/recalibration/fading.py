"""Old dismissals count for less, so that a team can change its mind."""

from datetime import timedelta

from django.db.models import Expression, F, FloatField, OuterRef, Subquery, Value
from django.db.models.functions import Cast, Coalesce, Extract, Greatest, Least, Power
from django.utils import timezone

from agnus.models import Repository
from feedback.models import Signal, Suppression
from feedback.signals.recording import strongest_first
from feedback.suppressing import dismissed_signatures, weight_against

_MAX_HALVINGS = 10.0  # then it stays as it is, and its row is no longer written each week


def fade_dismissals(repository: Repository, half_life_days: int) -> int:
    """Returns how many suppressions have ended."""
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
