"""Proposals from rules whose findings the team rejects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db.models import Max

from agnus.vocabulary import counted
from feedback.models import AnalysisType, Judgement, Outcome, Proposal
from feedback.proposals.drafts import Draft, Drafter, NoDraft
from feedback.proposals.evidence import Ground
from feedback.proposals.propose import Evidence, add_evidence, keep_rule, propose
from rules.models import Rule
from rules.values import MAX_SCOPE, RuleContent

SHOWN_VERDICTS = 10

MIN_REJECTIONS_IN_A_PLACE = 2
MIN_REJECTIONS_TO_REDRAFT = 3
MAX_JUDGEMENTS = 20_000

_TEST_FILES = ("test_*", "*_test.*", "*.test.*", "*.spec.*")


@dataclass(frozen=True, kw_only=True)
class Record:
    """The verdicts on one rule's findings, in files that it still covers."""

    rule: Rule
    accepted: list[Judgement]
    rejected: list[Judgement]

    @property
    def mostly_rejected(self) -> bool:
        return len(self.rejected) >= max(MIN_REJECTIONS_TO_REDRAFT, len(self.accepted))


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


def records(ground: Ground) -> Iterator[Record]:
    rules = ground.rules().in_bulk()
    judged = Judgement.objects.filter(
        repository=ground.repository,
        lesson__in=[Outcome.ACCEPTED, Outcome.REJECTED],
        finding__rule_id__in=rules,
    )
    by_rule = defaultdict(list)
    for judgement in judged.select_related("finding").order_by("-judged_at")[:MAX_JUDGEMENTS]:
        by_rule[judgement.finding.rule_id].append(judgement)
    for rule_id, judgements in by_rule.items():
        content = rules[rule_id].content
        covered = [each for each in judgements if content.covers(each.finding.file)]
        yield Record(
            rule=rules[rule_id],
            accepted=[each for each in covered if each.lesson == Outcome.ACCEPTED],
            rejected=[each for each in covered if each.lesson == Outcome.REJECTED],
        )


def narrowed_scope(record: Record) -> tuple[Draft, list[Judgement]] | None:
    """Exclude the places where a rule is always rejected, if it is accepted elsewhere."""
    places = defaultdict(list)
    for judgement in record.rejected if record.accepted else ():
        for place in _places(judgement.finding.file):
            places[place].append(judgement)
    wanted = {place for each in record.accepted for place in _places(each.finding.file)}
    excluded: list[str] = []
    evidence: set[Judgement] = set()
    # The place that explains most comes first and, of equals, the narrowest folder.
    for place, rejected in sorted(places.items(), key=lambda item: _rank(*item)):
        unexplained = [each for each in rejected if each not in evidence]
        if place not in wanted and len(unexplained) >= MIN_REJECTIONS_IN_A_PLACE:
            excluded.append(place)
            evidence.update(unexplained)
    content = record.rule.content
    if not excluded or len(content.scope) + len(excluded) > MAX_SCOPE:
        return None
    scope = [*content.scope, *(f"!{place}" for place in excluded)]
    draft = Draft(
        type=AnalysisType.ADJUST_SCOPE,
        rule=record.rule,
        content=RuleContent.model_validate(content.model_dump() | {"scope": scope}),
        matched_rule_ids=(record.rule.pk,),
        explanation=f"Rejected {len(evidence)} times in {', '.join(excluded)} and never accepted "
        f"there, but accepted {counted(len(record.accepted), 'time')} elsewhere.",
        # The chance that the next one there is rejected too, by the rule of succession.
        confidence=round((len(evidence) + 1) / (len(evidence) + 2), 2),
    )
    return draft, list(evidence)


def _places(file: str) -> list[str]:
    """Patterns that cover the file: each folder above it, and its kind of test file."""
    path = PurePosixPath(file)
    folders = [f"/{folder}/" for folder in path.parents[:-1]]
    plain = [folder for folder in folders if re.fullmatch(r"[\w./@ -]{1,200}", folder)]
    return [*plain, *(pattern for pattern in _TEST_FILES if path.match(pattern))]


def _rank(place: str, rejected: Sequence[Judgement]) -> tuple[int, int]:
    return -len(rejected), -place.count("/")
