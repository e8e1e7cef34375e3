"""What corrections have come to."""

from collections import Counter

from django.db.models import Count, Q, QuerySet
from pydantic import BaseModel

from feedback.models import AnalysisType, Correction, Proposal
from rules.models import Rule

TOP_RULES = 10


class ViolatedRule(BaseModel):
    rule_id: str
    statement: str
    correction_count: int


class Stats(BaseModel):
    total_corrections: int
    by_type: dict[str, int]  # of those that the analysis has classified
    by_status: dict[str, int]
    rules_created: int
    rules_improved: int
    top_violated_rules: list[ViolatedRule]


def stats_of(corrections: QuerySet[Correction], proposals: QuerySet[Proposal]) -> Stats:
    by_status = dict.fromkeys(Correction.Status.values, 0)
    by_type = dict.fromkeys(AnalysisType.values, 0)
    kinds = corrections.values_list("status", "analysis_type").annotate(n=Count("*"))
    for status, analysis_type, count in kinds:
        by_status[status] += count
        if analysis_type:
            by_type[analysis_type] += count
    approved = proposals.filter(status=Proposal.Status.APPROVED).aggregate(
        created=Count("pk", filter=Q(type=AnalysisType.NEW_RULE)),
        improved=Count("pk", filter=~Q(type=AnalysisType.NEW_RULE)),
    )
    return Stats(
        total_corrections=sum(by_status.values()),
        by_type=by_type,
        by_status=by_status,
        rules_created=approved["created"],
        rules_improved=approved["improved"],
        top_violated_rules=_most_violated(corrections),
    )


def _most_violated(corrections: QuerySet[Correction]) -> list[ViolatedRule]:
    # Many corrections name the same rules, so the lists are counted first and taken apart after.
    counts: Counter[str] = Counter()
    for rule_ids, count in corrections.values_list("matched_rule_ids").annotate(n=Count("*")):
        counts.update(dict.fromkeys(rule_ids, count))
    top = sorted(counts, key=lambda rule_id: (-counts[rule_id], rule_id))[:TOP_RULES]
    statements = dict(Rule.objects.filter(pk__in=top).values_list("pk", "statement"))
    return [
        ViolatedRule(rule_id=each, statement=statements[each], correction_count=counts[each])
        for each in top
        if each in statements
    ]
