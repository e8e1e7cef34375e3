"""Active rules that deserve a curator's look. Each is judged in all the repositories it covers."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from feedback.models import Judgement, Outcome
from feedback.proposals.from_rejections import MIN_REJECTIONS_TO_REDRAFT
from reviews.models import StoredFinding
from rules.models import Rule
from rules.values import RuleStatus

RECENT_DAYS = 90
GRACE_DAYS = 30


def recent() -> datetime:
    """From midnight, so that a link made now gives the same rows later today."""
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return today - timedelta(days=RECENT_DAYS - 1)


def mostly_rejected() -> QuerySet[Any]:
    """Each has `rule_id`, and its recent `accepted` and `rejected`."""
    judged = Judgement.objects.filter(judged_at__gte=recent()).exclude(rule_id="")
    counted: QuerySet[Any] = judged.values("rule_id").annotate(
        accepted=Count("outcome", filter=Q(outcome=Outcome.ACCEPTED)),
        rejected=Count("outcome", filter=Q(outcome=Outcome.REJECTED)),
    )
    return counted.filter(Q(rejected__gte=MIN_REJECTIONS_TO_REDRAFT), rejected__gte=F("accepted"))


def findings_of_rule() -> QuerySet[StoredFinding]:
    return StoredFinding.objects.filter(curated=True, rule_id=OuterRef("pk"))


def noisy(rules: QuerySet[Rule]) -> QuerySet[Rule]:
    return rules.filter(status=RuleStatus.ACTIVE, pk__in=mostly_rejected().values("rule_id"))


def silent(rules: QuerySet[Rule]) -> QuerySet[Rule]:
    old_enough = timezone.now() - timedelta(days=GRACE_DAYS)
    never_found = ~Exists(findings_of_rule())
    return rules.filter(never_found, status=RuleStatus.ACTIVE, created_at__lt=old_enough)


def stale(rules: QuerySet[Rule]) -> QuerySet[Rule]:
    last = findings_of_rule().order_by("-created_at").values("created_at")[:1]
    dated = rules.annotate(last_found=last)
    return dated.filter(status=RuleStatus.ACTIVE, updated_at__lt=recent(), last_found__lt=recent())


AILMENTS: dict[str, Callable[[QuerySet[Rule]], QuerySet[Rule]]] = {
    "noisy": noisy,
    "silent": silent,
    "stale": stale,
}
