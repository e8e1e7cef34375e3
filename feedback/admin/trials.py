"""What a rule found while it was in shadow."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviews.core.finding import Reason
from reviews.models import StoredFinding
from rules.models import Rule

SHOWN_HITS = 20


@dataclass(frozen=True, kw_only=True)
class Trial:
    total: int
    latest: Sequence[StoredFinding]


def trial_of(rule: Rule) -> Trial:
    hits = StoredFinding.objects.filter(curated=True, rule_id=rule.pk, reason=Reason.SHADOW)
    latest = hits.select_related("pull").order_by("-created_at")[:SHOWN_HITS]
    return Trial(total=hits.count(), latest=list(latest))
