"""Proposals from rules whose findings the team rejects."""

from collections.abc import Sequence

from django.db.models import Max

from feedback.models import Judgement, Proposal
from feedback.proposals.drafter import Drafter, NoDraft
from feedback.proposals.evidence import Ground
from feedback.proposals.propose import Evidence, add_evidence, keep_rule, propose
from feedback.proposals.verdicts import Record, narrowed_scope, records

SHOWN_VERDICTS = 10


def read_rejections(drafter: Drafter) -> list[str]:
    """Returns why some have to wait."""
    ground, waits = drafter.ground, []
    for record in records(ground) if ground.repository else ():
        if narrowed := narrowed_scope(record):
            draft, rejections = narrowed
            if _is_news(ground, rejections):
                propose(ground, draft, Evidence(rejections=rejections))
        elif record.mostly_rejected:
            try:
                _redraft(drafter, record)
            except NoDraft as why:
                waits.append(f"Rejections of {record.rule}: {why}")
    return waits


def _is_news(ground: Ground, rejections: Sequence[Judgement]) -> bool:
    put_to_curators = ground.proposals().exclude(status=Proposal.Status.STALE)
    ours = Judgement.objects.filter(pk__in=[each.pk for each in rejections])
    return ours.exclude(proposals__in=put_to_curators).exists()


def _redraft(drafter: Drafter, record: Record) -> None:
    ground, rule = drafter.ground, record.rule
    changed_at = rule.versions.aggregate(last=Max("created_at"))["last"]
    # Rejections of an earlier wording say nothing about this one.
    rejected = [each for each in record.rejected if each.finding.created_at >= changed_at]
    if not _is_news(ground, rejected):
        return
    evidence = Evidence(rejections=rejected)
    if waiting := ground.proposals().filter(rule=rule, status__in=Proposal.UNSETTLED).first():
        add_evidence(waiting, evidence)
    elif Record(rule=rule, accepted=[], rejected=rejected).mostly_rejected:
        verdicts = [*rejected[:SHOWN_VERDICTS], *record.accepted[:SHOWN_VERDICTS]]
        draft = drafter.draft([rule], judgements=verdicts)
        if draft.type:
            propose(ground, draft, evidence)
        else:
            keep_rule(ground, rule, draft.why_no_change, rejected)
